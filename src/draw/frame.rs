//! The uniforms that all drawing shaders share, and the vantages that a frame is drawn from.

use bytemuck::Zeroable;
use glam::{DVec2, DVec3, Mat4, Vec2, Vec3, Vec3Swizzles};

use super::{Ambience, DebugView, Effects, Settings, clouds, pipeline::Call};
use crate::{
    gpu::Recorder,
    recipe::Color,
    shaders::shared::frame::{
        BROAD_PERIOD, CASCADES, DEBUG_LAYERS, DEBUG_LEVELS, DEBUG_WIREFRAME, DETAIL_PERIOD, Frame, LIGHT_STEP, NEAR,
    },
    space::{Camera, Frustum},
    world::World,
};

/// The distance at which sea-level air hides half of the blue light, for views up to 32 km.
const HAZE_DISTANCE: f64 = 17_000.0;
const UNDERWATER_HAZE_DISTANCE: f64 = 12.0;
/// The mist's density over the air's, at noon and with the sun on the horizon.
const MIST: [f32; 2] = [0.4, 2.2];
/// In metres: the clouds lie this far above the highest that the ground can be, and at least this far above the sea.
const CLOUD_CLEARANCE: f64 = 500.0;
const LOWEST_CLOUDS: f64 = 2200.0;
/// The colour of the land beyond the view distance, where that is not sea, and that of a flat city.
const FAR_LAND: Vec3 = Vec3::new(0.13, 0.17, 0.1);
const FAR_PAVING: Vec3 = Vec3::new(0.15, 0.15, 0.15);
/// Stands in for the level of a sea that is not there.
pub(super) const NO_SEA: f32 = -1e9;

const _: () = assert!(NEAR == Camera::NEAR);

/// What the camera's vantage is made from.
pub(crate) struct Sight<'a> {
    pub world: &'a World,
    pub camera: Camera,
    pub size: [u32; 2],
    pub settings: &'a Settings,
    pub time: f64,
    pub effects: Effects,
    /// What anti-aliasing moves this frame by, in pixels, and what it adds to the dither.
    pub jitter: Vec2,
    pub dither: f32,
}

/// What a frame is drawn from: the camera, or the sun for one shadow cascade.
pub(crate) struct Vantage {
    pub viewer: Viewer,
    pub frame: Frame,
    pub frustum: Frustum,
    pub effects: Effects,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Viewer {
    Camera,
    /// `texel` is the metres that one of its texels spans: finer shapes need not be drawn.
    Cascade {
        cascade: usize,
        texel: f64,
    },
}

impl Vantage {
    /// How many a frame can have.
    pub const COUNT: usize = CASCADES as usize + 1;

    /// 0 for the camera, then the cascades from the finest. Passes keep their buffers by it.
    pub fn index(&self) -> usize {
        match self.viewer {
            Viewer::Camera => 0,
            Viewer::Cascade { cascade, .. } => cascade + 1,
        }
    }

    pub fn is_camera(&self) -> bool {
        self.viewer == Viewer::Camera
    }

    /// No shape smaller than this many metres shows in it, however near.
    pub fn grain(&self) -> f64 {
        match self.viewer {
            Viewer::Camera => 0.0,
            Viewer::Cascade { texel, .. } => texel,
        }
    }

    /// It brings the ambience's maps up to date.
    pub fn of_camera(recorder: &mut Recorder, ambience: &mut Ambience, sight: &Sight) -> Self {
        let &Sight { world, camera, size, settings, time, effects, .. } = sight;
        let recipe = world.recipe();
        let pixels = Vec2::from(size.map(|side| side as f32));
        let aspect = f64::from(size[0]) / f64::from(size[1]);
        let eye = camera.position;
        let submerged = world.is_under_water(eye, settings.style);
        let light = ambience.update(recorder, world, settings, submerged);
        let jitter = sight.jitter * 2.0 / pixels;
        let forward = camera.ray(aspect, 0.0, 0.0);
        let [ray_right, ray_up] =
            [camera.ray(aspect, 1.0, 0.0), camera.ray(aspect, 0.0, 1.0)].map(|ray| (ray - forward).as_vec3());
        let period = f64::from(DETAIL_PERIOD);
        let haze = 1.0
            / if submerged { UNDERWATER_HAZE_DISTANCE } else { HAZE_DISTANCE.max(settings.view_distance / 3.0) } as f32;
        let [lowest, highest] = if world.has_terrain() { world.height_bounds() } else { [0.0; 2] };
        let floor = if submerged { eye.y + 1e4 } else { world.water_level().unwrap_or(lowest) };
        let daylight = light.sun_color * light.sun.y.max(0.0) + light.sky_light;
        let is_all_sea = recipe.terrain.island.is_some() && world.water_level().is_some();
        let far_land = if is_all_sea {
            light.horizon * 0.45 + recipe.water.color.light() * daylight * 0.4
        } else {
            daylight * if world.has_terrain() { FAR_LAND } else { FAR_PAVING }
        };
        let frame = Frame {
            clip_from_relative: Mat4::from_translation(jitter.extend(0.0)) * camera.clip_from_relative(aspect),
            ray_forward: forward.as_vec3() - ray_right * jitter.x - ray_up * jitter.y,
            ray_right,
            ray_up,
            jitter,
            dither: sight.dither,
            size: pixels,
            pixel_angle: (1.0 / camera.focal_length(size[1])) as f32,
            reach_scale: settings.view_distance.powi(-2) as f32,
            haze,
            mist: haze
                * (MIST[0]
                    + (MIST[1] - MIST[0]) * (1.0 - light.sun.y * 3.0).clamp(0.0, 1.0) * (1.0 - 0.8 * light.night)),
            haze_floor: floor as f32,
            far_land: pack_light(far_land),
            has_far_land: f32::from(!submerged && recipe.terrain.size.is_none()),
            cloud_origin: clouds::origin(eye.xz(), time),
            cloud_height: ((highest + CLOUD_CLEARANCE).max(floor + LOWEST_CLOUDS) - eye.y) as f32,
            cloud_threshold: clouds::threshold(recipe),
            water_level: world.water_surface(settings.style).map_or(NO_SEA, |level| level as f32),
            water_color: pack_color(recipe.water.color),
            time: (time % period) as f32,
            sun: light.sun,
            sun_right: Vec3::Y.cross(light.sun).normalize().xz(),
            sun_color: pack_light(light.sun_color),
            high_sun_color: pack_light(light.high_sun_color),
            zenith: pack_light(light.zenith),
            horizon: pack_light(light.horizon),
            glow: pack_light(light.glow),
            sky_light: pack_light(light.sky_light),
            ground_light: pack_light(light.ground_light),
            night: light.night,
            open_sky: f32::from(!submerged),
            debug: match settings.debug {
                DebugView::Off => 0,
                DebugView::Levels => DEBUG_LEVELS,
                DebugView::Layers => DEBUG_LAYERS,
                DebugView::Wireframe => DEBUG_WIREFRAME,
            },
            eye: DVec3::new(eye.x.rem_euclid(period), eye.y, eye.z.rem_euclid(period)).as_vec3(),
            broad_eye: eye.xz().rem_euclid(DVec2::splat(BROAD_PERIOD.into())).as_vec2(),
            ..Frame::zeroed()
        };
        Self { viewer: Viewer::Camera, frustum: camera.frustum(size), frame, effects }
    }

    pub(super) fn of_cascade(&self, cascade: usize, clip_from_relative: Mat4, texel: f64) -> Self {
        Self {
            viewer: Viewer::Cascade { cascade, texel },
            frame: Frame { clip_from_relative, pixel_angle: 0.0, shadow_texel: texel as f32, ..self.frame },
            frustum: Frustum::new(self.frustum.eye, clip_from_relative),
            effects: self.effects.for_shadows(),
        }
    }
}

pub(super) fn pack_color(Color([red, green, blue]): Color) -> u32 {
    u32::from_le_bytes([red, green, blue, 0])
}

/// The nearest that `unpack_color` can give to some light.
pub(super) fn pack_albedo(light: Vec3) -> u32 {
    pack_color(Color(light.to_array().map(|part| (part.sqrt() * 255.0).round() as u8)))
}

pub(super) fn pack_light(light: Vec3) -> u32 {
    let [r, g, b] = light.to_array().map(|part| ((part.sqrt() / LIGHT_STEP).round() as u32).min(1023));
    r | g << 10 | b << 20
}

/// The draw calls of one vantage, with its uniforms.
pub(crate) struct Scene {
    /// Group 0.
    pub(super) frame: wgpu::BindGroup,
    pub calls: Vec<Call>,
}

impl Scene {
    /// Other calls for the same vantage.
    pub fn with_calls(&self, calls: Vec<Call>) -> Self {
        Self { frame: self.frame.clone(), calls }
    }

    pub fn record(&self, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(0, &self.frame, &[]);
        self.calls.iter().for_each(|call| call.record(pass));
    }
}

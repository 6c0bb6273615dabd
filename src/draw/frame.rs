//! The uniforms that all drawing shaders share, and the vantages that a frame is drawn from.

use bytemuck::Zeroable;
use glam::{DVec3, Mat4, Vec3};

use super::{DebugView, Effects, Settings, daylight::Daylight, pipeline::Call};
use crate::{
    shaders::shared::frame::{CASCADES, DEBUG_LAYERS, DEBUG_LEVELS, DEBUG_WIREFRAME, DETAIL_PERIOD, Frame, LIGHT_STEP},
    space::{Camera, Frustum},
    world::World,
};

/// The distance at which sea-level air hides half of the green light, for views up to 32 km.
const HAZE_DISTANCE: f64 = 17_000.0;
const UNDERWATER_HAZE_DISTANCE: f64 = 12.0;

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

    pub fn of_camera(
        world: &World,
        camera: &Camera,
        size: [u32; 2],
        settings: &Settings,
        time: f64,
        effects: Effects,
    ) -> Self {
        let aspect = f64::from(size[0]) / f64::from(size[1]);
        let eye = camera.position;
        let submerged = world.is_under_water(eye, settings.style);
        let mut light = Daylight::at(settings.time_of_day);
        if submerged {
            light =
                light.submerged(Vec3::from(world.recipe().water.color.0.map(|part| (f32::from(part) / 255.0).powi(2))));
        }
        let forward = camera.ray(aspect, 0.0, 0.0);
        let period = f64::from(DETAIL_PERIOD);
        let frame = Frame {
            clip_from_relative: camera.clip_from_relative(aspect),
            ray_forward: forward.as_vec3(),
            ray_right: (camera.ray(aspect, 1.0, 0.0) - forward).as_vec3(),
            ray_up: (camera.ray(aspect, 0.0, 1.0) - forward).as_vec3(),
            pixel_angle: (1.0 / camera.focal_length(size[1])) as f32,
            reach_scale: settings.view_distance.powi(-2) as f32,
            haze: 1.0
                / if submerged { UNDERWATER_HAZE_DISTANCE } else { HAZE_DISTANCE.max(settings.view_distance / 6.0) }
                    as f32,
            time: (time % period) as f32,
            sun: light.sun,
            sun_color: pack_light(light.sun_color),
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
            ..Frame::zeroed()
        };
        Self { viewer: Viewer::Camera, frustum: camera.frustum(size), frame, effects }
    }

    pub(super) fn of_cascade(&self, cascade: usize, clip_from_relative: Mat4, texel: f64) -> Self {
        Self {
            viewer: Viewer::Cascade { cascade, texel },
            frame: Frame { clip_from_relative, pixel_angle: 0.0, ..self.frame },
            frustum: Frustum::new(self.frustum.eye, clip_from_relative),
            effects: self.effects.for_shadows(),
        }
    }
}

fn pack_light(light: Vec3) -> u32 {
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
    pub fn record(&self, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(0, &self.frame, &[]);
        self.calls.iter().for_each(|call| call.record(pass));
    }
}

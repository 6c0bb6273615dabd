//! What a frame is asked to draw, and what each pass takes from that.

use glam::Vec3Swizzles;

use super::terrain::StreamedTerrain;
use crate::{
    city::{Car, CityViewpoint},
    draw::{DebugView, Effects, Quality, Settings, Target, TerrainFrame, is_dark, sun_direction},
    error::{Error, Result},
    generate::Shape,
    setters::setters,
    space::Camera,
    stream::ChunkTree,
    world::World,
};

/// What to draw in one frame.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Shot<'a> {
    /// The world. The chunks in which it differs from the last frame's are made again, coarse levels first.
    pub world: &'a World,
    /// Where it is seen from.
    pub camera: Camera,
    /// The width and height of the target, in pixels.
    pub size: [u32; 2],
    /// How it is drawn.
    pub settings: &'a Settings,
    /// Seconds, for the waves and the clouds.
    pub time: f64,
    /// A car to draw in the city. The paper's window follows it, and otherwise the camera.
    pub car: Option<&'a Car>,
    /// Streams and culls the city for this camera instead, so that its choices can be looked at from outside.
    pub frozen: Option<Camera>,
}

impl<'a> Shot<'a> {
    /// A shot at time 0, with no car.
    pub fn new(world: &'a World, camera: Camera, size: [u32; 2], settings: &'a Settings) -> Self {
        Self { world, camera, size, settings, time: 0.0, car: None, frozen: None }
    }

    setters! {
        with_world => world: &'a World,
        with_camera => camera: Camera,
        with_settings => settings: &'a Settings,
        with_time => time: f64,
        with_car => car: Option<&'a Car>,
        with_frozen => frozen: Option<Camera>,
    }

    pub(super) fn check(&self) -> Result<()> {
        [self.camera].iter().chain(&self.frozen).try_for_each(Camera::check)?;
        self.settings.check()?;
        if self.size.contains(&0) {
            return Err(Error::Input("the picture's size must be at least 1 x 1".into()));
        }
        Ok(())
    }

    pub(super) fn effects(&self, target: Target) -> Effects {
        Effects {
            target: Some(target),
            quality: self.settings.quality,
            shape: Shape::of(self.world, self.settings.style),
            holes: self.world.stages().has_modifiers(),
            drained: self.world.has_inland_water(),
            night: is_dark(self.settings.time_of_day),
            debug: self.settings.debug != DebugView::Off,
            textured: self.world.recipe().files.has_textures(),
            sky: self.settings.sky,
        }
    }

    /// A cell is fine enough at this many times its own width from the eye.
    pub(super) fn detail_distance(&self) -> f64 {
        self.camera.focal_length(self.size[1]) / self.settings.detail
    }

    pub(super) fn terrain_frame(&self, terrain: &'a StreamedTerrain, tree: &'a ChunkTree) -> TerrainFrame<'a> {
        TerrainFrame { pool: &terrain.pool, tree, settings: self.settings, detail_distance: self.detail_distance() }
    }

    pub(super) fn city_viewpoint(&self) -> CityViewpoint {
        let camera = self.frozen.unwrap_or(self.camera);
        let settings = self.settings;
        CityViewpoint {
            frustum: camera.frustum(self.size),
            view_distance: settings.view_distance,
            detail_distance: self.detail_distance(),
            car: self.car.map_or(camera.position, |car| car.position).xz(),
            sun: (settings.quality != Quality::Low).then(|| sun_direction(settings.time_of_day).as_dvec3()),
            culling: settings.culling,
            work: settings.chunks_per_frame as usize,
        }
    }
}

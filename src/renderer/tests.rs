//! What a frame may do on its own thread.

use glam::DVec3;

use super::{Renderer, Shot, Stats};
use crate::{
    draw::{Quality, Settings, Target},
    gpu::{CREATED, Gpu},
    recipe::Recipe,
    space::Camera,
    workers::TILES_MADE,
    world::World,
};

struct Rig {
    gpu: Gpu,
    renderer: Renderer,
    world: World,
    settings: Settings,
}

impl Rig {
    fn new(preset: &str) -> Self {
        let gpu = Gpu::new().unwrap();
        let world = World::new(Recipe::open(preset, &["view.distance=1200"]).unwrap()).unwrap();
        let settings = Settings::new(world.recipe()).with_quality(Quality::Medium);
        Self { renderer: Renderer::new(&gpu.device), gpu, world, settings }
    }

    fn frame(&mut self, camera: Camera) -> Stats {
        let shot = Shot::new(&self.world, camera, [160, 90], &self.settings);
        let target = Target::new(wgpu::TextureFormat::Rgba8Unorm);
        self.gpu.run(|encoder| self.renderer.prepare(encoder, &shot, target)).unwrap();
        self.renderer.stats().unwrap()
    }

    fn settle(&mut self, camera: Camera) -> Stats {
        (0..100_000).map(|_| self.frame(camera)).find(|stats| stats.settled).expect("it never settled")
    }
}

#[test]
fn frames_plan_nothing_and_build_a_bounded_part_of_a_city() {
    let mut rig = Rig::new("hill-city");
    let start = rig.world.start_camera();
    let tiles_before = TILES_MADE.get();
    let mut uploaded = 0;
    for jump in 0..3 {
        let camera = Camera { position: start.position + DVec3::X * 7000.0 * f64::from(jump), ..start };
        let first = rig.frame(camera).chunks_uploaded;
        let last = rig.settle(camera).chunks_uploaded;
        assert!(first > uploaded && last > first, "the first frame made {} chunks", first - uploaded);
        uploaded = last;
    }
    assert_eq!(TILES_MADE.get(), tiles_before);
}

#[test]
fn a_steady_flight_makes_no_buffer_and_no_bind_group() {
    for preset in ["hills", "mountains"] {
        let mut rig = Rig::new(preset);
        let start = rig.world.start_camera();
        let mut fly = |metres: u32| {
            let camera = Camera { position: start.position + DVec3::X * f64::from(metres), ..start };
            if metres == 0 { rig.settle(camera) } else { rig.frame(camera) }
        };
        let mut lap = || (0..2400).step_by(60).map(&mut fly).last().unwrap().chunks_uploaded;
        // The pools grow to their size on the first laps.
        lap();
        let uploaded = lap();
        let created = CREATED.get();
        assert!(lap() > uploaded, "{preset} streams nothing");
        assert_eq!(CREATED.get(), created, "{preset}");
    }
}

#[test]
fn a_city_makes_a_buffer_for_each_new_chunk_and_nothing_for_a_frame() {
    let mut rig = Rig::new("city");
    let start = rig.world.start_camera();
    let uploads = |stats: Stats| stats.chunks_uploaded + stats.casters_uploaded;
    let uploaded = uploads(rig.settle(start));
    let created = CREATED.get();
    let mut last = uploaded;
    for degrees in 0..40 {
        last = uploads(rig.frame(Camera { yaw: start.yaw + f64::from(degrees) / 20.0, ..start }));
    }
    assert!(CREATED.get() - created <= last - uploaded);
}

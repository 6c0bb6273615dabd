//! Other people's GPUs: small limits, other formats, and devices that fail.

use farland::{Error, Export, Format, Gpu, Photographer, Quality, Region, Sampler, Shot};
use wgpu::TextureFormat;

use crate::support::*;

fn own_device(limits: wgpu::Limits) -> Gpu {
    Gpu::on(Gpu::adapters(&Gpu::instance()).unwrap().remove(0), limits, false).unwrap()
}

fn with_buffers_of(bytes: u64) -> Gpu {
    own_device(wgpu::Limits {
        max_buffer_size: bytes,
        max_storage_buffer_binding_size: bytes,
        max_texture_dimension_2d: 1024,
        max_uniform_buffer_binding_size: 16 << 10,
        ..Default::default()
    })
}

#[test]
fn tiny_buffers_give_the_same_samples() {
    let gpu = with_buffers_of(256 << 10);
    assert!(gpu.device.features().is_empty());
    for (preset, size) in [("unity-terrain", [3001, 37]), ("hill-city", [301, 203])] {
        let [small, usual] = [&gpu, &GPU].map(|gpu| {
            let mut sampler = Sampler::new(gpu, &world(preset, &[])).unwrap();
            sampler.weights = true;
            sampler.sample(&Region::new([-3.0, 5.0], size)).unwrap()
        });
        assert!(
            small.heights() == usual.heights()
                && small.layers() == usual.layers()
                && small.weights() == usual.weights()
        );
    }
}

#[test]
fn small_buffers_draw_the_same_picture_and_smaller_ones_say_why_not() {
    for preset in ["hills", "hill-city"] {
        let world = world(preset, &["view.distance=700"]);
        let settings = low(&world).with_quality(Quality::Medium);
        let shot = Shot::new(&world, world.start_camera(), [129, 73], &settings);
        let [small, usual] = [&with_buffers_of(8 << 20), &GPU].map(|gpu| Photographer::new(gpu).take(&shot).unwrap());
        assert_eq!(differing_pixels(&small, &usual, 0), 0);
        assert!(
            Photographer::new(&with_buffers_of(1 << 18)).take(&shot).unwrap_err().to_string().contains("too small")
        );
    }
}

#[test]
fn both_channel_orders_and_an_srgb_target_give_the_same_picture() {
    let world = world("hills", &[]);
    let mut photographer = Photographer::new(&GPU);
    let [rgba, bgra, srgb] =
        [TextureFormat::Rgba8Unorm, TextureFormat::Bgra8Unorm, TextureFormat::Bgra8UnormSrgb].map(|format| {
            photographer.format = format;
            photographer.take(&Shot::new(&world, world.start_camera(), [65, 37], &low(&world))).unwrap()
        });
    assert_eq!((differing_pixels(&rgba, &bgra, 0), differing_pixels(&rgba, &srgb, 1)), (0, 0));
}

#[test]
fn a_lost_device_is_one_clear_error_and_leaves_no_file() {
    let gpu = own_device(Default::default());
    let world = world("plain", &[]);
    let folder = tempfile::tempdir().unwrap();
    let export = Export::new(&world, Format::Npy).with_region(Region::new([0.0; 2], [2048, 4096]));
    let outcome = export.write(&gpu, &world, folder.path(), |share| {
        if share > 0.2 {
            gpu.device.destroy();
        }
        true
    });
    assert!(matches!(&outcome, Err(Error::DeviceLost(_))), "{outcome:?}");
    assert!(contents(folder.path()).is_empty());
    assert!(Photographer::new(&GPU).take(&Shot::new(&world, world.start_camera(), [8, 8], &low(&world))).is_ok());
}

#[test]
fn a_panic_inside_wgpu_and_a_refused_command_become_errors() {
    let gpu = own_device(Default::default());
    assert!(gpu.guarded::<()>(|| panic!("the driver gave up")).unwrap_err().to_string().contains("the driver gave up"));
    let descriptor = wgpu::BufferDescriptor {
        label: None,
        size: 1 << 60,
        usage: wgpu::BufferUsages::STORAGE,
        mapped_at_creation: false,
    };
    assert!(gpu.run(|_| Ok(gpu.device.create_buffer(&descriptor))).unwrap_err().to_string().contains("refused"));
}

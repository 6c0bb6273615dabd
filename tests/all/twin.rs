//! The CPU twin beside the GPU: samples, batched queries, and the program with no driver.

use farland::{Ray, Region, Sampler, Style, glam::DVec3, recipe::PRESETS};

use crate::support::*;

#[test]
fn every_preset_gives_the_same_samples_on_both() {
    let regions = [
        Region::new([-333.0, 41.0], [601, 67]),
        Region { origin: [1e9, -7e8], size: [37, 290], step: 2.75 },
        Region::new([5.0, 5.0], [1, 1]),
    ];
    for (preset, _) in PRESETS {
        for version in ["version=1", "version=2"].into_iter().skip(usize::from(world(preset, &[]).is_drained())) {
            let world = world(preset, &[version]);
            let mut samplers = [Sampler::on_cpu(&world), Sampler::new(&GPU, &world).unwrap()];
            for region in &regions {
                let [cpu, gpu] = samplers.each_mut().map(|sampler| {
                    sampler.weights = true;
                    let samples = sampler.sample(region).unwrap();
                    (samples.heights(), samples.layers(), samples.weights().to_vec())
                });
                assert!(cpu == gpu, "{preset} with {version} in {region:?}");
            }
        }
    }
}

#[test]
fn batched_queries_are_in_metres_and_equal_single_ones() {
    let mut random = fastrand::Rng::with_seed(3);
    for (preset, spacing) in [("mountains", 1.0), ("hill-city", 1.0), ("hills", 2.0)] {
        let world = world(preset, &[&format!("blocks.spacing={spacing}")]);
        for count in [0, 1, 17, 5000] {
            let points: Vec<[f64; 2]> = (0..count).map(|_| [0; 2].map(|_| random.f64() * 900.0 - 450.0)).collect();
            let single = points.iter().map(|point| point.map(|metres| metres / spacing));
            let expected: (Vec<f32>, Vec<u8>) =
                single.map(|[x, z]| (world.height_at(x, z), world.layer_at(x, z))).unzip();
            assert!((world.heights_at(&points), world.layers_at(&points)) == expected, "{count} of {preset}");
        }

        let region = Region { origin: [-30.0, 12.0], size: [70, 90], step: 3.0 };
        let places: Vec<[f64; 2]> = points(&region).map(Into::into).collect();
        let mut heights = vec![0.0; places.len()];
        let mut layers = vec![0; places.len()];
        world.fill(&region, &mut heights, &mut []).unwrap();
        world.fill(&region, &mut [], &mut layers).unwrap();
        assert!(heights == world.heights_at(&places) && layers == world.layers_at(&places), "{preset}");
        assert!(world.fill(&region, &mut heights[1..], &mut []).unwrap_err().to_string().contains("6300 samples"));
    }
}

#[test]
fn a_batch_of_rays_stops_where_the_ground_is() {
    let world = world("mountains", &[]);
    let toward =
        |index: i32| DVec3::new(f64::from(index).sin(), f64::from(index % 9) / 10.0 - 0.75, f64::from(index).cos());
    let rays: Vec<Ray> = (0..300).map(|index| Ray::new(DVec3::Y * 2500.0, toward(index), 6000.0)).collect();
    let hits = world.cast_rays(&rays, Style::Smooth);
    assert!(hits.iter().flatten().count() > 100 && hits.contains(&None));
    for (ray, hit) in rays.iter().zip(hits) {
        assert_eq!(hit, world.cast_ray(ray.start, ray.direction, ray.reach, Style::Smooth));
        let above_ground = |at: DVec3| at.y - f64::from(world.height_at(at.x, at.z));
        let is_at_ground = |at: DVec3| above_ground(at) <= 0.0 && above_ground(at - ray.direction * 0.5) > 0.0;
        assert!(hit.is_none_or(|hit| is_at_ground(hit.position)), "{hit:?}");
    }
}

#[test]
fn with_no_driver_maps_and_every_export_have_the_gpus_bytes() {
    for arguments in [
        "export hills --format unity --size 513x513 -o .",
        "export hill-city --format unreal --size 253x253 -o .",
        "export island --format godot --size 200x150 --step 9 -o .",
        "export mountains --format npy --size 90x70 -o .",
        "export hills --format glb --size 70x70 -o .",
        "export hill-city --format glb --size 70x70 -o .",
        "export hills --format vox --size 60x60 -o .",
        "export city --format cells --size 600x600 -o .",
        "map hill-city --size 200x120 -o map.png",
    ] {
        let [with_gpu, without] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        run(
            with_gpu.path(),
            &format!("{arguments} --adapter {}", GPU.adapter.get_info().name.split(' ').next().unwrap()),
        );
        let output =
            shell(without.path(), &format!("VK_DRIVER_FILES=/none VK_ICD_FILENAMES=/none farland {arguments}"));
        assert!(output.status.success(), "{arguments}: {}", stderr(&output));
        assert!(contents(with_gpu.path()) == contents(without.path()), "{arguments}");
    }
}

#[test]
fn the_cpu_passes_verify_and_refuses_to_draw() {
    let folder = tempfile::tempdir().unwrap();
    assert!(run(folder.path(), "verify --adapter cpu").starts_with("cpu"));
    assert!(refusal(folder.path(), "render --adapter cpu -o a.png").contains("cannot draw"));
}

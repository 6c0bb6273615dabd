//! The merged faces against a brute-force search, and the block-map options against one cube a block.

use std::collections::HashSet;

use farland::{Mesher, Photographer, Shot, Style};

use crate::support::*;

#[test]
fn the_faces_are_exactly_the_exposed_ones() {
    let cases: [(&str, &[&str], [i32; 2]); 6] = [
        ("unity-blocks", &["terrain.size=[45, 33]"], [0, 0]),
        ("unity-blocks", &["terrain.size=[64, 50]", "blocks.depth=5"], [0, 0]),
        ("unity-blocks", &["terrain.size=none", "blocks.depth=-3", "terrain.height=3"], [-1, -1]),
        ("hills", &[], [-1, 31_250_000]),
        // Every column differs from its neighbours, and many are empty.
        ("plain", &["terrain.scale=0.77", "terrain.height=40", "blocks.depth=18"], [5, -1]),
        ("plain", &["terrain.scale=0.77", "terrain.height=200"], [0, 0]),
    ];
    for (preset, overrides, first) in cases {
        let world = world(preset, overrides);
        let depth = i64::from(world.recipe().blocks.depth);
        let top = |x: i64, z: i64| {
            if world.covers(x as f64, z as f64) { world.block_height_at(x as f64, z as f64).into() } else { depth }
        };
        let mut expected = HashSet::new();
        for (x, z) in
            (0..64).flat_map(|z| (0..64).map(move |x| (i64::from(first[0]) * 32 + x, i64::from(first[1]) * 32 + z)))
        {
            for normal in [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]] {
                let beside = depth..top(x + i64::from(normal[0]), z + i64::from(normal[2]));
                expected.extend(
                    (depth..top(x, z))
                        .filter(|y| !beside.contains(&(y + i64::from(normal[1]))))
                        .map(|y| ([x, y, z], normal)),
                );
            }
        }

        let mut mesher = Mesher::new(&GPU, &world).unwrap();
        let quads = mesher.mesh(first, [2, 2]).unwrap();
        let mut found = HashSet::new();
        for face in mesher.faces().unwrap() {
            let [width, height, _] = face.size;
            for i in 0..face.size.iter().product() {
                let offset = [i % width, i / width % height, i / width / height];
                assert!(
                    found.insert(([0, 1, 2].map(|axis| face.first[axis] + i64::from(offset[axis])), face.normal)),
                    "faces overlap"
                );
            }
        }
        assert!(found == expected, "{preset} {overrides:?}: {} faces, not {}", found.len(), expected.len());
        assert!(quads * 5 < expected.len() as u64 * 4, "little was merged");
    }
}

#[test]
fn cubes_give_the_same_picture_with_every_block_option() {
    let mut photographer = Photographer::new(&GPU);
    let mut pictures = Vec::new();
    for option in [
        "seed=1",
        "blocks.spacing=1.5",
        "blocks.depth=4",
        "blocks.fill=false",
        "blocks.round=false",
        "terrain.height=25",
    ] {
        let world = world("unity-blocks", &["terrain.size=[40, 36]", option]);
        let [blocks, cubes] = [Style::Blocks, Style::Cubes].map(|style| {
            photographer
                .take(&Shot::new(
                    &world,
                    camera([-9.3, 31.1, -11.7], 137.0, -35.0),
                    [320, 200],
                    &low(&world).with_style(style).with_detail(1.0),
                ))
                .unwrap()
        });
        let differing = differing_pixels(&blocks, &cubes, 12);
        assert!(differing < 320 * 200 / 70, "{option}: {differing} pixels differ");
        assert!(
            pictures.iter().all(|other| differing_pixels(&blocks, other, 12) > 320 * 200 / 20),
            "{option} changed nothing"
        );
        pictures.push(blocks);
    }
}

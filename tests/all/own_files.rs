//! Layers that name the user's own textures and models.

use std::{fs, path::Path};

use farland::{Image, ObjectKind, Recipe, World};
use serde_json::json;

use crate::{readers, support::*};

const WORLD: &str = r##"
preset = "plain"
terrain.height = 1
water.level = "none"
view = { time = 12, distance = 1500 }

[[layers]]
color = "#808080"
"##;

/// A magenta pyramid, 4 m wide, whose node doubles its height to 8 m.
fn pyramid() -> Vec<u8> {
    let corners: [[f32; 3]; 5] =
        [[-2.0, 0.0, -2.0], [-2.0, 0.0, 2.0], [2.0, 0.0, 2.0], [2.0, 0.0, -2.0], [0.0, 4.0, 0.0]];
    let triangles: Vec<[f32; 3]> =
        (0..4).flat_map(|side| [side, (side + 1) % 4, 4]).map(|index| corners[index]).collect();
    let data: &[u8] = bytemuck::cast_slice(&triangles);
    let mut text = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "scale": [1, 2, 1] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 1, 1] } }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 12, "type": "VEC3", "min": [-2, 0, -2], "max": [2, 4, 2] }],
        "bufferViews": [{ "buffer": 0, "byteLength": data.len() }],
        "buffers": [{ "byteLength": data.len() }],
    })
    .to_string()
    .into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let length = word(28 + text.len() + data.len());
    [&b"glTF"[..], &word(2), &length, &word(text.len()), b"JSON", &text, &word(data.len()), b"BIN\0", data].concat()
}

/// A folder with `worlds/mine.toml`, and beside that a model and a texture of red and blue stripes.
fn project(layer: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let art = folder.path().join("worlds/my art");
    fs::create_dir_all(&art).unwrap();
    fs::write(art.join("spire.glb"), pyramid()).unwrap();
    let pixels = (0..64 * 64).map(|at| if at % 64 < 32 { [220, 0, 0] } else { [0, 0, 220] }).collect();
    Image { size: [64; 2], pixels }.save(art.join("stripes.png")).unwrap();
    fs::write(folder.path().join("worlds/mine.toml"), format!("{WORLD}{layer}\n")).unwrap();
    folder
}

/// The share of a picture's pixels whose bright parts are just these.
fn shares<const N: usize>(folder: &Path, arguments: &str, hues: [[bool; 3]; N]) -> [f64; N] {
    run(folder, &format!("render worlds/mine.toml {arguments} --size 160x90 -o a.png"));
    let (_, bytes) = readers::png(&fs::read(folder.join("a.png")).unwrap());
    let hue = |pixel: &[u8; 3]| pixel.map(|part| u32::from(part) * 10 > u32::from(*pixel.iter().max().unwrap()) * 6);
    hues.map(|wanted| bytes.as_chunks().0.iter().filter(|pixel| hue(pixel) == wanted).count() as f64 / (160.0 * 90.0))
}

#[test]
fn a_texture_is_drawn_on_blocks_and_on_the_smooth_surface() {
    let folder = project("texture = 'my art/stripes.png'");
    for look in ["smooth --quality low", "smooth --quality medium", "blocks --quality low", "blocks --quality medium"] {
        let arguments = format!("--camera 0,6,0 --look 0,-90 --style {look}");
        let [red, blue] = shares(folder.path(), &arguments, [[true, false, false], [false, false, true]]);
        assert!(red > 0.15 && blue > 0.15, "{look}: {red} and {blue}");
    }
    run(folder.path(), "map worlds/mine.toml --size 4 -o map.png");
    let (_, map) = readers::png(&fs::read(folder.path().join("map.png")).unwrap());
    assert!(map[0] == map[2] && map[0] > 60 && map[1] == 0, "{map:?}");
}

#[test]
fn a_model_is_drawn_near_and_far_and_listed_in_exports() {
    let folder = project("trees = 0.2\nspecies = 'my art\\spire.glb'");
    for view in ["0,20,0 --look 0,-60 --style smooth", "0,150,0 --look 0,-60 --fov 20 --style blocks"] {
        let [magenta] = shares(folder.path(), &format!("--quality medium --camera {view}"), [[true, false, true]]);
        assert!((0.05..0.7).contains(&magenta), "{view}: {magenta}");
    }
    let path = folder.path().join("worlds/mine.toml");
    let world = World::new(Recipe::open(&path, &[""; 0]).unwrap()).unwrap();
    assert!(
        world
            .objects([0; 2], [64; 2])
            .map(|object| object.kind)
            .eq([ObjectKind::Model(0)].repeat(world.objects([0; 2], [64; 2]).count()))
    );
    let (files, meta) = exported(&format!("{} --format unity --size 65", path.display()));
    assert_eq!(meta["models"], json!({ "model_0_spire": "my art\\spire.glb" }));
    assert!(String::from_utf8_lossy(&files["objects.csv"]).matches("\nmodel_0_spire,").count() > 20);
}

#[test]
fn a_world_that_is_written_elsewhere_still_finds_its_files() {
    let folder = project("texture = 'my art/stripes.png'");
    run(folder.path(), "new worlds/mine.toml -o copy.toml");
    run(folder.path(), "map copy.toml --size 4 -o map.png");
}

#[test]
fn a_file_that_cannot_be_used_is_named_with_its_setting() {
    for (layer, expected) in [
        ("texture = 'gone.png'", "layers.0.texture: cannot use worlds/gone.png"),
        ("texture = 'my art/spire.glb'", "not a PNG or JPEG"),
        ("species = 'cut.glb'", "layers.0.species: cannot use worlds/cut.glb: it is not a glb"),
        ("species = 'tree.fbx'", "is not a .glb file"),
    ] {
        let folder = project(layer);
        fs::write(folder.path().join("worlds/cut.glb"), &pyramid()[..200]).unwrap();
        let problem = refusal(folder.path(), "map worlds/mine.toml -o map.png");
        assert!(problem.contains(expected), "{problem}");
    }
}

#[test]
fn a_damaged_model_is_refused_or_read_and_never_panics() {
    let text = format!("{WORLD}species = 'a.glb'");
    let mut random = fastrand::Rng::with_seed(5);
    let mut refused = 0;
    for _ in 0..3000 {
        let mut bytes = pyramid();
        let at = random.usize(..bytes.len());
        bytes[at] = if bytes[at].is_ascii_digit() { random.u8(b'0'..=b'9') } else { random.u8(..) };
        let read = |path: &Path| Ok(if path.ends_with("a.glb") { bytes.clone() } else { text.clone().into() });
        refused += u32::from(Recipe::open_with("world.toml", &[""; 0], read).is_err());
    }
    assert!((1000..3000).contains(&refused), "{refused}");
}

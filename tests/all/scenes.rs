//! Exports as whole scenes, and the meshes that rasters bring.

use std::collections::{HashMap, HashSet};

use farland::{
    Region,
    glam::{DVec2, DVec3, Vec2, Vec3Swizzles},
};

use crate::{
    readers::{Glb, Placed},
    support::*,
};

const TOWN: &str = "--origin -330,-330 --size 257";
const TOWN_CORNER: DVec2 = DVec2::new(-330.0, -330.0);
/// Forest, shore and water of `hills`.
const SHORE: &str = "hills --origin -3900,-130";

fn scene(arguments: &str) -> Vec<u8> {
    exported(&format!("{arguments} --format glb")).0.remove("world.glb").unwrap()
}

fn name<'a>(placed: &Placed<'a>) -> &'a str {
    placed.node["name"].as_str().unwrap()
}

#[test]
fn a_scene_has_its_roots_and_nothing_past_its_edge() {
    for (arguments, parts, first, side) in [
        (format!("{SHORE} --size 200 --step 4 --style smooth"), "ground water plants", [-3900.0, -130.0], 796.0),
        (format!("{SHORE} --size 200 --step 4"), "ground water plants", [-3902.0, -132.0], 800.0),
        (format!("hill-city {TOWN}"), "ground plants roads buildings", TOWN_CORNER.into(), 256.0),
        (format!("city {TOWN} --style smooth"), "ground plants roads buildings", TOWN_CORNER.into(), 256.0),
    ] {
        let bytes = scene(&arguments);
        let glb = Glb::new(&bytes);
        assert_eq!(glb.roots().join(" "), format!("{parts} sun camera"), "{arguments}");
        let is_inside =
            |at: DVec3| (at.xz() - DVec2::from(first) - side / 2.0).abs().max_element() <= side / 2.0 + 2e-3;
        for part in parts.split(' ') {
            assert!(glb.triangles(part).iter().flat_map(|(_, corners)| *corners).all(is_inside), "{arguments}: {part}");
        }
        let nodes = glb.nodes();
        let [sun, camera] =
            ["sun", "camera"].map(|root| nodes.iter().find(|node| node.root == root).unwrap().transform);
        // Both face their -z. At 15:30 the sun is in the south-west.
        assert!(is_inside(camera.translation) && camera.z_axis.y > 0.0, "{arguments}");
        assert!(sun.z_axis.x < -0.5 && sun.z_axis.y > 0.3 && sun.z_axis.z > 0.0);
        assert_eq!(nodes.iter().map(name).collect::<HashSet<_>>().len(), nodes.len());
        assert!(glb.json["extensionsRequired"].is_null());
    }
}

#[test]
fn plants_are_the_worlds_own_and_share_their_meshes() {
    let world = world("hills", &[]);
    for style in ["smooth", "blocks"] {
        let bytes = scene(&format!("{SHORE} --size 400 --style {style}"));
        let glb = Glb::new(&bytes);
        let plants = glb.meshes("plants");
        let by_column: HashMap<[i64; 2], &Placed> =
            plants.iter().map(|plant| (plant.transform.translation.xz().round().as_i64vec2().into(), plant)).collect();
        let [inner, all] = [10, 0].map(|rim| world.objects([rim - 3900, rim - 130], [400 - 2 * rim as u32; 2]));
        assert!(plants.len() == by_column.len() && (300..=all.count()).contains(&plants.len()));
        for object in inner {
            let plant = by_column[&object.column];
            let is_smooth = style == "smooth";
            let height = if is_smooth { object.height } else { object.height.round_ties_even() };
            let facing = DVec2::from_angle(f64::from(object.yaw).to_radians() * f64::from(is_smooth));
            assert!((plant.transform.translation.y - f64::from(height)).abs() < 1e-3);
            assert!(plant.transform.x_axis.xz().normalize().distance(facing) < 1e-3);
            assert!(name(plant).contains(&format!("_{:?}_", object.kind).to_lowercase()));
        }
        assert!(plants.iter().map(|plant| &plant.node["mesh"]).collect::<HashSet<_>>().len() < 20);
    }
    let (_, meta) = exported("hills --format glb --style smooth --size 65 --step 128");
    assert!(meta["thin"].as_u64().unwrap() > 1);
}

#[test]
fn the_ground_has_its_paint_and_roughness_and_a_bed_the_waters_colour() {
    let world = world("plain", &["terrain.blend=0"]);
    let region = Region { origin: [0.0; 2], size: [140, 60], step: 16.0 };
    let bytes = scene("plain --set terrain.blend=0 --style smooth --size 140x60 --step 16");
    let glb = Glb::new(&bytes);
    let chunks = glb.meshes("ground");
    assert_eq!(chunks.iter().map(name).collect::<Vec<_>>(), ["ground_0_0", "ground_1_0"]);
    let material = glb.material(glb.primitives(&chunks[0]).next().unwrap());
    let [(size, colors), (_, roughnesses)] =
        ["baseColorTexture", "metallicRoughnessTexture"].map(|key| glb.picture(material, key));
    assert_eq!(size, region.size);
    let mut roughness_of = HashMap::new();
    let mut deep = 0;
    for (((x, z), color), roughness) in points(&region).zip(colors.as_chunks::<3>().0).zip(roughnesses) {
        let layer = &world.recipe().layers[usize::from(world.layer_at(x, z))];
        assert_eq!(*roughness_of.entry(&*layer.name).or_insert(roughness), roughness);
        match world.water_at(x, z).map(|level| level - world.height_at(x, z)) {
            None => assert_eq!(*color, layer.color.0),
            Some(40.0..) => {
                assert!(color.iter().zip(world.recipe().water.color.0).all(|(found, own)| found.abs_diff(own) <= 2));
                deep += 1;
            }
            Some(_) => {}
        }
    }
    assert!(deep > 0 && roughness_of["rock"] < roughness_of["grass"]);
}

#[test]
fn each_building_is_a_node_with_uvs_and_roads_have_their_markings() {
    let world = world("hill-city", &[]);
    let city = world.city().unwrap();
    let bytes = scene(&format!("hill-city {TOWN}"));
    let glb = Glb::new(&bytes);
    let nodes = glb.meshes("buildings");
    let lots = crate::city::square(city.lot_at(TOWN_CORNER) - 4, 16);
    let is_well_inside = |centre: DVec2| (centre - TOWN_CORNER - 128.0).abs().max_element() < 95.0;
    let buildings: Vec<_> =
        lots.flat_map(|lot| city.buildings(lot)).filter(|found| is_well_inside(found.centre)).collect();
    assert!(buildings.len() > 10);
    for building in buildings {
        let foot = building.centre.extend(building.floor).xzy();
        let node = nodes.iter().find(|node| node.transform.translation.distance(foot) < 1e-3).unwrap();
        assert!(glb.primitives(node).all(|primitive| primitive["attributes"]["TEXCOORD_0"].is_number()));
        // A wall's picture repeats once for each storey of 3.3 m.
        let is_wall = |primitive: &&_| glb.material(primitive)["name"].as_str().unwrap().starts_with("wall");
        let uvs = glb.items::<Vec2>(&glb.primitives(node).find(is_wall).unwrap()["attributes"]["TEXCOORD_0"]);
        let storeys = uvs.iter().map(|uv| f64::from(-uv.y)).fold(0.0, f64::max);
        assert!(building.top - building.floor > 46.0 || (storeys * 3.3 - (building.top - building.floor)).abs() < 0.01);
    }
    assert!(glb.triangles("buildings").into_iter().map(|(material, _)| material).collect::<HashSet<_>>().len() <= 6);

    let bytes = scene("hill-city --origin -500,-300 --size 513 --without ground,plants,buildings");
    let glb = Glb::new(&bytes);
    let lanes = glb.json["materials"].as_array().unwrap().iter().find(|material| material["name"] == "asphalt lanes");
    let ([width, length], texels) = glb.picture(lanes.unwrap(), "baseColorTexture");
    // The picture spans 20 m, and has a yellow line 0.16 m from its middle, dashes at 3 m and a white line at 5.6 m.
    let column = |metres: f64| {
        let x = ((metres + 10.0) / 20.0 * f64::from(width)) as usize;
        texels.as_chunks::<4>().0[x..].iter().step_by(width as usize)
    };
    let bright = |metres: f64| column(metres).filter(|texel| texel[0] > 180).count() as f64 / f64::from(length);
    assert!(column(0.16).all(|texel| texel[0] > 180 && texel[2] < 90));
    assert!(bright(5.6) == 1.0 && bright(1.5) == 0.0 && (0.38..0.5).contains(&bright(-3.0)));
}

#[test]
fn flags_leave_parts_out_and_name_the_solid_ones() {
    let bytes = scene(&format!("hill-city {TOWN} --without plants,Sun --without camera --collision"));
    let glb = Glb::new(&bytes);
    assert_eq!(glb.roots(), ["ground", "roads", "buildings"]);
    assert!(glb.nodes().iter().all(|node| name(node).ends_with("-col") == node.node["mesh"].is_number()));
    let bytes = scene(&format!("{SHORE} --size 100 --step 4 --collision --without ground"));
    assert!(Glb::new(&bytes).nodes().iter().all(|node| node.root != "ground" && !name(node).ends_with("-col")));
    let bytes = scene(&format!("{SHORE} --size 9 --style smooth --without ground,water,plants,sun,camera"));
    assert_eq!(Glb::new(&bytes).roots(), ["empty"]);
    let folder = tempfile::tempdir().unwrap();
    assert!(refusal(folder.path(), "export --format glb --without trees -o out").contains("plants"));
}

#[test]
fn rasters_bring_their_meshes_in_their_own_frame() {
    let town = world("hill-city", &[]);
    for (format, script) in [
        ("unity --size 257 --tile 129", "FarlandTerrain.cs"),
        ("unreal --size 254 --tile 127", "farland_terrain.py"),
        ("godot --size 256 --tile 128", "terrain.tscn"),
    ] {
        let (files, meta) = exported(&format!("hill-city --origin -330,-330 --format {format}"));
        assert!(!files[script].is_empty() && !String::from_utf8_lossy(&files[script]).contains("EXPORT_ID"));
        let of_tiles = |stem: &'static str| {
            files.iter().filter(move |(name, _)| name.starts_with(stem) && !name.ends_with("import"))
        };
        let rows: String = of_tiles("objects").map(|(_, bytes)| String::from_utf8_lossy(bytes)).collect();
        let kinds: HashSet<&str> =
            rows.lines().filter_map(|row| row.split(',').next()).filter(|&kind| kind != "kind").collect();
        assert!(!kinds.is_empty());
        for kind in kinds {
            assert!(meta["kinds"].as_array().unwrap().contains(&kind.into()));
            assert!(Glb::new(&files[&format!("{kind}.glb")]).triangles(kind).len() > 20);
        }
        let in_world = |stem, root| -> Vec<(String, [DVec3; 3])> {
            let triangles = of_tiles(stem).flat_map(|(_, bytes)| Glb::new(bytes).triangles(root));
            triangles.map(|(name, corners)| (name, corners.map(|at| at + TOWN_CORNER.extend(0.0).xzy()))).collect()
        };
        let lanes = in_world("scenery", "roads").into_iter().filter(|(name, _)| name.contains("lanes"));
        let middles: Vec<DVec3> = lanes.map(|(_, corners)| corners.iter().sum::<DVec3>() / 3.0).collect();
        let is_on_deck =
            |at: &DVec3| town.city().unwrap().road_height(at.xz(), at.y).is_some_and(|y| (y - at.y).abs() < 0.1);
        assert!(middles.len() > 200 && middles.iter().all(is_on_deck) && !in_world("scenery", "buildings").is_empty());
        // Unreal's tiles share no sample, but their meshes must meet.
        let area: f64 = in_world("ground", "ground").iter().map(|(_, [a, b, c])| (b - a).cross(c - a).y / 2.0).sum();
        assert!((area - if format.starts_with("unreal") { 253.0 * 253.0 } else { 0.0 }).abs() < 0.1, "{area}");
    }

    let island = world("wild-island", &[]);
    let (files, _) = exported("wild-island --format godot --origin -2048,-2048 --size 512 --step 8");
    let water = Glb::new(&files["scenery.glb"]).triangles("water");
    let corners = water.iter().flat_map(|(_, corners)| *corners);
    let levels: Vec<(f64, f32)> =
        corners.filter_map(|at| Some((at.y, island.water_at(at.x - 2048.0, at.z - 2048.0)?))).collect();
    assert!(levels.iter().all(|&(y, level)| (y - f64::from(level)).abs() < 0.02));
    assert!(levels.iter().any(|&(_, level)| level > 60.0) && levels.iter().any(|&(_, level)| level == 42.0));
}

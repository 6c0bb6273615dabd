//! Views at the edges of what can be drawn: from the ground, along the water, and at dusk.

use crate::{readers, support::*};

fn render(arguments: &str) -> Vec<[u8; 3]> {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), &format!("render {arguments} --size 240x135 -o a.png"));
    readers::png(&std::fs::read(folder.path().join("a.png")).unwrap()).1.as_chunks().0.to_vec()
}

#[test]
fn a_camera_just_above_the_ground_does_not_see_through_it() {
    let red = "--set layers=[{color='#ff0000'}] --set water.level=none --quality low";
    let mountains = world("mountains", &[]);
    let hills = world("hills", &[]);
    for (preset, ground, fov) in [
        ("mountains", f64::from(mountains.height_at(100.0, 100.0)), 60),
        ("hills", hills.block_height_at(100.0, 100.0).into(), 140),
    ] {
        let pixels = render(&format!("{preset} {red} --camera 100,{},100 --look 0,-90 --fov {fov}", ground + 0.05));
        assert!(pixels.iter().all(|[_, _, blue]| *blue < 40), "{preset}");
    }
}

#[test]
fn a_plain_at_the_water_level_is_dry_all_over() {
    let plain = "plain --set terrain.curve=[[0,0.251],[1,0.251]] --style smooth --quality low";
    for view in ["--camera 3,152,5 --look 20,-5", "--camera 3,900,5 --look 70,-15", "--camera 3,30000,5 --look 0,-90"] {
        let [level, dry] =
            ["0.251", "0.25097"].map(|level| render(&format!("{plain} {view} --set water.level={level}")));
        // Only the darkening of wet ground differs, by a code or two.
        let is_alike = |(a, b): (&[u8; 3], &[u8; 3])| (0..3).all(|i| a[i].abs_diff(b[i]) <= 3);
        assert!(level.iter().zip(&dry).all(is_alike), "{view}");
    }
}

#[test]
fn stars_show_only_once_the_sun_is_down() {
    let stars = |hour: f64| {
        let pixels = render(&format!("plain --camera 0,900,0 --look 0,60 --fov 20 --quality medium --time {hour}"));
        let stands_out = |row: &&[[u8; 3]]| row[2][0] > row[0][0].max(row[4][0]).saturating_add(20);
        pixels.windows(5).filter(stands_out).count()
    };
    assert!(stars(17.9) == 0 && stars(6.1) == 0 && stars(23.0) > 5);
}

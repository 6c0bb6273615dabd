use std::{fs, path::PathBuf};

use super::*;
use crate::heights::{cache::Cache, shelf::HEADER_BYTES};

const SIZE: [usize; 2] = [260, 140];

struct Project {
    _folder: tempfile::TempDir,
    source: PathBuf,
    cache: PathBuf,
}

impl Project {
    fn new(name: &str, bytes: &[u8]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (source, cache) = (folder.path().join(name), folder.path().join("cache"));
        fs::write(&source, bytes).unwrap();
        Self { _folder: folder, source, cache }
    }

    fn of_png() -> Self {
        Self::new("a.png", &files::grey_png(SIZE, &ground(SIZE)))
    }

    fn open(&self) -> Heightmap {
        Heightmap::open_with_limit(&self.source, Reading::default(), &self.cache, 1000).unwrap()
    }

    fn is_cached(&self) -> bool {
        Cache::new(&self.source, Reading::default(), &self.cache, 1000).unwrap().load().is_some()
    }

    fn kept(&self) -> Vec<PathBuf> {
        let paths = fs::read_dir(&self.cache).unwrap().map(|entry| entry.unwrap().path());
        paths.filter(|path| !path.ends_with(".gitignore")).collect()
    }
}

#[test]
fn the_cache_gives_what_memory_does() {
    let mut holed: Vec<f32> = ground(SIZE).iter().map(|height| height / 7.0).collect();
    holed[500..9000].fill(f32::NAN);
    for (name, bytes) in [
        ("a.png", files::grey_png(SIZE, &ground(SIZE))),
        ("a.npy", files::npy_floats(SIZE, &holed)),
        ("N43E007.hgt", files::bytes(&ground([130; 2]), |height| (height as i16 - 9).to_be_bytes())),
    ] {
        let (project, expected) = (Project::new(name, &bytes), read(name, &bytes));
        let first = project.open();
        assert!(project.is_cached());
        assert_eq!(fs::read_to_string(project.cache.join(".gitignore")).unwrap(), "*\n");
        for map in [first, project.open()] {
            let facts = |map: &Heightmap| (map.digest.clone(), map.numbers, map.range, map.cell, map.notes.clone());
            assert_eq!(facts(&map), facts(&expected));
            assert!(all_levels(&map) == all_levels(&expected) && map.rebuilt.get().is_none());
        }
    }
}

#[test]
fn a_small_map_and_a_failure_leave_nothing() {
    let project = Project::of_png();
    Heightmap::open(&project.source, Reading::default(), &project.cache).unwrap();
    assert!(!project.cache.exists());
    let bytes = fs::read(&project.source).unwrap();
    fs::write(&project.source, &bytes[..bytes.len() - 200]).unwrap();
    assert!(Heightmap::open_with_limit(&project.source, Reading::default(), &project.cache, 1000).is_err());
    assert!(project.kept().is_empty());
}

#[test]
fn a_changed_source_replaces_its_cache() {
    let project = Project::of_png();
    let old = project.open();
    let changed = flipped(&ground(SIZE), SIZE[0]);
    fs::write(&project.source, files::grey_png(SIZE, &changed)).unwrap();
    fs::File::options().write(true).open(&project.source).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(!project.is_cached());
    let new = project.open();
    assert!(numbers(&new, 0) == changed && numbers(&old, 0) == ground(SIZE) && old.digest != new.digest);
    assert_eq!(project.kept().len(), 1);
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let project = Project::of_png();
    let expected = all_levels(&project.open());
    let path = &project.kept()[0];
    let whole = fs::read(path).unwrap();
    let changed_at = |index: usize| [&whole[..index], &[!whole[index]], &whole[index + 1..]].concat();
    let short = whole[..whole.len() - 1].to_vec();
    for damaged in [Vec::new(), short, changed_at(40), changed_at(HEADER_BYTES + 40), changed_at(whole.len() - 40)] {
        fs::write(path, damaged).unwrap();
        assert!(all_levels(&project.open()) == expected);
        assert!(fs::read(path).unwrap() == whole);
    }

    // With the source gone too, a lost tile is filled as a void is.
    fs::write(path, changed_at(HEADER_BYTES + 40)).unwrap();
    let map = project.open();
    fs::remove_file(&project.source).unwrap();
    assert!(numbers(&map, 0).iter().zip(&expected[0]).all(|(filled, own)| (filled - own).abs() < 9.0));
}

#[test]
fn a_folder_that_cannot_be_used_is_done_without() {
    let project = Project::of_png();
    fs::write(&project.cache, "a file").unwrap();
    assert!(numbers(&project.open(), 0) == ground(SIZE));
    #[cfg(unix)]
    {
        let elsewhere = tempfile::tempdir().unwrap();
        fs::remove_file(&project.cache).unwrap();
        std::os::unix::fs::symlink(elsewhere.path(), &project.cache).unwrap();
        assert!(numbers(&project.open(), 0) == ground(SIZE));
        assert_eq!(fs::read_dir(elsewhere.path()).unwrap().count(), 0);
    }
}

#[test]
fn a_folder_is_no_heightmap() {
    let folder = tempfile::tempdir().unwrap();
    assert!(Heightmap::open(folder.path(), Reading::default(), folder.path()).err().unwrap().contains("a folder"));
}

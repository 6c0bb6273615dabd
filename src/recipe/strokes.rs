//! What brushes have done, as sparse patches, and the file that holds them.
//!
//! A patch says of each node how much of what lay there is taken away, and what is added: after = (1 - taken) x before
//! + added. Any number of strokes add up to one such rule, so a long history costs no more than a short one.

use std::{
    collections::BTreeMap,
    fmt,
    io::{self, Read, Write},
    sync::{Arc, OnceLock},
};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};

use super::{Layer, MAX_LAYERS};

/// The cells along a patch's side. Its nodes stand in their middles, with one more ring round them.
pub(crate) const PATCH_CELLS: usize = 32;
pub(crate) const PATCH_SIDE: usize = PATCH_CELLS + 2;
/// A patch's cells are 2^level metres wide, up to this level.
pub(crate) const COARSEST_PATCH: u8 = 8;

const MAGIC: &[u8; 16] = b"farland strokes\n";
const VERSION: u32 = 1;
const EXTENSION: &str = ".strokes";
/// The most that a file holds, packed or not. It stops a damaged one from taking all memory.
pub(super) const MAX_BYTES: usize = 1 << 29;
/// No stroke adds more metres.
const MOST_ADDED: f32 = 1e6;

/// A number for each node, row after row.
pub(crate) type Plane = [f32; PATCH_SIDE * PATCH_SIDE];

/// What a patch changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Channel {
    /// In metres.
    Height,
    /// Each layer's share.
    Paint,
    /// From -1 for none to 1 for a wood.
    Plants,
}

/// Patches sort in the order that they apply: the coarse ones first, and then row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PatchKey {
    pub channel: Channel,
    pub level: std::cmp::Reverse<u8>,
    pub z: i32,
    pub x: i32,
}

impl PatchKey {
    /// The width of a cell, in metres.
    pub fn cell(&self) -> f64 {
        f64::from(1 << self.level.0)
    }
}

/// The layer that paint was laid down as. The other channels have the default.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Ink {
    pub name: String,
    /// Its place, and how many layers there were.
    pub index: u8,
    pub count: u8,
}

impl Ink {
    /// The layer of its name, wherever that has moved, or else the one that has its place: it may have been renamed.
    /// None if it has been removed.
    pub fn layer_among(&self, layers: &[Layer]) -> Option<usize> {
        let in_place = Some(usize::from(self.index)).filter(|&index| index < layers.len());
        let is_named = |index: &usize| layers[*index].is_named(&self.name);
        in_place
            .filter(is_named)
            .or_else(|| (0..layers.len()).find(is_named))
            .or(in_place.filter(|_| layers.len() >= self.count.into()))
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Patch {
    pub taken: Plane,
    pub added: Vec<(Ink, Plane)>,
}

impl Patch {
    pub const BLANK: Self = Self { taken: [0.0; _], added: Vec::new() };
}

pub(crate) type Patches = BTreeMap<PatchKey, Arc<Patch>>;

/// All that brushes have done to a world. [`World::brush`](crate::World::brush) adds to it. Cloning is cheap.
#[derive(Clone, Default)]
pub struct Strokes {
    held: Arc<Held>,
    /// The file that a world names, until it has been read.
    pub(super) unread: Option<String>,
}

#[derive(Clone, Default)]
struct Held {
    patches: Patches,
    digest: OnceLock<u64>,
}

impl Strokes {
    /// Whether no brush has been used.
    pub fn is_empty(&self) -> bool {
        self.held.patches.is_empty() && self.unread.is_none()
    }

    pub(crate) fn patches(&self) -> &Patches {
        &self.held.patches
    }

    pub(crate) fn patches_mut(&mut self) -> &mut Patches {
        let held = Arc::make_mut(&mut self.held);
        held.digest.take();
        &mut held.patches
    }

    /// The name of their file, which follows from what it holds. So a new file never replaces one that a world needs.
    pub fn file_name(&self) -> Option<String> {
        let digest = || {
            let mut hasher = xxhash_rust::xxh3::Xxh3::new();
            self.encode(&mut |bytes| hasher.update(bytes));
            hasher.digest()
        };
        let named = || (!self.is_empty()).then(|| format!("{:016x}{EXTENSION}", self.held.digest.get_or_init(digest)));
        self.unread.clone().or_else(named)
    }

    /// Whether [`Self::file_name`] could have given `name`.
    pub(super) fn is_file_name(name: &str) -> bool {
        let is_digest = |stem: &str| stem.len() == 16 && stem.bytes().all(|letter| letter.is_ascii_hexdigit());
        name.strip_suffix(EXTENSION).is_some_and(is_digest)
    }

    /// The magic words, the version, and then the patches under gzip. All numbers are little-endian.
    pub(super) fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut unpacked = Vec::new();
        self.encode(&mut |bytes| unpacked.extend_from_slice(bytes));
        if unpacked.len() >= MAX_BYTES {
            return Err(io::Error::other(format!("the brush strokes are over {} MiB; undo some", MAX_BYTES >> 20)));
        }
        let mut packer = GzEncoder::new([MAGIC.as_slice(), &VERSION.to_le_bytes()].concat(), Compression::fast());
        packer.write_all(&unpacked)?;
        packer.finish()
    }

    fn encode(&self, put: &mut dyn FnMut(&[u8])) {
        for (key, patch) in self.patches() {
            put(&[key.channel as u8, key.level.0]);
            put([key.x, key.z, patch.added.len() as i32].map(i32::to_le_bytes).as_flattened());
            put(patch.taken.map(f32::to_le_bytes).as_flattened());
            for (ink, plane) in &patch.added {
                put(&[ink.index, ink.count]);
                put(&(ink.name.len() as u32).to_le_bytes());
                put(ink.name.as_bytes());
                put(plane.map(f32::to_le_bytes).as_flattened());
            }
        }
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let mut rest = bytes.strip_prefix(MAGIC).ok_or("it is not a file of brush strokes")?;
        let damaged = || "it is damaged; restore it from a copy, or remove the line that names it".to_owned();
        let version = u32::from_le_bytes(take(&mut rest).ok_or_else(damaged)?);
        if version > VERSION {
            return Err(format!(
                "its format version {version} is newer than this farland's, {VERSION}; upgrade farland"
            ));
        }
        let mut unpacked = Vec::new();
        GzDecoder::new(rest).take(MAX_BYTES as u64).read_to_end(&mut unpacked).map_err(|_| damaged())?;
        let mut rest = &unpacked[..];
        let mut strokes = Self::default();
        while !rest.is_empty() {
            let (key, patch) = take_patch(&mut rest).ok_or_else(damaged)?;
            strokes.patches_mut().insert(key, Arc::new(patch));
        }
        Ok(strokes)
    }
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

/// None unless all its numbers lie from `least` to `most`.
fn take_plane(rest: &mut &[u8], [least, most]: [f32; 2]) -> Option<Plane> {
    let (numbers, _) = rest.split_off(..size_of::<Plane>())?.as_chunks();
    let plane: Plane = std::array::from_fn(|node| f32::from_le_bytes(numbers[node]));
    plane.iter().all(|number| (least..=most).contains(number)).then_some(plane)
}

fn take_patch(rest: &mut &[u8]) -> Option<(PatchKey, Patch)> {
    let [channel, level] = take(rest).filter(|&[_, level]| level <= COARSEST_PATCH)?;
    let channel = *[Channel::Height, Channel::Paint, Channel::Plants].get(usize::from(channel))?;
    let [x, z, inks] = [take(rest)?, take(rest)?, take(rest)?].map(i32::from_le_bytes);
    let taken = take_plane(rest, [0.0, 1.0])?;
    let take_added = |_| {
        let [index, count] = take(rest).filter(|&[index, _]| usize::from(index) < MAX_LAYERS)?;
        let length = u32::from_le_bytes(take(rest)?) as usize;
        let name = str::from_utf8(rest.split_off(..length)?).ok()?.into();
        Some((Ink { name, index, count }, take_plane(rest, [-MOST_ADDED, MOST_ADDED])?))
    };
    let added = (0..inks).map(take_added).collect::<Option<_>>()?;
    Some((PatchKey { channel, level: std::cmp::Reverse(level), z, x }, Patch { taken, added }))
}

impl PartialEq for Strokes {
    fn eq(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(Self::patches);
        let is_same = |(own, other): (&Arc<Patch>, &Arc<Patch>)| Arc::ptr_eq(own, other) || own == other;
        let have_same_patches = || own.keys().eq(others.keys()) && own.values().zip(others.values()).all(is_same);
        self.unread == other.unread && (Arc::ptr_eq(&self.held, &other.held) || have_same_patches())
    }
}

impl fmt::Debug for Strokes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Strokes").field(&self.file_name()).finish()
    }
}

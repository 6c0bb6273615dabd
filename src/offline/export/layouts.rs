//! How Unreal and Terrain3D divide a terrain, and so where an export lands in them.

/// The quads along a section of an Unreal landscape, the best first. A component is one or two sections.
const UNREAL_SECTIONS: [u32; 6] = [63, 127, 255, 31, 15, 7];
/// The most components along a side, and the most with World Partition.
const UNREAL_COMPONENTS: u32 = 32;
const UNREAL_PARTITIONED_COMPONENTS: u32 = 256;
pub(super) const UNREAL_ADVISED: [u32; 7] = [127, 253, 505, 1009, 2017, 4033, 8129];
pub(super) const UNREAL_LARGEST: u32 = UNREAL_PARTITIONED_COMPONENTS * 2 * 255 + 1;

/// The sides that a region of Terrain3D can have, the best first. There are 16 each way from the origin.
const GODOT_REGIONS: [u32; 6] = [256, 512, 1024, 2048, 128, 64];
const GODOT_REGIONS_EACH_WAY: u32 = 16;
/// Its importer clamps a position to this many samples each way.
const GODOT_FURTHEST_IMPORT: u32 = 8192;

/// The components of an Unreal landscape.
#[derive(Clone, Copy)]
pub(super) struct Landscape {
    pub quads_per_section: u32,
    pub sections: u32,
    pub components: [u32; 2],
}

impl Landscape {
    fn holding(size: [u32; 2], quads_per_section: u32, sections: u32) -> Self {
        let components = size.map(|side| (side - 1).div_ceil(quads_per_section * sections).max(1));
        Self { quads_per_section, sections, components }
    }

    fn has_at_most(&self, components: u32) -> bool {
        self.components.iter().all(|&count| count <= components)
    }

    /// The landscape of just this size.
    pub fn exactly(size: [u32; 2]) -> Option<Self> {
        let all =
            UNREAL_SECTIONS.into_iter().flat_map(|quads| [2, 1].map(|sections| Self::holding(size, quads, sections)));
        all.filter(|landscape| landscape.has_at_most(UNREAL_COMPONENTS)).find(|landscape| landscape.size() == size)
    }

    /// That, or else the smallest of large components that holds this size.
    pub fn padded(size: [u32; 2]) -> Option<Self> {
        // Two sections make the quads even, so that it does not matter whether Unreal rounds their half.
        let large = [63, 127, 255].map(|quads| Self::holding(size, quads, 2));
        let smallest = |most: u32| {
            large.into_iter().filter(|landscape| landscape.has_at_most(most)).min_by_key(|landscape| landscape.size())
        };
        Self::exactly(size).or(smallest(UNREAL_COMPONENTS)).or(smallest(UNREAL_PARTITIONED_COMPONENTS))
    }

    /// Every side that a square landscape can have.
    pub fn sides() -> impl Iterator<Item = u32> + Clone {
        UNREAL_SECTIONS.into_iter().flat_map(|quads| {
            (1..=UNREAL_COMPONENTS).flat_map(move |count| [1, 2].map(|sections| count * sections * quads + 1))
        })
    }

    pub fn size(&self) -> [u32; 2] {
        self.components.map(|count| count * self.sections * self.quads_per_section + 1)
    }

    /// The location, in samples, that puts the first sample of a heightmap of `size` at the origin. Unreal centres
    /// the landscape on its location, and the heightmap in the landscape, with the odd sample of padding last.
    pub fn location(&self, size: [u32; 2]) -> [f64; 2] {
        let padded = self.size();
        [0, 1].map(|axis| f64::from(padded[axis] - 1) / 2.0 - f64::from((padded[axis] - size[axis]) / 2))
    }
}

/// The regions of a Terrain3D node.
#[derive(Clone, Copy)]
pub(super) struct Regions {
    pub side: u32,
    /// The x and z of the export's first sample, in samples.
    pub corner: i32,
}

impl Regions {
    pub const SMALLEST: u32 = 64;

    /// Regions that hold an export. An import replaces whole regions, so no two tiles may share one.
    pub fn holding(size: [u32; 2], tile: Option<u32>) -> Option<Self> {
        let longest = size[0].max(size[1]);
        let last_import = tile.map_or(0, |tile| (longest - 1) / tile * tile);
        let placed = |side: u32, before_origin: u32| {
            let fits = tile.is_none_or(|tile| tile % side == 0)
                && longest <= before_origin + GODOT_REGIONS_EACH_WAY * side
                && last_import <= before_origin + GODOT_FURTHEST_IMPORT;
            fits.then_some(Self { side, corner: -(before_origin as i32) })
        };
        let from_origin = || GODOT_REGIONS.into_iter().filter_map(|side| placed(side, 0));
        let around_origin = GODOT_REGIONS
            .into_iter()
            .find_map(|side| placed(side, (GODOT_REGIONS_EACH_WAY * side).min(GODOT_FURTHEST_IMPORT)));
        from_origin().find(|regions| regions.are_filled_by(size)).or(from_origin().next()).or(around_origin)
    }

    pub fn are_filled_by(&self, size: [u32; 2]) -> bool {
        size.iter().all(|length| length % self.side == 0)
    }
}

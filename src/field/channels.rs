//! Drainage's four channels as bytes, and as the numbers that users give and get.

/// The flow's byte is 0 up to this many km2, and counts this many steps to each doubling. They are even within one.
pub(crate) const LEAST_FLOW: f64 = 16e-6;
pub(crate) const FLOW_STEPS: i32 = 8;

/// What water has made of the ground at a point. All are 0 in a world without drainage.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Runoff {
    /// The land that drains through it, in km2, to about a tenth.
    pub flow: f32,
    /// From 0 to 1: about 0.6 on flood plains and beaches, and 1 on gravel bars and beds.
    pub sediment: f32,
    /// From 0 on dry crests to 1 at the water's edge.
    pub wetness: f32,
    /// From -1 in hollows to 1 on crests.
    pub curvature: f32,
}

impl Runoff {
    /// The bytes of a world without drainage.
    pub(crate) const NONE: [u8; 4] = [0, 0, 0, 128];

    /// The channels, in the order of their bytes.
    pub(crate) const NAMES: [&str; 4] = ["flow", "sediment", "wetness", "curvature"];

    pub(crate) fn to_array(self) -> [f32; 4] {
        [self.flow, self.sediment, self.wetness, self.curvature]
    }

    pub(crate) fn from_bytes([flow, sediment, wetness, curvature]: [u8; 4]) -> Self {
        let steps = FLOW_STEPS as u8;
        let doublings = (1_u64 << (flow / steps)) as f32;
        let within = 1.0 + f32::from(flow % steps) / f32::from(steps);
        Self {
            flow: if flow == 0 { 0.0 } else { LEAST_FLOW as f32 * doublings * within },
            sediment: f32::from(sediment) / 255.0,
            wetness: f32::from(wetness) / 255.0,
            curvature: ((f32::from(curvature) - 128.0) / 127.0).max(-1.0),
        }
    }

    /// The least and the greatest byte of a channel that lie within a range. The least is greater if none does.
    pub(crate) fn bytes_within(channel: usize, [least, most]: [f64; 2]) -> [u8; 2] {
        let is_within =
            |&byte: &u8| (least as f32..=most as f32).contains(&Self::from_bytes([byte; 4]).to_array()[channel]);
        [(0..=255).find(is_within).unwrap_or(255), (0..=255).rfind(is_within).unwrap_or(0)]
    }
}

//! Which frame of anti-aliasing comes next. A moving picture blends each into those before it. A still one starts
//! afresh and takes a fixed number, so that it repeats exactly.

use glam::{DVec3, Mat4, Vec2};

use crate::{shaders::draw::accumulate::Accumulation, space::Camera};

/// In pixels. The first four are a rotated grid, as multisampling has, and are those of a still picture.
const JITTERS: [[f32; 2]; 8] = [
    [-0.125, -0.375],
    [0.125, 0.375],
    [0.375, -0.125],
    [-0.375, 0.125],
    [0.0625, -0.0625],
    [-0.3125, 0.4375],
    [0.4375, 0.1875],
    [-0.1875, -0.25],
];
const STILL_FRAMES: usize = 4;
/// The share of a moving picture that each frame is.
const MOVING_SHARE: f32 = 0.14;

#[derive(Default)]
pub(crate) struct History {
    /// The last frame's camera and size.
    last: Option<(Camera, [u32; 2])>,
    /// How many frames it holds, and whether they are all of one still picture.
    frames: usize,
    is_still: bool,
}

/// One frame's part in the picture.
pub(crate) struct Blend {
    pub jitter: Vec2,
    pub dither: f32,
    pub(super) accumulation: Accumulation,
}

impl History {
    /// Whether it holds all the frames of a still picture.
    pub fn is_finished(&self) -> bool {
        self.is_still && self.frames >= STILL_FRAMES
    }

    /// Notes that the picture has changed by more than its frames can show between them.
    pub fn disturb(&mut self) {
        self.is_still = false;
    }

    /// A frame `is_still` if it would be just the same as the last, but for its jitter.
    pub fn next(&mut self, camera: Camera, size: [u32; 2], is_still: bool) -> Blend {
        let last = self.last.replace((camera, size)).filter(|&(_, last_size)| last_size == size);
        if last.is_none() || is_still && !self.is_still {
            self.frames = 0;
        }
        self.is_still = is_still;
        let index = self.frames % JITTERS.len();
        self.frames += 1;
        let last_camera = last.map_or(camera, |(camera, _)| camera);
        let moved: DVec3 = camera.position - last_camera.position;
        let aspect = f64::from(size[0]) / f64::from(size[1]);
        let accumulation = Accumulation {
            last_clip_from_relative: last_camera.clip_from_relative(aspect) * Mat4::from_translation(moved.as_vec3()),
            share: (1.0 / self.frames as f32).max(MOVING_SHARE),
            is_still: is_still.into(),
            padding: Default::default(),
        };
        // Its bits reversed, so that any run of frames has dithers that lie far apart.
        let dither = f32::from((index as u8).reverse_bits()) / 256.0;
        Blend { jitter: JITTERS[index].into(), dither, accumulation }
    }
}

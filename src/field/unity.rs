//! The gradients of Unity's `Mathf.PerlinNoise`.

/// Ken Perlin's 2002 permutation.
const PERMUTATION: [u8; 256] = [
    151, 160, 137, 91, 90, 15, 131, 13, 201, 95, 96, 53, 194, 233, 7, 225, 140, 36, 103, 30, 69, 142, 8, 99, 37, 240,
    21, 10, 23, 190, 6, 148, 247, 120, 234, 75, 0, 26, 197, 62, 94, 252, 219, 203, 117, 35, 11, 32, 57, 177, 33, 88,
    237, 149, 56, 87, 174, 20, 125, 136, 171, 168, 68, 175, 74, 165, 71, 134, 139, 48, 27, 166, 77, 146, 158, 231, 83,
    111, 229, 122, 60, 211, 133, 230, 220, 105, 92, 41, 55, 46, 245, 40, 244, 102, 143, 54, 65, 25, 63, 161, 1, 216,
    80, 73, 209, 76, 132, 187, 208, 89, 18, 169, 200, 196, 135, 130, 116, 188, 159, 86, 164, 100, 109, 198, 173, 186,
    3, 64, 52, 217, 226, 250, 124, 123, 5, 202, 38, 147, 118, 126, 255, 82, 85, 212, 207, 206, 59, 227, 47, 16, 58, 17,
    182, 189, 28, 42, 223, 183, 170, 213, 119, 248, 152, 2, 44, 154, 163, 70, 221, 153, 101, 155, 167, 43, 172, 9, 129,
    22, 39, 253, 19, 98, 108, 110, 79, 113, 224, 232, 178, 185, 112, 104, 218, 246, 97, 228, 251, 34, 242, 193, 238,
    210, 144, 12, 191, 179, 162, 241, 81, 51, 145, 235, 249, 14, 239, 107, 49, 192, 214, 31, 181, 199, 106, 157, 184,
    84, 204, 176, 115, 121, 50, 45, 127, 4, 150, 254, 138, 236, 205, 93, 222, 114, 67, 29, 24, 72, 243, 141, 128, 195,
    78, 66, 215, 61, 156, 180,
];

const GRADIENT_X: [i32; 16] = [1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0, 1, 0, -1, 0];
const GRADIENT_Z: [i32; 16] = [1, 1, -1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1];

pub(super) fn gradient(i: u32, j: u32) -> [i32; 2] {
    let shuffle = |index: u8| PERMUTATION[usize::from(index)];
    let index = usize::from(shuffle(shuffle(shuffle(i as u8).wrapping_add(j as u8))) % 16);
    [GRADIENT_X[index], GRADIENT_Z[index]]
}

/// A gradient as one word: x in the upper half, and z in the lower.
fn packed_gradient(i: u32, j: u32) -> i32 {
    let [x, z] = gradient(i, j);
    x << 16 | z & 0xffff
}

/// Replaces each `i` with the packed gradient at that and its `j`. Neighbours mostly lie in one cell.
pub(super) fn look_up(i: &mut [i32], j: &[i32]) {
    let mut cell = [i[0], j[0]];
    let mut packed = packed_gradient(i[0] as u32, j[0] as u32);
    for (i, &j) in i.iter_mut().zip(j) {
        if cell != [*i, j] {
            cell = [*i, j];
            packed = packed_gradient(*i as u32, j as u32);
        }
        *i = packed;
    }
}

/// All 256 x 256 packed gradients, so that a shader needs one read where the permutation needs three.
pub(crate) fn gradient_table() -> Vec<i32> {
    (0..1 << 16).map(|at| packed_gradient(at & 255, at >> 8)).collect()
}

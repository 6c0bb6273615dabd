//! Cuts triangles off at the edges of a rectangle of the map.

use glam::{Vec2, Vec3Swizzles};

use super::{Surface, Vertex};

/// A vertex with its UV.
type Corner = (Vertex, Vec2);

impl Surface {
    /// Whether all of it lies between two corners of the map.
    pub(crate) fn is_within(&self, [first, last]: [Vec2; 2]) -> bool {
        self.vertices.iter().map(|vertex| vertex.position.xz()).all(|at| at.cmpge(first).all() && at.cmple(last).all())
    }

    /// What lies between two corners of the map, of a surface with UVs whose triangles each have one colour.
    pub(crate) fn clipped(&self, [first, last]: [Vec2; 2]) -> Self {
        let mut clipped = Self::default();
        for triangle in self.indices.as_chunks::<3>().0 {
            let mut outline = triangle.map(|index| (self.vertices[index as usize], self.uvs[index as usize])).to_vec();
            for (axis, edge, inward) in [(0, first.x, 1.0), (0, last.x, -1.0), (2, first.y, 1.0), (2, last.y, -1.0)] {
                outline = cut(&outline, axis, edge, inward);
            }
            if outline.len() < 3 {
                continue;
            }
            let start = clipped.vertices.len() as u32;
            clipped.indices.extend((start + 2..start + outline.len() as u32).flat_map(|next| [start, next - 1, next]));
            for (vertex, uv) in outline {
                clipped.vertices.push(vertex);
                clipped.uvs.push(uv);
                clipped.colors.extend(self.colors.get(triangle[0] as usize));
            }
        }
        clipped
    }
}

/// The part of a convex outline that lies `inward` of an `edge` across one axis.
fn cut(outline: &[Corner], axis: usize, edge: f32, inward: f32) -> Vec<Corner> {
    let mut kept = Vec::new();
    for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let [before, after] = [from, to].map(|(vertex, _)| (vertex.position[axis] - edge) * inward);
        if before >= 0.0 {
            kept.push(from);
        }
        if before * after < 0.0 {
            let share = before / (before - after);
            let mut position = from.0.position.lerp(to.0.position, share);
            position[axis] = edge;
            let normal = from.0.normal.lerp(to.0.normal, share).normalize_or(from.0.normal);
            kept.push((Vertex { position, normal }, from.1.lerp(to.1, share)));
        }
    }
    kept
}

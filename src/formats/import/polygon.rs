//! Splits polygons into triangles.

use glam::{DVec3, Vec3};

pub(super) const MAX_FACE_CORNERS: usize = 100_000;

/// Appends triangles that cover a possibly concave `polygon` and have its winding.
pub(super) fn triangulate_polygon(polygon: &[u32], get_position: impl Fn(u32) -> Vec3, triangles: &mut Vec<[u32; 3]>) {
    let get_point = |corner: usize| (get_position(polygon[corner]) - get_position(polygon[0])).as_dvec3();
    let compute_normal = |[a, b, c]: [usize; 3]| (get_point(b) - get_point(a)).cross(get_point(c) - get_point(a));
    if let &[a, b, c, d] = polygon {
        // Split along the interior diagonal, or along the shorter if both are interior.
        let is_interior = |[a, b, c, d]: [usize; 4]| compute_normal([a, b, c]).dot(compute_normal([a, c, d])) >= 0.0;
        let splits_ac = is_interior([0, 1, 2, 3])
            && (!is_interior([1, 2, 3, 0]) || get_point(2).length() <= get_point(1).distance(get_point(3)));
        triangles.extend(if splits_ac { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] });
        return;
    }
    let normal: DVec3 = (2..polygon.len()).map(|corner| get_point(corner - 1).cross(get_point(corner))).sum();
    let (right, up) = normal.normalize_or(DVec3::Z).any_orthonormal_pair();
    let projected = (0..polygon.len()).map(|corner| [get_point(corner).dot(right), get_point(corner).dot(up)]);
    let mut corners: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(projected, &[], &mut corners);
    for triangle in corners.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|corner| corner as usize);
        let has_same_winding = compute_normal([a, b, c]).dot(normal) >= 0.0;
        triangles.push(if has_same_winding { [a, b, c] } else { [a, c, b] }.map(|corner| polygon[corner]));
    }
}

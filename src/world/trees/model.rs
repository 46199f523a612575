//! Generates a tree of height 1. Clusters of leaves are placed first, and branches then fork toward them.

use crate::geometry::Random;
use crate::scene::TreeShape;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, vec3};
use std::f32::consts::TAU;

/// The input of `branch.vert`. Each four are one Bézier span.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BranchPoint {
    pub(crate) position: Vec3,
    pub(crate) radius: f32,
    /// 1 for the first point of a span, and otherwise 0.
    pub(crate) is_start: f32,
}

/// The input of `leaf.vert`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LeafPoint {
    pub(crate) position: Vec3,
    /// The fraction of the sky that the other leaves leave it.
    pub(crate) openness: f32,
    /// The direction out of the crown.
    pub(crate) outward: Vec3,
    /// From -1 to 1. The leaves of a cluster have similar colours.
    pub(crate) tint: f32,
}

pub(crate) struct TreeModel {
    /// Thickest first, so that a distant tree draws a prefix.
    pub(crate) spans: Vec<[BranchPoint; 4]>,
    /// In random order, so that any prefix fills the crown.
    pub(crate) leaves: Vec<LeafPoint>,
    /// The length of one leaf.
    pub(crate) leaf_length: f32,
    /// The horizontal distance from the trunk to the farthest leaf.
    pub(crate) radius: f32,
}

/// The proportions of one shape of tree.
struct CrownParameters {
    cluster_count: usize,
    cluster_radii: Vec3,
    center: Vec3,
    leaf_count: usize,
    leaf_length: f32,
    trunk_radius: f32,
}

impl CrownParameters {
    fn from_shape(shape: TreeShape) -> Self {
        match shape {
            TreeShape::Broadleaf => Self {
                cluster_count: 130,
                cluster_radii: vec3(0.095, 0.055, 0.095),
                center: 0.52 * Vec3::Y,
                leaf_count: 30_000,
                leaf_length: 0.0165,
                trunk_radius: 0.034,
            },
            TreeShape::Conifer => Self {
                cluster_count: 150,
                cluster_radii: vec3(0.06, 0.022, 0.06),
                center: 0.25 * Vec3::Y,
                leaf_count: 16_000,
                leaf_length: 0.0145,
                trunk_radius: 0.017,
            },
            TreeShape::Bush => Self {
                cluster_count: 40,
                cluster_radii: Vec3::splat(0.2),
                center: 0.2 * Vec3::Y,
                leaf_count: 5000,
                leaf_length: 0.055,
                trunk_radius: 0.025,
            },
        }
    }
}

fn sample_direction(random: &mut Random) -> Vec3 {
    let (heading, y) = (Vec2::from_angle(TAU * random.next_f32()), random.next_in_range(-1.0, 1.0));
    vec3(heading.x, 0.0, heading.y) * (1.0 - y * y).sqrt() + y * Vec3::Y
}

/// `fraction` goes from 0 for the first cluster to 1 for the last.
fn choose_cluster_center(shape: TreeShape, index: usize, fraction: f32, lobes: &[Vec3], random: &mut Random) -> Vec3 {
    // The golden angle spreads the clusters evenly.
    let heading = Vec2::from_angle(2.4 * index as f32 + 0.7 * random.next_f32());
    let outward = vec3(heading.x, 0.0, heading.y);
    if shape == TreeShape::Conifer {
        let depth = (0.004 + fraction).powf(0.62);
        return (1.0 - 0.84 * depth) * Vec3::Y + 0.2 * depth * random.next_in_range(0.5, 1.05) * outward;
    }
    let y = 1.0 - fraction * if shape == TreeShape::Bush { 1.05 } else { 1.55 };
    let direction = outward * (1.0 - y * y).max(0.0).sqrt() + y * Vec3::Y;
    let bulge = lobes.iter().map(|lobe| lobe.dot(direction).max(0.0).powi(7)).fold(0.0, f32::max);
    let reach = (0.72 + 0.33 * bulge) * (1.0 - 0.42 * random.next_f32().powi(3));
    reach * direction * if shape == TreeShape::Bush { vec3(0.75, 0.7, 0.75) } else { vec3(0.5, 0.46, 0.5) }
        + CrownParameters::from_shape(shape).center
}

impl TreeModel {
    pub(crate) fn new(shape: TreeShape, seed: u32) -> Self {
        let random = &mut Random::new(seed.into());
        let CrownParameters { cluster_count, cluster_radii, center, leaf_count, leaf_length, trunk_radius } =
            CrownParameters::from_shape(shape);
        let lobes = Vec::from_fn(9, |_| sample_direction(random));
        let mut clusters = Vec::from_fn(cluster_count, |index| {
            choose_cluster_center(shape, index, index as f32 / cluster_count as f32, &lobes, random)
        });
        let tints = Vec::from_fn(cluster_count, |_| random.next_in_range(-0.7, 0.7));

        let mut leaves = Vec::from_fn(leaf_count, |index| {
            let cluster = index % cluster_count;
            let offset = sample_direction(random) * random.next_f32().powf(0.4);
            // A conifer narrows to its top, and every cluster droops at its edge.
            let scale =
                if shape == TreeShape::Conifer { (0.3 + 1.5 * (1.0 - clusters[cluster].y)).min(1.2) } else { 1.0 };
            let mut position = clusters[cluster] + offset * cluster_radii * vec3(scale, 1.0, scale);
            position.y -= 0.5 * cluster_radii.y * offset.with_y(0.0).length_squared();
            let radial =
                (position - center).with_y(if shape == TreeShape::Conifer { 0.05 } else { position.y - center.y });
            let outward = (radial.normalize_or(Vec3::Y) + 0.7 * offset).normalize_or(Vec3::Y);
            LeafPoint { position, openness: offset.y, outward, tint: tints[cluster] + random.next_in_range(-0.3, 0.3) }
        });
        for leaf in &mut leaves {
            let measure_occlusion = |cluster: &Vec3| {
                let offset = (*cluster - leaf.position) / cluster_radii.x;
                (0.3 + 0.7 * offset.y / (offset.length() + 1e-6)).max(0.0) / (1.0 + offset.length_squared())
            };
            leaf.openness =
                (1.0 + 0.25 * leaf.openness) / (1.0 + 0.55 * clusters.iter().map(measure_occlusion).sum::<f32>());
        }

        let radius = leaves.iter().map(|leaf| leaf.position.with_y(0.0).length()).fold(0.0, f32::max);
        let mut model = Self { spans: Vec::new(), leaves, leaf_length, radius };
        let base = -0.04 * Vec3::Y;
        if shape == TreeShape::Conifer {
            model.add_span(base, Vec3::Y, 0.97 * Vec3::Y, Vec3::Y, [trunk_radius, 0.001]);
            for &cluster in &clusters {
                let outward = cluster.with_y(0.0);
                model.add_span(
                    (cluster.y + 0.12 * outward.length()) * Vec3::Y,
                    outward.normalize_or(Vec3::Y),
                    cluster,
                    outward.normalize_or(Vec3::Y),
                    [0.0025, 0.001],
                );
            }
        } else {
            let fork = if shape == TreeShape::Bush { 0.02 * Vec3::Y } else { vec3(0.02, 0.2, 0.01) };
            let direction = vec3(0.08, 1.0, -0.05).normalize();
            model.add_span(base, Vec3::Y, fork, direction, [1.45 * trunk_radius, trunk_radius]);
            model.add_forks(fork, direction, trunk_radius, &mut clusters, random);
        }
        model.spans.sort_by(|a, b| b[0].radius.total_cmp(&a[0].radius));
        model
    }

    fn add_span(
        &mut self,
        start: Vec3,
        start_direction: Vec3,
        end: Vec3,
        end_direction: Vec3,
        [start_radius, end_radius]: [f32; 2],
    ) {
        let handle_length = start.distance(end) / 3.0;
        let positions = [start, start + handle_length * start_direction, end - handle_length * end_direction, end];
        let radii = [0.0, 0.6, 0.85, 1.0].map(|weight| start_radius + weight * (end_radius - start_radius));
        self.spans.push(std::array::from_fn(|index| BranchPoint {
            position: positions[index],
            radius: radii[index],
            is_start: (index == 0).into(),
        }));
    }

    /// Splits `clusters` in two along their widest axis, and grows a branch toward each part. The branches' cross
    /// sections add up to about their parent's, as Leonardo da Vinci observed.
    fn add_forks(&mut self, start: Vec3, direction: Vec3, radius: f32, clusters: &mut [Vec3], random: &mut Random) {
        let count = clusters.len();
        let extent = clusters.iter().fold(Vec3::MIN, |max, &point| max.max(point))
            - clusters.iter().fold(Vec3::MAX, |min, &point| min.min(point));
        let axis = Vec3::AXES[extent.max_position()] + 0.4 * sample_direction(random);
        clusters.sort_by(|a, b| a.dot(axis).total_cmp(&b.dot(axis)));
        let (first, second) =
            clusters.split_at_mut(((count as f32 * random.next_in_range(0.35, 0.65)) as usize).clamp(1, count - 1));
        for part in [first, second] {
            let offset = part.iter().sum::<Vec3>() / part.len() as f32 - start;
            let end = start
                + if part.len() == 1 {
                    offset
                } else {
                    0.36 * offset + 0.08 * offset.length() * sample_direction(random)
                };
            let end_direction = (offset.normalize_or(Vec3::Y) + 0.3 * sample_direction(random)).normalize_or(Vec3::Y);
            let end_radius = radius * (part.len() as f32 / count as f32).powf(0.5);
            let radii = if part.len() == 1 {
                [end_radius, 0.25 * end_radius]
            } else {
                [radius.min(1.45 * end_radius), end_radius]
            };
            self.add_span(start - 0.1 * radius * direction, direction, end, end_direction, radii);
            if part.len() > 1 {
                self.add_forks(end, end_direction, end_radius, part, random);
            }
        }
    }
}

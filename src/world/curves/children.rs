//! Grows child strands around guide curves.

use crate::diagnostic::Diagnostic;
use crate::formats::validate_point_count;
use crate::geometry::{Basis, BezierChains, ControlPoint, Random, Strands, iter_spans};
use crate::scene::CurveSettings;
use glam::{Quat, Vec2, Vec3};
use rstar::RTree;
use std::f32::consts::TAU;

const NEIGHBOR_COUNT: usize = 6;
const MIN_SEGMENT_COUNT: usize = 8;
const SEGMENTS_PER_TURN: f64 = 5.0;
/// These three are fractions of a guide's length.
const DEFAULT_RADIUS: f32 = 0.08;
const MAX_CURL_RADIUS: f32 = 0.05;
const MAX_FRIZZ: f32 = 0.12;

/// A point on a guide, with two axes across it that do not twist.
struct GuideSample {
    point: ControlPoint,
    axes: [Vec3; 2],
}

impl GuideSample {
    fn to_offset(&self, across: Vec2) -> Vec3 {
        across.x * self.axes[0] + across.y * self.axes[1]
    }
}

/// Every knot of the guide is among the samples.
fn count_segments(guide: &[ControlPoint], curl: f64) -> usize {
    MIN_SEGMENT_COUNT.max((SEGMENTS_PER_TURN * curl) as usize).next_multiple_of(guide.len() / 3)
}

fn sample_guide(guide: &[ControlPoint], curl: f64) -> Vec<GuideSample> {
    let step_count = count_segments(guide, curl) / (guide.len() / 3);
    let steps = iter_spans(guide)
        .flat_map(|span| (1..=step_count).map(move |step| span.evaluate_point(step as f32 / step_count as f32)));
    let points = Vec::from_iter([guide[0]].into_iter().chain(steps));
    let (mut tangent, mut rotation) = (Vec3::Z, Quat::IDENTITY);
    Vec::from_fn(points.len(), |index| {
        let next = (points[(index + 1).min(points.len() - 1)].position - points[index.saturating_sub(1)].position)
            .normalize_or(tangent);
        (tangent, rotation) = (next, (Quat::from_rotation_arc(tangent, next) * rotation).normalize());
        GuideSample { point: points[index], axes: [rotation * Vec3::X, rotation * Vec3::Y] }
    })
}

/// Returns a point between the origin and two of `neighbors`. So it is on the surface that the guides grow from, and
/// within their outline.
fn choose_offset_among(neighbors: &[Vec3], random: &mut Random) -> Vec3 {
    let [first, second] = [(); 2].map(|()| neighbors[(random.next_f32() * neighbors.len() as f32) as usize]);
    0.8 * random.next_f32().sqrt() * first.lerp(second, random.next_f32())
}

/// Returns each guide, followed by its children. All of them are open.
pub(super) fn generate_children(guides: &BezierChains, settings: &CurveSettings) -> Result<BezierChains, Diagnostic> {
    let point_count = guides.iter_chains().map(|guide| count_segments(guide, settings.curl) + 1).sum::<usize>()
        * (settings.children as usize + 1);
    validate_point_count(point_count)
        .map_err(|error| Diagnostic::from_message(format!("{error}; lower `children` or `curl`")))?;
    // Equal roots would unbalance the tree.
    let mut roots = Vec::from_iter(guides.iter_chains().map(|guide| guide[0].position.to_array()));
    roots.sort_unstable_by_key(|root| root.map(f32::to_bits));
    roots.dedup();
    let roots = RTree::bulk_load(roots);

    let [clumping, curl, frizz] = [settings.clumping, settings.curl, settings.frizz].map(|value| value as f32);
    let mut strands = Strands { origin: guides.origin, points: Vec::with_capacity(point_count), ..Strands::default() };
    let random = &mut Random::new(settings.seed.into());
    for guide in guides.iter_chains() {
        let (root, samples) = (guide[0].position, sample_guide(guide, settings.curl));
        let length: f32 = samples.array_windows().map(|[a, b]| a.point.position.distance(b.point.position)).sum();
        let neighbors = Vec::from_iter(
            roots
                .nearest_neighbor_iter(root.to_array())
                .skip(1)
                .take(NEIGHBOR_COUNT)
                .map(|&other| Vec3::from(other) - root),
        );
        let radius = settings
            .child_radius
            .map(|radius| (radius * settings.transform.scale) as f32)
            .or((neighbors.len() < 2).then_some(DEFAULT_RADIUS * length));
        let (curl_radius, curl_phase) =
            (length * (MAX_CURL_RADIUS * curl.min(1.0)).min(1.0 / (TAU * curl)), TAU * random.next_f32());
        for child in 0..=settings.children {
            let weight = f32::from(child > 0);
            let root_offset = weight
                * match radius {
                    Some(radius) => samples[0]
                        .to_offset(radius * random.next_f32().sqrt() * Vec2::from_angle(TAU * random.next_f32())),
                    None => choose_offset_among(&neighbors, random),
                };
            // Most children stray a little, and a few a lot.
            let frizz_radius = weight * length * MAX_FRIZZ * frizz * (0.25 + 0.75 * random.next_f32().powi(6));
            let (mut frizz_angle, brightness) =
                (TAU * random.next_f32(), 1.0 + weight * random.next_in_range(-0.15, 0.15));
            for (index, sample) in samples.iter().enumerate() {
                let t = index as f32 / (samples.len() - 1) as f32;
                frizz_angle += random.next_in_range(-1.5, 1.5);
                let across = curl_radius * (4.0 * t).min(1.0) * Vec2::from_angle(curl_phase + TAU * curl * t)
                    + frizz_radius * t * Vec2::from_angle(frizz_angle);
                let position = sample.point.position + root_offset * (1.0 - clumping * t) + sample.to_offset(across);
                strands.points.push(ControlPoint {
                    position,
                    color: (brightness * sample.point.color).min(Vec3::ONE),
                    ..sample.point
                });
            }
            strands.end_strand(Basis::CatmullRom, false);
        }
    }
    strands.to_chains(None, None)
}

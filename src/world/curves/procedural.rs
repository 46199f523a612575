//! Generates hair and tufts of grass. Their colours are grey levels, which the scene's colour multiplies.

use crate::geometry::{Basis, ControlPoint, Random, Strands};
use crate::scene::CurveSettings;
use glam::{Vec2, Vec3, vec3};
use std::f32::consts::TAU;

const HEAD_RADIUS: f32 = 0.1;
const STRANDS_PER_CLUMP: u32 = 40;
const GUIDE_POINT_COUNT: usize = 12;

/// Each blade is one Bézier span that leans away from the centre.
pub(crate) fn generate_tuft(settings: &CurveSettings) -> Strands {
    let mut strands = Strands { has_widths: true, ..Strands::default() };
    let mut random = Random::new(settings.seed.into());
    for _ in 0..settings.count {
        let heading = Vec2::from_angle(TAU * random.next_f32());
        let outward = vec3(heading.x, 0.0, heading.y);
        let spread = random.next_f32().sqrt();
        let length = random.next_in_range(0.75, 1.2) * (1.1 - 0.3 * spread);
        let color = Vec3::splat(random.next_in_range(0.75, 1.2));
        let width = random.next_in_range(0.011, 0.017);
        let droop = spread * random.next_in_range(0.7, 2.0);

        let mut position = 0.07 * spread * outward;
        strands.points.push(ControlPoint { position, width, color });
        for tilt in [0.25 * spread, 0.3 * spread + 0.2 * droop, 0.3 * spread + droop] {
            position += length / 3.0 * (tilt.cos() * Vec3::Y + tilt.sin() * outward);
            strands.points.push(ControlPoint { position, width, color });
        }
        strands.end_strand(Basis::Bezier, false);
    }
    strands
}

/// Each strand starts at its own root and converges on its clump's guide curve.
pub(crate) fn generate_hair(settings: &CurveSettings) -> Strands {
    let mut strands = Strands { has_widths: true, ..Strands::default() };
    let random = &mut Random::new(settings.seed.into());
    for first_strand in (0..settings.count).step_by(STRANDS_PER_CLUMP as usize) {
        let guide_root = sample_scalp_direction(random);
        let guide = generate_guide(guide_root, random);
        let clump_brightness = random.next_in_range(0.75, 1.15);
        for _ in 0..STRANDS_PER_CLUMP.min(settings.count - first_strand) {
            let root = (guide_root + 0.17 * random.next_f32().sqrt() * sample_direction(random)).normalize();
            let frizz_size = random.next_f32();
            // A few strands stray far from their clump.
            let frizz = (0.009 * frizz_size.powi(5) + 0.03 * frizz_size.powi(150)) * sample_direction(random);
            let color = Vec3::splat(clump_brightness * random.next_in_range(0.8, 1.15));
            let point_count = guide.len() - (2.5 * random.next_f32().powi(2)) as usize;
            for (index, &guide_point) in guide[..point_count].iter().enumerate() {
                let t = index as f32 / (guide.len() - 1) as f32;
                let position = guide_point + HEAD_RADIUS * (root - guide_root) * (1.0 - 0.78 * t) + 2.0 * t * frizz;
                let position = position.clamp_length_min(HEAD_RADIUS * if index == 0 { 0.0 } else { 1.03 });
                strands.points.push(ControlPoint { position, width: 0.0005, color });
            }
            strands.end_strand(Basis::CatmullRom, false);
        }
    }
    strands
}

fn sample_direction(random: &mut Random) -> Vec3 {
    let azimuth = Vec2::from_angle(TAU * random.next_f32());
    let y = random.next_in_range(-1.0, 1.0);
    vec3(azimuth.x, 0.0, azimuth.y) * (1.0 - y * y).sqrt() + y * Vec3::Y
}

/// The face is toward +z.
fn sample_scalp_direction(random: &mut Random) -> Vec3 {
    loop {
        let direction = sample_direction(random);
        if direction.y > -0.1 + 0.85 * direction.z {
            return direction;
        }
    }
}

/// The guide is combed back from a centre parting, and then falls in waves outside the head.
fn generate_guide(root: Vec3, random: &mut Random) -> Vec<Vec3> {
    let step_length = random.next_in_range(0.022, 0.026) + 0.008 * root.y;
    let wave_phase = 5.0 * root.x + 1.5 * random.next_f32();
    let min_radius = HEAD_RADIUS * (1.05 + 0.1 * root.y + 0.04 * random.next_f32());
    let comb_direction = vec3(root.x.signum(), 0.0, -0.25 - 0.45 * root.z.abs());
    let mut position = HEAD_RADIUS * root;
    let mut direction = (0.7 * root + comb_direction.reject_from_normalized(root)).normalize();
    let mut points = vec![position];
    for index in 1..GUIDE_POINT_COUNT {
        let next = (position + step_length * direction).clamp_length_min(min_radius);
        direction = ((next - position).normalize() - 1.1 * Vec3::Y).normalize();
        position = next;
        let t = index as f32 / GUIDE_POINT_COUNT as f32;
        let wave = Vec2::from_angle(wave_phase + 1.25 * index as f32) * 0.011 * t.powf(1.5);
        points.push(position + vec3(wave.x, 0.0, wave.y));
    }
    points
}

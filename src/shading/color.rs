use glam::Vec3;
use std::fmt;

/// Keeps the fourth power in the tone curve finite.
const MAX_RADIANCE: f32 = 1e6;

/// An 8-bit sRGB colour. Convert it with [`Srgb::to_linear`] before adding or scaling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Srgb(pub(crate) [u8; 3]);

impl Srgb {
    pub(crate) const fn from_hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8])
    }

    /// Parses `#rrggbb` or `#rgb`. The `#` is optional.
    pub(crate) fn parse_hex(text: &str) -> Option<Self> {
        let digits = text.trim().trim_start_matches('#').chars().map(|c| c.to_digit(16).map(|digit| digit as u8));
        match digits.collect::<Option<Vec<_>>>()?[..] {
            [r, g, b] => Some(Self([r * 17, g * 17, b * 17])),
            [r1, r0, g1, g0, b1, b0] => Some(Self([r1 * 16 + r0, g1 * 16 + g0, b1 * 16 + b0])),
            _ => None,
        }
    }

    /// Returns the sRGB-encoded channels in `0..=1`.
    pub(crate) fn to_encoded(self) -> Vec3 {
        Vec3::from(self.0.map(f32::from)) / 255.0
    }

    pub(crate) fn to_linear(self) -> Vec3 {
        Self::decode_channels(self.to_encoded())
    }

    pub(crate) fn from_linear(linear: Vec3) -> Self {
        Self(Self::encode_channels(linear).to_array().map(|c| (255.0 * c + 0.5) as u8))
    }

    /// Inverts [`Srgb::decode_channels`].
    pub(crate) fn encode_channels(linear: Vec3) -> Vec3 {
        linear.map(|c| if c <= 0.003_130_8 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 })
    }

    /// Converts sRGB-encoded channels in `0..=1` to linear values.
    pub(crate) fn decode_channels(encoded: Vec3) -> Vec3 {
        encoded.map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) })
    }
}

impl fmt::Display for Srgb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}

/// The function that compresses linear radiance into `0..1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ToneCurve {
    /// x / (1 + x⁴)^¼, which leaves dim values unchanged.
    #[default]
    Soft,
    /// Has a toe and a long shoulder, and desaturates slightly, so that a bright colour tends to white.
    Filmic,
}

impl ToneCurve {
    /// The filmic curve is x (x + a) / (x (x + b) + c). The fourth value is the weight of the channels' mean in x.
    pub(crate) const FILMIC_COEFFICIENTS: [f32; 4] = [0.08, 0.36, 0.14, 0.07];

    pub(crate) fn apply_tone_curve(self, radiance: Vec3) -> Vec3 {
        let radiance = radiance.min(Vec3::splat(MAX_RADIANCE));
        match self {
            Self::Soft => radiance.map(|channel| channel / (1.0 + channel.powi(4)).sqrt().sqrt()),
            Self::Filmic => {
                let [a, b, c, desaturation] = Self::FILMIC_COEFFICIENTS;
                let x = radiance.lerp(Vec3::splat(radiance.element_sum() / 3.0), desaturation);
                x * (x + a) / (x * (x + b) + c)
            }
        }
    }
}

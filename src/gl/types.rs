//! GLSL's types, as GL's reflection and as source text name them.

/// The GLSL type of a uniform or an attribute. Displays as GLSL spells it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr, strum::FromRepr, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[repr(u32)]
pub(crate) enum GlslType {
    Float = glow::FLOAT,
    Vec2 = glow::FLOAT_VEC2,
    Vec3 = glow::FLOAT_VEC3,
    Vec4 = glow::FLOAT_VEC4,
    Int = glow::INT,
    Ivec2 = glow::INT_VEC2,
    Ivec3 = glow::INT_VEC3,
    Ivec4 = glow::INT_VEC4,
    Uint = glow::UNSIGNED_INT,
    Uvec2 = glow::UNSIGNED_INT_VEC2,
    Uvec3 = glow::UNSIGNED_INT_VEC3,
    Uvec4 = glow::UNSIGNED_INT_VEC4,
    Bool = glow::BOOL,
    Bvec2 = glow::BOOL_VEC2,
    Bvec3 = glow::BOOL_VEC3,
    Bvec4 = glow::BOOL_VEC4,
    Mat2 = glow::FLOAT_MAT2,
    Mat3 = glow::FLOAT_MAT3,
    Mat4 = glow::FLOAT_MAT4,
    Mat2x3 = glow::FLOAT_MAT2x3,
    Mat2x4 = glow::FLOAT_MAT2x4,
    Mat3x2 = glow::FLOAT_MAT3x2,
    Mat3x4 = glow::FLOAT_MAT3x4,
    Mat4x2 = glow::FLOAT_MAT4x2,
    Mat4x3 = glow::FLOAT_MAT4x3,
    #[strum(to_string = "sampler2D")]
    Sampler2d = glow::SAMPLER_2D,
    #[strum(to_string = "sampler2DShadow")]
    Sampler2dShadow = glow::SAMPLER_2D_SHADOW,
}

/// The type of each component of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
pub(crate) enum ScalarType {
    Float,
    Int,
    Uint,
    Bool,
}

/// The dimensions of a scalar, a vector or a matrix. A vector is one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ValueShape {
    pub(crate) scalar: ScalarType,
    pub(crate) row_count: usize,
    pub(crate) column_count: usize,
}

impl ValueShape {
    pub(crate) const FLOAT: Self = Self { scalar: ScalarType::Float, row_count: 1, column_count: 1 };

    /// Returns `None` for any other type.
    pub(crate) fn from_type_name(name: &str) -> Option<Self> {
        let parse_dimension = |text: &str| text.parse::<usize>().ok().filter(|count| (2..=4).contains(count));
        if let Some(shape) = name.strip_prefix("mat") {
            let (columns, rows) = shape.split_once('x').unwrap_or((shape, shape));
            return Some(Self {
                scalar: ScalarType::Float,
                row_count: parse_dimension(rows)?,
                column_count: parse_dimension(columns)?,
            });
        }
        let (scalar, row_count) = match name.split_once("vec") {
            Some((prefix, dimension)) => {
                (["", "i", "u", "b"].iter().position(|&other| other == prefix)?, parse_dimension(dimension)?)
            }
            None => (["float", "int", "uint", "bool"].iter().position(|&other| other == name)?, 1),
        };
        Some(Self { scalar: ScalarType::from_repr(scalar)?, row_count, column_count: 1 })
    }

    pub(crate) fn count_components(self) -> usize {
        self.row_count * self.column_count
    }

    /// Returns the components of the identity matrix, or else ones.
    pub(crate) fn create_unit_value(self) -> Vec<f64> {
        let is_one = |index| self.column_count == 1 || index / self.row_count == index % self.row_count;
        Vec::from_fn(self.count_components(), |index| f64::from(is_one(index)))
    }
}

impl ScalarType {
    /// Returns the bits with which a buffer holds `number`.
    pub(crate) fn encode_number(self, number: f64) -> u32 {
        match self {
            Self::Float => (number as f32).to_bits(),
            Self::Int | Self::Bool => (number.round() as i32).cast_unsigned(),
            Self::Uint => number.round() as u32,
        }
    }
}

impl GlslType {
    pub(crate) fn get_name(self) -> &'static str {
        self.into()
    }

    /// Returns `None` for a sampler.
    pub(crate) fn get_shape(self) -> Option<ValueShape> {
        ValueShape::from_type_name(self.get_name())
    }
}

//! The settings of a draw with plain shaders and the user's own data.

use super::objects::Transform;
use super::setting::{COORDINATE_RANGE, NumberRange, Setting, ValueType, impl_enum_setting, section};
use crate::shading::Srgb;
use std::rc::Rc;
use toml_edit::{InlineTable, Value};

/// The limit on the vertices of one draw, and on its primitives over all instances.
pub(crate) const MAX_PRIMITIVE_COUNT: u32 = 50_000_000;
/// A `mat4` has this many.
const MAX_COMPONENT_COUNT: usize = 16;

/// How vertices form primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum DrawMode {
    Points,
    Lines,
    LineStrip,
    LineLoop,
    LinesAdjacency,
    LineStripAdjacency,
    Triangles,
    TriangleStrip,
    TrianglesAdjacency,
}

/// How a fragment's colour combines with the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum BlendSetting {
    /// It replaces the image.
    Off,
    /// It is mixed in by its alpha.
    Alpha,
    /// It is multiplied by its alpha, and added.
    Add,
}

/// How a fragment uses the depth buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum DepthSetting {
    /// It is tested, and written.
    Write,
    /// It is only tested.
    Test,
    /// Neither.
    Off,
}

/// The triangles that are not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum CullSetting {
    /// None.
    Off,
    /// Those that are clockwise on screen.
    Back,
    /// Those that are counter-clockwise.
    Front,
}

impl_enum_setting!(DrawMode);
impl_enum_setting!(BlendSetting);
impl_enum_setting!(DepthSetting);
impl_enum_setting!(CullSetting);

/// The values of one vertex attribute.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AttributeColumn {
    pub(crate) name: String,
    /// 0 if `values` is one number, for every component of every vertex.
    pub(crate) component_count: usize,
    pub(crate) values: Vec<f32>,
}

impl AttributeColumn {
    /// Returns `None` for a constant.
    pub(crate) fn count_vertices(&self) -> Option<usize> {
        self.values.len().checked_div(self.component_count)
    }

    fn from_toml(name: &str, value: &Value) -> Option<Self> {
        let parse_number = |value| f64::from_toml(value, &COORDINATE_RANGE).map(|number| number as f32);
        let Some(rows) = value.as_array() else {
            return Some(Self { name: name.into(), component_count: 0, values: vec![parse_number(value)?] });
        };
        let component_count = rows.get(0)?.as_array().map_or(1, |row| row.len());
        let mut values = Vec::new();
        for row in rows {
            match row.as_array() {
                Some(row) if row.len() == component_count => values.extend(row.iter().map(parse_number)),
                None if component_count == 1 => values.push(parse_number(row)),
                _ => return None,
            }
        }
        let values = values
            .into_iter()
            .collect::<Option<_>>()
            .filter(|_| (1..=MAX_COMPONENT_COUNT).contains(&component_count))?;
        Some(Self { name: name.into(), component_count, values })
    }

    fn to_toml(&self) -> Option<Value> {
        // Going through text turns 0.1f32 into 0.1, and not into 0.10000000149.
        let numbers = Vec::from_iter(self.values.iter().filter_map(|value| value.to_string().parse::<f64>().ok()));
        match self.component_count {
            0 => numbers[0].to_toml(),
            1 => numbers.to_toml(),
            count => Vec::from_iter(numbers.chunks(count).map(Vec::from)).to_toml(),
        }
    }
}

/// Vertex data that is written in the scene. Scenes are cloned often, so it is shared.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct AttributeTable(pub(crate) Rc<[AttributeColumn]>);

impl Setting for AttributeTable {
    fn from_toml(value: &Value, _: &NumberRange) -> Option<Self> {
        value
            .as_inline_table()?
            .iter()
            .map(|(name, value)| AttributeColumn::from_toml(name, value))
            .collect::<Option<_>>()
            .map(Self)
    }

    fn to_toml(&self) -> Option<Value> {
        let table: Option<InlineTable> =
            self.0.iter().map(|column| Some((column.name.as_str(), column.to_toml()?))).collect();
        table.filter(|table| !table.is_empty()).map(Value::from)
    }

    fn get_value_type(_: &NumberRange) -> ValueType {
        ValueType::Toml("a table that gives each name one number, a list of numbers, or a list of equally long lists")
    }
}

section! {
    /// A draw with [plain shaders](plain.md). Without vertices, it gets a sample input.
    PrimitiveSettings {
        /// The draw mode. If unset, it follows the geometry shader's `layout`, with strips for lines.
        #[panel(Common, "Draw mode")]
        mode: Option<DrawMode> = None;
        /// A file stem in the shader directory, or else beside the scene. Missing stages are generated.
        #[panel(Shaders, "Shader files")]
        shaders: Option<String> = None;
        /// A file that replaces the stem's vertex shader.
        #[panel(Shaders, "Vertex shader")]
        vertex_shader: Option<String> = None;
        /// A file that replaces the stem's geometry shader.
        #[panel(Shaders, "Geometry shader")]
        geometry_shader: Option<String> = None;
        /// A file that replaces the stem's fragment shader.
        #[panel(Shaders, "Fragment shader")]
        fragment_shader: Option<String> = None;
        /// Macros for every stage, each as "NAME" or "NAME=VALUE".
        #[panel(Shaders, "Macros")]
        defines: Option<Vec<String>> = None;
        /// The value of each attribute at each vertex. One number is a constant.
        #[panel(Source, "Attributes")]
        attributes: AttributeTable = AttributeTable::default();
        /// The order in which the vertices of `attributes` are drawn.
        #[panel(Source, "Indices")]
        indices: Option<Vec<u32>> = None, 0.0..=MAX_PRIMITIVE_COUNT as f64, "";
        /// A model file, whose vertices are drawn. Every numeric column of a CSV is an attribute.
        #[panel(Source, "File")]
        file: Option<String> = None;
        /// The number of vertices, for a shader that needs only `gl_VertexID`.
        #[panel(Source, "Vertex count")]
        count: Option<u32> = None, 1.0..=MAX_PRIMITIVE_COUNT as f64, "";
        /// The number of instances, which `gl_InstanceID` tells apart.
        #[panel(Common, "Instances")]
        instances: u32 = 1, 1.0..=1e7, "";
        /// The value of a `color` uniform.
        #[panel(Appearance, "Colour")]
        color: Srgb = Srgb::from_hex(0xf2bf66);
        /// How colours combine with the image.
        #[panel(Appearance, "Blending")]
        blend: BlendSetting = BlendSetting::Off;
        /// Whether fragments are tested against the depth buffer, and written to it.
        #[panel(Appearance, "Depth buffer")]
        depth: DepthSetting = DepthSetting::Write;
        /// The faces that are not drawn.
        #[panel(Appearance, "Face culling")]
        cull: CullSetting = CullSetting::Off;
        /// False hides it, in every command.
        #[panel(Appearance, "Visible")]
        visible: bool = true;
    }
    + transform: Transform
}

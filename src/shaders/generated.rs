//! Writes a missing stage of a plain program, to match the interface of the stage beside it.

use super::source::files::SourceFile;
use super::source::parsed::StageSource;
use super::syntax::declarations::{Declaration, Storage};
use crate::conventions::{AttributeSemantic, Semantic};
use crate::gl::{InputPrimitive, ScalarType, Stage, ValueShape};

/// Begins the name of each generated file.
pub(crate) const GENERATED_PREFIX: &str = "<generated>/";
/// A generated vertex shader's matrix. It applies the transforms that the geometry shader does not.
pub(crate) const INPUT_TRANSFORM: &str = "sward_input_transform";
/// The same without any projection, for normals and for positions that are passed on.
pub(crate) const VARYING_TRANSFORM: &str = "sward_varying_transform";

/// One variable of a stage's interface, as the generated stage accesses it.
struct Varying<'a> {
    variable: &'a Declaration,
    expression: String,
}

fn format_variable(variable: &Declaration) -> String {
    let length = variable.array_length.filter(|&length| length > 0).map_or_default(|length| format!("[{length}]"));
    format!("{}{} {}{length};", variable.interpolation, variable.type_name, variable.name)
}

/// Appends a declaration that matches each of `interface`. `subscript` is what an access to an input array takes.
fn declare_interface<'a>(
    text: &mut String,
    interface: &[&'a Declaration],
    storage: &str,
    subscript: &str,
) -> Vec<Varying<'a>> {
    let mut varyings = Vec::new();
    let suffix = if subscript.is_empty() { "" } else { "[]" };
    for (index, declaration) in interface.iter().enumerate() {
        let Declaration { interpolation, type_name, members, .. } = declaration;
        let layout = declaration.location.map_or_default(|location| format!("layout(location = {location}) "));
        let name = if members.is_empty() { declaration.name.clone() } else { format!("sward_block_{index}") };
        let body = if members.is_empty() {
            String::new()
        } else {
            format!(" {{ {} }}", Vec::from_iter(members.iter().map(format_variable)).join(" "))
        };
        // A geometry shader's inputs have one element for each vertex, and any other array is the variable's own.
        let length = declaration
            .array_length
            .filter(|_| storage == "in" && subscript.is_empty())
            .map_or(suffix.into(), |length| format!("[{length}]"));
        *text += &format!("{layout}{interpolation}{storage} {type_name}{body} {name}{length};\n");
        let renamed = Declaration { name, ..(*declaration).clone() };
        let variables = declaration
            .list_variables()
            .iter()
            .filter(|variable| members.is_empty() || variable.array_length.is_none());
        let variables =
            variables.filter(|variable| ValueShape::from_type_name(&variable.type_name).is_some() && length == suffix);
        varyings.extend(
            variables.map(|variable| Varying { variable, expression: renamed.format_access(variable, subscript) }),
        );
    }
    varyings
}

impl Varying<'_> {
    fn get_semantic(&self) -> Option<AttributeSemantic> {
        AttributeSemantic::from_name(&self.variable.name, Some(&self.variable.type_name))
    }
}

/// Each output comes from an attribute, whose name binds as the output's would.
fn write_vertex_stage(text: &mut String, inputs: &[&Declaration]) {
    *text += &format!("in vec4 sward_position;\nuniform mat4 {INPUT_TRANSFORM}, {VARYING_TRANSFORM};\n");
    let mut body = String::new();
    for varying in declare_interface(text, inputs, "out", "") {
        let Declaration { name, type_name, .. } = varying.variable;
        let value = match varying.get_semantic() {
            Some(AttributeSemantic::Position) => format!("{type_name}({VARYING_TRANSFORM} * sward_position)"),
            semantic => {
                *text += &format!("in {type_name} a_{name};\n");
                match semantic {
                    Some(AttributeSemantic::Normal | AttributeSemantic::Tangent | AttributeSemantic::Bitangent) => {
                        format!("{type_name}(normalize({VARYING_TRANSFORM} * vec4(a_{name}.xyz, 0.0)))")
                    }
                    _ => format!("a_{name}"),
                }
            }
        };
        body += &format!("    {} = {value};\n", varying.expression);
    }
    *text += &format!(
        "void main() {{\n{body}    gl_Position = {INPUT_TRANSFORM} * sward_position;\n    gl_PointSize = 8.0;\n}}\n"
    );
}

/// No fragment stage follows it, so its outputs need not match one.
fn write_geometry_stage(text: &mut String, outputs: &[&Declaration], input: InputPrimitive) {
    let (output, indices): (_, &[_]) = match input {
        InputPrimitive::Points => ("points", &[0]),
        InputPrimitive::Lines => ("line_strip", &[0, 1]),
        InputPrimitive::LinesAdjacency => ("line_strip", &[1, 2]),
        InputPrimitive::Triangles => ("triangle_strip", &[0, 1, 2]),
        InputPrimitive::TrianglesAdjacency => ("triangle_strip", &[0, 2, 4]),
    };
    *text += &format!("layout({input}) in;\nlayout({output}, max_vertices = {}) out;\n", indices.len());
    let outputs = Vec::from_iter(outputs.iter().copied().filter(|output| output.array_length.is_none()));
    let varyings = declare_interface(text, &outputs, "in", "[i]");
    let mut members = String::new();
    let mut body = String::new();
    for Varying { variable, expression } in &varyings {
        let is_float =
            ValueShape::from_type_name(&variable.type_name).is_some_and(|shape| shape.scalar == ScalarType::Float);
        members += &format!("{}{} {}; ", if is_float { "" } else { "flat " }, variable.type_name, variable.name);
        body += &format!("    sward_output.{} = {expression};\n", variable.name);
    }
    if !members.is_empty() {
        *text += &format!("out SwardOutput {{ {members}}} sward_output;\n");
    }
    let calls = String::from_iter(indices.iter().map(|index| format!(" pass_vertex({index});")));
    *text += &format!(
        "void pass_vertex(int i) {{\n{body}    gl_Position = gl_in[i].gl_Position;\n    EmitVertex();\n}}\nvoid main() {{{calls} }}\n"
    );
}

fn write_fragment_stage(text: &mut String, outputs: &[&Declaration], has_faces: bool) {
    let varyings = declare_interface(text, outputs, "in", "");
    let find_input = |semantic| {
        varyings.iter().find(|varying| varying.get_semantic() == Some(semantic)).map(|varying| &varying.expression)
    };
    let color = match (find_input(AttributeSemantic::Color), find_input(AttributeSemantic::Uv)) {
        (Some(color), _) => format!("{color}.rgb"),
        (None, Some(uv)) => format!("vec3(0.45 + 0.5 * clamp({uv}.xy, 0.0, 1.0), 0.6)"),
        (None, None) => "vec3(0.95, 0.75, 0.4)".into(),
    };
    let normal = match find_input(AttributeSemantic::Normal) {
        Some(normal) => Some(format!("{normal}.xyz")),
        None if has_faces && find_input(AttributeSemantic::Color).is_none() => {
            Some("cross(dFdx(view_position), dFdy(view_position))".into())
        }
        None => None,
    };
    let shading = normal.map_or_default(|normal| format!(" * shade_normal({normal})"));
    *text += &format!(
        "uniform vec2 sward_resolution;
out vec4 sward_color;
float shade_normal(vec3 normal) {{
    return dot(normal, normal) > 0.0 ? 0.4 + 0.6 * abs(dot(normalize(normal), vec3(0.36, 0.48, 0.8))) : 1.0;
}}
void main() {{
    vec3 view_position = vec3(gl_FragCoord.xy - 0.5 * sward_resolution, -1.5 * sward_resolution.y) / gl_FragCoord.w;
    sward_color = vec4({color}{shading}, 1.0);
}}\n"
    );
}

/// `neighbor` is the next stage for a vertex stage, and otherwise the previous one. `input` is a geometry stage's.
pub(super) fn generate_stage(stage: Stage, neighbor: Option<&StageSource>, input: InputPrimitive) -> SourceFile {
    let source = neighbor.map(|neighbor| &neighbor.source);
    let declarations = source.map_or_default(|source| source.get_declarations());
    let storage = if stage == Stage::Vertex { Storage::In } else { Storage::Out };
    let is_varying = |declaration: &&Declaration| {
        declaration.storage == storage && declaration.is_referenced && !declaration.name.starts_with("gl_")
    };
    let interface = Vec::from_iter(declarations.iter().filter(is_varying));
    let mut text = format!("#version {} core\n", source.map_or(0, |source| source.version).max(330));
    if interface.iter().any(|declaration| declaration.location.is_some()) {
        text += "#extension GL_ARB_separate_shader_objects : enable\n";
    }
    for definition in declarations.iter().filter(|declaration| declaration.is_struct_definition()) {
        text += &format!(
            "struct {} {{ {} }};\n",
            definition.type_name,
            String::from_iter(definition.members.iter().map(format_variable))
        );
    }
    let extension = match stage {
        Stage::Vertex => {
            write_vertex_stage(&mut text, &interface);
            "vert"
        }
        Stage::Geometry => {
            write_geometry_stage(&mut text, &interface, input);
            "geom"
        }
        Stage::Fragment => {
            let has_faces = neighbor.is_none_or(|StageSource { stage, source }| {
                *stage == Stage::Vertex || source.find_layout_qualifier("triangle_strip").is_some()
            });
            write_fragment_stage(&mut text, &interface, has_faces);
            "frag"
        }
    };
    let name = format!("{GENERATED_PREFIX}stage.{extension}");
    SourceFile { path: name.clone(), name, text }
}

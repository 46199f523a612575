//! Instruments a stage to log values, and decodes its log.
//!
//! A log is a sequence of *entries* of up to four components. One run of the stage outputs only the entry that a uniform
//! selects, and the total number of entries. So a log of any length needs no array, and fits any driver's limits.

use super::outputs::{remove_outputs, replace_output_layout};
use super::rewriter::Rewriter;
use crate::gl::{GlslType, ScalarType, Stage, ValueShape};
use crate::shaders::source::parsed::ParsedSource;
use crate::shaders::syntax::declarations::{Declaration, Storage};
use crate::shaders::syntax::statements::{InsertionPoint, StatementKind};
use bytemuck::{Pod, Zeroable};
use strum::VariantArray;

pub(crate) const SELECTED_ENTRY: &str = "sward_selected_entry";
/// In the order of [`LogEntry`]'s fields.
pub(crate) const LOG_VARYINGS: [&str; 3] = ["sward_entry_header", "sward_entry_floats", "sward_entry_integers"];
/// A smaller tag is 4 times a [`ScalarType`], plus the number of components less 1.
const ARRAY_TAG: i32 = 16;
const RECORD_TAG: i32 = 17;

/// The field names of each kind of record that a stage logs.
pub(crate) type LogSchemas = Vec<Vec<String>>;

/// The output of one run.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LogEntry {
    tag: i32,
    pub(crate) entry_count: u32,
    /// The number of calls of `EmitVertex`.
    pub(crate) vertex_count: u32,
    floats: [f32; 4],
    /// For an array, its length. For a record, its schema, its kind, its line and its strip.
    integers: [i32; 4],
}

/// What a record in a log describes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RecordKind {
    /// A value of a struct type.
    Struct,
    /// One input vertex of a geometry shader.
    Input,
    /// One call of `EmitVertex`.
    Vertex {
        /// The line of the geometry shader's own file that led to the call.
        line: usize,
        /// The number of earlier calls of `EndPrimitive`.
        strip_index: usize,
    },
}

/// A GLSL value, as the driver computed it.
#[derive(Clone, Debug, PartialEq)]
pub enum LoggedValue {
    /// A `float` or a `vec`.
    Floats(Vec<f32>),
    /// An `int`, a `uint`, or a vector of either.
    Integers(Vec<i64>),
    /// A `bool` or a `bvec`.
    Bools(Vec<bool>),
    /// An array, or the columns of a matrix.
    Array(Vec<Self>),
    /// Named values.
    Record(RecordKind, Vec<(String, Self)>),
}

impl LoggedValue {
    /// Decodes the next value. Returns `None` if `entries` ends before it does.
    pub(crate) fn decode_value(entries: &mut impl Iterator<Item = LogEntry>, schemas: &[Vec<String>]) -> Option<Self> {
        let LogEntry { tag, floats, integers, .. } = entries.next()?;
        let [first, kind, line, strip_index] = integers.map(|integer| integer as usize);
        let mut decode_next = || Self::decode_value(entries, schemas);
        let components = integers[..=tag as usize % 4].iter();
        Some(match ScalarType::from_repr(tag as usize / 4) {
            Some(ScalarType::Float) => Self::Floats(floats[..components.len()].into()),
            Some(ScalarType::Int) => Self::Integers(components.map(|&integer| integer.into()).collect()),
            Some(ScalarType::Uint) => {
                Self::Integers(components.map(|&integer| integer.cast_unsigned().into()).collect())
            }
            Some(ScalarType::Bool) => Self::Bools(components.map(|&integer| integer != 0).collect()),
            None if tag == ARRAY_TAG => Self::Array((0..first).map(|_| decode_next()).collect::<Option<_>>()?),
            None => {
                let fields = schemas.get(first)?.iter().map(|name| Some((name.clone(), decode_next()?)));
                let kinds = [RecordKind::Struct, RecordKind::Input, RecordKind::Vertex { line, strip_index }];
                Self::Record(*kinds.get(kind)?, fields.collect::<Option<_>>()?)
            }
        })
    }

    /// Returns the components of a `float` or a `vec`, and otherwise none.
    pub fn get_floats(&self) -> &[f32] {
        if let Self::Floats(floats) = self { floats } else { &[] }
    }

    /// Returns the fields of a record, and otherwise none.
    pub fn get_fields(&self) -> &[(String, Self)] {
        if let Self::Record(_, fields) = self { fields } else { &[] }
    }
}

/// Returns a statement that logs `expression`.
pub(super) fn format_log_call(expression: &str, is_array: bool) -> String {
    if !is_array {
        return format!("sward_log({expression});");
    }
    let length = format!("({expression}).length()");
    format!(
        "{{ sward_push({ARRAY_TAG}, vec4(0), ivec4({length})); \
         for (int sward_i = 0; sward_i < {length}; sward_i++) sward_log(({expression})[sward_i]); }}"
    )
}

/// The compiler's overload resolution finds each value's type.
fn format_prologue() -> String {
    let mut text = format!(
        "uniform int {SELECTED_ENTRY}; vec4 sward_floats = vec4(0); ivec4 sward_integers = ivec4(0);
        int sward_tag = 0, sward_entry_count = 0, sward_vertex_count = 0, sward_strip_index = 0, sward_line = 0;
        void sward_push(int sward_a, vec4 sward_b, ivec4 sward_c) {{
            if (sward_entry_count++ == {SELECTED_ENTRY}) {{ sward_tag = sward_a; sward_floats = sward_b; sward_integers = sward_c; }}
        }}
        void sward_end_primitive() {{ sward_strip_index++; }}"
    );
    for (name, shape) in GlslType::VARIANTS.iter().filter_map(|glsl_type| Some((glsl_type, glsl_type.get_shape()?))) {
        let ValueShape { scalar, row_count, column_count } = shape;
        let tag = 4 * scalar as usize + row_count - 1;
        let padded = format!("vec4(sward_x{})", ", 0".repeat(4 - row_count));
        let body = match (column_count, scalar) {
            (1, ScalarType::Float) => format!("sward_push({tag}, {padded}, ivec4(0));"),
            (1, _) => format!("sward_push({tag}, vec4(0), i{padded});"),
            _ => {
                let columns =
                    String::from_iter((0..column_count).map(|column| format!(" sward_log(sward_x[{column}]);")));
                format!("sward_push({ARRAY_TAG}, vec4(0), ivec4({column_count}));{columns}")
            }
        };
        text += &format!("\nvoid sward_log({name} sward_x) {{ {body} }}");
    }
    text
}

/// A record's field: its name, its expression, and whether it is an array.
type Field = (String, String, bool);

/// Returns statements that log a record, and adds its schema to `schemas`. `header` holds its kind, line and strip.
fn format_record(schemas: &mut LogSchemas, header: &str, fields: &[Field]) -> String {
    let calls =
        String::from_iter(fields.iter().map(|(_, expression, is_array)| format_log_call(expression, *is_array)));
    schemas.push(fields.iter().map(|(name, ..)| name.clone()).collect());
    format!("sward_push({RECORD_TAG}, vec4(0), ivec4({}, {header})); {calls}", schemas.len() - 1)
}

/// Defines `sward_log` for each struct, on the line where the struct's definition ends. Returns their names.
fn add_struct_overloads(rewriter: &mut Rewriter, schemas: &mut LogSchemas) -> Vec<String> {
    let source = rewriter.source;
    let mut names = Vec::new();
    for Declaration { type_name, members, token_index, .. } in
        source.get_declarations().iter().filter(|declaration| declaration.is_struct_definition())
    {
        let loggable = members.iter().filter(|member| is_loggable(member, &names));
        let fields =
            Vec::from_iter(loggable.map(|member| {
                (member.name.clone(), format!("sward_x.{}", member.name), member.array_length.is_some())
            }));
        let body = format_record(schemas, "0, 0, 0", &fields);
        if let Some(item) = source.items.iter().find(|item| item.tokens.contains(token_index))
            && source.code.get_previous_text(*token_index) == "struct"
        {
            rewriter
                .insert_after_token(item.tokens.end - 1, &format!("void sward_log({type_name} sward_x) {{ {body} }}"));
            names.push(type_name.clone());
        }
    }
    names
}

fn is_loggable(variable: &Declaration, struct_names: &[String]) -> bool {
    ValueShape::from_type_name(&variable.type_name).is_some() || struct_names.contains(&variable.type_name)
}

/// Lists `gl_Position` and the variables of `interface`. A block's member has its own name, unless that is taken.
fn list_fields<'a>(
    interface: impl Iterator<Item = &'a Declaration>,
    subscript: &str,
    struct_names: &[String],
) -> Vec<Field> {
    let position = if subscript.is_empty() { "gl_Position".into() } else { format!("gl_in{subscript}.gl_Position") };
    let mut fields = vec![("gl_Position".to_owned(), position, false)];
    for declaration in interface.filter(|declaration| declaration.type_name != "gl_PerVertex") {
        let is_block = !declaration.members.is_empty();
        if is_block && subscript.is_empty() && declaration.array_length.is_some() {
            continue;
        }
        let is_built_in = declaration.type_name.is_empty();
        for variable in
            declaration.list_variables().iter().filter(|variable| is_built_in || is_loggable(variable, struct_names))
        {
            let is_taken = fields.iter().any(|(name, ..)| *name == variable.name);
            let name = if is_taken { declaration.format_access(variable, "") } else { variable.name.clone() };
            let is_array = variable.array_length.is_some() && (is_block || subscript.is_empty());
            fields.push((name, declaration.format_access(variable, subscript), is_array));
        }
    }
    fields
}

/// Makes each statement of the shader's own file that may emit a vertex record its line.
fn record_emitting_lines(rewriter: &mut Rewriter) {
    let source = rewriter.source;
    let emitting_names = source.analyze_data_flow().list_callers(["EmitVertex"]);
    for statement in source.iter_functions().flat_map(|function| function.definition.list_descendants()) {
        let location = source.get_token_location(statement.tokens.start);
        if matches!(statement.kind, StatementKind::Simple | StatementKind::Jump)
            && location.file_index == 0
            && source.code.iter_names(statement.tokens.clone()).any(|(_, name)| emitting_names.contains(name))
        {
            rewriter.insert_statement(InsertionPoint::Before(statement), &format!("sward_line = {};", location.line));
        }
    }
}

/// Returns statements that log each input vertex. Reading an input that `producer` does not write would fail to link.
fn format_input_records(
    source: &ParsedSource,
    producer: &ParsedSource,
    struct_names: &[String],
    schemas: &mut LogSchemas,
) -> String {
    let is_written = |input: &Declaration| {
        let mut outputs = producer.get_declarations().iter().filter(|output| output.storage == Storage::Out);
        input.location.is_some() || outputs.any(|output| output.get_interface_name() == input.get_interface_name())
    };
    let inputs = source.get_declarations().iter().filter(|input| input.storage == Storage::In && is_written(input));
    let record = format_record(schemas, "1, 0, 0", &list_fields(inputs, "[sward_j]", struct_names));
    format!("for (int sward_j = 0; sward_j < gl_in.length(); sward_j++) {{ {record} }}")
}

/// Makes `stage` output its log instead of its vertices.
///
/// Given the stage before it as `producer`, it must be a geometry stage, and it logs its inputs and each vertex.
pub(super) fn convert_to_log(rewriter: &mut Rewriter, stage: Stage, producer: Option<&ParsedSource>) -> LogSchemas {
    let source = rewriter.source;
    let mut schemas = LogSchemas::new();
    let struct_names = add_struct_overloads(rewriter, &mut schemas);
    let mut emit_code = String::from("sward_vertex_count++;");
    if let Some(producer) = producer {
        record_emitting_lines(rewriter);
        let is_output = |output: &&Declaration| {
            output.storage == Storage::Out && (output.is_referenced || output.type_name.is_empty())
        };
        let fields = list_fields(source.get_declarations().iter().filter(is_output), "", &struct_names);
        emit_code += &format_record(&mut schemas, "2, sward_line, sward_strip_index", &fields);
        rewriter.run_after_main(&format_input_records(source, producer, &struct_names, &mut schemas));
    }
    let [header, floats, integers] = LOG_VARYINGS;
    remove_outputs(rewriter);
    rewriter.add_prologue(&format_prologue());
    rewriter.add_epilogue(&format!("flat out ivec3 {header}; flat out vec4 {floats}; flat out ivec4 {integers};"));
    rewriter.run_after_main(&format!(
        "{header} = ivec3(sward_tag, sward_entry_count, sward_vertex_count); {floats} = sward_floats; {integers} = sward_integers;"
    ));
    if stage == Stage::Geometry {
        replace_output_layout(rewriter);
        rewriter.rename_identifier("EndPrimitive", "sward_end_primitive");
        rewriter.replace_emit_vertex(&emit_code);
        rewriter.run_after_main("EmitVertex();");
    }
    schemas
}

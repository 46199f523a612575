//! Matches a vertex shader's inputs to the columns of a vertex table.

use super::InputBinding;
use crate::conventions::{AttributeSemantic, Semantic, is_same_name};
use crate::diagnostic::{Diagnostic, Severity, find_nearest_name};
use crate::gl::{
    ActiveAttribute, AttributeFormat, BufferLayout, Gl, GlslType, ScalarType, ValueShape, VertexArray, VertexAttribute,
};
use crate::scene::SceneBindings;
use crate::shaders::LinkedProgram;
use crate::world::plain::VertexTable;

/// The data of one active attribute.
#[derive(Clone, PartialEq)]
pub(crate) struct AttributeBinding {
    location: usize,
    /// An array counts as more columns.
    shape: ValueShape,
    /// An index into the table's columns. Without one, the attribute is 1, or the identity.
    column_index: Option<usize>,
}

fn find_named_column(attribute: &ActiveAttribute, table: &VertexTable, bindings: &SceneBindings) -> Option<usize> {
    let name = attribute.name.trim_suffix("[0]");
    let position = |is_match: &dyn Fn(&str) -> bool| table.columns.iter().position(|column| is_match(&column.name));
    // A generated vertex shader names each attribute after the output that it feeds.
    let bound = bindings
        .0
        .get(name)
        .or_else(|| bindings.0.get(name.strip_prefix("a_")?))
        .and_then(|semantic| semantic.parse().ok());
    position(&|other| other == name)
        .or_else(|| table.find_column(bound?))
        .or_else(|| position(&|other| is_same_name(name, other)))
        .or_else(|| table.find_column(AttributeSemantic::from_name(name, Some(attribute.glsl_type?.get_name()))?))
}

/// Returns one binding for each attribute of `linked`.
pub(crate) fn bind_attributes(
    linked: &LinkedProgram,
    table: &VertexTable,
    bindings: &SceneBindings,
) -> Vec<AttributeBinding> {
    let attributes = &linked.program.attributes;
    let bind_attribute = |attribute: &ActiveAttribute| {
        let shape = attribute.glsl_type.and_then(GlslType::get_shape).unwrap_or(ValueShape::FLOAT);
        let shape = ValueShape { column_count: shape.column_count * attribute.array_length, ..shape };
        AttributeBinding {
            location: attribute.location,
            shape,
            column_index: find_named_column(attribute, table, bindings),
        }
    };
    let mut bound = Vec::from_iter(attributes.iter().map(bind_attribute));
    let position = table.find_column(AttributeSemantic::Position);
    if bound.iter().all(|binding| binding.column_index != position) {
        // The driver chooses the locations that the shader does not, and may do so differently in each variant.
        let candidates = attributes.iter().zip(&mut bound).filter(|(attribute, binding)| {
            let type_name = attribute.glsl_type.map_or("", GlslType::get_name);
            binding.column_index.is_none()
                && AttributeSemantic::Position.accepts_type(type_name)
                && AttributeSemantic::from_name(&attribute.name, None).is_none()
        });
        let first = candidates
            .min_by_key(|(attribute, _)| linked.vertex_input_names.iter().position(|name| *name == attribute.name));
        if let Some((_, binding)) = first {
            binding.column_index = position;
        }
    }
    bound
}

/// Interleaves the table's data as `bindings` require. Missing components are 0, but a fourth is 1, as in GL.
pub(crate) fn build_vertex_array(gl: &Gl, table: &VertexTable, bindings: &[AttributeBinding]) -> VertexArray {
    let word_count: usize = bindings.iter().map(|binding| binding.shape.count_components()).sum();
    let mut words = vec![0u32; word_count * table.vertex_count];
    let mut attributes = Vec::new();
    let mut offset = 0;
    for &AttributeBinding { location, shape, column_index } in bindings {
        let format = match shape.scalar {
            ScalarType::Float => AttributeFormat::Float,
            ScalarType::Uint => AttributeFormat::Uint,
            ScalarType::Int | ScalarType::Bool => AttributeFormat::Int,
        }(shape.row_count as i32);
        attributes.resize(location, VertexAttribute::new(0, AttributeFormat::Unused));
        attributes.extend(
            (0..shape.column_count).map(|column| VertexAttribute::new(4 * (offset + column * shape.row_count), format)),
        );
        let unit_value = shape.create_unit_value();
        for (vertex_index, vertex) in words.chunks_mut(word_count).enumerate() {
            for (index, word) in vertex[offset..offset + shape.count_components()].iter_mut().enumerate() {
                *word = shape.scalar.encode_number(match column_index.map(|index| &table.columns[index]) {
                    None => unit_value[index],
                    Some(column) if column.component_count == 0 => column.values[0].into(),
                    Some(column) if index < column.component_count => {
                        column.values[vertex_index * column.component_count + index].into()
                    }
                    Some(_) => f64::from(index == 3),
                });
            }
        }
        offset += shape.count_components();
    }
    VertexArray::from_bytes(
        gl,
        BufferLayout { attributes: attributes.into(), stride: 4 * word_count },
        bytemuck::cast_slice(&words),
        table.vertex_count,
    )
}

/// `key` is the scene key of the object's attributes. Its first `scene_column_count` columns come from there.
pub(crate) fn describe_attributes(
    linked: &LinkedProgram,
    table: &VertexTable,
    bindings: &SceneBindings,
    key: &str,
    scene_column_count: usize,
) -> Vec<InputBinding> {
    let bound = bind_attributes(linked, table, bindings);
    let vertex_source = &linked.stages[0].source;
    let mut rows = Vec::new();
    for (attribute, binding) in linked.program.attributes.iter().zip(&bound) {
        let is_generated = vertex_source.files[0].name.starts_with(crate::shaders::GENERATED_PREFIX);
        let name = if is_generated { attribute.name.trim_prefix("a_").trim_prefix("sward_") } else { &attribute.name };
        let source = if is_generated { &linked.stages[linked.stages.len().min(2) - 1].source } else { vertex_source };
        let warning = binding.column_index.is_none().then(|| {
            let message = format!("nothing sets the input `{name}`, so it is 1; give it values in `{key}`, or bind it as in `bindings.{name} = \"normal\"`");
            source.locate_token(source.find_identifier(name), &message).with_severity(Severity::Warning)
        });
        rows.push(InputBinding {
            declaration: format!("in {} {name}", attribute.glsl_type.map_or("?", GlslType::get_name)),
            source: binding.column_index.map_or("nothing".into(), |index| table.columns[index].name.clone()),
            warning,
        });
    }
    for (index, column) in table.columns.iter().enumerate().take(scene_column_count) {
        if bound.iter().all(|binding| binding.column_index != Some(index))
            && vertex_source.find_identifier(&column.name).is_none()
        {
            let nearest = find_nearest_name(
                &column.name,
                linked.program.attributes.iter().map(|attribute| attribute.name.as_str()),
            );
            let hint = if nearest.is_empty() { String::new() } else { format!("; did you mean `{nearest}`?") };
            let key = format!("{key}.{}", column.name);
            let warning =
                Diagnostic::from_message(format!("`{key}` matches no input of the vertex shader{hint}")).with_key(&key);
            rows.push(InputBinding {
                declaration: "nothing".into(),
                source: column.name.clone(),
                warning: Some(warning.with_severity(Severity::Warning)),
            });
        }
    }
    rows
}

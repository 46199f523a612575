//! Reports uniforms and inputs that nothing sets, which GL would silently leave at zero or undefined.

use crate::diagnostic::{Diagnostic, find_nearest_name};
use crate::gl::{Program, UniformDeclaration};
use crate::shaders::source::parsed::ParsedSource;
use crate::shaders::syntax::declarations::{Declaration, Storage};
use crate::shaders::syntax::lexer::split_tokens;

/// Requires each active uniform of `source` to match one of `host_uniforms` in name and type, or else to be in
/// `initialized_names`, which lists those that have an initialiser in any stage.
/// The table is used rather than one frame's values, because a frame sets only the effects that it has.
pub(crate) fn validate_uniforms(
    program: &Program,
    source: &ParsedSource,
    initialized_names: &[&str],
    host_uniforms: &[UniformDeclaration],
) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for declaration in source.get_declarations().iter().filter(|declaration| declaration.storage == Storage::Uniform) {
        let name = &declaration.name;
        let Some(active) = program.uniforms.iter().find(|active| declaration.declares_name(active.get_identifier()))
        else {
            continue;
        };
        let message = match host_uniforms.iter().find(|host| host.name == name) {
            Some(host)
                if active.name == *name
                    && declaration.array_length.is_none()
                    && active.uniform_type == Some(host.uniform_type) =>
            {
                continue;
            }
            Some(host) => {
                format!("the host sets `{name}` as a {0}: declare it as `uniform {0} {name};`", host.uniform_type)
            }
            None if initialized_names.contains(&name.as_str()) || name.starts_with("sward_") => continue,
            None => {
                let nearest = find_nearest_name(name, host_uniforms.iter().map(|host| host.name));
                let key = format!("uniforms.{}", active.name);
                let message = format!(
                    "nothing sets the uniform `{name}`; did you mean `{nearest}`? A uniform of your own needs an initialiser, or a value in `{key}`"
                );
                diagnostics.push(locate_declaration(source, declaration, &message).with_key(&key));
                continue;
            }
        };
        diagnostics.push(locate_declaration(source, declaration, &message));
    }
    diagnostics
}

fn locate_declaration(source: &ParsedSource, declaration: &Declaration, message: &str) -> Diagnostic {
    source.locate_token(Some(declaration.token_index), message)
}

/// Reports a fragment shader that writes none of its outputs, which leaves the colour undefined.
pub(super) fn find_unwritten_color(source: &ParsedSource) -> Option<Diagnostic> {
    let mut outputs = source.get_declarations().iter().filter(|output| output.storage == Storage::Out);
    let output = outputs.clone().next().filter(|_| !outputs.any(|output| output.is_referenced))?;
    let message = format!("the output `{}` is never written, or a local variable of that name hides it", output.name);
    Some(locate_declaration(source, output, &message))
}

/// Reports the first `{` of an edited include that is never closed. A driver reports that in a later file.
pub(super) fn find_unclosed_brace(source: &ParsedSource) -> Option<Diagnostic> {
    source.files.iter().skip(1).filter(|file| !file.is_built_in()).find_map(|file| {
        let mut open_offsets = Vec::new();
        for token in split_tokens(&file.text) {
            match &file.text[token.get_range()] {
                "{" => open_offsets.push(token.start),
                "}" => _ = open_offsets.pop(),
                _ => {}
            }
        }
        let line = 1 + file.text[..*open_offsets.first()?].matches('\n').count();
        Some(Diagnostic::new(&file.path, "a `}` is missing after this `{`").with_source_line(&file.text, line))
    })
}

/// Reports each input of `consumer` that `producer`, the previous stage, declares differently.
pub(super) fn find_mismatched_inputs(producer: &ParsedSource, consumer: &ParsedSource) -> Vec<Diagnostic> {
    let [outputs, inputs] = [producer, consumer].map(ParsedSource::get_declarations);
    let format_variables = |declaration: &Declaration| {
        let format_variable = |variable: &Declaration| {
            let interpolation = variable.interpolation.replace("smooth ", "");
            format!("{interpolation}{} {}", variable.type_name, variable.name)
        };
        Vec::from_iter(declaration.list_variables().iter().map(format_variable)).join("; ")
    };
    let describe_mismatch = |input: &Declaration| {
        let name = input.get_interface_name();
        let output =
            outputs.iter().find(|output| output.storage == Storage::Out && output.get_interface_name() == name)?;
        let [read, written] = [input, output].map(format_variables);
        let message =
            format!("this input is `{read}`, but {} writes `{written}`; declare them alike", producer.files[0].path);
        (read != written && !name.starts_with("gl_")).then(|| locate_declaration(consumer, input, &message))
    };
    inputs.iter().filter(|input| input.storage == Storage::In).filter_map(describe_mismatch).collect()
}

/// Reports each input that `consumer` reads and that `producer`, the previous stage, does not write.
pub(super) fn find_unwritten_inputs(producer: &ParsedSource, consumer: &ParsedSource) -> Vec<Diagnostic> {
    let describe_input = |input: &Declaration| {
        let name = input.get_interface_name();
        let hint = match find_nearest_name(name, producer.list_output_names()) {
            "" => "; declare and write it there".into(),
            nearest => format!("; did you mean `{nearest}`?"),
        };
        let message = format!("the input `{name}` is never written by {}{hint}", producer.files[0].path);
        locate_declaration(consumer, input, &message)
    };
    consumer.list_unwritten_inputs(producer).into_iter().map(describe_input).collect()
}

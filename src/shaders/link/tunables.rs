//! The uniforms of a user's own, as in `uniform float curl = 0.3; // 0..1`. A scene or a control can set each.

use crate::diagnostic::Diagnostic;
use crate::gl::{ActiveUniform, GlslType, Program, Stage, UniformDeclaration};
use crate::shaders::source::parsed::StageSource;
use crate::shaders::syntax::declarations::{Declaration, Storage};
use std::ops::RangeInclusive;
use std::rc::Rc;

/// An active uniform that is not one of the host's.
#[derive(Clone, Debug)]
pub(crate) struct TunableUniform {
    pub(crate) name: String,
    /// Its comment, without the range.
    pub(crate) help: String,
    /// `None` for a type that the host cannot set.
    pub(crate) uniform_type: Option<GlslType>,
    /// 1 if it is not an array.
    pub(crate) array_length: usize,
    pub(crate) initializer: Option<Rc<[f64]>>,
    /// From its comment.
    pub(crate) range: Option<RangeInclusive<f64>>,
    pub(crate) is_color: bool,
    /// Has the path and the line of its declaration, and no message.
    pub(crate) location: Diagnostic,
}

/// A uniform, or a member of a uniform block, whether or not it is active.
pub(crate) struct DeclaredUniform {
    pub(crate) name: String,
    pub(crate) type_name: String,
    pub(crate) stage: Stage,
    pub(crate) is_referenced: bool,
}

fn parse_range(token: &str) -> Option<RangeInclusive<f64>> {
    let (min, max) = token.trim_end_matches([',', ':']).split_once("..")?;
    let [min, max] = [min, max].map(|bound| bound.parse::<f64>().ok().filter(|bound| bound.abs() <= 1e9));
    Some(min?..=max?).filter(|range| !range.is_empty())
}

impl TunableUniform {
    fn new(active: &ActiveUniform, stage: &StageSource, declaration: &Declaration) -> Self {
        let member = declaration.members.iter().find(|member| active.name.rsplit('.').next() == Some(&member.name));
        let location = stage.source.locate_token(Some(member.unwrap_or(declaration).token_index), "");
        let file = stage.source.files.iter().find(|file| file.path == location.path);
        let line = file.zip(location.line).and_then(|(file, line)| file.text.lines().nth(line - 1));
        let comment = line.and_then(|line| line.split_once("//")).map_or("", |(_, comment)| comment);
        let range = comment.split_whitespace().find_map(parse_range);
        let description = format!("{} {comment}", active.name).to_lowercase();
        let is_color = matches!(active.uniform_type, Some(GlslType::Vec3 | GlslType::Vec4))
            && active.array_length == 1
            && range.is_none()
            && (description.contains("color") || description.contains("colour"));
        Self {
            name: active.name.clone(),
            help: Vec::from_iter(comment.split_whitespace().filter(|token| parse_range(token).is_none())).join(" "),
            uniform_type: active.uniform_type,
            array_length: active.array_length,
            initializer: declaration.has_initializer.then(|| active.initial_value.clone()),
            range,
            is_color,
            location,
        }
    }
}

fn iter_uniforms(stages: &[StageSource]) -> impl Iterator<Item = (&StageSource, &Declaration)> {
    let declarations = stages
        .iter()
        .flat_map(|stage| stage.source.get_declarations().iter().map(move |declaration| (stage, declaration)));
    declarations.filter(|(_, declaration)| declaration.storage == Storage::Uniform)
}

pub(super) fn list_declared_uniforms(stages: &[StageSource]) -> Vec<DeclaredUniform> {
    let mut uniforms = Vec::new();
    for (StageSource { stage, .. }, declaration) in iter_uniforms(stages) {
        uniforms.extend(declaration.list_variables().iter().map(|variable| DeclaredUniform {
            name: declaration.get_reflected_name(variable),
            type_name: variable.type_name.clone(),
            stage: *stage,
            is_referenced: variable.is_referenced,
        }));
    }
    uniforms
}

/// Lists them in order of declaration. In a plain program, only a stage that includes Sward's files has `host_uniforms`.
pub(super) fn list_tunables(
    program: &Program,
    stages: &[StageSource],
    host_uniforms: &[UniformDeclaration],
    is_plain: bool,
) -> Vec<TunableUniform> {
    let mut tunables: Vec<TunableUniform> = Vec::new();
    for (stage, declaration) in iter_uniforms(stages) {
        let is_host = host_uniforms.iter().any(|host| host.name == declaration.name)
            && (!is_plain || stage.source.has_built_in_include());
        // Mesa reports a uniform that has an initialiser as active, even if nothing reads it. So is every member of a block.
        let is_used = |active: &&ActiveUniform| {
            let is_member = |member: &&Declaration| declaration.get_reflected_name(member) == active.name;
            declaration.declares_name(active.get_identifier())
                && declaration.members.iter().find(is_member).unwrap_or(declaration).is_referenced
        };
        let initialized =
            iter_uniforms(stages).find(|(_, other)| other.name == declaration.name && other.has_initializer);
        let (stage, described) = initialized.unwrap_or((stage, declaration));
        for active in program.uniforms.iter().filter(|_| !is_host).filter(is_used) {
            if tunables.iter().all(|tunable| tunable.name != active.name) {
                tunables.push(TunableUniform::new(active, stage, described));
            }
        }
    }
    tunables
}

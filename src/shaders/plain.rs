//! Finds the files of a *plain* program: one that is written for any host, and that Sward runs unchanged.

use super::generated::generate_stage;
use super::source::cache::SourceCache;
use super::source::files::{SCENE_PREFIX, ShaderSources, SourceFile};
use super::source::parsed::StageSource;
use super::source::preprocessor::PreprocessorOptions;
use super::source::watch::Watch;
use super::syntax::lexer::{TokenKind, split_tokens};
use crate::conventions::{STAGE_COUNT, list_stage_suffixes};
use crate::diagnostic::Diagnostic;
use crate::gl::{InputPrimitive, Stage};

/// How a scene names a plain program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct PlainFiles {
    /// For each stage, a file that replaces the stem's.
    pub(crate) file_names: [Option<String>; STAGE_COUNT],
    /// Each is `NAME` or `NAME=VALUE`.
    pub(crate) defines: Vec<String>,
    /// The scene's `mode`, which the geometry shader must accept. Without one, that shader chooses the input.
    pub(crate) mode_name: Option<&'static str>,
}

/// Searches the shader directory and the built-in shaders, and then the scene's directory, for one of `names`.
fn find_unique_file(sources: &mut ShaderSources, names: &[String]) -> Result<Option<SourceFile>, Diagnostic> {
    for prefix in ["", SCENE_PREFIX] {
        let mut files = Vec::new();
        for name in names.iter().filter(|name| prefix.is_empty() || !name.starts_with(SCENE_PREFIX)) {
            files.extend(sources.find_file(&format!("{prefix}{name}"))?);
        }
        if let [first, second, ..] = &files[..] {
            let message = format!("{} is for the same stage; rename one, or name this one in the scene", second.path);
            return Err(Diagnostic::new(&first.path, message));
        }
        if !files.is_empty() {
            return Ok(files.pop());
        }
    }
    Ok(None)
}

/// Returns the file of `stem` for the stage at `stage_index`, however its extension is spelt.
pub(super) fn find_stage_file(
    sources: &mut ShaderSources,
    stem: &str,
    stage_index: usize,
) -> Result<Option<SourceFile>, Diagnostic> {
    let names = Vec::from_iter(list_stage_suffixes(stage_index).map(|suffix| format!("{stem}{suffix}")));
    if let Some(file) = find_unique_file(sources, &names)? {
        return Ok(Some(file));
    }
    let combined = find_unique_file(sources, &[format!("{stem}.glsl")])?;
    Ok(combined.filter(|file| find_stage_macro(file, Stage::ALL[stage_index]).is_some()))
}

/// One file can hold several stages, each within a condition such as `#ifdef GEOMETRY_SHADER`.
fn find_stage_macro(file: &SourceFile, stage: Stage) -> Option<String> {
    let name = format!("{stage:?}").to_uppercase();
    let tokens = Vec::from_iter(split_tokens(&file.text).filter(|token| token.kind != TokenKind::Comment));
    tokens.split(|token| token.kind == TokenKind::Newline).find_map(|line| {
        let mut texts = line.iter().map(|token| &file.text[token.get_range()]);
        let is_condition = texts.next()? == "#" && texts.next()?.contains("if");
        texts.find(|text| is_condition && text.trim_suffix("_SHADER") == name).map(String::from)
    })
}

impl PlainFiles {
    /// The macros in `host_options` could collide with a plain shader's names, so only one that includes Sward's files gets them.
    pub(super) fn preprocess_file(
        &self,
        sources: &mut ShaderSources,
        cache: &mut SourceCache,
        stage: Stage,
        file: SourceFile,
        host_options: PreprocessorOptions,
    ) -> Result<StageSource, Diagnostic> {
        let stage_macro = find_stage_macro(&file, stage);
        let pairs =
            self.defines.iter().chain(&stage_macro).map(|define| define.split_once('=').unwrap_or((define, "1")));
        let defines = pairs.map(|(name, value)| (name.trim().into(), value.into())).collect();
        let mut options = PreprocessorOptions { defines, is_plain: true, watch: host_options.watch };
        let mut source = cache.get_or_parse(sources, file.clone(), options.clone())?;
        if source.has_built_in_include() {
            options.defines.extend(host_options.defines);
            source = cache.get_or_parse(sources, file, options)?;
        }
        Ok(StageSource { stage, source })
    }

    /// Returns `None` for each stage that has no file.
    pub(super) fn find_files(
        &self,
        sources: &mut ShaderSources,
        stem: Option<&str>,
    ) -> Result<Vec<Option<SourceFile>>, Diagnostic> {
        let describe_missing = |sources: &ShaderSources, name: &str, problem: &str| {
            let path =
                sources.resolve_path(&format!("{SCENE_PREFIX}{}", name.trim_prefix(SCENE_PREFIX))).unwrap_or_default();
            Diagnostic::new(path.display(), format!("{problem}, here or in the shader directory"))
        };
        let mut files = Vec::new();
        let mut has_stem_file = false;
        for (stage_index, name) in self.file_names.iter().enumerate() {
            files.push(match (name, stem) {
                (Some(name), _) => {
                    let file = find_unique_file(sources, std::slice::from_ref(name))?;
                    Some(file.ok_or_else(|| {
                        describe_missing(sources, name, "the scene names this shader, but there is no such file")
                    })?)
                }
                (None, Some(stem)) => find_stage_file(sources, stem, stage_index)?.inspect(|_| has_stem_file = true),
                (None, None) => None,
            });
        }
        match stem {
            Some(stem) if !has_stem_file && self.file_names.iter().all(Option::is_none) => Err(describe_missing(
                sources,
                stem,
                "the scene's `shaders` names this stem, which takes no extension, but there is no .vert, .geom or .frag file of that name",
            )),
            _ => Ok(files),
        }
    }
}

/// Generates the stages that `stages` lacks. Drawing needs no geometry stage, but capture does.
pub(super) fn complete_stages(
    stages: &mut Vec<StageSource>,
    cache: &mut SourceCache,
    geometry_input: Option<InputPrimitive>,
    find_watch: impl Fn(Stage) -> Option<Watch>,
) -> Result<(), Diagnostic> {
    for (index, stage) in Stage::ALL.into_iter().enumerate() {
        if !stages.iter().any(|source| source.stage == stage) && (stage != Stage::Geometry || geometry_input.is_some())
        {
            let index = index.min(stages.len());
            let neighbor = stages.get(index.saturating_sub(1));
            let file = generate_stage(stage, neighbor, geometry_input.unwrap_or_default());
            let options = PreprocessorOptions { defines: Vec::new(), is_plain: false, watch: find_watch(stage) };
            let source = cache.get_or_parse(&mut ShaderSources::default(), file, options)?;
            stages.insert(index, StageSource { stage, source });
        }
    }
    Ok(())
}

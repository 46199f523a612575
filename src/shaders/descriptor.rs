//! Describes a program by its files and macro definitions, with no GL.

use super::instrument::feedback::FeedbackLayout;
use super::instrument::stages::Instrumentation;
use super::plain::{PlainFiles, complete_stages, find_stage_file};
use super::source::cache::SourceCache;
use super::source::files::{ShaderSources, SourceFile};
use super::source::parsed::StageSource;
use super::source::preprocessor::PreprocessorOptions;
use crate::diagnostic::Diagnostic;
use crate::gl::{InputPrimitive, Stage};

const STAGE_EXTENSIONS: [&str; 3] = ["vert", "geom", "frag"];
/// The fragment shader of the debug views, and the one that replaces it if the previous stage does not write its inputs.
const VIEW_STEMS: [&str; 2] = ["inspect/view", "inspect/plain_view"];

/// What a program outputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum PassKind {
    /// The visible image.
    #[default]
    Color,
    /// Depth from the sun.
    Shadow,
    /// Transform feedback. It has no fragment stage.
    Capture,
}

/// One variant of one set of shader files. A *stem* is a file name without its extension, such as `grass/blade`.
///
/// Each stage comes from the first of these stems that has a file for it: `debug_stem`, `reference_stem`, `custom_stem`,
/// `default` in the directory of `custom_stem`, and `stems`. A plain program generates a stage that the first three lack.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ProgramDescriptor {
    pub(crate) stems: Vec<String>,
    /// The scene's `shaders` setting.
    pub(crate) custom_stem: Option<String>,
    /// Set for a plain program.
    pub(crate) plain_files: Option<PlainFiles>,
    /// The solution of an exercise.
    pub(crate) reference_stem: Option<String>,
    pub(crate) instrumentation: Instrumentation,
    /// Replaces a stage for a debug view or for the inspector.
    pub(crate) debug_stem: Option<String>,
    /// The fragment stage of a shadow program, if it is not the empty one.
    pub(crate) depth_stem: Option<&'static str>,
    pub(crate) kind: PassKind,
    /// Macro names and their replacement texts.
    pub(crate) defines: Vec<(&'static str, String)>,
    /// The geometry shader input that matches the draw mode.
    pub(crate) input: InputPrimitive,
}

impl ProgramDescriptor {
    /// Describes a colour program with no macro definitions.
    pub fn from_stems(stems: &[&str]) -> Self {
        Self { stems: stems.iter().map(|stem| stem.to_string()).collect(), ..Self::default() }
    }

    pub(crate) fn get_name(&self) -> &str {
        let file_names = self.plain_files.iter().flat_map(|files| &files.file_names);
        self.custom_stem.iter().chain(file_names.flatten()).chain(&self.stems).next().map_or("", String::as_str)
    }

    pub(crate) fn is_plain(&self) -> bool {
        self.plain_files.is_some()
    }

    /// Returns true if the host draws whichever primitive the geometry shader takes.
    pub(crate) fn accepts_input(&self, input: InputPrimitive) -> bool {
        input == self.input || self.plain_files.as_ref().is_some_and(|files| files.mode_name.is_none())
    }

    /// Returns `None` unless transform feedback records the program.
    pub(super) fn get_feedback_layout(&self, stages: &[StageSource]) -> Option<FeedbackLayout> {
        (self.kind == PassKind::Capture).then(|| FeedbackLayout::from_stages(stages, self.is_plain()))
    }

    /// Finds, preprocesses and parses the file of each stage.
    pub fn preprocess_stages(&self, sources: &mut ShaderSources) -> Result<Vec<StageSource>, Diagnostic> {
        self.preprocess_with_cache(sources, &mut SourceCache::default())
    }

    pub(super) fn preprocess_with_cache(
        &self,
        sources: &mut ShaderSources,
        cache: &mut SourceCache,
    ) -> Result<Vec<StageSource>, Diagnostic> {
        let mut files = match &self.plain_files {
            Some(plain_files) => plain_files.find_files(sources, self.custom_stem.as_deref())?,
            None => self.find_files(sources)?,
        };
        if let Some(stem) = &self.reference_stem {
            let references =
                (0..files.len()).map(|index| find_stage_file(sources, stem, index)).collect::<Result<Vec<_>, _>>()?;
            if references.iter().all(Option::is_none) {
                return Err(Diagnostic::new(
                    stem,
                    "`exercise.reference` names this stem, but there is no .vert or .geom file of that name",
                ));
            }
            files = references.into_iter().zip(files).map(|(reference, file)| reference.or(file)).collect();
        }
        let mut stages = Vec::new();
        for (stage, file) in Stage::ALL.into_iter().zip(files) {
            // A plain program's generated vertex stage may have to match its fragment stage.
            if let Some(file) =
                file.filter(|_| stage != Stage::Fragment || self.is_plain() || self.kind == PassKind::Color)
            {
                stages.push(self.preprocess_file(sources, cache, stage, file)?);
            }
        }
        if self.is_plain() {
            let geometry_input = (self.kind == PassKind::Capture).then_some(self.input);
            complete_stages(&mut stages, cache, geometry_input, |stage| {
                self.instrumentation.get_watch(stage).cloned()
            })?;
        }
        self.replace_stages(sources, cache, &mut stages)?;
        Ok(stages)
    }

    fn find_files(&self, sources: &mut ShaderSources) -> Result<Vec<Option<SourceFile>>, Diagnostic> {
        let default_stem = self.custom_stem.as_ref().map(|stem| match stem.rsplit_once('/') {
            Some((directory, _)) => format!("{directory}/default"),
            None => "default".into(),
        });
        let mut files = Vec::new();
        let mut has_named_file = false;
        for extension in STAGE_EXTENSIONS {
            has_named_file |= sources.find_file(&format!("{}.{extension}", self.get_name()))?.is_some();
            let stems = self.custom_stem.iter().chain(&default_stem).chain(&self.stems);
            files.push(
                stems
                    .filter_map(|stem| sources.find_file(&format!("{stem}.{extension}")).transpose())
                    .next()
                    .transpose()?,
            );
        }
        if !has_named_file {
            let path = sources.directory.clone().unwrap_or("glsl".into()).join(self.get_name());
            let message =
                "the scene's `shaders` names this stem, but there is no .vert, .geom or .frag file of that name";
            return Err(Diagnostic::new(path.display(), message));
        }
        Ok(files)
    }

    /// Applies `debug_stem`, and chooses the fragment stage that `kind` and the previous stage's outputs require.
    fn replace_stages(
        &self,
        sources: &mut ShaderSources,
        cache: &mut SourceCache,
        stages: &mut Vec<StageSource>,
    ) -> Result<(), Diagnostic> {
        let mut load_stage = |stage: Stage, stem: &str| {
            let extension =
                STAGE_EXTENSIONS[usize::from(stage != Stage::Vertex) + usize::from(stage == Stage::Fragment)];
            let file = sources.find_file(&format!("{stem}.{extension}"))?;
            file.map(|file| self.preprocess_file(sources, cache, stage, file)).transpose()
        };
        let mut fragment = stages.pop_if(|stage| stage.stage == Stage::Fragment);
        if let Some(stem) = &self.debug_stem {
            if let Some(geometry) = load_stage(Stage::Geometry, stem)? {
                stages.truncate(1);
                stages.push(geometry);
            }
            fragment = load_stage(Stage::Fragment, stem)?.or(fragment);
        }
        let can_follow = |fragment: &StageSource| {
            stages.last().is_none_or(|producer| {
                producer.source.files[0].is_built_in() && !self.is_plain()
                    || fragment.source.list_unwritten_inputs(&producer.source).is_empty()
            })
        };
        let fragment = match (self.kind, fragment) {
            (PassKind::Capture, _) => None,
            (PassKind::Shadow, _) => load_stage(Stage::Fragment, self.depth_stem.unwrap_or("common/depth"))?,
            (_, Some(fragment)) if self.debug_stem.as_deref() == Some(VIEW_STEMS[0]) && !can_follow(&fragment) => {
                load_stage(Stage::Fragment, VIEW_STEMS[1])?
            }
            // A geometry shader that uses only `emit_vertex` lacks the lighting that a built-in fragment shader reads.
            (_, Some(fragment))
                if self.debug_stem.is_none()
                    && !self.is_plain()
                    && fragment.source.files[0].is_built_in()
                    && !can_follow(&fragment) =>
            {
                load_stage(Stage::Fragment, "common/fallback")?.filter(can_follow).or(Some(fragment))
            }
            (_, fragment) => fragment,
        };
        stages.extend(fragment);
        Ok(())
    }

    fn preprocess_file(
        &self,
        sources: &mut ShaderSources,
        cache: &mut SourceCache,
        stage: Stage,
        file: SourceFile,
    ) -> Result<StageSource, Diagnostic> {
        let options = PreprocessorOptions {
            defines: self.defines.iter().map(|(name, value)| (name.to_string(), value.clone())).collect(),
            is_plain: false,
            watch: self.instrumentation.get_watch(stage).cloned(),
        };
        match &self.plain_files {
            Some(files) => files.preprocess_file(sources, cache, stage, file, options),
            None => Ok(StageSource { stage, source: cache.get_or_parse(sources, file, options)? }),
        }
    }
}

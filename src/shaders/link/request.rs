//! The texts that linking one program gives to the driver, and the key under which the result is cached.

use crate::diagnostic::Diagnostic;
use crate::gl::Stage;
use crate::shaders::descriptor::{PassKind, ProgramDescriptor};
use crate::shaders::instrument::live_numbers::{LiveUniform, make_numbers_live};
use crate::shaders::instrument::loop_guards::{PROBE_VARYING, convert_to_probe, limit_loops};
use crate::shaders::instrument::rewriter::Rewriter;
use crate::shaders::instrument::stages::Instrumentation;
use crate::shaders::instrument::value_log::{LOG_VARYINGS, LogSchemas};
use crate::shaders::source::files::ShaderSources;
use crate::shaders::source::parsed::{ParsedSource, StageSource};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

/// Which programs read their floating-point literals from uniforms, so that an edit of one needs no compilation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum LiveNumbers {
    /// For a command, whose shaders do not change.
    #[default]
    Never,
    /// Those in which the user has changed only such a literal. The others compile and run faster with constants.
    OnDemand,
    /// Every program.
    Always,
}

/// The input of one `glLinkProgram`.
#[derive(Clone)]
pub(crate) struct ProgramText {
    pub(super) stages: Vec<(Stage, String)>,
    /// The outputs that transform feedback records.
    pub(crate) varyings: Vec<String>,
    /// For a loop probe, its last stage.
    pub(crate) probed_stage: Option<Stage>,
}

impl ProgramText {
    pub(crate) fn list_stages(&self) -> Vec<(Stage, &str)> {
        self.stages.iter().map(|(stage, text)| (*stage, text.as_str())).collect()
    }
}

/// A program that is preprocessed and instrumented, and ready to link.
pub(crate) struct LinkRequest {
    pub(crate) descriptor: ProgramDescriptor,
    pub(super) stages: Vec<StageSource>,
    pub(super) built_in_stages: Vec<StageSource>,
    /// The program with its loops limited, followed by a probe for each stage that has a user's loop.
    pub(crate) texts: Vec<ProgramText>,
    pub(super) live_uniforms: Vec<LiveUniform>,
    pub(super) log_schemas: LogSchemas,
    /// Requests that have the same key can share one GL program. It depends only on the code that can run.
    pub(super) key: u64,
    /// Whether it is linked only so that a later edit finds its program ready.
    pub(super) is_standby: bool,
}

/// Hashes the words of `text`, so that white space does not count.
pub(super) fn hash_words<'a>(hasher: &mut FxHasher, words: impl Iterator<Item = &'a str>) {
    words.for_each(|word| word.hash(hasher));
}

/// Returns true if the stage's loops, and all that their iteration counts depend on, are those of the built-in shaders.
fn has_only_built_in_loops(source: &ParsedSource, built_in: Option<&ParsedSource>) -> bool {
    fn iter_loop_tokens(source: &ParsedSource) -> impl Iterator<Item = &str> {
        source.get_loop_analysis().dependencies.iter().flat_map(|tokens| source.code.iter_texts(tokens.clone()))
    }
    !source.has_user_file
        || source.get_loop_analysis().loops.is_empty()
        || built_in.is_some_and(|built_in| iter_loop_tokens(source).eq(iter_loop_tokens(built_in)))
}

impl LinkRequest {
    /// `built_in_stages` are the stages that `descriptor` has without the user's files, if it has any.
    pub(super) fn new(
        descriptor: &ProgramDescriptor,
        stages: Vec<StageSource>,
        built_in_stages: &[StageSource],
        live_numbers: LiveNumbers,
    ) -> Result<Self, Diagnostic> {
        let ProgramDescriptor { kind, instrumentation, .. } = descriptor;
        let linked_stages = &stages[..instrumentation.count_linked_stages(&stages)];
        let mut rewriters = Vec::from_iter(linked_stages.iter().map(|stage| Rewriter::new(&stage.source)));
        // A watch may name any function or constant.
        let has_watch = linked_stages.iter().any(|stage| instrumentation.get_watch(stage.stage).is_some());
        let mut live_uniforms = Vec::new();
        for (rewriter, stage) in rewriters.iter_mut().zip(linked_stages) {
            if live_numbers == LiveNumbers::Always && !has_watch {
                live_uniforms.extend(make_numbers_live(rewriter, stage.stage));
            }
        }

        let mut hasher = FxHasher::default();
        let mut create_text = |rewriters: &[Rewriter], varyings: Vec<String>, probed_stage| {
            let mut texts = Vec::new();
            for (rewriter, stage) in rewriters.iter().zip(linked_stages) {
                (stage.stage, &varyings).hash(&mut hasher);
                hash_words(&mut hasher, rewriter.format_text(!has_watch).split_ascii_whitespace());
                texts.push((stage.stage, rewriter.format_text(false)));
            }
            ProgramText { stages: texts, varyings, probed_stage }
        };
        let mut texts = Vec::new();
        for (index, StageSource { stage, source }) in linked_stages.iter().enumerate() {
            let built_in = built_in_stages.iter().find(|other| other.stage == *stage && !other.source.has_user_file);
            if has_only_built_in_loops(source, built_in.map(|other| &*other.source)) {
                continue;
            }
            // The shadow variant and the instrumented ones run the same loops as the colour variant.
            if *kind != PassKind::Shadow && *instrumentation == Instrumentation::None {
                let mut probe_rewriters = rewriters[..=index].to_vec();
                convert_to_probe(&mut probe_rewriters[index], *stage);
                let varyings = Vec::from_iter((*stage != Stage::Fragment).then(|| PROBE_VARYING.into()));
                texts.push(create_text(&probe_rewriters, varyings, Some(*stage)));
            }
            limit_loops(&mut rewriters[index]);
        }

        let layout = descriptor.get_feedback_layout(&stages);
        let log_schemas = instrumentation.instrument_stages(linked_stages, &mut rewriters, layout.as_ref())?;
        let varyings = match layout {
            Some(_) if instrumentation.is_log() => LOG_VARYINGS.map(String::from).into(),
            layout => layout.map_or_default(|layout| layout.list_varyings()),
        };
        texts.insert(0, create_text(&rewriters, varyings, None));
        Ok(Self {
            descriptor: descriptor.clone(),
            stages,
            built_in_stages: built_in_stages.into(),
            texts,
            live_uniforms,
            log_schemas,
            key: hasher.finish(),
            is_standby: false,
        })
    }

    pub(super) fn with_live_numbers(&self, live_numbers: LiveNumbers) -> Result<Self, Diagnostic> {
        Self::new(&self.descriptor, self.stages.clone(), &self.built_in_stages, live_numbers)
    }
}

impl ProgramDescriptor {
    /// Returns the file name and the text of each stage that the driver would be given, including those of loop probes.
    pub fn list_driver_texts(
        &self,
        sources: &mut ShaderSources,
        live_numbers: LiveNumbers,
    ) -> Result<Vec<(String, String)>, Diagnostic> {
        let LinkRequest { stages, texts, .. } =
            LinkRequest::new(self, self.preprocess_stages(sources)?, &[], live_numbers)?;
        let pairs = texts.into_iter().flat_map(|text| stages.iter().zip(text.stages));
        Ok(pairs.map(|(stage, (_, text))| (stage.source.files[0].name.clone(), text)).collect())
    }
}

//! Runs the driver's compiler, once for each distinct piece of code.

use super::request::{LinkRequest, hash_words};
use crate::gl::{Gl, LinkError, PendingProgram, Program};
use crate::shaders::source::parsed::StageSource;
use crate::shaders::syntax::lexer::parse_float_literal;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::task::Poll;

/// This many programs are kept, so that returning to an earlier version or variant links nothing.
const MAX_PROGRAM_COUNT: usize = 160;
const MAX_VALID_STAGE_COUNT: usize = 10_000;

/// The result of linking each of a request's texts.
pub(super) type CompiledPrograms = Rc<[Result<Program, LinkError>]>;

enum LinkState {
    Pending(Vec<PendingProgram>),
    Finished(CompiledPrograms),
}

struct CompilerEntry {
    state: LinkState,
    /// The request that was linked. The lines in an error are those of its text.
    request: Rc<LinkRequest>,
    /// The value of [`Compiler::request_count`] when it was last requested.
    last_use: u64,
}

pub(super) struct Compiler {
    gl: Gl,
    /// By [`LinkRequest::key`].
    entries: FxHashMap<u64, CompilerEntry>,
    request_count: u64,
    /// The stages that are known to compile as they are written, by [`hash_stage`].
    valid_stage_hashes: FxHashSet<u64>,
    /// The number of programs that have been linked, and of stages that have been compiled alone.
    pub(super) link_count: usize,
    pub(super) check_count: usize,
}

/// Ignores white space and the values of floating-point literals, which do not affect whether a stage compiles.
fn hash_stage(StageSource { stage, source }: &StageSource) -> u64 {
    let mut hasher = FxHasher::default();
    stage.hash(&mut hasher);
    let words = source.code.text.split_ascii_whitespace();
    hash_words(&mut hasher, words.map(|word| if parse_float_literal(word).is_some() { "0.0" } else { word }));
    hasher.finish()
}

impl Compiler {
    pub(super) fn new(gl: &Gl) -> Self {
        Self {
            gl: gl.clone(),
            entries: FxHashMap::default(),
            request_count: 0,
            valid_stage_hashes: FxHashSet::default(),
            link_count: 0,
            check_count: 0,
        }
    }

    fn find_entry(&self, request: &LinkRequest) -> Option<&CompilerEntry> {
        self.entries.get(&request.key).filter(|entry| {
            let has_failed = matches!(&entry.state, LinkState::Finished(programs) if programs[0].is_err());
            !has_failed || entry.request.texts[0].stages == request.texts[0].stages
        })
    }

    pub(super) fn is_linked(&self, request: &LinkRequest) -> bool {
        self.find_entry(request).is_some_and(|entry| matches!(entry.state, LinkState::Finished(_)))
    }

    /// A shared or live program does not show whether a user's stage compiles as it is written, so that is checked alone.
    /// Returns a stage that has yet to be checked.
    pub(super) fn find_unchecked_stage<'a>(&mut self, request: &'a LinkRequest) -> Option<&'a StageSource> {
        if self.valid_stage_hashes.len() > MAX_VALID_STAGE_COUNT {
            self.valid_stage_hashes.clear();
        }
        let is_linked_as_written = request.live_uniforms.is_empty()
            && self.find_entry(request).is_none_or(|entry| entry.request.texts[0].stages == request.texts[0].stages);
        // A log calls functions that only its instrumentation defines.
        if request.descriptor.instrumentation.is_log() {
            return None;
        }
        request.stages.iter().find(|stage| {
            if !stage.source.has_user_file {
                self.valid_stage_hashes.insert(hash_stage(stage));
            }
            !is_linked_as_written && stage.source.has_user_file && !self.valid_stage_hashes.contains(&hash_stage(stage))
        })
    }

    pub(super) fn check_stage(&mut self, stage: &StageSource) -> Result<(), LinkError> {
        self.check_count += 1;
        self.gl.compile_stage(stage.stage, &stage.source.code.text)?;
        self.valid_stage_hashes.insert(hash_stage(stage));
        Ok(())
    }

    /// Starts or continues linking the texts of `request`.
    pub(super) fn poll_link(&mut self, request: &Rc<LinkRequest>) -> Poll<CompiledPrograms> {
        self.request_count += 1;
        if self.find_entry(request).is_none() {
            self.evict_oldest_entry();
            self.link_count += request.texts.len();
            let label = request.descriptor.get_name();
            let programs = request
                .texts
                .iter()
                .map(|text| PendingProgram::start_link(&self.gl, label, &text.list_stages(), &text.varyings));
            let state = LinkState::Pending(programs.collect());
            self.entries.insert(request.key, CompilerEntry { state, request: request.clone(), last_use: 0 });
        }
        let entry = self.entries.get_mut(&request.key).expect("the entry was inserted above");
        entry.last_use = self.request_count;
        if let LinkState::Pending(programs) = &mut entry.state
            && programs.iter().all(PendingProgram::is_complete)
        {
            entry.state = LinkState::Finished(programs.iter_mut().map(PendingProgram::finish_link).collect());
        }
        match &entry.state {
            LinkState::Pending(_) => Poll::Pending,
            // The link of an equivalent request has failed, with the lines of that request.
            LinkState::Finished(programs)
                if programs[0].is_err() && entry.request.texts[0].stages != request.texts[0].stages =>
            {
                Poll::Pending
            }
            LinkState::Finished(programs) => {
                if programs[0].is_ok() && request.live_uniforms.is_empty() && Rc::ptr_eq(&entry.request, request) {
                    self.valid_stage_hashes.extend(request.stages.iter().map(hash_stage));
                }
                Poll::Ready(programs.clone())
            }
        }
    }

    fn evict_oldest_entry(&mut self) {
        if self.entries.len() >= MAX_PROGRAM_COUNT {
            let oldest_use = self.entries.values().map(|entry| entry.last_use).min();
            self.entries.retain(|_, entry| Some(entry.last_use) != oldest_use);
        }
    }
}

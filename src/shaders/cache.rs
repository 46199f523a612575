//! Links programs on demand, and replaces them when their files change.

use super::descriptor::ProgramDescriptor;
use super::linker::{LinkJob, LinkedProgram};
use super::request::LinkRequest;
use super::sources::{FileSnapshot, ShaderSources};
use crate::diagnostic::Diagnostics;
use crate::gl::{Gl, UniformDeclaration};
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::rc::Rc;
use std::task::Poll;
use std::time::Duration;

/// This many programs are kept after their last use, so that returning to one links nothing.
const MAX_UNUSED_PROGRAMS: usize = 80;
const POLL_INTERVAL: Duration = Duration::from_micros(200);

type LinkResult = Result<Rc<LinkedProgram>, Diagnostics>;

enum ProgramState {
    Pending(Box<LinkJob>),
    Finished(LinkResult),
}

struct CacheEntry {
    state: ProgramState,
    /// The value of [`ProgramCache::request_count`] when it was last requested.
    last_request: u64,
}

/// The linked programs.
///
/// The *raster set* is the programs that draw a frame. After an edit they are replaced together or not at all, so they
/// always come from one version of the files. Other programs are linked from that version, and cannot block it.
pub struct ProgramCache {
    gl: Gl,
    host_uniforms: &'static [UniformDeclaration],
    /// The files as they were last read.
    latest_sources: ShaderSources,
    /// The latest version of the files from which the whole raster set linked.
    last_valid_sources: Option<ShaderSources>,
    /// The version that was running before `last_valid_sources`, in case a program of that is rejected.
    previous_valid_sources: Option<ShaderSources>,
    /// The errors of programs that linked but failed when drawn, by their key in `entries`.
    rejections: HashMap<u64, Diagnostics>,
    /// By a hash of the descriptor and the text of its files.
    entries: HashMap<u64, CacheEntry>,
    request_count: u64,
    /// The programs of the running version of the files.
    active_programs: HashMap<ProgramDescriptor, LinkResult>,
    raster_descriptors: Vec<ProgramDescriptor>,
    /// The first error of the raster set with `latest_sources`.
    raster_errors: Option<Diagnostics>,
}

impl ProgramCache {
    /// Each program's uniforms are validated against `host_uniforms`.
    pub(crate) fn new(gl: &Gl, sources: ShaderSources, host_uniforms: &'static [UniformDeclaration]) -> Self {
        Self {
            gl: gl.clone(),
            host_uniforms,
            latest_sources: sources,
            last_valid_sources: None,
            previous_valid_sources: None,
            rejections: HashMap::new(),
            entries: HashMap::new(),
            request_count: 0,
            active_programs: HashMap::new(),
            raster_descriptors: Vec::new(),
            raster_errors: None,
        }
    }

    pub(crate) fn get_sources(&self) -> &ShaderSources {
        &self.latest_sources
    }

    /// Returns the reason why the latest files are not running, if they are not.
    pub(crate) fn check_raster_set(&self) -> Result<(), Diagnostics> {
        self.raster_errors.clone().map_or(Ok(()), Err)
    }

    /// Replaces the raster set. It costs nothing if `descriptors` is unchanged.
    pub(crate) fn set_raster_descriptors(&mut self, descriptors: Vec<ProgramDescriptor>) {
        if descriptors != self.raster_descriptors {
            self.raster_descriptors = descriptors;
            self.relink_raster_set();
        }
    }

    /// Takes new contents of some files, and relinks the programs that they affect.
    pub fn reload_files(&mut self, changes: FileSnapshot) -> Result<(), Diagnostics> {
        self.previous_valid_sources.clone_from(&self.last_valid_sources);
        self.latest_sources.snapshot.extend(changes);
        self.relink_raster_set();
        self.check_raster_set()
    }

    /// Switches to the files of another project. No program of the previous one runs again.
    pub(crate) fn replace_sources(&mut self, sources: ShaderSources) {
        self.latest_sources = sources;
        self.last_valid_sources = None;
        self.previous_valid_sources = None;
        self.raster_descriptors.clear();
        self.relink_raster_set();
    }

    /// Gives the files the directories of `moved`, and keeps their contents.
    pub(crate) fn move_sources(&mut self, moved: &ShaderSources) {
        let older_sources = self.last_valid_sources.iter_mut().chain(&mut self.previous_valid_sources);
        for sources in older_sources.chain([&mut self.latest_sources]) {
            sources.directory.clone_from(&moved.directory);
            sources.scene_directory.clone_from(&moved.scene_directory);
        }
        self.relink_raster_set();
    }

    /// Switches between the user's files and the built-in shaders that they override.
    pub(crate) fn set_prefers_embedded(&mut self, prefers_embedded: bool) {
        self.previous_valid_sources.clone_from(&self.last_valid_sources);
        self.latest_sources.prefers_embedded = prefers_embedded;
        self.relink_raster_set();
    }

    /// Treats `program` as if it had failed to link with `errors`, so that the previous version of the files runs.
    pub(crate) fn reject_program(&mut self, program: &Rc<LinkedProgram>, errors: Diagnostics) {
        let is_program = |entry: &CacheEntry| matches!(&entry.state, ProgramState::Finished(Ok(other)) if Rc::ptr_eq(other, program));
        self.rejections.extend(self.entries.iter().find(|(_, entry)| is_program(entry)).map(|(&key, _)| (key, errors)));
        self.last_valid_sources = self.previous_valid_sources.take();
        self.relink_raster_set();
    }

    /// Call it when the inputs that caused the rejections may have changed.
    pub(crate) fn clear_rejections(&mut self) {
        if !std::mem::take(&mut self.rejections).is_empty() {
            self.previous_valid_sources.clone_from(&self.last_valid_sources);
            self.relink_raster_set();
        }
    }

    /// Returns the members of the raster set that are linked.
    pub fn list_raster_programs(&self) -> Vec<Rc<LinkedProgram>> {
        self.raster_descriptors.iter().filter_map(|descriptor| self.get_program(descriptor).cloned()).collect()
    }

    /// Returns `None` if the program failed to link.
    ///
    /// # Panics
    /// If it is neither in the raster set nor has been passed to [`ProgramCache::link_programs`].
    pub(crate) fn get_program(&self, descriptor: &ProgramDescriptor) -> Option<&Rc<LinkedProgram>> {
        self.active_programs[descriptor].as_ref().ok()
    }

    /// Returns `None` unless the program is linked from the running version of the files.
    pub(crate) fn find_program(&self, descriptor: &ProgramDescriptor) -> Option<Rc<LinkedProgram>> {
        self.active_programs.get(descriptor)?.clone().ok()
    }

    /// Returns true if the user has edited a vertex or geometry stage of any of `descriptors` that is linked.
    pub(crate) fn has_user_geometry(&self, descriptors: &[ProgramDescriptor]) -> bool {
        let mut programs =
            descriptors.iter().filter_map(|descriptor| self.active_programs.get(descriptor)?.as_ref().ok());
        programs.any(|program| program.has_user_geometry)
    }

    /// Links programs from the running version of the files, without changing the raster set.
    pub(crate) fn link_programs(
        &mut self,
        descriptors: &[ProgramDescriptor],
    ) -> Result<Vec<Rc<LinkedProgram>>, Diagnostics> {
        let missing: Vec<_> =
            descriptors.iter().filter(|&key| !self.active_programs.contains_key(key)).cloned().collect();
        self.activate_programs(&missing, self.raster_errors.is_some());
        descriptors.iter().map(|descriptor| self.active_programs[descriptor].clone()).collect()
    }

    fn relink_raster_set(&mut self) {
        let descriptors = self.raster_descriptors.clone();
        self.active_programs.clear();
        self.activate_programs(&descriptors, false);
        self.raster_errors = descriptors.iter().find_map(|descriptor| self.active_programs[descriptor].clone().err());
        if self.raster_errors.is_some() {
            self.activate_programs(&descriptors, true);
        } else if !descriptors.is_empty() {
            self.last_valid_sources = Some(self.latest_sources.clone());
        }
        self.evict_unused_programs();
    }

    /// Links `descriptors` into `active_programs`. All links start before any is awaited, so a driver can overlap them.
    fn activate_programs(&mut self, descriptors: &[ProgramDescriptor], prefers_last_valid: bool) {
        let sources =
            self.last_valid_sources.as_mut().filter(|_| prefers_last_valid).unwrap_or(&mut self.latest_sources);
        let mut requests = Vec::new();
        for descriptor in descriptors {
            let stages = match descriptor.preprocess_stages(sources) {
                Ok(stages) => stages,
                Err(error) => {
                    self.active_programs.insert(descriptor.clone(), Err(error.into()));
                    continue;
                }
            };
            let key = self.entries.hasher().hash_one((descriptor, &stages));
            requests.push(LinkRequest { descriptor: descriptor.clone(), stages, key });
        }
        for request in &requests {
            self.start_request(request);
        }
        for LinkRequest { descriptor, key, .. } in requests {
            let entry = self.entries.get_mut(&key).expect("the entry was inserted above");
            let result = self
                .rejections
                .get(&key)
                .map_or_else(|| entry.state.wait_for_link(self.host_uniforms), |errors| Err(errors.clone()));
            self.active_programs.insert(descriptor, result);
        }
    }

    fn start_request(&mut self, request: &LinkRequest) -> &mut ProgramState {
        self.request_count += 1;
        let start_link = || CacheEntry {
            state: ProgramState::Pending(LinkJob::start_link(&self.gl, request).into()),
            last_request: 0,
        };
        let entry = self.entries.entry(request.key).or_insert_with(start_link);
        entry.last_request = self.request_count;
        &mut entry.state
    }

    /// Returns those of `descriptors` that would have to be linked if the files in `changes` were reloaded.
    pub(crate) fn list_missing_programs(
        &self,
        descriptors: &[ProgramDescriptor],
        changes: &FileSnapshot,
    ) -> Vec<LinkRequest> {
        let mut sources = self.latest_sources.clone();
        sources.snapshot.extend(changes.clone());
        let create_request = |descriptor: &ProgramDescriptor| {
            let stages = descriptor.preprocess_stages(&mut sources).ok()?;
            let key = self.entries.hasher().hash_one((descriptor, &stages));
            let is_missing = self.entries.get(&key).is_none_or(|entry| matches!(entry.state, ProgramState::Pending(_)));
            is_missing.then(|| LinkRequest { descriptor: descriptor.clone(), stages, key })
        };
        descriptors.iter().filter_map(create_request).collect()
    }

    /// Starts or continues a link, without activating the program. The result is `None` if it failed.
    pub(crate) fn poll_request(&mut self, request: &LinkRequest) -> Poll<Option<Rc<LinkedProgram>>> {
        let host_uniforms = self.host_uniforms;
        self.start_request(request).poll_link(host_uniforms).map(Result::ok)
    }

    fn evict_unused_programs(&mut self) {
        let mut requests: Vec<_> = self.entries.values().map(|entry| entry.last_request).collect();
        requests.sort_unstable();
        let evicted_count = requests.len().saturating_sub(self.active_programs.len() + MAX_UNUSED_PROGRAMS);
        if let Some(&oldest_kept) = requests.get(evicted_count) {
            self.entries.retain(|_, entry| entry.last_request >= oldest_kept);
        }
    }
}

impl ProgramState {
    fn poll_link(&mut self, host_uniforms: &[UniformDeclaration]) -> Poll<LinkResult> {
        if let Self::Pending(job) = self
            && let Poll::Ready(result) = job.poll_link(host_uniforms)
        {
            *self = Self::Finished(result.map(Rc::new));
        }
        match self {
            Self::Pending(_) => Poll::Pending,
            Self::Finished(result) => Poll::Ready(result.clone()),
        }
    }

    fn wait_for_link(&mut self, host_uniforms: &[UniformDeclaration]) -> LinkResult {
        loop {
            match self.poll_link(host_uniforms) {
                Poll::Ready(result) => return result,
                Poll::Pending => std::thread::sleep(POLL_INTERVAL),
            }
        }
    }
}

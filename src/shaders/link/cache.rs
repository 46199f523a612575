//! Links programs on demand, and replaces them when their files change.

use super::compiler::Compiler;
use super::linker::{LinkedProgram, locate_errors};
use super::request::{LinkRequest, LiveNumbers};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::gl::{Gl, UniformDeclaration};
use crate::shaders::descriptor::ProgramDescriptor;
use crate::shaders::source::cache::SourceCache;
use crate::shaders::source::files::{FileSnapshot, ShaderSources};
use crate::shaders::source::parsed::StageSource;
use std::collections::HashMap;
use std::rc::Rc;
use std::task::Poll;
use std::time::Duration;

/// This many entries are kept after their last use, so that returning to a version or a variant repeats no work.
const MAX_UNUSED_ENTRIES: usize = 80;
const POLL_INTERVAL: Duration = Duration::from_micros(200);

type LinkResult = Result<Rc<LinkedProgram>, Diagnostics>;

/// One descriptor with one version of its files.
struct CacheEntry {
    request: Rc<LinkRequest>,
    /// `None` until it is linked.
    result: Option<LinkResult>,
    /// The error of a program that linked but failed when drawn.
    rejection: Option<Diagnostics>,
    /// The value of [`ProgramCache::request_count`] when it was last requested.
    last_request: u64,
}

/// A program that is not ready to run.
pub(crate) struct MissingProgram {
    pub(crate) request: Rc<LinkRequest>,
    /// False if it only has to be checked, because an equivalent program is linked.
    pub(crate) needs_link: bool,
}

/// The linked programs.
///
/// The *raster set* is the programs that draw a frame. After an edit they are replaced together or not at all, so they
/// always come from one version of the files. Other programs are linked from that version, and cannot block it.
pub struct ProgramCache {
    compiler: Compiler,
    source_cache: SourceCache,
    /// Set it before any program is requested.
    pub live_numbers: LiveNumbers,
    /// For the key of each variant with live numbers, the key of the first request that had that variant.
    first_keys: HashMap<u64, u64>,
    needs_standby_programs: bool,
    host_uniforms: &'static [UniformDeclaration],
    /// The files as they were last read.
    latest_sources: ShaderSources,
    /// The latest version of the files from which the whole raster set linked.
    last_valid_sources: Option<ShaderSources>,
    /// The version that was running before `last_valid_sources`, in case a program of that is rejected.
    previous_valid_sources: Option<ShaderSources>,
    entries: Vec<CacheEntry>,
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
            compiler: Compiler::new(gl),
            source_cache: SourceCache::default(),
            live_numbers: LiveNumbers::Never,
            first_keys: HashMap::new(),
            needs_standby_programs: false,
            host_uniforms,
            latest_sources: ShaderSources { extension_names: gl.list_extension_names().into(), ..sources },
            last_valid_sources: None,
            previous_valid_sources: None,
            entries: Vec::new(),
            request_count: 0,
            active_programs: HashMap::new(),
            raster_descriptors: Vec::new(),
            raster_errors: None,
        }
    }

    pub(crate) fn get_sources(&self) -> &ShaderSources {
        &self.latest_sources
    }

    /// Returns the number of programs that the driver has linked, and of stages that it has compiled alone.
    pub fn count_compilations(&self) -> (usize, usize) {
        (self.compiler.link_count, self.compiler.check_count)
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
        self.latest_sources = ShaderSources { extension_names: self.latest_sources.extension_names.clone(), ..sources };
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
        let is_program =
            |entry: &&mut CacheEntry| matches!(&entry.result, Some(Ok(other)) if Rc::ptr_eq(other, program));
        if let Some(entry) = self.entries.iter_mut().find(is_program) {
            entry.rejection = Some(errors);
        }
        self.last_valid_sources = self.previous_valid_sources.take();
        self.relink_raster_set();
    }

    /// Call it when the inputs that caused the rejections may have changed.
    pub(crate) fn clear_rejections(&mut self) {
        if self.entries.iter_mut().filter_map(|entry| entry.rejection.take()).count() > 0 {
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
        self.needs_standby_programs = self.live_numbers == LiveNumbers::OnDemand;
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
        let uses_last_valid = prefers_last_valid && self.last_valid_sources.is_some();
        let mut sources = self
            .last_valid_sources
            .take_if(|_| uses_last_valid)
            .unwrap_or_else(|| std::mem::take(&mut self.latest_sources));
        let requests =
            Vec::from_iter(descriptors.iter().map(|descriptor| self.get_or_create_request(descriptor, &mut sources)));
        if uses_last_valid {
            self.last_valid_sources = Some(sources);
        } else {
            self.latest_sources = sources;
        }
        for request in requests.iter().flatten() {
            _ = self.poll_result(request);
        }
        for (descriptor, request) in descriptors.iter().zip(requests) {
            let result = request.map_err(Diagnostics::from).and_then(|request| self.wait_for_result(&request));
            self.active_programs.insert(descriptor.clone(), result);
        }
    }

    /// Returns the same request for as long as the files of `descriptor` are unchanged.
    fn get_or_create_request(
        &mut self,
        descriptor: &ProgramDescriptor,
        sources: &mut ShaderSources,
    ) -> Result<Rc<LinkRequest>, Diagnostic> {
        self.request_count += 1;
        let stages = descriptor.preprocess_with_cache(sources, &mut self.source_cache)?;
        let is_same = |entry: &&mut CacheEntry| {
            let get_pointer = |stage: &StageSource| Rc::as_ptr(&stage.source);
            entry.request.stages.iter().map(get_pointer).eq(stages.iter().map(get_pointer))
                && entry.request.descriptor == *descriptor
                && !entry.request.is_standby
        };
        if let Some(entry) = self.entries.iter_mut().find(is_same) {
            entry.last_request = self.request_count;
            return Ok(entry.request.clone());
        }
        let mut built_in_stages = Vec::new();
        if stages.iter().any(|stage| stage.source.has_user_file) {
            built_in_stages = descriptor
                .preprocess_with_cache(&mut ShaderSources::default(), &mut self.source_cache)
                .unwrap_or_default();
        }
        let request = LinkRequest::new(descriptor, stages, &built_in_stages, self.live_numbers)?;
        let request = Rc::new(self.choose_live_variant(&request).unwrap_or(request));
        self.get_or_insert_entry(&request);
        Ok(request)
    }

    /// Returns the variant of `request` that has live numbers, if an earlier version differs from it only in numbers.
    fn choose_live_variant(&mut self, request: &LinkRequest) -> Option<LinkRequest> {
        let is_edited = request.stages.iter().any(|stage| stage.source.has_user_file);
        if self.live_numbers != LiveNumbers::OnDemand || !is_edited || self.compiler.is_linked(request) {
            return None;
        }
        let live = request.with_live_numbers(LiveNumbers::Always).ok()?;
        let first_key = *self.first_keys.entry(live.key).or_insert(request.key);
        (first_key != request.key || self.compiler.is_linked(&live)).then_some(live)
    }

    /// Returns the raster set's variants with live numbers that are not linked, once after each change to that set.
    pub(crate) fn take_standby_programs(&mut self) -> Vec<MissingProgram> {
        if !std::mem::take(&mut self.needs_standby_programs) || self.raster_errors.is_some() {
            return Vec::new();
        }
        let mut sources = self.latest_sources.clone();
        let mut missing = Vec::new();
        for descriptor in self.raster_descriptors.clone() {
            let Ok(running) = self.get_or_create_request(&descriptor, &mut sources) else { continue };
            let Ok(live) = running.with_live_numbers(LiveNumbers::Always) else { continue };
            self.first_keys.entry(live.key).or_insert(running.key);
            if !self.compiler.is_linked(&live) {
                let request = LinkRequest { is_standby: true, ..live }.into();
                missing.push(MissingProgram { request, needs_link: true });
            }
        }
        missing
    }

    fn get_or_insert_entry(&mut self, request: &Rc<LinkRequest>) -> &mut CacheEntry {
        match self.entries.iter().position(|entry| Rc::ptr_eq(&entry.request, request)) {
            Some(index) => &mut self.entries[index],
            None => self.entries.push_mut(CacheEntry {
                request: request.clone(),
                result: None,
                rejection: None,
                last_request: self.request_count,
            }),
        }
    }

    /// Does one step towards the program of `request`: it checks one stage, or it starts or polls the link.
    fn poll_result(&mut self, request: &Rc<LinkRequest>) -> Poll<LinkResult> {
        if let CacheEntry { result: Some(result), rejection, .. } = self.get_or_insert_entry(request) {
            return Poll::Ready(rejection.clone().map_or_else(|| result.clone(), Err));
        }
        let result = match self.compiler.find_unchecked_stage(request) {
            Some(stage) => match self.compiler.check_stage(stage) {
                Ok(()) => return Poll::Pending,
                Err(error) => Err(locate_errors(&request.stages, &error)),
            },
            None => std::task::ready!(self.poll_link(request)),
        };
        Poll::Ready(self.get_or_insert_entry(request).result.insert(result).clone())
    }

    fn poll_link(&mut self, request: &Rc<LinkRequest>) -> Poll<LinkResult> {
        let programs = std::task::ready!(self.compiler.poll_link(request));
        // The literals may be needed in a constant expression, or their uniforms may exceed a limit.
        if programs[0].is_err() && !request.live_uniforms.is_empty() {
            return self.poll_link(&request.with_live_numbers(LiveNumbers::Never)?.into());
        }
        Poll::Ready(LinkedProgram::new(request, &programs, self.host_uniforms).map(Rc::new))
    }

    fn wait_for_result(&mut self, request: &Rc<LinkRequest>) -> LinkResult {
        loop {
            match self.poll_result(request) {
                Poll::Ready(result) => return result,
                Poll::Pending => std::thread::sleep(POLL_INTERVAL),
            }
        }
    }

    /// Returns those of `descriptors` that the driver would have to compile if the files in `changes` were reloaded.
    pub(crate) fn list_missing_programs(
        &mut self,
        descriptors: &[ProgramDescriptor],
        changes: &FileSnapshot,
    ) -> Vec<MissingProgram> {
        let mut sources = self.latest_sources.clone();
        sources.snapshot.extend(changes.clone());
        let mut missing = Vec::new();
        for descriptor in descriptors {
            let Ok(request) = self.get_or_create_request(descriptor, &mut sources) else { continue };
            if self.get_or_insert_entry(&request).result.is_none() {
                let is_unchecked = self.compiler.find_unchecked_stage(&request).is_some();
                let needs_link = !self.compiler.is_linked(&request);
                missing.extend((needs_link || is_unchecked).then_some(MissingProgram { request, needs_link }));
            }
        }
        missing
    }

    /// Starts or continues a link, without activating the program. The result is `None` if it failed.
    pub(crate) fn poll_request(&mut self, request: &Rc<LinkRequest>) -> Poll<Option<Rc<LinkedProgram>>> {
        self.poll_result(request).map(Result::ok)
    }

    fn evict_unused_programs(&mut self) {
        self.entries.sort_by_key(|entry| std::cmp::Reverse(entry.last_request));
        self.entries.truncate(self.active_programs.len() + MAX_UNUSED_ENTRIES);
    }
}

//! The shaders that the editor lists. Their texts belong to the project.

use super::jobs::revision::Revision;
use super::project::{FileId, Project};
use crate::diagnostic::Diagnostic;
use crate::gl::Stage;
use crate::render::{Renderer, SceneObject, ShaderVariant};
use crate::scene::ObjectId;
use crate::shaders::{GENERATED_PREFIX, StageSource};
use std::rc::Rc;

/// One shader file.
pub(crate) struct EditorFile {
    /// Its name within the shader directory.
    pub(crate) name: String,
    /// The project's current text, with Unix line endings.
    pub(crate) text: Rc<str>,
    /// Whether the selected object's shaders use it.
    pub(crate) is_used: bool,
    pub(crate) has_tab: bool,
    pub(crate) has_been_saved: bool,
}

#[derive(Default)]
pub(crate) struct EditorTabs {
    pub(crate) files: Vec<EditorFile>,
    pub(crate) active_name: Option<String>,
    /// The object whose files are listed.
    object_id: Option<ObjectId>,
    /// The revision and the selection for which they were listed.
    listed_state: Option<(Revision, Option<ObjectId>)>,
    /// The project's shader revision that the texts are from.
    text_revision: u64,
    /// Each counts requests, so that the user interface can act on one once: to scroll to a line, and to search.
    pub(crate) scroll_request: (u64, usize),
    pub(crate) find_request: u64,
}

impl EditorTabs {
    pub(crate) fn find_file(&self, name: &str) -> Option<&EditorFile> {
        self.files.iter().find(|file| file.name == name)
    }

    fn get_or_add_file(&mut self, name: &str, project: &mut Project) -> &mut EditorFile {
        match self.files.iter().position(|file| file.name == name) {
            Some(index) => &mut self.files[index],
            None => self.files.push_mut(EditorFile {
                name: name.into(),
                text: project.read_shader_text(name).unwrap_or_default().into(),
                is_used: false,
                has_tab: false,
                has_been_saved: false,
            }),
        }
    }

    /// Selects the tab of `name`, if that file is listed. `line` is 1-based.
    pub(crate) fn open_file(&mut self, name: &str, line: Option<usize>) {
        if let Some(file) = self.files.iter_mut().find(|file| file.name == name) {
            file.has_tab = true;
            self.active_name = Some(name.into());
            self.scroll_request = line.map_or(self.scroll_request, |line| (self.scroll_request.0 + 1, line));
        }
    }

    /// Takes the project's texts if they have changed, and gives each unsaved shader a tab.
    pub(crate) fn update_texts(&mut self, project: &mut Project) {
        if std::mem::replace(&mut self.text_revision, project.get_shader_revision()) == self.text_revision {
            return;
        }
        for file in &mut self.files {
            let text = project.read_shader_text(&file.name).unwrap_or_default();
            if *file.text != text {
                file.text = text.into();
                file.has_been_saved = false;
            }
        }
        for id in project.list_unsaved_ids() {
            if let FileId::Shader(name) = id {
                self.get_or_add_file(&name, project).has_tab = true;
            }
        }
    }

    /// Returns the selected object, or else the one that was listed before, or else the first.
    fn choose_object<'a>(&self, objects: &'a [SceneObject], selected_id: Option<ObjectId>) -> Option<&'a SceneObject> {
        let fallback_id = match selected_id {
            Some(ObjectId::Mesh(_) | ObjectId::Sphere(_) | ObjectId::Rocks(_)) => Some(ObjectId::Solids),
            _ => self.object_id,
        };
        let find_object = |id| objects.iter().find(|object| Some(object.descriptor.id) == id);
        find_object(selected_id).or_else(|| find_object(fallback_id)).or(objects.first())
    }

    /// Lists the files of `stages`, and returns the name of the one to show first.
    fn list_stage_files(&mut self, stages: &[StageSource], project: &mut Project) -> Option<String> {
        let mut main_name = None;
        for stage in stages.iter().filter(|stage| !stage.source.files[0].name.starts_with(GENERATED_PREFIX)) {
            for (index, source_file) in stage.source.files.iter().enumerate() {
                let file = self.get_or_add_file(&source_file.name, project);
                file.is_used = true;
                file.has_tab |= index == 0;
            }
            if main_name.is_none() || stage.stage == Stage::Geometry {
                main_name = Some(stage.source.files[0].name.clone());
            }
        }
        main_name
    }

    /// Lists the files of the object `selected_id` and those that have `diagnostics`, unless that is up to date.
    pub(crate) fn update_list(
        &mut self,
        renderer: &Renderer,
        project: &mut Project,
        (revision, selected_id): (Revision, Option<ObjectId>),
        diagnostics: &[Diagnostic],
    ) {
        if self.listed_state.replace((revision, selected_id)) == Some((revision, selected_id)) {
            return;
        }
        let world = project.get_world();
        let objects = renderer.passes.list_objects(world);
        let Some(object) = self.choose_object(&objects, selected_id) else { return };
        let is_new_object = self.object_id.replace(object.descriptor.id) != Some(object.descriptor.id);
        let mut sources = renderer.programs.get_sources().clone();
        sources.prefers_embedded = false;
        let variant = ShaderVariant::list_all_raster_variants(world)[0];
        let descriptors = renderer.passes.describe_object_programs(world, object, variant);
        let mut main_name = None;
        if let Some(Ok(stages)) = descriptors.first().map(|descriptor| descriptor.preprocess_stages(&mut sources)) {
            for file in &mut self.files {
                file.is_used = false;
                file.has_tab &= !is_new_object || project.is_unsaved(&FileId::Shader(file.name.clone()));
            }
            main_name = self.list_stage_files(&stages, project);
        }
        // A file with an error may belong to another object, or keep this one's from being listed.
        for name in sources.snapshot.keys() {
            let path = sources.resolve_path(name).unwrap_or_default();
            if diagnostics.iter().any(|diagnostic| diagnostic.path == path) && project.read_shader_text(name).is_some()
            {
                self.get_or_add_file(name, project).has_tab = true;
            }
        }
        let active_file = self.active_name.as_ref().and_then(|name| self.find_file(name));
        if !active_file.is_some_and(|file| file.has_tab && (file.is_used || !is_new_object)) {
            let first_name = self.files.iter().find(|file| file.has_tab).map(|file| file.name.clone());
            self.active_name = main_name.or(first_name);
        }
    }
}

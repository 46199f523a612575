use std::rc::Rc;

/// Caches the GPU resource built from a `Source`, and rebuilds it when the source's `Rc` pointer changes.
pub(crate) struct GpuCache<Source, Resource>(Option<(Rc<Source>, Resource)>);

impl<Source, Resource> Default for GpuCache<Source, Resource> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Source, Resource> GpuCache<Source, Resource> {
    /// Returns `None` unless the resource was built from `source`.
    pub(crate) fn get_current(&self, source: &Rc<Source>) -> Option<&Resource> {
        self.0.as_ref().filter(|(cached_source, _)| Rc::ptr_eq(cached_source, source)).map(|(_, resource)| resource)
    }

    pub(crate) fn get_or_upload(
        &mut self,
        source: &Rc<Source>,
        upload: impl FnOnce(&Source) -> Resource,
    ) -> &mut Resource {
        self.0.take_if(|(cached_source, _)| !Rc::ptr_eq(cached_source, source));
        &mut self.0.get_or_insert_with(|| (source.clone(), upload(source))).1
    }
}

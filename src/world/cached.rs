use crate::diagnostic::Diagnostic;
use std::rc::Rc;

/// The values that one build of a world uses, each with the key that it was built from.
pub(crate) struct Cached<Key, T>(Vec<(Key, Rc<T>)>);

impl<Key, T> Default for Cached<Key, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Key: PartialEq, T> Cached<Key, T> {
    /// Takes the value for `key` from `previous`, or else calls `build`. Either way it is recorded for the next build.
    pub(crate) fn get_or_build(
        &mut self,
        previous: &Self,
        key: Key,
        build: impl FnOnce(&Key) -> Result<T, Diagnostic>,
    ) -> Result<Rc<T>, Diagnostic> {
        let value = match previous.0.iter().find(|(previous_key, _)| *previous_key == key) {
            Some((_, value)) => value.clone(),
            None => Rc::new(build(&key)?),
        };
        self.0.push((key, value.clone()));
        Ok(value)
    }
}

/// A key that is equal only to another that shares its allocation.
pub(crate) struct Identity<T>(pub(crate) Rc<T>);

impl<T> PartialEq for Identity<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

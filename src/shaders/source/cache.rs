//! Keeps parsed stages, so that an edit parses only those that include the edited file.

use super::files::{ShaderSources, SourceFile};
use super::parsed::ParsedSource;
use super::preprocessor::{PreprocessorOptions, preprocess_file};
use crate::diagnostic::Diagnostic;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// For each stage, this many versions are kept: the running one, the latest one, and the built-in one.
const MAX_VERSION_COUNT: usize = 3;
/// When it has more stages than this, it starts again.
const MAX_STAGE_COUNT: usize = 400;

#[derive(Clone)]
struct CachedSource {
    source: Rc<ParsedSource>,
    /// The results that its includes had. While each is the same, so is the source.
    lookups: Rc<[(String, Option<SourceFile>)]>,
}

/// The versions of each stage, most recently used first, by file name and options.
#[derive(Default)]
pub(crate) struct SourceCache(FxHashMap<(String, PreprocessorOptions), Vec<CachedSource>>);

impl SourceCache {
    /// Returns the stage that begins with `file`. It is the same allocation for as long as its files are unchanged.
    pub(crate) fn get_or_parse(
        &mut self,
        sources: &mut ShaderSources,
        file: SourceFile,
        options: PreprocessorOptions,
    ) -> Result<Rc<ParsedSource>, Diagnostic> {
        if self.0.len() > MAX_STAGE_COUNT {
            self.0.clear();
        }
        let versions = self.0.entry((file.name.clone(), options.clone())).or_default();
        let index = versions.iter().position(|version| {
            version.source.files[0] == file
                && version
                    .lookups
                    .iter()
                    .all(|(name, result)| sources.find_file(name).is_ok_and(|found| found == *result))
        });
        let version = match index {
            Some(index) => versions.remove(index),
            None => {
                let (source, lookups) = preprocess_file(sources, file, &options)?;
                CachedSource { source: source.into(), lookups: lookups.into() }
            }
        };
        versions.truncate(MAX_VERSION_COUNT - 1);
        Ok(versions.insert_mut(0, version).source.clone())
    }
}

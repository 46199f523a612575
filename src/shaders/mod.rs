//! From shader files to linked programs: preprocessing, instrumentation, validation, caching and hot reloading.

mod cache;
pub mod declarations;
mod descriptor;
mod feedback;
mod generated;
mod instrumentation;
mod limits;
mod linker;
pub mod log;
mod loops;
mod plain;
mod preprocessor;
mod released;
mod request;
mod sources;
mod statements;
mod tokens;
mod tunables;
mod validation;
mod value_format;
mod value_log;

pub(crate) use cache::ProgramCache;
pub use descriptor::ProgramDescriptor;
pub(crate) use descriptor::{PassKind, StageSource};
pub(crate) use feedback::{
    FIRST_INSTANCE, FIRST_PRIMITIVE, FeedbackLayout, IS_SOURCE_PASS, RecordedOutput, SOURCE_RADIX,
};
pub(crate) use generated::{GENERATED_PREFIX, INPUT_TRANSFORM, VARYING_TRANSFORM};
pub(crate) use instrumentation::Instrumentation;
pub use instrumentation::Watch;
pub(crate) use limits::find_version_requirements;
pub(crate) use linker::{LinkedProgram, LoopProbe, collect_warnings};
pub(crate) use loops::{MAX_LOOP_ITERATIONS, PROBE_DEPTH_SCALE};
pub(crate) use plain::PlainFiles;
pub(crate) use preprocessor::strip_comments;
pub(crate) use request::{LinkRequest, ProgramText};
pub(crate) use sources::{
    FileSnapshot, MAX_SHADER_BYTES, SCENE_PREFIX, SourceFile, choose_shader_directory, list_embedded_names,
};
pub use sources::{FileState, ShaderSources, get_embedded_source};
pub(crate) use tunables::TunableUniform;
pub(crate) use value_log::{LogEntry, SELECTED_ENTRY};
pub use value_log::{LoggedValue, RecordKind};

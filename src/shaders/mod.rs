//! From shader files to linked programs. Each module imports only those above it:
//!
//! | Module | Job |
//! |---|---|
//! | `syntax` | Splits GLSL into tokens, and finds its declarations, functions, loops and data flow |
//! | `source` | Finds a stage's files, preprocesses them, and parses the result once |
//! | `instrument` | Rewrites that result for capture, watches, loop guards and live numbers |
//! | `generated`, `plain`, `descriptor` | Choose the stages of a program |
//! | `link` | Links, validates and caches programs |

mod descriptor;
mod generated;
mod instrument;
mod link;
mod plain;
mod source;
mod syntax;

pub(crate) use descriptor::PassKind;
pub use descriptor::ProgramDescriptor;
pub(crate) use generated::{GENERATED_PREFIX, INPUT_TRANSFORM, VARYING_TRANSFORM};
pub(crate) use instrument::feedback::{
    FIRST_INSTANCE, FIRST_PRIMITIVE, FeedbackLayout, IS_SOURCE_PASS, RecordedOutput, SOURCE_RADIX,
};
pub(crate) use instrument::loop_guards::PROBE_DEPTH_SCALE;
pub(crate) use instrument::stages::Instrumentation;
pub(crate) use instrument::value_log::{LogEntry, SELECTED_ENTRY};
pub use instrument::value_log::{LoggedValue, RecordKind};
pub(crate) use link::cache::{MissingProgram, ProgramCache};
pub(crate) use link::limits::find_version_requirements;
pub(crate) use link::linker::{LinkedProgram, LoopProbe, collect_warnings};
pub use link::log;
pub use link::request::LiveNumbers;
pub(crate) use link::request::{LinkRequest, ProgramText};
pub(crate) use link::tunables::TunableUniform;
pub(crate) use plain::PlainFiles;
pub(crate) use source::files::{
    FileSnapshot, MAX_SHADER_BYTES, SCENE_PREFIX, SourceFile, choose_shader_directory, list_embedded_names,
};
pub use source::files::{FileState, ShaderSources, get_embedded_source};
pub(crate) use source::parsed::StageSource;
pub use source::watch::Watch;
pub(crate) use syntax::lexer::{TokenKind, split_tokens};

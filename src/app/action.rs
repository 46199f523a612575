//! The requests that keys and controls make.

use super::preferences::{Layout, PanelTab};
use super::project::UndoDirection;
use super::tools::additions::NewObject;
use super::tools::adjustment::Adjustment;
use super::tools::paint::Brush;
use crate::scene::Override;
use glam::DVec2;
use std::path::PathBuf;
use std::rc::Rc;

/// A request from a key or a control.
#[derive(Clone)]
pub(crate) enum Action {
    Window(WindowAction),
    ToggleHelp,
    TogglePanel,
    ToggleEditor,
    ToggleOverlays,
    SelectTab(PanelTab),
    TogglePause,
    /// By this many frames. During a trace it moves the split instead.
    StepTime(f64),
    /// In seconds. It also pauses.
    SetTime(f64),
    SetTimeScale(f64),
    SaveScreenshot,
    PrintCamera,
    CheckGl,
    OpenNextScene,
    OpenNextLesson,
    OpenPreviousLesson,
    OpenScene(PathBuf),
    /// Saves every unsaved file.
    Save {
        is_in_editor: bool,
    },
    TogglePicker,
    DismissHint,
    /// Asks for a file, to open it or to add it to the scene.
    ShowFileDialog {
        adds_to_scene: bool,
    },
    /// Undoes or redoes a change to the scene.
    MoveInHistory(UndoDirection),
    Object(ObjectAction),
    Editor(EditorAction),
    ToggleCurveDrawing,
    Brush(BrushAction),
    /// Times each of these values of the setting with this key.
    StartSweep(String, Vec<f64>),
    SaveSweepPlot,
    SetLayout(Layout),
    RestoreRecovery,
    DiscardRecovery,
    ToggleTrace,
    SetTraceSplit(f32),
    /// At a position given as fractions of the view's width and height.
    Pick(DVec2),
    SetVisibleVertexCount(Option<usize>),
    ToggleFrozenCulling,
    AddWaypoint,
    ToggleTour,
    ToggleBuiltInShaders,
    CopyShaders,
    /// Replaces the named file with its built-in version.
    RestoreShader(String),
    Adjust(Adjustment),
    ChangeSettings(Vec<Override>),
}

impl Action {
    /// Returns true if key repeat applies to it.
    pub(crate) fn is_repeatable(&self) -> bool {
        use Adjustment::{GrassHeight, WindSpeed, WindStrength};
        matches!(
            self,
            Self::MoveInHistory(_) | Self::StepTime(_) | Self::Adjust(WindSpeed(_) | WindStrength(_) | GrassHeight(_))
        )
    }
}

/// An action that needs the window or the event loop.
#[derive(Clone, Copy)]
pub(crate) enum WindowAction {
    /// Closes the top overlay, or quits if there is none.
    CloseOrQuit,
    Quit,
    ToggleFullScreen,
    /// Saves the window as it is, with its overlays.
    SaveScreenshot,
    /// By this factor.
    ScaleText(f32),
}

/// Those without a dotted path apply to the selection.
#[derive(Clone)]
pub(crate) enum ObjectAction {
    Select(String),
    Add(NewObject),
    Duplicate,
    ToggleVisibility(Option<String>),
    Delete,
}

#[derive(Clone)]
pub(crate) enum BrushAction {
    Toggle,
    Change(Brush),
    /// Starts or continues a stroke, at fractions of the view's width and height.
    Move(DVec2),
    EndStroke,
}

/// A `name` is a shader's within the shader directory.
#[derive(Clone)]
pub(crate) enum EditorAction {
    /// Text that is not typed, such as a dragged number, is compiled without delay.
    SetText {
        name: String,
        text: Rc<str>,
        is_typed: bool,
    },
    Open {
        name: String,
        line: Option<usize>,
    },
    /// Undoes or redoes an edit of the active file.
    MoveInHistory(UndoDirection),
    /// Takes the text on disk, and keeps the editor's as a backup.
    Reload(String),
    Find,
    /// Evaluates a watch that is not saved, for a tooltip.
    Hover(Option<String>),
}

//! The key bindings and the menus. Shortcuts follow the keyboard layout, and the movement keys are physical.

use super::action::{Action, BrushAction, EditorAction, ObjectAction, WindowAction};
use super::project::UndoDirection;
use super::tools::adjustment::Adjustment;
use glam::DVec2;
use winit::keyboard::{Key, KeyCode, NamedKey};

const TEXT_SCALE_STEP: f32 = 1.15;

/// An action with its entry in the menu bar.
pub(crate) struct Command {
    pub(crate) label: &'static str,
    /// The menu shows the first.
    keys: &'static [KeyCode],
    /// Whether the keys require Ctrl, or ⌘.
    requires_command: bool,
    pub(crate) action: Action,
}

impl Command {
    pub(crate) fn format_shortcut(&self) -> String {
        let name = self.keys.first().map_or_default(|key| match KEYS.iter().position(|other| other == key) {
            Some(index) => CHARACTERS[index..=index].to_uppercase(),
            None => format!("{key:?}").replace("Page", "Page "),
        });
        let modifier = if cfg!(target_os = "macos") { "Cmd+" } else { "Ctrl+" };
        if self.requires_command { format!("{modifier}{name}") } else { name }
    }
}

const fn bind_keys(label: &'static str, keys: &'static [KeyCode], action: Action) -> Command {
    Command { label, keys, requires_command: false, action }
}

const fn bind_command_keys(label: &'static str, keys: &'static [KeyCode], action: Action) -> Command {
    Command { label, keys, requires_command: true, action }
}

/// Every action that needs no argument, by menu.
pub(crate) const MENUS: &[(&str, &[Command])] = {
    use Action::*;
    use Adjustment::*;
    use KeyCode::*;
    use WindowAction::{CloseOrQuit, Quit, ScaleText, ToggleFullScreen};
    &[
        (
            "File",
            &[
                bind_command_keys("Scenes and lessons…", &[KeyO], TogglePicker),
                bind_keys("Open a file…", &[], ShowFileDialog { adds_to_scene: false }),
                bind_keys("Next built-in scene", &[KeyN], OpenNextScene),
                bind_keys("Next lesson", &[PageDown], OpenNextLesson),
                bind_keys("Previous lesson", &[PageUp], OpenPreviousLesson),
                bind_command_keys("Save", &[KeyS], Save { is_in_editor: false }),
                bind_command_keys("Restore unsaved changes", &[KeyR], RestoreRecovery),
                bind_command_keys("Discard unsaved changes", &[Delete], DiscardRecovery),
                bind_keys("Screenshot", &[KeyP, F12], SaveScreenshot),
                bind_command_keys("Screenshot with overlays", &[KeyP], Window(WindowAction::SaveScreenshot)),
                bind_command_keys("Quit", &[KeyQ], Window(Quit)),
            ],
        ),
        (
            "Edit",
            &[
                bind_command_keys("Undo", &[KeyZ], MoveInHistory(UndoDirection::Undo)),
                bind_command_keys("Redo", &[KeyY], MoveInHistory(UndoDirection::Redo)),
                bind_keys("Draw a curve", &[KeyJ], ToggleCurveDrawing),
                bind_command_keys("Paint the grass or fur", &[KeyB], Brush(BrushAction::Toggle)),
                bind_command_keys("Duplicate the selection", &[KeyD], Object(ObjectAction::Duplicate)),
                bind_keys("Hide or show the selection", &[KeyY], Object(ObjectAction::ToggleVisibility(None))),
                bind_keys("Delete the selection", &[Delete], Object(ObjectAction::Delete)),
                bind_keys("Next style of curves", &[KeyV], Adjust(CurveStyle)),
                bind_keys("Next up axis of models", &[KeyU], Adjust(UpAxis)),
            ],
        ),
        (
            "Shaders",
            &[
                bind_keys("Editor", &[KeyL], ToggleEditor),
                bind_command_keys("Find", &[KeyF], Editor(EditorAction::Find)),
                bind_keys("Inspect the middle of the view", &[KeyI], Pick(DVec2::splat(0.5))),
                bind_keys("Show yours or the originals", &[KeyO], ToggleBuiltInShaders),
                bind_keys("Copy all for another editor", &[F4], CopyShaders),
                bind_keys("Check OpenGL", &[F9], CheckGl),
            ],
        ),
        (
            "Meadow",
            &[
                bind_keys("Taller grass", &[Equal, NumpadAdd], Adjust(GrassHeight(1.0))),
                bind_keys("Shorter grass", &[Minus, NumpadSubtract], Adjust(GrassHeight(-1.0))),
                bind_keys("Next grass colour", &[KeyG], Adjust(GrassColor)),
                bind_keys("Stronger wind", &[Period], Adjust(WindStrength(1.0))),
                bind_keys("Weaker wind", &[Comma], Adjust(WindStrength(-1.0))),
                bind_keys("Faster gusts", &[BracketRight], Adjust(WindSpeed(1.0))),
                bind_keys("Slower gusts", &[BracketLeft], Adjust(WindSpeed(-1.0))),
            ],
        ),
        (
            "Time",
            &[
                bind_keys("Pause or resume", &[Space], TogglePause),
                bind_keys("Step forward", &[KeyX], StepTime(1.0)),
                bind_keys("Step back", &[KeyZ], StepTime(-1.0)),
                bind_keys("Play or stop the tour", &[KeyR], ToggleTour),
                bind_keys("Add a waypoint", &[KeyK], AddWaypoint),
            ],
        ),
        (
            "View",
            &[
                bind_keys("Objects and settings", &[Tab], TogglePanel),
                bind_keys("Next debug view", &[KeyM], Adjust(ViewMode)),
                bind_keys("Freeze culling", &[KeyF], ToggleFrozenCulling),
                bind_keys("Ray trace", &[KeyT], ToggleTrace),
                bind_keys("Print the camera", &[KeyC], PrintCamera),
                bind_keys("Hide every overlay", &[KeyB], ToggleOverlays),
                bind_keys("Close a dock or the trace", &[Escape], Window(CloseOrQuit)),
                bind_keys("Full screen", &[F11], Window(ToggleFullScreen)),
                bind_command_keys("Larger text", &[Equal], Window(ScaleText(TEXT_SCALE_STEP))),
                bind_command_keys("Smaller text", &[Minus], Window(ScaleText(1.0 / TEXT_SCALE_STEP))),
            ],
        ),
        ("Help", &[bind_keys("Keys by task", &[KeyH, F1], ToggleHelp)]),
    ]
};

const CHARACTERS: &str = "abcdefghijklmnopqrstuvwxyz[],.-=+";
/// The key of each of [`CHARACTERS`] on a US keyboard.
#[rustfmt::skip]
const KEYS: [KeyCode; CHARACTERS.len()] = {
    use KeyCode::*;
    [
        KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM, KeyN, KeyO, KeyP, KeyQ, KeyR, KeyS,
        KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ, BracketLeft, BracketRight, Comma, Period, Minus, Equal, Equal,
    ]
};

/// Returns the key of a US keyboard that means the same as `logical_key`, which is at the position `physical_key`.
fn translate_key(physical_key: KeyCode, logical_key: &Key, is_command_pressed: bool) -> Option<KeyCode> {
    use KeyCode::*;
    let moves_camera = |key| !is_command_pressed && [KeyW, KeyA, KeyS, KeyD, KeyQ, KeyE].contains(&key);
    let key = match logical_key {
        _ if moves_camera(physical_key) => return None,
        Key::Named(NamedKey::Escape) => Escape,
        Key::Character(text) if text.is_ascii() => KEYS[CHARACTERS.find(text.to_ascii_lowercase().as_str())?],
        // A layout without Latin letters has its shortcuts at their US positions.
        _ => physical_key,
    };
    // On AZERTY, `Z` moves the camera, so its shortcut stays at its US position, where `W` is.
    Some(if moves_camera(key) { physical_key } else { key })
}

pub(crate) fn find_key_action(physical_key: KeyCode, logical_key: &Key, is_command_pressed: bool) -> Option<Action> {
    let key = translate_key(physical_key, logical_key, is_command_pressed)?;
    let mut commands = MENUS.iter().flat_map(|(_, commands)| *commands);
    commands
        .find(|command| command.requires_command == is_command_pressed && command.keys.contains(&key))
        .map(|command| command.action.clone())
}

#[test]
fn shortcuts_follow_the_layout_and_movement_keys_the_position() {
    let find_action =
        |key, text: &str, is_command_pressed| find_key_action(key, &Key::Character(text.into()), is_command_pressed);
    // Dvorak.
    assert!(matches!(find_action(KeyCode::KeyS, "o", true), Some(Action::TogglePicker)));
    assert!(find_action(KeyCode::KeyS, "o", false).is_none());
    assert!(matches!(find_action(KeyCode::Semicolon, "s", true), Some(Action::Save { .. })));
    assert!(matches!(find_action(KeyCode::KeyK, "t", false), Some(Action::ToggleTrace)));
    // AZERTY, and Russian.
    assert!(find_action(KeyCode::KeyW, "z", false).is_none());
    assert!(matches!(find_action(KeyCode::KeyZ, "w", false), Some(Action::StepTime(_))));
    assert!(matches!(find_action(KeyCode::KeyS, "ы", true), Some(Action::Save { .. })));
}

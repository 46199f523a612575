//! Particular sequences, with the files that each must leave.

use super::sandbox::{BLANK_MAP, BUILT_IN_SHADER, MAP_NAME, OWN_SHADER, SCENE, Sandbox};
use crate::app::project::disk::REMAINING_WRITE_COUNT;
use crate::app::project::{Project, Recovery, SaveRequest, UndoDirection, UndoScope};
use crate::scene::Override;

fn create_sandbox() -> (tempfile::TempDir, Sandbox) {
    let directory = tempfile::tempdir().unwrap();
    let sandbox = Sandbox::new(directory.path());
    (directory, sandbox)
}

fn change_setting(project: &mut Project, text: &str) {
    project.change_settings(&[text.parse().unwrap()], true).unwrap();
    project.end_undo_steps(|_| true);
}

fn save_project(project: &mut Project) {
    project.save_files(&SaveRequest::default()).unwrap();
}

fn restore_project(sandbox: &Sandbox, project: &mut Project) {
    let recovery = Recovery::find_latest(&sandbox.get_environment(), &project.get_location().scene_id).unwrap();
    project.restore_files(&recovery).unwrap();
}

fn list_backup_names(sandbox: &Sandbox) -> Vec<String> {
    let paths = sandbox.read_all_files().into_keys().filter(|path| path.extension().unwrap() == "bak");
    paths.map(|path| path.strip_prefix(&sandbox.root).unwrap().to_str().unwrap().replace('\\', "/")).collect()
}

#[test]
fn every_save_of_a_built_in_scene_goes_to_one_project() {
    let (_directory, sandbox) = create_sandbox();
    let mut project = sandbox.open_project("blank", &[]).unwrap();
    for text in ["// one", "// two"] {
        project.set_shader_text(BUILT_IN_SHADER, text).unwrap();
        save_project(&mut project);
        assert_eq!(sandbox.read_text(&format!("sward-scene-1/glsl/{BUILT_IN_SHADER}")), text);
    }
    assert!(!sandbox.root.join("glsl").exists() && !sandbox.root.join("sward-scene-2").exists());
    assert_eq!(list_backup_names(&sandbox), [""; 0]);
}

#[test]
fn unsaved_change_never_reaches_another_item_of_a_reordered_list() {
    let format_spheres =
        |radii: &[u32]| String::from_iter(radii.iter().map(|radius| format!("[[spheres]]\nradius = {radius}\n")));
    for radii in [&[3, 1, 2][..], &[2, 1], &[1, 3, 2], &[2], &[1, 2, 3]] {
        let (_directory, sandbox) = create_sandbox();
        sandbox.write_file("b/scene.toml", format_spheres(&[1, 2]));
        let mut project = sandbox.open_project("b/scene.toml", &[]).unwrap();
        change_setting(&mut project, "spheres.1.visible = false");
        sandbox.write_file("b/scene.toml", format_spheres(radii));
        let has_conflict = project.load_changed_files().has_new_recovery;
        let list_hidden_radii = |project: &Project| {
            let scene = project.get_scene();
            let indices = (0..scene.spheres.len()).filter(|index| !scene.is_visible(&format!("spheres.{index}")));
            Vec::from_iter(indices.map(|index| scene.format_value(&format!("spheres.{index}.radius")).unwrap()))
        };
        assert_eq!(has_conflict, radii != [1, 2, 3], "{radii:?}");
        if has_conflict {
            assert_eq!(list_hidden_radii(&project), [""; 0], "{radii:?}");
            restore_project(&sandbox, &mut project);
        }
        assert_eq!(list_hidden_radii(&project), ["2"], "{radii:?}");
    }
}

#[test]
fn shader_that_was_opened_alone_stays_in_place_and_gets_a_scene_beside_it() {
    let (_directory, sandbox) = create_sandbox();
    sandbox.write_file("shader/shape.toml", "# another scene");
    let mut project = sandbox.open_project("shader/shape.geom", &[]).unwrap();
    change_setting(&mut project, "camera.fov = 50");
    for text in ["// one", "// two"] {
        project.set_shader_text(OWN_SHADER, text).unwrap();
        save_project(&mut project);
        assert_eq!(sandbox.read_text("shader/shape.geom"), text);
    }
    assert!(sandbox.read_text("shader/shape-2.toml").contains("fov = 50"));
    assert_eq!(sandbox.read_text("shader/shape.toml"), "# another scene");
}

#[test]
fn shared_shader_directory_is_copied_and_never_written() {
    let (_directory, sandbox) = create_sandbox();
    sandbox.write_file("glsl/common/sky.glsl", "// shared");
    let mut project = sandbox.open_project("b", &[]).unwrap();
    assert_eq!(project.read_shader_text("common/sky.glsl").unwrap(), "// shared");
    project.set_shader_text(BUILT_IN_SHADER, "// mine").unwrap();
    save_project(&mut project);
    assert_eq!(sandbox.read_text("b/glsl/common/sky.glsl"), "// shared");
    assert_eq!(sandbox.read_text(&format!("b/glsl/{BUILT_IN_SHADER}")), "// mine");
    assert!(!sandbox.root.join("glsl/lessons").exists());
}

#[test]
fn ordinary_edits_undos_and_saves_write_no_backup() {
    let (_directory, sandbox) = create_sandbox();
    let mut project = sandbox.open_project("b", &[]).unwrap();
    sandbox.write_file("b/shape.geom", "// external\r\n");
    project.load_changed_files();
    project.set_shader_text(OWN_SHADER, "// external\n// mine\n").unwrap();
    change_setting(&mut project, "spheres.0 =");
    save_project(&mut project);
    assert_eq!(sandbox.read_text("b/shape.geom"), "// external\r\n// mine\r\n");
    assert_eq!(sandbox.read_text("b/scene.toml"), SCENE.replace("[[spheres]] # first\nradius = 1\n", "# first\n"));
    project.move_in_history(&UndoScope::Scene, UndoDirection::Undo).unwrap();
    save_project(&mut project);
    assert_eq!(sandbox.read_text("b/scene.toml"), SCENE);
    assert_eq!(list_backup_names(&sandbox), [""; 0]);
}

#[test]
fn undo_after_saving_a_deletion_saves_the_map_again() {
    let (_directory, sandbox) = create_sandbox();
    let mut project = sandbox.open_project("b", &[]).unwrap();
    let changes = [Override::new("grass.mask", MAP_NAME.to_owned())];
    project.paint_map(&changes, MAP_NAME.as_ref(), BLANK_MAP.clone()).unwrap();
    change_setting(&mut project, "grass =");
    save_project(&mut project);
    project.move_in_history(&UndoScope::Scene, UndoDirection::Undo).unwrap();
    save_project(&mut project);
    let reopened = sandbox.open_project("b", &[]).unwrap();
    assert_eq!(reopened.get_scene().grass.as_ref().unwrap().mask.as_deref(), Some(MAP_NAME));
}

#[test]
fn restore_backs_up_newer_text_and_a_save_backs_up_an_external_map() {
    let (_directory, sandbox) = create_sandbox();
    let mut project = sandbox.open_project("a", &[]).unwrap();
    project.set_shader_text(OWN_SHADER, "// old work").unwrap();
    project.paint_map(&[], MAP_NAME.as_ref(), [&BLANK_MAP, &b"mine"[..]].concat()).unwrap();
    project.update_journal().unwrap();
    drop(project);

    sandbox.write_file(format!("a/{MAP_NAME}"), [&BLANK_MAP, &b"theirs"[..]].concat());
    let mut project = sandbox.open_project("a", &[]).unwrap();
    project.set_shader_text(OWN_SHADER, "// new work").unwrap();
    restore_project(&sandbox, &mut project);
    save_project(&mut project);
    let names = ["shape.geom", "shape.geom.1.bak", "grass.mask.png", "grass.mask.png.1.bak"];
    for (name, expected) in names.into_iter().zip(["old work", "new work", "mine", "theirs"]) {
        assert!(sandbox.read_text(&format!("a/{name}")).ends_with(expected), "{name}");
    }
    assert_eq!(project.take_backup_messages().len(), 2);
}

#[test]
fn external_edit_of_the_scene_merges_and_keeps_its_comments() {
    let (_directory, sandbox) = create_sandbox();
    let mut project = sandbox.open_project("b", &[]).unwrap();
    change_setting(&mut project, "spheres.0 =");
    sandbox.write_file("b/scene.toml", SCENE.replace("0.01", "0.02 # theirs"));
    save_project(&mut project);
    let expected = SCENE.replace("0.01", "0.02 # theirs").replace("[[spheres]] # first\nradius = 1\n", "# first\n");
    assert_eq!(sandbox.read_text("b/scene.toml"), expected);
    assert_eq!(list_backup_names(&sandbox), [""; 0]);
}

#[test]
fn removal_that_conflicts_with_an_external_one_removes_no_other_item() {
    let (_directory, sandbox) = create_sandbox();
    let mut project = sandbox.open_project("b", &[]).unwrap();
    change_setting(&mut project, "spheres.0 =");
    sandbox.write_file("b/scene.toml", "spheres = [{ radius = 1 }]");
    assert!(project.load_changed_files().has_new_recovery);
    assert_eq!(Vec::from_iter(project.get_scene().spheres.iter().map(|sphere| sphere.radius)), [1.0]);
    assert_eq!(list_backup_names(&sandbox), ["b/scene.toml.1.bak"]);
    restore_project(&sandbox, &mut project);
    assert_eq!(Vec::from_iter(project.get_scene().spheres.iter().map(|sphere| sphere.radius)), [2.0]);
}

#[test]
fn override_is_saved_only_if_a_change_builds_on_it() {
    let (_directory, sandbox) = create_sandbox();
    let overrides = ["wind.speed = 7", "spheres.2.radius = 3"].map(|text| text.parse().unwrap());
    let mut project = sandbox.open_project("b", &overrides).unwrap();
    change_setting(&mut project, "spheres.0 =");
    save_project(&mut project);
    let saved = sandbox.open_project("b", &[]).unwrap();
    assert_eq!(Vec::from_iter(saved.get_scene().spheres.iter().map(|sphere| sphere.radius)), [2.0, 3.0]);
    assert!(saved.get_scene().wind.is_none() && project.get_scene().wind.is_some());
}

#[test]
fn full_disk_leaves_the_old_files_and_no_new_directory() {
    let (_directory, sandbox) = create_sandbox();
    for name in ["a", "blank"] {
        let mut project = sandbox.open_project(name, &[]).unwrap();
        project.set_shader_text(BUILT_IN_SHADER, "// hours").unwrap();
        project.update_journal().unwrap();
        let files = sandbox.read_all_files();
        REMAINING_WRITE_COUNT.set(Some(0));
        project.set_shader_text(BUILT_IN_SHADER, "// hours, and more").unwrap();
        assert!(project.update_journal().is_err() && project.save_files(&SaveRequest::default()).is_err());
        REMAINING_WRITE_COUNT.set(None);
        assert!(sandbox.read_all_files() == files && !sandbox.root.join("sward-scene-1").exists());
    }
}

#[test]
fn undo_outlives_a_first_save_that_renames_assets() {
    let (_directory, sandbox) = create_sandbox();
    sandbox.write_file("textures/t.png", &*BLANK_MAP);
    sandbox.write_file("model/m.mtl", "newmtl a\nmap_Kd ../textures/t.png");
    sandbox.write_file("model/mesh.obj", "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1");
    let mut project = sandbox.open_project("model/mesh.obj", &[]).unwrap();
    change_setting(&mut project, "meshes.0 =");
    save_project(&mut project);
    project.move_in_history(&UndoScope::Scene, UndoDirection::Undo).unwrap();
    save_project(&mut project);
    let reopened = sandbox.open_project("sward-scene-1", &[]).unwrap();
    assert_eq!(reopened.get_scene().meshes[0].file.as_deref(), Some("model/mesh.obj"));
    assert!(sandbox.root.join("sward-scene-1/textures/t.png").is_file());
}

#[test]
fn save_that_another_program_overwrites_or_deletes_is_backed_up() {
    let (_directory, sandbox) = create_sandbox();
    let mut project = sandbox.open_project("b", &[]).unwrap();
    for (external_text, expected_count) in [("// b\n// homework\n// more\n", 0), ("// b\n", 1), ("", 2)] {
        let text = format!("// b\n// homework{}\n", "!".repeat(expected_count));
        project.set_shader_text(OWN_SHADER, &text).unwrap();
        save_project(&mut project);
        sandbox.write_file("b/shape.geom", external_text);
        if external_text.is_empty() {
            std::fs::remove_file(sandbox.root.join("b/shape.geom")).unwrap();
        }
        project.load_changed_files();
        let names = list_backup_names(&sandbox);
        assert_eq!(names.len(), expected_count);
        assert!(names.last().is_none_or(|name| sandbox.read_text(name) == text));
    }
}

#[test]
fn moved_project_keeps_its_text_in_the_window_and_its_name_is_not_reused() {
    let (_directory, sandbox) = create_sandbox();
    let mut project = sandbox.open_project("blank", &[]).unwrap();
    project.set_shader_text(BUILT_IN_SHADER, "// homework").unwrap();
    save_project(&mut project);
    std::fs::rename(sandbox.root.join("sward-scene-1"), sandbox.root.join("homework")).unwrap();
    project.load_changed_files();
    project.update_journal().unwrap();
    assert_eq!(project.read_shader_text(BUILT_IN_SHADER).unwrap(), "// homework");

    save_project(&mut sandbox.open_project("blank", &[]).unwrap());
    assert!(sandbox.root.join("sward-scene-2").is_dir() && !sandbox.root.join("sward-scene-1").exists());
}

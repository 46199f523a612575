//! Paints with the pointer, and checks what is drawn, saved and recovered.

use super::Fixture;
use crate::app::action::Action;
use crate::app::action::BrushAction;
use crate::app::action::ObjectAction;
use crate::app::project::UndoDirection;
use crate::app::tools::additions::NewObject;
use egui::{pos2, vec2};
use image::{RgbImage, RgbaImage};

const VIEW: &str = "camera = { eye = [0, 6, 0.001], target = [0, 0, 0], fov = 40 }\nrender = { samples = 1, shadows = false }\nwindow.adapt = false\n";
const FLOOR: &str = "v -4 0 4\nv 4 0 4\nv 4 0 -4\nv -4 0 -4\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";
const GROUND: &str = "grass = { extent = 8, density = 300, height = [0.1, 0.2] }\n[terrain]\nrelief = 0";

impl Fixture {
    /// Looks straight down at a square that is 8 m across.
    fn with_brush(scene: &str) -> Self {
        let mut fixture = Self::new(vec2(800.0, 500.0));
        let path = fixture.directory.path().join("field.toml");
        std::fs::write(path.with_file_name("floor.obj"), FLOOR).unwrap();
        std::fs::write(&path, format!("{VIEW}{scene}")).unwrap();
        fixture.run_action(Action::OpenScene(path));
        if fixture.get_scene().grass.is_none() {
            fixture.run_action(Action::Object(ObjectAction::Add(NewObject::Fur(0))));
        }
        fixture.run_action(Action::Brush(BrushAction::Toggle));
        fixture
    }

    /// Drags along +x from the origin, by about 1.75 m.
    fn paint_stroke(&mut self, label: &str) {
        self.click_label(label);
        self.drag_pointer(pos2(400.0, 250.0), vec2(200.0, 0.0));
    }

    fn read_frame(&self) -> RgbImage {
        self.get_session().renderer.get_color_target().unwrap().read_image()
    }

    fn read_map(&self, name: &str) -> RgbaImage {
        image::open(self.directory.path().join(name)).unwrap().into()
    }

    fn save_scene(&mut self) {
        self.run_action(Action::Save { is_in_editor: false });
    }
}

#[test]
fn each_brush_paints_under_the_pointer_and_is_one_undo_step() {
    for scene in [GROUND, "[[meshes]]\nfile = 'floor.obj'"] {
        let mut fixture = Fixture::with_brush(scene);
        let brushes = [
            ("Colour", "color_map", [200, 69, 44]),
            ("Comb", "direction_map", [255, 128, 0]),
            ("Length", "height_map", [77; 3]),
            ("Density", "mask", [0; 3]),
        ];
        let mut frames = vec![fixture.read_frame()];
        for (label, ..) in brushes {
            fixture.paint_stroke(label);
            let [before, after] = [&frames[frames.len() - 1], &fixture.read_frame()]
                .map(|frame| Vec::from_iter((420..580).map(|x| frame[(x, 250)])));
            assert!(before != after, "{scene}: {label}");
            frames.push(fixture.read_frame());
        }
        fixture.save_scene();
        for (_, name, expected) in brushes {
            let map = fixture.read_map(&format!("grass.{name}.png"));
            assert!(
                map[(640, 512)].0.iter().zip(expected).all(|(actual, expected)| actual.abs_diff(expected) <= 1),
                "{name}: {:?}",
                map[(640, 512)]
            );
            assert!([(640, 560), (460, 512), (790, 512)].iter().all(|&texel| map[texel] == map[(5, 5)]), "{name}");
            assert!(fixture.read_file("field.toml").contains(&format!("{name} = \"grass.{name}.png\"")));
        }
        for expected in frames[..4].iter().rev() {
            fixture.run_action(Action::MoveInHistory(UndoDirection::Undo));
            assert!(fixture.read_frame() == *expected, "{scene}");
        }
        (0..4).for_each(|_| fixture.run_action(Action::MoveInHistory(UndoDirection::Redo)));
        assert!(fixture.read_frame() == frames[4]);
    }
}

#[test]
fn painting_copies_the_users_image_and_survives_a_quit() {
    let mut fixture = Fixture::with_brush(GROUND);
    let original = RgbaImage::from_pixel(256, 256, [200; 4].into());
    original.save(fixture.directory.path().join("mine.png")).unwrap();
    fixture.run_action(Action::ChangeSettings(vec!["grass.mask=mine.png".parse().unwrap()]));
    fixture.paint_stroke("Density");
    fixture.save_scene();
    assert!(fixture.read_map("mine.png") == original && fixture.read_map("grass.mask.png")[(5, 5)].0 == [200; 4]);

    let saved = fixture.read_frame();
    fixture.drag_pointer(pos2(500.0, 400.0), vec2(100.0, 0.0));
    let painted = fixture.read_frame();
    assert!(painted != saved && fixture.has_unsaved_files());
    // The second request confirms the first.
    for expected in [&painted, &saved] {
        fixture.run_action(Action::OpenScene(fixture.directory.path().join("field.toml")));
        assert!(fixture.read_frame() == *expected);
    }
    fixture.run_action(Action::RestoreRecovery);
    assert!(fixture.read_frame() == painted);
}

#[test]
fn outside_edit_reloads_a_map_and_sets_unsaved_painting_aside() {
    let mut fixture = Fixture::with_brush(GROUND);
    let unpainted = fixture.read_frame();
    fixture.paint_stroke("Density");
    fixture.save_scene();
    fixture.drag_pointer(pos2(500.0, 400.0), vec2(100.0, 0.0));
    let painted = fixture.read_frame();

    // A reload for another reason keeps it.
    std::fs::write(fixture.directory.path().join("field.toml"), fixture.read_file("field.toml") + "\n[lesson]\n")
        .unwrap();
    fixture.wait_until(|fixture| fixture.get_scene().lesson.is_some());
    assert!(fixture.read_frame() == painted);

    RgbaImage::from_pixel(8, 8, [255; 4].into()).save(fixture.directory.path().join("grass.mask.png")).unwrap();
    fixture.wait_until(|fixture| !fixture.has_unsaved_files());
    let count_changes =
        |a: &RgbImage, b: &RgbImage| a.iter().zip(b.iter()).filter(|(a, b)| a.abs_diff(**b) > 8).count();
    assert!(20 * count_changes(&fixture.read_frame(), &unpainted) < count_changes(&painted, &unpainted));
    fixture.run_action(Action::RestoreRecovery);
    assert!(fixture.read_frame() == painted);
}

//! Passes libFuzzer's input to the parser that `PARSER` names. Run `scripts/fuzz`.

#![no_main]

use std::sync::LazyLock;
use sward::formats::AssetDirectory;
use sward::geometry::CurveStyle;
use sward::io::decode_text;
use sward::scene::{CurveSettings, Override, SceneFile, apply_toml_overrides};
use sward::shaders::{FileState, LiveNumbers, ProgramDescriptor, ShaderSources, log};
use sward::world::curves::{Curve, Strip, StripLod};

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").expect("PARSER is not set"));
static DIRECTORY: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Splits the input at form feeds, and continues with empty files.
fn split_files(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|&byte| byte == 0x0c).chain(std::iter::repeat(&[][..]))
}

/// A model that is accepted must also give finite vertex buffers.
fn fuzz_model(extension: &str, bytes: &[u8]) {
    let name = format!("a.{extension}");
    let assets = AssetDirectory::from_path(DIRECTORY.path());
    let files = if extension == "obj" { split_files(bytes).take(2).collect() } else { vec![bytes] };
    for (name, contents) in [&name, "a.mtl"].into_iter().zip(files) {
        std::fs::write(DIRECTORY.path().join(name), contents).unwrap();
    }
    let Ok(model) = assets.load_model(name.as_ref()) else { return };
    assert!(model.mesh.compute_area().is_finite() && model.mesh.vertices.iter().all(|vertex| vertex.is_finite()));
    let mut settings = CurveSettings::default();
    settings.file = Some(name);
    // Baking a tube's occlusion takes 100 times as long as the rest, so only some inputs use it.
    settings.style = Some(if bytes.len().is_multiple_of(32) { CurveStyle::Tube } else { CurveStyle::Line });
    if let Ok(curve) = Curve::new(&settings, &assets, [0.0, 1.0, 0.0].into()) {
        for lod in [StripLod::FULL, StripLod { merge_error: Some(0.01), decimation: 2 }] {
            assert!(
                Strip::new(&curve, lod)
                    .points
                    .iter()
                    .all(|point| point.position.is_finite() && point.width.is_finite())
            );
        }
    }
}

/// Editing the text of a valid scene must equal applying the change to it.
fn fuzz_scene(bytes: &[u8]) {
    let file =
        SceneFile { name: "a.toml".into(), assets: Default::default(), path: None, text: decode_text(bytes).into() };
    let changes = [Override::new("sun.elevation", 12.0)];
    if file.parse_scene(&[]).is_ok() {
        let edited = SceneFile { text: apply_toml_overrides(&file.text, &changes).unwrap(), ..file.clone() };
        assert_eq!(edited.parse_scene(&[]), file.parse_scene(&changes));
    }
}

fn fuzz_includes(bytes: &[u8]) {
    let mut sources = ShaderSources::from_directory(DIRECTORY.path().into());
    let files = ["a.vert", "b", "c/d"].into_iter().zip(split_files(bytes));
    sources.snapshot.extend(files.map(|(name, contents)| (name.into(), FileState::Text(decode_text(contents).into()))));
    let descriptor = ProgramDescriptor::from_stems(&["a"]);
    for stage in descriptor.preprocess_stages(&mut sources).unwrap_or_default() {
        assert!(stage.source.create_diagnostic(Some(bytes.len() + 1), "").line.is_some());
    }
    descriptor.list_driver_texts(&mut sources, LiveNumbers::Always).ok();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match PARSER.as_str() {
    "scene" => fuzz_scene(bytes),
    "includes" => fuzz_includes(bytes),
    "logs" => assert!(log::parse_errors(&decode_text(bytes)).iter().all(|entry| !entry.message.contains('\n'))),
    extension => fuzz_model(extension, bytes),
});

//! The command line, run from an empty directory with no display.

use crate::support::{Workspace, compute_block_error, edit_shader, write_file};

const SMALL: &str = "--size 160x90 --set render.shadows=false";

#[test]
fn frame_is_a_function_of_its_time() {
    let workspace = Workspace::new();
    workspace.assert_success(&format!("render {SMALL} --frames 2..5 --fps 2 -o out/%03d.png"));
    workspace.assert_success(&format!("render {SMALL} --time 2 -o alone.PNG"));
    assert_eq!(workspace.get_path("out").read_dir().unwrap().count(), 3);
    assert!(workspace.read_image("out/004.png") == workspace.read_image("alone.PNG"));
    assert!(compute_block_error(&workspace.read_image("out/003.png"), &workspace.read_image("alone.PNG"), 1) > 1.0);
}

#[test]
fn bench_counts_what_is_drawn() {
    let run_bench = |overrides| -> serde_json::Value {
        let workspace = Workspace::new();
        write_file(workspace.get_path("s.toml"), "[terrain]\n[grass]");
        serde_json::from_str(&workspace.assert_success(&format!("bench s.toml {SMALL} --frames 3 --json {overrides}")))
            .unwrap()
    };
    let patch = "--set grass.lod=false --set grass.extent=8 --set grass.segments=4 --set camera.eye=[0,20,9] --set camera.target=[0,0,0]";
    let [bare, grown] = [0, 50].map(|density| run_bench(format!("{patch} --set grass.density={density}")));
    assert_eq!((bare["blades_drawn"].as_u64(), grown["blades_drawn"].as_u64()), (Some(0), Some(64 * 50)));
    assert_eq!(grown["triangles"].as_u64().unwrap() - bare["triangles"].as_u64().unwrap(), 64 * 50 * 7);
    assert!(grown["frame_ms"].as_f64() > Some(0.0) && grown["p99_ms"].as_f64() >= grown["frame_ms"].as_f64());
    assert!(grown["renderer"].is_string());
}

#[test]
fn init_writes_a_scene_whose_shaders_are_used_and_never_overwrites() {
    let workspace = Workspace::new();
    workspace.assert_success("init mine");
    assert!(workspace.assert_success("check mine/scene.toml").contains("ok"));
    workspace.assert_success(&format!("render {SMALL} -o built-in.png"));
    workspace.assert_success(&format!("render mine/scene.toml {SMALL} -o copy.png"));
    assert!(workspace.read_image("copy.png") == workspace.read_image("built-in.png"));

    // As Notepad saves it.
    let straight = format!(
        "\u{feff}{}",
        edit_shader("grass/blade.geom", "MAX_BEND = 2.3", "MAX_BEND = 0.1").replace('\n', "\r\n")
    );
    write_file(workspace.get_path("mine/glsl/grass/blade.geom"), &straight);
    workspace.assert_success(&format!("render mine {SMALL} -o edited.png"));
    assert!(workspace.read_image("edited.png") != workspace.read_image("built-in.png"));

    std::fs::remove_file(workspace.get_path("mine/scene.toml")).unwrap();
    workspace.assert_failure("init mine --all", 1, "exists already");
    assert!(!workspace.get_path("mine/scene.toml").exists());
    assert_eq!(workspace.read_text("mine/glsl/grass/blade.geom"), straight);
}

#[test]
fn check_rejects_a_shader_beyond_the_minimum_limits() {
    let workspace = Workspace::new();
    let write_shader = |vertices| {
        write_file(
            workspace.get_path("glsl/mine/tall.geom"),
            edit_shader("grass/blade.geom", "MAX_VERTICES) out", vertices),
        )
    };
    write_shader("42) out");
    assert!(
        workspace
            .assert_success("check --set grass.shaders=mine/tall")
            .contains("42 vertices x 24 components = 1008 of 1024")
    );
    write_shader("43) out");
    workspace.assert_failure("check --set grass.shaders=mine/tall", 1, "lower max_vertices to 42");
    // Only the window links this variant.
    write_shader("MAX_VERTICES) out;\n#if TOUCH\n#error trampled\n#endif\nlayout(triangle_strip) out");
    workspace.assert_failure("check storm --set grass.shaders=mine/tall", 1, "trampled");
    workspace.assert_failure("check --set grass.shaders=mine/typo", 1, "no .vert, .geom or .frag file");
}

#[test]
fn check_rejects_a_misspelt_or_wrongly_typed_uniform() {
    let workspace = Workspace::new();
    for (declaration, expected) in [
        ("uniform float u_tmie;", "did you mean `u_time`"),
        ("uniform int u_exposure;", "float"),
        ("uniform float amount;", "initialiser"),
    ] {
        let name = declaration.trim_suffix(";").rsplit(' ').next().unwrap();
        let shader =
            format!("#version 330 core\nout vec4 color;\n{declaration}\nvoid main() {{ color = vec4({name}); }}");
        write_file(workspace.get_path("glsl/lessons/grass/default.frag"), shader);
        workspace.assert_failure("check blank", 1, "default.frag:3: ");
        workspace.assert_failure("check blank", 1, expected);
        workspace.assert_success(&format!("render blank {SMALL} -o a.png"));
    }
}

#[test]
fn setting_or_option_without_effect_is_a_warning() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("s.toml"), "[[curves]]\nshape = 'tuft'\nsides = 5");
    workspace.assert_warning("check s.toml", "s.toml:3: `curves.0.sides` has an effect only if `style` is tube");
    workspace.assert_warning("export curl -o a.obj --radius 3", "--radius has an effect only");
    workspace.assert_warning("render curl -o a.png --size 8x8 --fps 3", "--fps has an effect only");
    for name in sward::scene::list_built_in_scenes() {
        let output = workspace.run_command(&format!("init copies/{name} --from {name}"), &[]);
        assert!(output.code == Some(0) && !output.stderr.contains("warning"), "{name}: {}", output.stderr);
    }
}

#[test]
fn existing_path_wins_over_a_built_in_name() {
    let workspace = Workspace::new();
    workspace.assert_success("init lawn --from lawn");
    write_file(
        workspace.get_path("lawn/glsl/grass/blade.geom"),
        edit_shader("grass/blade.geom", "void main", "oops void main"),
    );
    workspace.assert_failure("check lawn", 1, "blade.geom:");
}

#[test]
fn png_is_marked_as_srgb() {
    let workspace = Workspace::new();
    workspace.assert_success("render curl -o a.png --size 8x8");
    assert!(workspace.read_bytes("a.png").array_windows().any(|name| name == b"sRGB"));
}

#[test]
fn bad_input_reports_its_cause_and_leaves_no_file() {
    let workspace = Workspace::new();
    write_file(workspace.get_path("cyclic/common/wind.glsl"), "#include \"grass/blade.geom\"");
    for (arguments, code, message) in [
        ("render -o a.png --set grass.densty=3", 1, "did you mean `grass.density`?"),
        ("render -o a.png --set grass.density=nan", 1, "must be a number from 0"),
        ("render -o a.png --set grass.density", 2, "KEY=VALUE"),
        ("render -o a.png --size 99999x99999", 2, "each side must be"),
        ("render -o a.png --size 0x5", 2, "each side must be"),
        ("render -o a.png --time inf", 2, "number of seconds"),
        ("render -o a.png --frames 0..3", 1, "%04d"),
        (
            "render -o a.png --shaders cyclic",
            1,
            "include cycle: common/wind.glsl -> grass/blade.geom -> grass/spine.glsl -> common/wind.glsl",
        ),
        ("render -o a.png --shaders absent", 1, "not a directory"),
        ("render golden-hour -o a.png --set sun.elevation=80", 1, "no effect while `sun.hour` is set"),
        ("render -o a.gif --frames 0..3 --fps 60", 1, "at most 50 frames per second"),
        ("render -o a.txt", 1, "the extension must be .png"),
        ("render -o cyclic/common/wind.glsl/a.png", 1, "cannot write"),
        ("render medow -o a.png", 1, "did you mean `meadow`?"),
        ("render absent.toml -o a.png", 1, "absent.toml: cannot read it"),
    ] {
        workspace.assert_failure(arguments, code, message);
        assert_eq!(workspace.count_files(), 1, "{arguments}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn missing_display_or_old_driver_reports_a_remedy() {
    let workspace = Workspace::new();
    workspace.assert_failure("", 1, "`sward render -o meadow.png`");
    let only_old_mesa = [
        ("MESA_GL_VERSION_OVERRIDE", "3.1"),
        ("__EGL_VENDOR_LIBRARY_FILENAMES", "/usr/share/glvnd/egl_vendor.d/50_mesa.json"),
    ];
    let output = workspace.run_command("render -o a.png", &only_old_mesa);
    assert!(
        output.code == Some(1) && output.stderr.contains("cannot start OpenGL 3.3 core; install"),
        "{}",
        output.stderr
    );
    assert_eq!(workspace.count_files(), 0);
}

#[test]
fn bench_reports_each_pass_and_no_empty_invocation() {
    let workspace = Workspace::new();
    let query_pass = |arguments: &str, name: &str| {
        let command = format!("bench {arguments} {SMALL} --frames 1 --json");
        let output = workspace.create_command(&command).env("SWARD_DEVICE_PROFILE", "gpu").output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(report["cpu_ms"].as_f64().unwrap() > 0.0);
        let pass = report["passes"].as_array().unwrap().iter().find(|pass| pass["name"] == name).cloned();
        pass.map_or([0; 3], |pass| {
            ["invocations", "declared_vertices", "triangles"].map(|key| pass[key].as_u64().unwrap())
        })
    };
    let points = "[[0, 0, 0], [0, 1, 0], [0, 2, 0], [0, 3, 0], [0, 4, 0], [0, 5, 0], [0, 6, 0]]";
    write_file(
        workspace.get_path("s.toml"),
        format!("curves = [{{ points = {points}, style = 'blade', segments = 2 }}]"),
    );
    assert_eq!(query_pass("s.toml", "curves.0"), [2, 12, 8]);

    // The mask is bare but for one corner, which is behind the camera.
    image::GrayImage::from_fn(64, 64, |x, y| [u8::from(x + y == 126) * 255].into())
        .save(workspace.get_path("m.png"))
        .unwrap();
    write_file(workspace.get_path("m.toml"), "grass = { extent = 100 }");
    assert!(query_pass("m.toml", "grass")[0] > 0 && query_pass("m.toml --set grass.mask=m.png", "grass")[0] == 0);
}

#[test]
fn bench_plots_a_sweep_as_valid_svg() {
    let workspace = Workspace::new();
    for (sweep, label) in
        [("grass.density=200,50,100", ">grass.density (per m²)<"), ("lesson.title=a<b,c&d,e", ">a&lt;b<")]
    {
        workspace.assert_success(&format!("bench blank --size 32x32 --frames 1 --sweep {sweep} -o plot.svg"));
        let svg = workspace.read_text("plot.svg");
        usvg::Tree::from_str(&svg, &Default::default(), &Default::default()).unwrap();
        assert!(svg.matches("<circle").count() == 3 && svg.contains(label), "{svg}");
    }
    workspace.assert_failure("bench blank --sweep grass.density=1 -o plot.png", 1, "must end in .svg");
}

#[test]
fn hidden_object_is_neither_drawn_nor_exported() {
    let workspace = Workspace::new();
    for command in ["render", "trace --spp 1", "export"] {
        let extension = if command == "export" { "obj" } else { "png" };
        let [hidden, removed] = ["spheres.0.visible=false --set curves.1.visible=false", "spheres.0= --set curves.1="].map(|changes| {
            let additions = "--set camera.eye=[0,1,5] --set camera.target=[0,1,0] --set render.shadows=false --set spheres.0.radius=1 --set curves.1.shape=tuft";
            workspace.assert_success(&format!("{command} curl --size 48x48 {additions} --set {changes} -o a.{extension}"));
            workspace.read_bytes(&format!("a.{extension}"))
        });
        assert!(hidden == removed, "{command}");
    }
}

#[test]
fn init_copies_includes_only_on_request() {
    let workspace = Workspace::new();
    workspace.assert_success("init few");
    workspace.assert_success("init all --all");
    let is_copied = |path: &str| workspace.get_path(path).exists();
    assert!(is_copied("few/glsl/grass/blade.geom") && is_copied("few/glsl/grass/blade.frag"));
    assert!(!is_copied("few/glsl/common") && is_copied("all/glsl/common/sky.glsl"));
}

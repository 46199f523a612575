//! Times the real window under Xvfb: launch, reloading, flight, picking, painting and the panel. Run `cargo bench --bench window`.

#[path = "../tests/suite/support/mod.rs"]
#[allow(dead_code)]
mod support;

#[cfg(not(target_os = "linux"))]
fn main() {}

#[cfg(target_os = "linux")]
fn main() {
    use std::time::Instant;
    use support::desktop::Desktop;
    use support::{Workspace, edit_shader, write_file};

    const NUMBERS: [&str; 4] = ["9.0, 0.0, 0.0", "0.0, 0.0, 99.0", "8.5, 0.0, 0.0", "0.0, 0.0, 98.5"];
    /// An integer is compiled, as any other code is.
    const INTEGERS: [&str; 4] = ["9, 0, 0", "0, 0, 99", "8, 0, 0", "0, 0, 98"];

    let workspace = Workspace::new();
    let cache = workspace.get_path("cache").display().to_string();
    let open_window =
        || Desktop::open_with_environment(&workspace, "", [1280, 720], &[("MESA_SHADER_CACHE_DIR", &cache)]);

    let desktop = open_window();
    println!("first frame, with an empty shader cache: {} ms", desktop.start_time.elapsed().as_millis());
    // Each edit turns the bottom of the image red, then blue. The cache is new, and no two edits have the same text.
    for (label, name, from, to, values) in [
        ("a number in", "grass/blade.frag", "vec4(color,", "vec4(color * vec3(VALUE),", NUMBERS),
        ("a number in", "grass/blade.geom", "leaf_albedo(root.color, t)", "vec3(VALUE)", NUMBERS),
        ("a number in", "common/sky.glsl", "light * u_exposure", "light * vec3(VALUE)", NUMBERS),
        ("code in", "grass/blade.frag", "vec4(color,", "vec4(color * vec3(VALUE),", INTEGERS),
        ("code in", "grass/blade.geom", "leaf_albedo(root.color, t)", "vec3(VALUE)", INTEGERS),
        ("code in", "common/sky.glsl", "light * u_exposure", "light * vec3(VALUE)", INTEGERS),
    ] {
        for (index, value) in values.into_iter().enumerate() {
            let channel = 2 * (index % 2);
            // Before the first number changes, the variant with live numbers has time to compile.
            desktop.run_xdotool(if index == 1 && values == NUMBERS { "sleep 15" } else { "sleep 1.5" });
            let saved = Instant::now();
            write_file(workspace.get_path("glsl").join(name), edit_shader(name, from, &to.replace("VALUE", value)));
            desktop.wait_for_frame("the edit", |screen| {
                let sum = |channel| (0..1280).map(|x| u32::from(screen.get_pixel(x, 600)[channel])).sum::<u32>();
                sum(channel) > sum(1) && sum(channel) > sum(2 - channel)
            });
            // The first edit also adds the code around the value.
            if index > 0 {
                println!("from saving {label} {name} to seeing it: {} ms", saved.elapsed().as_millis());
            }
        }
        std::fs::remove_dir_all(workspace.get_path("glsl")).unwrap();
    }
    println!("while those were saved, it {}", desktop.quit_program());

    let desktop = open_window();
    println!("first frame, with a warm shader cache: {} ms", desktop.start_time.elapsed().as_millis());
    desktop.run_xdotool("keydown shift keydown w");
    for _ in 0..3 {
        desktop.run_xdotool("keydown Left sleep 0.5 keyup Left sleep 9.5");
        println!("in fast flight, peak memory: {:.0} MB", desktop.read_memory_mb("VmHWM"));
    }
    println!("in fast flight, it {}", desktop.quit_program());

    let desktop = open_window();
    desktop.run_xdotool("sleep 3 key r sleep 44");
    println!("along the tour, it {}", desktop.quit_program());

    let desktop = open_window();
    desktop.run_xdotool("sleep 8");
    for [x, y] in [[640, 600], [200, 500], [400, 420], [700, 380], [900, 100]] {
        desktop.run_xdotool(&format!("sleep 1 mousemove {x} {y} click 1"));
        println!("{}", desktop.wait_for_stderr("picked"));
    }

    // The first stroke creates the colour map, and each later one is a dab on grass that was green.
    desktop.run_xdotool("key space ctrl+b sleep 1 mousemove 175 71 sleep 0.3 click 1");
    for x in [1220, 1120, 1020, 480, 340, 200] {
        desktop.run_xdotool(&format!("mousemove {x} 600 sleep 3"));
        let count_red_pixels = |screen: &image::RgbImage| {
            let pixels = (470..620).flat_map(|y| (x - 40..x + 40).map(move |x| screen[(x, y)]));
            pixels.filter(|pixel| 2 * u32::from(pixel[0]) > 3 * u32::from(pixel[1])).count()
        };
        let initial_count = count_red_pixels(&desktop.read_screen());
        let pressed = Instant::now();
        desktop.run_xdotool("mousedown 1");
        desktop.wait_for_frame("the stroke", |screen| count_red_pixels(screen) > initial_count + 40);
        println!("from pressing the brush to seeing it: {} ms", pressed.elapsed().as_millis());
        desktop.run_xdotool("mouseup 1");
    }

    drop(desktop);
    let desktop =
        Desktop::open_with_environment(&workspace, "lesson-16", [1280, 720], &[("MESA_SHADER_CACHE_DIR", &cache)]);
    let name = "lessons/plain/16-explode.geom";
    for red in [255, 254, 253, 252, 251] {
        desktop.run_xdotool("sleep 3");
        let saved = Instant::now();
        let color = format!("gColor = vec3({red}.0 / 255.0, 0, 0); EmitVertex();");
        write_file(workspace.get_path("glsl").join(name), edit_shader(name, "EmitVertex();", &color));
        desktop.wait_for_frame("the edit", |screen| (500..780).any(|x| screen.get_pixel(x, 360).0 == [red, 0, 0]));
        println!("from saving a plain shader to seeing it: {} ms", saved.elapsed().as_millis());
    }
    desktop.run_xdotool("sleep 3 mousemove 500 360 click 1");
    println!("{}", desktop.wait_for_stderr("watching"));

    drop(desktop);

    // The interface's own cost is measured over an image that is trivial to render.
    let functions = String::from_iter(
        (0..2000).map(|index| format!("float scale_{index}(float x) {{ return x * {index}.5; }}  // unused\n")),
    );
    write_file(
        workspace.get_path("long.frag"),
        format!("#version 330 core\nout vec4 color;\n{functions}void main() {{ color = vec4(1); }}\n"),
    );
    let blank = "long.frag --set camera.eye=[0,0,99] --set camera.target=[0,0,0] --set render.samples=1 --set window.adapt=false";
    for (label, input, closing_keys) in [
        ("everything closed", "sleep 4", ""),
        (
            "a 2,000-line file and the panel",
            "key l Tab sleep 1 mousemove 200 300 click 1 sleep 4",
            "Escape sleep 0.3 key Escape Escape",
        ),
    ] {
        let desktop = Desktop::open_with_environment(&workspace, blank, [1280, 720], &[]);
        desktop.run_xdotool(&format!("key h h {input}"));
        desktop.press_keys(closing_keys);
        println!("with {label}, it {}", desktop.quit_program());
    }
}

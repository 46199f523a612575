//! Runs the window through reloads, resizes and scene changes, and fails if it leaks. Run `cargo bench --bench soak`.

#[path = "../tests/suite/support/mod.rs"]
#[allow(dead_code)]
mod support;

#[cfg(not(target_os = "linux"))]
fn main() {}

#[cfg(target_os = "linux")]
fn main() {
    use support::desktop::Desktop;
    use support::{Workspace, edit_shader, write_file};

    const SAVES_PER_ROUND: usize = 100;
    /// Each shader, with an expression to which a term can be added.
    const EDITS: [(&str, &str); 2] =
        [("grass/blade.geom", "NORMAL_CURVATURE = 0.45"), ("grass/blade.frag", "    frag_color = vec4(color")];

    let workspace = Workspace::new();
    let desktop = Desktop::open_with_environment(&workspace, "meadow --size 640x400", [640, 400], &[]);
    let mut save_count = 0;
    let mut samples = Vec::new();
    while save_count < 1000 || desktop.start_time.elapsed().as_secs() < 600 {
        desktop.run_xdotool("keydown w keydown Left sleep 0.2 keyup Left");
        for save in save_count..save_count + SAVES_PER_ROUND {
            let (name, pattern) = EDITS[save / 10 % 2];
            let is_invalid = save % 2 == 0;
            let suffix = if is_invalid { format!(" + oops{save}") } else { format!(" + 0.0000{save}") };
            write_file(
                workspace.get_path("glsl").join(name),
                edit_shader(name, pattern, &(pattern.to_owned() + &suffix)),
            );
            desktop.wait_for_stderr(if is_invalid { &suffix[3..] } else { "reloaded" });
            if save % 10 == 9 {
                desktop
                    .run_window_command("windowsize", &format!("{} {}", 240 + save * 37 % 400, 100 + save * 53 % 300));
            }
        }
        save_count += SAVES_PER_ROUND;
        desktop.run_xdotool("keyup w");
        desktop.run_window_command("windowsize", "640 400");
        // Cycles through all built-in scenes, so that each sample is of the same one.
        while {
            desktop.press_keys("n");
            desktop.wait_for_stderr("opened") != "opened meadow"
        } {
            desktop.query_view();
        }
        desktop.query_view();
        desktop.press_keys("F9");
        let objects: f64 = desktop.wait_for_stderr("no error").rsplit(' ').nth(1).unwrap().parse().unwrap();
        let megabytes = desktop.read_memory_mb("VmRSS");
        println!(
            "{} s, {save_count} saves: {objects} GL objects, {megabytes:.0} MB",
            desktop.start_time.elapsed().as_secs()
        );
        samples.push([objects, megabytes]);
    }
    desktop.quit_program();

    // Caches fill during the first rounds.
    let (early, late) = samples[1..].split_at(samples.len() / 2);
    for (index, label) in ["GL objects", "memory"].into_iter().enumerate() {
        let [early, late] = [early, late].map(|part| part.iter().map(|sample| sample[index]).fold(0.0, f64::max));
        assert!(late < 1.05 * early, "{label} grew from {early} to {late}");
    }
}

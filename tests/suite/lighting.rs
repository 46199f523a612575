//! Environment maps, night, the camera's effects, reflections, transparency and the denoiser.

use crate::support::{
    RenderFixture, Workspace, compute_block_error, compute_mean, edit_shader, open_world, write_file, zip_exact,
};
use image::{Rgb, Rgb32FImage, RgbImage};
use std::f64::consts::PI;

const BALL: &str = "camera = { eye = [0, 0, 4], target = [0, 0, 0], fov = 30 }\n[[spheres]]\ncolor = '#ffffff'\n";
const BOTH_RENDERERS: [&str; 2] = ["render", "trace --spp 64"];

fn create_workspace(scene: &str) -> Workspace {
    let workspace = Workspace::new();
    write_file(workspace.get_path("scene.toml"), scene);
    workspace
}

fn run_to_image(workspace: &Workspace, command: &str, name: &str) -> image::DynamicImage {
    workspace.assert_success(&format!("{command} -o {name}"));
    image::open(workspace.get_path(name)).unwrap()
}

fn compute_rms_error(a: &RgbImage, b: &RgbImage) -> f64 {
    compute_mean(zip_exact(a.iter(), b.iter()).map(|(&a, &b)| (f64::from(a) - f64::from(b)).powi(2))).sqrt()
}

#[test]
fn environment_gives_its_irradiance_and_turns_with_its_rotation() {
    let workspace = create_workspace(&format!("sky.environment = 'sky.hdr'\n{BALL}"));
    // A dim sky, and one texel of sun toward +x, in the row from 39.4 to 45 degrees of elevation.
    Rgb32FImage::from_fn(64, 32, |x, y| Rgb([if [x, y] == [48, 8] { 256.0 } else { 0.25 }; 3]))
        .save(workspace.get_path("sky.hdr"))
        .unwrap();
    let [top, bottom] = [8.0, 9.0].map(|row: f64| (PI * row / 32.0).cos());
    let expected = 0.25 + 255.75 * (top * top - bottom * bottom) / 64.0;
    for command in BOTH_RENDERERS {
        let floor = "--set spheres.0.radius=100 --set spheres.0.center=[0,-101,0] --set camera.eye=[0,4,0.1] --set sky.strength=2";
        let image =
            run_to_image(&workspace, &format!("{command} scene.toml --size 16x16 {floor}"), "floor.exr").into_rgb32f();
        let radiance = compute_mean(image.iter().map(|&value| value.into()));
        assert!((radiance / (2.0 * expected) - 1.0).abs() < 0.04, "{command}: {radiance}, expected {expected} twice");
        for (rotation, bright_x, dark_x) in [(0, 21, 10), (180, 10, 21)] {
            let image = run_to_image(
                &workspace,
                &format!("{command} scene.toml --size 32x32 --set sky.rotation={rotation}"),
                "ball.png",
            )
            .into_rgb8();
            assert!(image.get_pixel(bright_x, 16)[1] > image.get_pixel(dark_x, 16)[1] + 30, "{command} {rotation}");
        }
    }
    let [drawn, traced] = BOTH_RENDERERS.map(|command| {
        let view = "--set sky.rotation=-90 --set camera.target=[0,3.6,0] --set camera.fov=60";
        run_to_image(&workspace, &format!("{command} scene.toml --size 64x64 {view}"), "sky.png").into_rgb8()
    });
    assert!(drawn.get_pixel(34, 32)[0] > 250 && compute_block_error(&drawn, &traced, 4) < 1.5);
}

#[test]
fn both_renderers_show_the_same_sky_at_any_hour() {
    let workspace = create_workspace(
        "camera = { eye = [0, 2, 0], target = [1, 3, -4] }\nrender.tone = 'filmic'\nclouds.depth = 70\n[mountains]",
    );
    let mut brightnesses = Vec::new();
    for hour in [12.0, 18.3, 19.0] {
        let [drawn, traced] = ["render", "trace --spp 4"].map(|command| {
            run_to_image(&workspace, &format!("{command} scene.toml --size 240x136 --set sun.hour={hour}"), "sky.png")
                .into_rgb8()
        });
        assert!(compute_block_error(&drawn, &traced, 4) < 1.0, "{hour}: {}", compute_block_error(&drawn, &traced, 4));
        brightnesses.push(compute_mean(drawn.iter().map(|&value| value.into())));
    }
    assert!(brightnesses.is_sorted_by(|a, b| a > b) && brightnesses[2] > 20.0, "{brightnesses:?}");
}

#[test]
fn sun_colour_tints_only_sunlight() {
    let scene = format!("sun = {{ direction = 90, elevation = 10, color = '#ff0000' }}\nsky.strength = 0\n{BALL}");
    let Rgb([red, green, blue]) =
        *RenderFixture::new().render_world(&open_world(&scene, ""), [32, 32]).get_pixel(16, 16);
    assert!(red > 200 && green == 0 && blue == 0);
}

#[test]
fn bloom_spreads_light_and_leaves_display_colours_exact() {
    let scene = format!("sun.strength = 0\n{BALL}radius = 0.2\nemission = 30");
    let mut fixture = RenderFixture::new();
    let mut read_beside_ball =
        |overrides| fixture.render_world(&open_world(&scene, overrides), [128, 128]).get_pixel(79, 64).0;
    assert!(read_beside_ball("render.bloom=0.5")[0] > read_beside_ball("")[0] + 20);
    assert_eq!(
        read_beside_ball("render.bloom=1 render.shafts=1 render.tone=filmic render.background=#123456"),
        [0x12, 0x34, 0x56]
    );

    let shader = edit_shader("grass/blade.frag", "vec4(color, LIT_ALPHA)", "vec4(1.0, 0.2, 0.6, 1.0)");
    let image = RenderFixture::with_shaders(&[("grass/blade.frag", &shader)])
        .render_world(&open_world("golden-hour", "render.samples=1"), [160, 90]);
    let count_pixels = |tolerance| {
        image
            .pixels()
            .filter(|pixel| zip_exact(pixel.0, [255, 51, 153]).all(|(a, b)| a.abs_diff(b) <= tolerance))
            .count()
    };
    assert!(count_pixels(0) > 3000 && count_pixels(0) * 100 > count_pixels(6) * 99);
}

#[test]
fn aperture_blurs_what_is_out_of_focus_as_the_trace_does() {
    let workspace = create_workspace(&format!("render.background = '#000000'\nsun.strength = 0\n{BALL}emission = 1"));
    for command in BOTH_RENDERERS {
        let [in_focus, out_of_focus] = [4.0, 2.0].map(|focus| {
            let image = run_to_image(
                &workspace,
                &format!("{command} scene.toml --size 256x256 --set camera.aperture=0.07 --set camera.focus={focus}"),
                "out.png",
            )
            .into_rgb8();
            (128..256).filter(|&x| (20..200).contains(&image.get_pixel(x, 128)[0])).count()
        });
        // The blur's diameter is 8.4 pixels.
        assert!(in_focus <= 3 && (4..=9).contains(&out_of_focus), "{command}: {in_focus} {out_of_focus}");
    }
}

#[test]
fn exr_is_linear_and_alpha_is_coverage() {
    let workspace = create_workspace(&format!("render.tone = 'filmic'\nsun.strength = 0.0001\n{BALL}emission = 20"));
    for command in BOTH_RENDERERS {
        let image =
            run_to_image(&workspace, &format!("{command} scene.toml --size 64x64 --alpha"), "out.exr").into_rgba32f();
        let [center, corner] = [32, 0].map(|coordinate| image.get_pixel(coordinate, coordinate).0);
        assert!((center[0] - 20.0).abs() < 0.1 && corner == [0.0; 4], "{command}: {center:?} {corner:?}");
        let image = run_to_image(
            &workspace,
            &format!("{command} scene.toml --size 64x64 --alpha --set render.background=#0000ff"),
            "out.png",
        )
        .into_rgba8();
        let radius_px = 32.0 * (0.5f64 / 4.0).asin().tan() / 15f64.to_radians().tan();
        let area: f64 = image.pixels().map(|pixel| f64::from(pixel[3]) / 255.0).sum();
        assert!((area / (PI * radius_px * radius_px) - 1.0).abs() < 0.03, "{command}: {area}");
        assert!(
            image.pixels().all(|pixel| pixel[3] == 0 || pixel[0] > 245),
            "{command}: an edge has the background's colour"
        );
        workspace.assert_failure(&format!("{command} scene.toml --alpha -o out.ppm"), 1, ".png or .exr");
    }
}

#[test]
fn mirror_and_glass_show_the_walls() {
    let mut fixture = RenderFixture::new();
    let mut count_pixels = |overrides, x_range: std::ops::Range<u32>, channel: usize| {
        let image = fixture.render_world(&open_world("cornell", overrides), [200, 200]);
        let pixels = image.enumerate_pixels().filter(|(x, y, _)| x_range.contains(x) && *y > 120);
        pixels.filter(|(.., pixel)| pixel[channel] > pixel[1 - channel].saturating_add(35)).count()
    };
    // The glass inverts the room, so the green wall is on its left.
    for (x_range, channel) in [(50..70, 0), (112..132, 1)] {
        assert!(
            count_pixels("", x_range.clone(), channel) > 100
                && count_pixels("render.reflections=false", x_range, channel) == 0
        );
    }
}

#[test]
fn denoiser_beats_four_times_the_samples_and_is_off_for_an_exr() {
    let workspace = Workspace::new();
    let trace_image =
        |options: &str, name| run_to_image(&workspace, &format!("trace cornell --size 96x96 {options}"), name);
    let reference = trace_image("--spp 1024 --no-denoise --seed 1", "a.png").into_rgb8();
    let [denoised, raw] = ["--spp 16", "--spp 64 --no-denoise"]
        .map(|options| compute_rms_error(&trace_image(options, "a.png").into_rgb8(), &reference));
    assert!(denoised < raw, "{denoised} {raw}");
    let [default, raw, denoised] =
        ["", "--no-denoise", "--denoise"].map(|flag| trace_image(&format!("--spp 4 {flag}"), "a.exr"));
    assert!(default == raw && default != denoised);
}

//! The path tracer, on scenes whose result is known.

use crate::support::{RenderFixture, Workspace, compute_block_error, compute_mean, open_world, write_file, zip_exact};
use glam::{UVec2, Vec3};
use sward::capture::TraceSceneBuilder;
use sward::render::FrameParameters;
use sward::shading::Sky;
use sward::trace::{Film, ShadeMode, TraceScene, TraceSceneDescriptor, TraceSettings, render_progressive};
use sward::world::World;

/// Traces the world's solids, after `edit_scene` has changed them.
fn trace_edited(
    world: &World,
    side: u32,
    shade_mode: ShadeMode,
    sample_count: u32,
    edit_scene: impl FnOnce(&mut TraceSceneDescriptor),
) -> Film {
    let frame = FrameParameters::from_time(world, UVec2::splat(side), 0.0);
    let mut descriptor = TraceSceneBuilder::new(world, &frame).into_descriptor();
    edit_scene(&mut descriptor);
    let settings = TraceSettings {
        camera: frame.camera,
        lens: world.compute_lens(&frame.camera),
        has_alpha: false,
        size: frame.size,
        shade_mode,
        seed: 0,
        sample_count,
    };
    render_progressive(&TraceScene::new(descriptor), settings, &())
}

fn trace_solids(world: &World, side: u32, shade_mode: ShadeMode, sample_count: u32) -> Film {
    trace_edited(world, side, shade_mode, sample_count, |_| {})
}

#[test]
fn white_furnace_conserves_energy() {
    let white_materials = ["'lambert'", "'glossy'", "'mirror'", "'mirror', roughness = 0.7", "'glass'"];
    for material in white_materials.into_iter().chain(["'leaf'"]) {
        let keys = format!("color = '#ffffff', material = {material}");
        let world = open_world(
            &format!("camera.fov = 20\nmeshes = [{{file = 'knot.obj', {keys}}}]\nspheres = [{{radius = 0.3, {keys}}}]"),
            "",
        );
        let film = trace_edited(&world, 24, ShadeMode::Path, 128, |scene| {
            scene.atmosphere.sky = Sky::from_uniform_radiance(Vec3::ONE);
            // A leaf absorbs nothing if it reflects half and transmits half.
            if material == "'leaf'" {
                for submesh in scene.objects.iter_mut().flat_map(|object| &mut object.submeshes) {
                    submesh.material.color = Vec3::splat(0.5);
                    submesh.material.transmission = Vec3::ONE;
                }
            }
        });
        let depth = trace_solids(&world, 24, ShadeMode::Depth, 1).to_linear_image();
        let radiance = film.to_linear_image();
        let hits: Vec<_> = zip_exact(radiance.pixels(), depth.pixels()).filter(|(_, depth)| depth[0] > 0.0).collect();
        let mean = compute_mean(hits.iter().map(|(radiance, _)| radiance[1].into()));
        assert!(hits.len() > 100 && (mean - 1.0).abs() < 0.01, "{material}: {mean}");
    }
}

#[test]
fn sun_and_sphere_light_match_their_formulas() {
    let floor = "camera = { eye = [0, 1, 1], target = [0, 0, 0], fov = 1 }\n\
        [[spheres]]\ncenter = [0, -100, 0]\nradius = 100\ncolor = '#ffffff'";
    let measure_radiance = |film: Film| compute_mean(film.to_linear_image().pixels().map(|pixel| pixel[0].into()));
    let black_sky = Sky::from_uniform_radiance(Vec3::ZERO);
    let sunlit = trace_edited(&open_world(floor, ""), 4, ShadeMode::Path, 2048, |scene| {
        scene.atmosphere.sky = Sky { to_sun: Vec3::new(0.8, 0.6, 0.0), sunlight: Vec3::ONE, ..black_sky.clone() };
    });
    assert!((measure_radiance(sunlit) - 0.6).abs() < 0.006);

    // A black sphere of radiance L and radius r, at height h, gives L r² / h².
    let world = open_world(&format!("{floor}\n[[spheres]]\ncenter = [0, 4, 0]\nradius = 1\ncolor = '#000000'"), "");
    let sphere_lit = trace_edited(&world, 4, ShadeMode::Path, 2048, |scene| {
        scene.atmosphere.sky = black_sky;
        scene.objects[1].submeshes[0].material.emission = Vec3::splat(8.0);
    });
    assert!((measure_radiance(sphere_lit) - 0.5).abs() < 0.01);
}

#[test]
fn image_is_independent_of_scale() {
    let [small, unit, large] = [0.001, 1.0, 10_000.0].map(|scale: f64| {
        let [distance, height, radius] = [3.9, 1.1, 0.3].map(|length| length * scale);
        let overrides = format!(
            "camera.eye=[0,{scale},{distance}] camera.target=[0,{scale},0] meshes.0.scale={scale} \
             spheres.0.radius={radius} spheres.0.center=[0,{radius},0] spheres.1.radius={radius} spheres.1.center=[0,{height},0]"
        );
        trace_solids(&open_world("cornell", &overrides), 64, ShadeMode::Path, 32).to_srgb_image()
    });
    assert!(unit.pixels().filter(|pixel| pixel[0] > 30).count() > 64 * 64 / 2, "the box is lit");
    assert!(compute_block_error(&small, &unit, 8) < 0.5 && compute_block_error(&large, &unit, 8) < 0.5);
}

#[test]
fn attribute_modes_show_the_surface_from_outside_and_inside() {
    let scene = "camera = { eye = [0, 0, 3], target = [0, 0, 0] }\nspheres = [{ radius = 1 }, { center = [0, 0, -5], radius = 3 }]";
    let trace_center =
        |overrides, mode| trace_solids(&open_world(scene, overrides), 9, mode, 1).to_linear_image().get_pixel(4, 4).0;
    assert_eq!(trace_center("", ShadeMode::Normal), [0.5, 0.5, 1.0]);
    assert_eq!(trace_center("", ShadeMode::Depth), [2.0; 3]);
    assert_eq!(trace_center("", ShadeMode::Facing), [1.0; 3]);
    assert_eq!(trace_center("", ShadeMode::Uv), [0.5, 0.5, 0.0]);
    assert_eq!(trace_center("camera.eye=[0,0,0.5]", ShadeMode::Depth), [1.5; 3]);
}

#[test]
fn traced_and_rasterised_silhouettes_agree() {
    let workspace = Workspace::new();
    let scene = "render = { samples = 1, background = '#000000' }\n\
        camera.to_world = [0.8,0,-0.6,0, 0,1,0,0, 0.6,0,0.8,0, 3,0.5,4,1]\n\
        spheres = [{ center = [2, 0, 0] }]\ngrass = { extent = 1, density = 40, width = 0.05 }\n[wind]\n\
        [[curves]]\npoints = [[-2,0,0], [-2,2,0], [0,2,1], [1,2,0]]\nwidth = 0.3";
    write_file(workspace.get_path("a.toml"), scene);
    workspace.assert_success("render a.toml -o a.png --size 300x200 --time 1");
    workspace.assert_success("trace a.toml -o b.ppm --size 300x200 --time 1 --shade normal");
    let [rasterised, traced] = ["a.png", "b.ppm"]
        .map(|name| Vec::from_iter(workspace.read_image(name).pixels().map(|pixel| pixel.0 != [0; 3])));
    assert!(rasterised.iter().filter(|&&is_covered| is_covered).count() > 1500);
    assert!(zip_exact(rasterised, traced).filter(|(a, b)| a != b).count() < 15);
}

#[test]
fn rasteriser_approximates_the_path_tracer() {
    let workspace = Workspace::new();
    for (scene, max_error) in [("meadow", 4.0), ("lawn", 2.7), ("fur", 5.8), ("knot", 1.0)] {
        workspace.assert_success(&format!("render {scene} --size 320x180 -o rasterised.png"));
        workspace.assert_success(&format!("trace {scene} --size 320x180 --spp 4 -o traced.png"));
        let error =
            compute_block_error(&workspace.read_image("rasterised.png"), &workspace.read_image("traced.png"), 16);

        assert!(error < max_error, "{scene}: {error}");
    }
    let knot = open_world("knot", "");
    let traced = trace_solids(&knot, 128, ShadeMode::Path, 8).to_srgb_image();
    assert!(compute_block_error(&RenderFixture::new().render_world(&knot, [128; 2]), &traced, 4) < 3.0);
}

#[test]
fn shadows_of_single_blades_fall_where_the_path_tracer_puts_them() {
    let workspace = Workspace::new();
    let scene = "terrain = { relief = 0, color = '#a0a0a0' }\nsun.elevation = 35\n\
        grass = { extent = 2, density = 12, width = 0.06, touch = false }\ncamera = { eye = [0, 1.6, 0.6], target = [0, 0, 0], fov = 35 }";
    write_file(workspace.get_path("a.toml"), scene);
    workspace.assert_success("trace a.toml --size 200x200 --spp 16 -o traced.png");
    let [shadowed, unshadowed] = [true, false].map(|shadows| {
        workspace.assert_success(&format!("render a.toml --size 200x200 --set render.shadows={shadows} -o a.png"));
        compute_correlation(&workspace.read_image("a.png"), &workspace.read_image("traced.png"))
    });

    assert!(shadowed > 0.8 && unshadowed < 0.4, "{shadowed} {unshadowed}");
}

#[test]
fn smooth_mesh_has_no_steps_at_the_shadow_terminator() {
    let workspace = Workspace::from_case("shadow-terminator");
    for command in ["render", "trace --spp 256"] {
        workspace.assert_success(&format!("{command} scene.toml --size 180x180 -o a.png"));
        let image = workspace.read_image("a.png");
        let interior =
            image.enumerate_pixels().filter(|&(x, y, _)| (f64::from(x) - 90.0).hypot(f64::from(y) - 90.0) < 62.0);
        let max_step = interior.map(|(x, y, pixel)| pixel[0].abs_diff(image.get_pixel(x + 1, y)[0])).max().unwrap();
        assert!(max_step <= 10, "{command}: {max_step}");
    }
}

/// Returns Pearson's coefficient for the green channels.
fn compute_correlation(a: &image::RgbImage, b: &image::RgbImage) -> f64 {
    let [a, b] = [a, b].map(|image| {
        let mean = compute_mean(image.pixels().map(|pixel| pixel[1].into()));
        Vec::from_iter(image.pixels().map(|pixel| f64::from(pixel[1]) - mean))
    });
    let compute_dot = |a: &[f64], b: &[f64]| zip_exact(a, b).map(|(a, b)| a * b).sum::<f64>();
    compute_dot(&a, &b) / (compute_dot(&a, &a) * compute_dot(&b, &b)).sqrt()
}

#[test]
fn meshes_need_no_gl_and_thread_count_has_no_effect() {
    let workspace = Workspace::new();
    let [one_thread, three_threads, other_seed] = ["--threads 1", "--threads 3", "--seed 1"].map(|options| {
        let arguments = format!("trace cornell --size 40x40 --spp 5 -o a.exr {options}");
        let output = workspace.run_command(&arguments, &[("__EGL_VENDOR_LIBRARY_FILENAMES", "none")]);
        assert_eq!(output.code, Some(0), "{}", output.stderr);
        image::open(workspace.get_path("a.exr")).unwrap().into_rgb32f()
    });
    assert!(one_thread == three_threads && one_thread != other_seed && one_thread.pixels().any(|pixel| pixel[0] > 5.0));
}

#[cfg(target_os = "linux")]
#[test]
fn interrupted_trace_keeps_its_image() {
    use std::io::BufRead;
    let workspace = Workspace::new();
    let mut command = workspace.create_command("trace cornell --size 200x200 --spp 65536 -o a.png");
    let mut child = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = std::io::BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line.starts_with("tracing")).unwrap();
    crate::support::desktop::send_signal(&child, "INT");
    assert!(lines.any(|line| line.contains("the partial image is kept")) && child.wait().unwrap().code() == Some(1));
    assert!(
        workspace.read_image("a.png").rows().skip(10).take(185).all(|row| row.into_iter().any(|pixel| pixel[0] > 30))
    );
}

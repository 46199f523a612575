//! Times a plain shader's frame against the same draw in a minimal GL program. Run `cargo bench --bench plain`.

#[path = "../tests/suite/support/mod.rs"]
#[allow(dead_code)]
mod support;

use glow::HasContext;
use std::time::Instant;
use support::{Workspace, open_world_in, write_file};
use sward::gl::{DeviceProfile, create_headless_context};
use sward::render::{FrameParameters, Renderer};
use sward::shaders::ShaderSources;

const SIZE: [i32; 2] = [1280, 720];
const SAMPLE_COUNT: i32 = 4;
const FRAME_COUNT: usize = 31;
const STAGES: [(u32, &str, &str); 3] = [
    (
        glow::VERTEX_SHADER,
        "vert",
        "void main() { gl_Position = vec4(1.8 * fract(gl_VertexID * vec2(0.7548777, 0.5698403)) - 0.9, 0, 1); }",
    ),
    (
        glow::GEOMETRY_SHADER,
        "geom",
        "layout(points) in; layout(triangle_strip, max_vertices = 4) out; out vec2 uv;
        void main() { for (int i = 0; i < 4; i++) {
            uv = vec2(i % 2, i / 2); gl_Position = gl_in[0].gl_Position + vec4(0.005 * uv, 0, 0); EmitVertex();
        } }",
    ),
    (glow::FRAGMENT_SHADER, "frag", "in vec2 uv; out vec4 color; void main() { color = vec4(uv, 1, 1); }"),
];

/// Returns a function that draws a number of points, with only the calls that the same image needs.
fn create_minimal_program(api: &glow::Context) -> impl Fn(i32) {
    let [width, height] = SIZE;
    // SAFETY: the context is current, and no call takes a pointer.
    unsafe {
        let program = api.create_program().unwrap();
        for (stage, _, text) in STAGES {
            let shader = api.create_shader(stage).unwrap();
            api.shader_source(shader, &format!("#version 330 core\n{text}"));
            api.compile_shader(shader);
            api.attach_shader(program, shader);
        }
        api.link_program(program);
        let [multisampled, resolved] = [SAMPLE_COUNT, 0].map(|sample_count| {
            let framebuffer = api.create_framebuffer().ok();
            api.bind_framebuffer(glow::FRAMEBUFFER, framebuffer);
            let attachments =
                [(glow::COLOR_ATTACHMENT0, glow::RGBA8), (glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT24)];
            for (attachment, format) in attachments.into_iter().take(if sample_count > 0 { 2 } else { 1 }) {
                let renderbuffer = api.create_renderbuffer().ok();
                api.bind_renderbuffer(glow::RENDERBUFFER, renderbuffer);
                api.renderbuffer_storage_multisample(glow::RENDERBUFFER, sample_count, format, width, height);
                api.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, renderbuffer);
            }
            framebuffer
        });
        let vertex_array = api.create_vertex_array().ok();
        move |point_count| {
            api.bind_framebuffer(glow::FRAMEBUFFER, multisampled);
            api.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            api.use_program(Some(program));
            api.bind_vertex_array(vertex_array);
            api.draw_arrays(glow::POINTS, 0, point_count);
            api.bind_framebuffer(glow::DRAW_FRAMEBUFFER, resolved);
            api.blit_framebuffer(0, 0, width, height, 0, 0, width, height, glow::COLOR_BUFFER_BIT, glow::NEAREST);
        }
    }
}

fn main() {
    let workspace = Workspace::new();
    for (_, extension, text) in STAGES {
        write_file(workspace.get_path(&format!("quad.{extension}")), format!("#version 330 core\n{text}"));
    }
    let gl = create_headless_context().unwrap();
    let mut renderer =
        Renderer::new(&gl, DeviceProfile::from_context(&gl), ShaderSources::from_directory(workspace.get_path("")));
    let api = gl.get_api();
    let draw_minimal = create_minimal_program(&api);
    for point_count in [100, 10_000, 1_000_000] {
        let text = format!("render.background = '#000000'\n[[primitives]]\nshaders = 'quad'\ncount = {point_count}");
        let world = open_world_in(&workspace, &text);
        let frame = FrameParameters::from_time(&world, glam::IVec2::from(SIZE).as_uvec2(), 0.0);
        renderer.link_frame_programs(&world, &frame).unwrap();
        let measure_ms = |draw: &mut dyn FnMut()| {
            let start = Instant::now();
            draw();
            // SAFETY: the context is current.
            unsafe { api.finish() };
            1e3 * start.elapsed().as_secs_f64()
        };
        let measure_pair = |_| {
            [
                measure_ms(&mut || _ = renderer.render_frame(&world, &frame, None).unwrap()),
                measure_ms(&mut || draw_minimal(point_count)),
            ]
        };
        let mut pairs = Vec::from_fn(FRAME_COUNT, measure_pair);
        gl.check_errors().unwrap();
        pairs.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
        let [sward_ms, minimal_ms] = pairs[FRAME_COUNT / 2];
        println!(
            "{point_count} points: {sward_ms:.2} ms against {minimal_ms:.2} ms, a ratio of {:.3}",
            sward_ms / minimal_ms
        );
    }
}

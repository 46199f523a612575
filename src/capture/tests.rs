//! Tests that use capture to compare what the host assumes with what the shaders do.

use super::*;
use crate::formats::export::MeshFile;
use crate::geometry::{Frustum, Vertex};
use crate::gl::{AttributeFormat, DeviceProfile, InputPrimitive, Primitive, VertexArray, create_headless_context};
use crate::render::{
    CullingVolume, DrawCall, DrawRange, FrameParameters, Pass, PassContext, PassProfiler, Renderer, ShaderVariant,
};
use crate::scene::{ObjectId, SceneFile};
use crate::shaders::{FileState, ProgramDescriptor, ShaderSources};
use crate::shading::MaterialKind;
use crate::world::World;
use glam::{DVec2, UVec2, Vec3, Vec3Swizzles};

const SIZE: UVec2 = UVec2::new(64, 64);

/// `overrides` are `KEY=VALUE` pairs, separated by spaces.
fn open_world(name: &str, overrides: &str) -> World {
    let overrides: Vec<_> = overrides.split_whitespace().map(|pair| pair.parse().unwrap()).collect();
    World::open(&SceneFile::open(name.as_ref()).unwrap(), &overrides).unwrap()
}

fn parse_world(text: &str) -> World {
    World::open(
        &SceneFile { name: "scene.toml".into(), assets: Default::default(), path: None, text: text.into() },
        &[],
    )
    .unwrap()
}

fn create_renderer(files: &[(&str, &str)]) -> Renderer {
    let mut sources = ShaderSources::from_directory("mine".into());
    sources.snapshot.extend(files.iter().map(|&(name, text)| (name.into(), FileState::Text(text.into()))));
    let gl = create_headless_context().unwrap();
    Renderer::new(&gl, DeviceProfile::from_context(&gl), sources)
}

/// Returns the named object's capture list, and the output of each of its batches.
fn capture_object(
    renderer: &mut Renderer,
    world: &World,
    seconds: f64,
    name: &str,
) -> (CaptureList, Vec<CaptureOutput>) {
    let object = list_captured_objects(&renderer.passes, world)
        .into_iter()
        .find(|object| object.descriptor.id.to_string() == name);
    let frame = FrameParameters::from_time(world, UVec2::new(1280, 720), seconds);
    let list = CaptureList::new(renderer, world, &frame, &object.unwrap(), Frustum::UNBOUNDED).unwrap();
    let mut recorder = FeedbackRecorder::new(&renderer.gl).unwrap();
    let batches = list.batches.iter().map(|batch| recorder.execute_capture(&list, batch).unwrap()).collect();
    (list, batches)
}

/// Draws its points with `test.vert`, `test.geom` and `test.frag`.
struct PointsPass(Vec<Vec3>);

impl Pass for PointsPass {
    fn describe_objects(&self, _: &World) -> Vec<ObjectDescriptor> {
        vec![ObjectDescriptor::new(ObjectId::Primitive(0), MaterialKind::Lambert)]
    }

    fn describe_programs(&self, _: &World, _: usize, variant: ShaderVariant) -> Vec<ProgramDescriptor> {
        vec![variant.describe_program(&["test"], InputPrimitive::Points, &[])]
    }

    fn build_draw_calls(&mut self, context: &PassContext, _: usize) -> Vec<DrawCall> {
        let create_vertex = |&position| Vertex { position, ..bytemuck::Zeroable::zeroed() };
        let vertex_array = VertexArray::new(context.gl, &self.0.iter().map(create_vertex).collect::<Vec<_>>());
        vec![DrawCall::new(vertex_array.into(), Primitive::Points, vec![DrawRange::from_vertices(0..self.0.len())])]
    }
}

/// `main_body` can use `point`, which is the input position.
fn create_points_renderer(points: Vec<Vec3>, output_layout: &str, main_body: &str) -> Renderer {
    let geometry_shader = format!(
        "#version 330 core\nlayout(points) in;\nlayout({output_layout}) out;\n#include \"common/emit.glsl\"\n\
         #include \"common/fresnel.glsl\"\n#include \"common/sky.glsl\"\n\
         void main() {{ vec3 point = gl_in[0].gl_Position.xyz; {main_body} }}"
    );
    let mut renderer = create_renderer(&[
        (
            "test.vert",
            "#version 330 core\nlayout(location = 0) in vec3 a_point;\nvoid main() { gl_Position = vec4(a_point, 1); }",
        ),
        ("test.geom", &geometry_shader),
        ("test.frag", "#version 330 core\nout vec4 frag_color;\nvoid main() { frag_color = vec4(1, 0, 1, 1); }"),
    ]);
    renderer.passes.0.push(Box::new(PointsPass(points)));
    renderer
}

#[test]
fn new_pass_is_drawn_timed_inspected_traced_and_exported() {
    let emit_triangle =
        "for (int i = 0; i < 3; i++) emit_vertex(point + vec3(i - 1, i % 2 * 2 - 1, 0), UP, vec2(0), vec3(1));";
    let mut renderer = create_points_renderer(vec![Vec3::ZERO], "triangle_strip, max_vertices = 3", emit_triangle);
    let world = parse_world("camera = { eye = [0, 0, 4], target = [0, 0, 0] }");
    let frame = FrameParameters::from_time(&world, SIZE, 0.0);

    let mut profiler = PassProfiler::default();
    renderer.link_frame_programs(&world, &frame).unwrap();
    let image = renderer.render_frame(&world, &frame, Some(&mut profiler)).unwrap().target.read_image();
    assert_eq!(image.get_pixel(32, 32).0, [255, 0, 255]);
    assert!(
        profiler.collect_statistics().iter().any(|pass| pass.label == "primitives.0" && pass.output_primitives == 1)
    );

    let id = pick_invocation(&mut renderer, &world, &frame, DVec2::splat(32.0)).unwrap().unwrap();
    let report = inspect_invocation(&mut renderer, &world, &frame, &id).unwrap().unwrap();
    assert_eq!((id.object_id, report.inputs, report.emit_calls.len()), (ObjectId::Primitive(0), vec![Vec3::ZERO], 3));

    let mut builder = TraceSceneBuilder::new(&world, &frame);
    builder.queue_captured_objects(&mut renderer, &world).unwrap();
    builder.capture_batches(None).unwrap();
    assert_eq!(crate::trace::TraceScene::new(builder.into_descriptor()).count_triangles(), 1);

    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a.obj");
    let mut file = MeshFile::create(&path).unwrap();
    let selection = ExportSelection::new(&renderer.passes, &world, &["primitives.0".into()]).unwrap();
    let options =
        super::ExportOptions { radius: 1.0, level: 0, has_roots: false, is_instanced: false, morph_frames: None };
    ExportPlan::new(Some(&mut renderer), &world, &frame, selection, options)
        .unwrap()
        .write_objects(&mut file, |_| {})
        .unwrap();
    file.commit_file().unwrap();
    assert_eq!(std::fs::read_to_string(path).unwrap().matches("\nf ").count(), 1);
}

#[test]
fn shading_functions_agree_between_rust_and_glsl() {
    let mut random = crate::geometry::Random::new(1);
    let directions = Vec::from_fn(200, |_| Vec3::from([(); 3].map(|()| random.next_in_range(-1.0, 1.0))).normalize());
    let emit_results = "emit_vertex(sky_light(point), apply_tone_curve(4.0 * abs(point)), \
        vec2(evaluate_fresnel(abs(point.x), abs(point.y)), compute_fog_transmittance(2500.0 * abs(point.x), 2500.0 * abs(point.z))), UP);";
    let mut renderer = create_points_renderer(directions.clone(), "points, max_vertices = 1", emit_results);
    let world = parse_world("[terrain]\n[sun]\nelevation = 15");
    let (_, batches) = capture_object(&mut renderer, &world, 0.0, "primitives.0");
    assert_eq!(batches[0].vertices.len(), directions.len());
    for (direction, output) in directions.into_iter().zip(&batches[0].vertices) {
        let radiance = world.sky.evaluate_sky_radiance(direction);
        // A texture unit interpolates with 8 bits.
        assert!(output.position.abs_diff_eq(radiance, 0.01 * radiance.max_element()), "sky at {direction}");
        let magnitudes = direction.abs();
        assert!(
            output.normal.abs_diff_eq(world.get_scene().render.tone.apply_tone_curve(4.0 * magnitudes), 1e-4),
            "tone curve at {direction}"
        );
        assert!(
            (output.uv.x - crate::shading::evaluate_fresnel(magnitudes.x, magnitudes.y)).abs() < 1e-4,
            "Fresnel at {direction}"
        );
        let [distance, horizontal_distance] = (2500.0 * magnitudes.xz()).to_array();
        let transmittance = world.get_fog().compute_fog_transmittance(distance, horizontal_distance);
        assert!((output.uv.y - transmittance).abs() < 1e-4, "fog at {direction}");
    }
}

#[test]
fn triangle_estimates_match_captured_counts() {
    let mut renderer = create_renderer(&[]);
    for shape in ["blade", "seed", "flower"] {
        for segments in [1, 3, 7] {
            let world = parse_world(&format!(
                "[grass]\nextent = 8\nlod = false\ndensity = 0\n\
                 [[grass.kinds]]\nshape = '{shape}'\nsegments = {segments}\ndensity = 4\npetals = 8\npatchy = 0"
            ));
            let (_, batches) = capture_object(&mut renderer, &world, 0.0, "grass.kinds.0");
            let mut counts = std::collections::BTreeMap::new();
            for (batch_index, batch) in batches.iter().enumerate() {
                for triangle in batch.vertices.chunks(3) {
                    *counts.entry((batch_index, triangle[0].primitive_index)).or_insert(0) += 1;
                }
            }
            let expected = crate::world::grass::count_triangles_per_plant(&world.grass_layers[1].settings, segments);
            assert!(
                counts.len() > 100 && counts.values().all(|&count| count == expected),
                "{shape} {segments}: {expected}, {counts:?}"
            );
        }
    }
}

#[test]
fn captured_vertices_lie_within_their_culling_bounds() {
    let mut renderer = create_renderer(&[]);
    let tall_plants = "wind.strength=1 grass.range=20 grass.kinds.0.head_size=0.5 grass.kinds.1.head_size=0.5";
    for (scene, overrides, name) in [
        ("meadow", "wind.strength=1 grass.range=8", "grass"),
        ("meadow", tall_plants, "grass.kinds.0"),
        ("meadow", tall_plants, "grass.kinds.1"),
        ("tuft", "wind.strength=1", "curves.0"),
        ("fur", "wind.strength=1", "grass"),
    ] {
        let world = open_world(scene, overrides);
        for seconds in [0.0, 3.0] {
            let (list, batches) = capture_object(&mut renderer, &world, seconds, name);
            assert!(batches.iter().any(|batch| !batch.vertices.is_empty()), "{scene} {name}");
            for (input, output) in list.batches.iter().zip(&batches) {
                let bounds = input.range.bounds.unwrap_or_else(|| world.curves[0].swept_bounds);
                let distances = output
                    .vertices
                    .iter()
                    .map(|vertex| bounds.measure_distance(output.origin + vertex.position.as_dvec3()));
                assert_eq!(distances.fold(0.0, f64::max), 0.0, "{scene} {name}");
            }
        }
    }
}

#[test]
fn vertex_layouts_match_the_shaders() {
    let mut renderer = create_renderer(&[]);
    let mut attribute_count = 0;
    for world in ["meadow", "fur", "curves", "lesson-2", "lesson-13"].map(|name| open_world(name, "")) {
        let frame = FrameParameters::from_time(&world, SIZE, 0.0);
        let variant = ShaderVariant::from_frame(&world, &frame, &renderer.profile);
        for object in renderer.passes.list_objects(&world) {
            let programs = renderer
                .programs
                .link_programs(&renderer.passes.describe_object_programs(&world, &object, variant))
                .unwrap();
            let culling = CullingVolume::from_frustum(Frustum::UNBOUNDED);
            let slots = Vec::from_iter(programs.iter().cloned().map(Some));
            for call in renderer.build_draw_calls(&world, &frame, &object, variant, &slots, &culling) {
                let instance_attributes = call.instance_data.as_ref().map_or(&[][..], |data| &data.layout.attributes);
                let layout = [&call.vertex_array.layout.attributes, instance_attributes].concat();
                for attribute in programs[call.program_index].program.attributes.iter() {
                    let (location, gl_type, name) =
                        (attribute.location, attribute.glsl_type.unwrap() as u32, &attribute.name);
                    let float_types = [glow::FLOAT, glow::FLOAT_VEC2, glow::FLOAT_VEC3, glow::FLOAT_VEC4];
                    // A shader may read fewer components than the buffer has.
                    let is_compatible = match layout[location].format {
                        AttributeFormat::Uint(1) => gl_type == glow::UNSIGNED_INT,
                        _ if gl_type == glow::FLOAT_MAT4 => layout[location..location + 4]
                            .iter()
                            .all(|column| column.format == AttributeFormat::Float(4)),
                        AttributeFormat::Float(count) => float_types[..count as usize].contains(&gl_type),
                        AttributeFormat::Snorm16x4 => float_types.contains(&gl_type),
                        _ => false,
                    };
                    assert!(is_compatible, "{name} of {}", object.descriptor.id);
                    attribute_count += 1;
                }
            }
        }
    }
    assert!(attribute_count > 50);
}

#[test]
fn captured_vertex_matches_the_outputs_of_emit_vertex() {
    let emit_fields = "emit_vertex(point, vec3(4, 5, 6), vec2(7, 8), vec3(9, 10, 11));";
    let mut renderer =
        create_points_renderer(vec![Vec3::ZERO, Vec3::new(1.0, 2.0, 3.0)], "points, max_vertices = 1", emit_fields);
    let (_, batches) = capture_object(&mut renderer, &parse_world(""), 0.0, "primitives.0");
    let expected = CapturedVertex {
        position: [1.0, 2.0, 3.0].into(),
        normal: [4.0, 5.0, 6.0].into(),
        uv: [7.0, 8.0].into(),
        albedo: [9.0, 10.0, 11.0].into(),
        primitive_index: 1,
    };
    assert_eq!(batches[0].vertices[1], expected);
}

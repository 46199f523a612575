//! Gives a user's uniforms their values: from the scene, by convention, from an initialiser, or else a placeholder.

use super::{InputBinding, PlainTransforms};
use crate::conventions::{Semantic, UniformSemantic};
use crate::diagnostic::{Diagnostic, Severity};
use crate::gl::{GlslType, ScalarType, UniformSet, ValueShape};
use crate::render::PassContext;
use crate::scene::{Scene, SceneUniform, Setting, ValueType, find_by_shader_name};
use crate::shaders::{INPUT_TRANSFORM, LinkedProgram, TunableUniform, VARYING_TRANSFORM};
use crate::shading::Srgb;
use crate::world::plain::PlainObject;
use glam::{DMat3, DMat4, DVec3, Vec3};
use std::rc::Rc;
use toml_edit::Value;

/// The distance of the light from an object, in diagonals of its bounds.
const LIGHT_DISTANCE: f64 = 2.0;

enum UniformSource<'a> {
    /// With its key in `[uniforms]`.
    Scene(&'a String, &'a SceneUniform),
    Semantic(UniformSemantic),
    Initializer,
    Unbound,
}

/// Returns what `[bindings]` or the conventions say that a uniform holds.
pub(super) fn find_semantic(name: &str, type_name: &str, scene: &Scene) -> Option<UniformSemantic> {
    match find_by_shader_name(&scene.bindings.0, name) {
        Some((_, semantic)) => {
            semantic.parse().ok().filter(|semantic: &UniformSemantic| semantic.accepts_type(type_name))
        }
        None => UniformSemantic::from_name(name, Some(type_name)),
    }
}

fn find_source<'a>(uniform: &TunableUniform, is_plain: bool, scene: &'a Scene) -> UniformSource<'a> {
    let type_name = uniform.uniform_type.map_or("", GlslType::get_name);
    let is_bound = find_by_shader_name(&scene.bindings.0, &uniform.name).is_some();
    // An initialiser is the author's choice, except for what must change from frame to frame.
    let overrides_initializer =
        |semantic| is_bound || semantic == UniformSemantic::Time || type_name.starts_with("mat");
    match find_by_shader_name(&scene.uniforms.0, &uniform.name) {
        Some((key, value)) => UniformSource::Scene(key, value),
        None if is_plain
            && uniform.array_length == 1
            && let Some(semantic) = find_semantic(&uniform.name, type_name, scene)
            && (uniform.initializer.is_none() || overrides_initializer(semantic)) =>
        {
            UniformSource::Semantic(semantic)
        }
        None if uniform.initializer.is_some() => UniformSource::Initializer,
        None => UniformSource::Unbound,
    }
}

fn get_shape(uniform: &TunableUniform) -> Option<ValueShape> {
    uniform.uniform_type?.get_shape()
}

/// Zero would often draw nothing, so an unbound uniform of a plain program is 1, or the identity.
fn get_default_components(uniform: &TunableUniform, is_plain: bool) -> Vec<f64> {
    match (&uniform.initializer, get_shape(uniform)) {
        (Some(initializer), _) => initializer.to_vec(),
        (None, Some(shape)) if is_plain => shape.create_unit_value().repeat(uniform.array_length),
        (None, shape) => vec![0.0; shape.map_or(0, ValueShape::count_components) * uniform.array_length],
    }
}

fn list_matrix_components(matrix: DMat4, uniform_type: Option<GlslType>) -> Vec<f64> {
    if uniform_type == Some(GlslType::Mat3) {
        DMat3::from_mat4(matrix).to_cols_array().into()
    } else {
        matrix.to_cols_array().into()
    }
}

fn evaluate_semantic(
    semantic: UniformSemantic,
    uniform_type: Option<GlslType>,
    PassContext { world, frame, .. }: &PassContext,
    object: &PlainObject,
    transforms: &PlainTransforms,
) -> Vec<f64> {
    use UniformSemantic::*;
    let PlainTransforms { model, view, projection, lighting_from_world, .. } = *transforms;
    let from_matrix = |matrix| list_matrix_components(matrix, uniform_type);
    let from_vector = |vector: DVec3, w| vector.extend(w).to_array().into();
    let size = frame.size.as_dvec2();
    let to_sun = world.sky.to_sun.as_dvec3();
    match semantic {
        Model => from_matrix(model),
        View => from_matrix(view),
        Projection => from_matrix(projection),
        ModelView => from_matrix(view * model),
        ViewProjection => from_matrix(projection * view),
        ModelViewProjection => {
            from_matrix(transforms.spaces.compute_world_from(crate::scene::CoordinateSpace::Clip).inverse() * model)
        }
        NormalMatrix => from_matrix(DMat4::from_mat3(DMat3::from_mat4(transforms.normal_transform))),
        InverseView => from_matrix(view.inverse()),
        InverseProjection => from_matrix(projection.inverse()),
        ViewportMatrix => from_matrix(
            DMat4::from_scale((size / 2.0).extend(1.0)) * DMat4::from_translation(DVec3::new(1.0, 1.0, 0.0)),
        ),
        Time => vec![frame.simulation.time.seconds],
        Resolution if uniform_type == Some(GlslType::Vec4) => vec![0.0, 0.0, size.x, size.y],
        Resolution => vec![size.x, size.y, 1.0],
        InverseResolution => size.recip().to_array().into(),
        AspectRatio => vec![frame.get_aspect_ratio()],
        Eye => from_vector(frame.camera.eye, 1.0),
        CameraRight => from_vector(frame.camera.orientation * DVec3::X, 0.0),
        CameraUp => from_vector(frame.camera.orientation * DVec3::Y, 0.0),
        LightDirection => from_vector(lighting_from_world.transform_vector3(to_sun), 0.0),
        LightPosition => {
            let bounds = object.compute_input_bounds();
            from_vector(
                lighting_from_world
                    .transform_point3(bounds.get_center() + LIGHT_DISTANCE * bounds.get_diagonal() * to_sun),
                1.0,
            )
        }
        LightColor => vec![1.0; 4],
        Color => from_vector(object.settings.color.to_encoded().as_dvec3(), 1.0),
        Texture => Vec::new(),
    }
}

/// Sets every uniform of a plain program that is not the host's.
pub(crate) fn build_plain_uniforms(
    context: &PassContext,
    linked: &LinkedProgram,
    object: &PlainObject,
    transforms: &PlainTransforms,
) -> UniformSet {
    let mut set = UniformSet::default();
    for uniform in &linked.tunables {
        let source = find_source(uniform, true, context.world.get_scene());
        if uniform.uniform_type == Some(GlslType::Sampler2d) {
            let image = match source {
                UniformSource::Scene(key, _) => context.world.uniform_images.get(key),
                UniformSource::Semantic(_) => object.vertices.texture.as_ref(),
                _ => None,
            };
            set.set_texture(&uniform.name, context.images.get_texture(context.gl, context.profile, image));
            continue;
        }
        let components = match source {
            UniformSource::Scene(_, value) => value.list_components(false),
            UniformSource::Semantic(semantic) => {
                evaluate_semantic(semantic, uniform.uniform_type, context, object, transforms)
            }
            UniformSource::Initializer | UniformSource::Unbound => get_default_components(uniform, true),
        };
        set.set_untyped_value(&uniform.name, &components);
    }
    set.set_untyped_value(INPUT_TRANSFORM, &transforms.input_transform.to_cols_array());
    set.set_untyped_value(VARYING_TRANSFORM, &transforms.varying_transform.to_cols_array());
    set
}

/// Iterates over the uniforms that neither the host nor a generated stage declares.
fn iter_user_uniforms(linked: &LinkedProgram) -> impl Iterator<Item = &TunableUniform> {
    linked.tunables.iter().filter(|uniform| !uniform.name.starts_with("sward_"))
}

/// Returns a row for each uniform of a plain program.
pub(crate) fn describe_uniforms(linked: &LinkedProgram, scene: &Scene) -> Vec<InputBinding> {
    let describe_uniform = |uniform: &TunableUniform| {
        let TunableUniform { name, uniform_type, .. } = uniform;
        let type_name = uniform_type.map_or("?", GlslType::get_name);
        let (source, problem) = match find_source(uniform, true, scene) {
            UniformSource::Scene(key, _) => (format!("uniforms.{key}"), None),
            UniformSource::Semantic(semantic) => (semantic.to_string(), None),
            UniformSource::Initializer => ("its initialiser".into(), None),
            UniformSource::Unbound => (
                "nothing".into(),
                Some(match (uniform_type, get_shape(uniform)) {
                    _ if let Some((_, semantic)) = find_by_shader_name(&scene.bindings.0, name) => {
                        format!(
                            "`{name}` is a {type_name}, so it cannot be bound to `{semantic}`; see `sward bindings`"
                        )
                    }
                    (Some(GlslType::Sampler2d), _) => format!(
                        "nothing sets `{name}`, so it is a test image; give a file as in `uniforms.{name} = \"image.png\"`"
                    ),
                    (_, None) => format!("nothing can set `{name}`: of the samplers, only a sampler2D takes an image"),
                    (_, Some(shape)) if shape.column_count > 1 => {
                        format!(
                            "nothing sets the uniform `{name}`, so it is the identity; give `uniforms.{name}`, or bind it as in `bindings.{name} = \"model_view_projection\"`"
                        )
                    }
                    _ => format!(
                        "nothing sets the uniform `{name}`, so it is 1; use its control in the panel, or give `uniforms.{name}` or `bindings.{name}`"
                    ),
                }),
            ),
        };
        let warning =
            problem.map(|message| uniform.location.clone().with_message(message).with_severity(Severity::Warning));
        InputBinding { declaration: format!("uniform {type_name} {name}"), source, warning }
    };
    iter_user_uniforms(linked).map(describe_uniform).collect()
}

/// A uniform that the panel can change.
pub(crate) struct UniformControl {
    /// Its key in `[uniforms]`.
    pub(crate) name: String,
    pub(crate) help: String,
    pub(crate) value_type: ValueType,
    /// Its value if the scene gives none.
    pub(crate) default: Option<Value>,
}

fn get_value_type(uniform: &TunableUniform, components: &[f64]) -> ValueType {
    let Some(shape) = get_shape(uniform) else { return ValueType::Text };
    // Without an explicit range, the range extends to twice the value.
    let min_magnitude = if shape.scalar == ScalarType::Float && uniform.initializer.is_some() { 1.0 } else { 10.0 };
    let magnitude =
        components.iter().fold(min_magnitude, |magnitude, component| (2.0 * component.abs()).max(magnitude));
    let is_signed = shape.row_count > 1 || components.iter().any(|&component| component < 0.0);
    let range = uniform.range.clone().unwrap_or(if is_signed { -magnitude } else { 0.0 }..=magnitude);
    match (shape.scalar, shape.count_components() * uniform.array_length) {
        _ if uniform.is_color => ValueType::Color,
        (ScalarType::Bool, 1) => ValueType::Bool,
        (ScalarType::Float, 1) => ValueType::Number(range),
        (_, 1) => ValueType::Integer(range),
        (_, count @ ..=16) => ValueType::Numbers(count, range),
        _ => ValueType::List(ValueType::Number(range).into()),
    }
}

/// Returns a control for each uniform of `programs` that is not bound by convention, each name once.
pub(crate) fn list_uniform_controls(programs: &[Rc<LinkedProgram>], scene: &Scene) -> Vec<UniformControl> {
    let mut controls: Vec<UniformControl> = Vec::new();
    for linked in programs {
        let is_plain = linked.descriptor.is_plain();
        for uniform in iter_user_uniforms(linked).filter(|uniform| uniform.uniform_type.is_some()) {
            let name = match find_source(uniform, is_plain, scene) {
                UniformSource::Scene(key, _) => key,
                UniformSource::Semantic(semantic) if semantic != UniformSemantic::Texture => continue,
                _ => &uniform.name,
            };
            // Going through text turns 0.1f32 into 0.1, and not into 0.10000000149.
            let round_number = |number: f64| (number as f32).to_string().parse().unwrap_or_default();
            let numbers = Vec::from_iter(get_default_components(uniform, is_plain).into_iter().map(round_number));
            let value_type = get_value_type(uniform, &numbers);
            let default = match value_type {
                ValueType::Text => None,
                ValueType::Bool => (numbers[0] != 0.0).to_toml(),
                ValueType::Color => {
                    let color = Vec3::from(std::array::from_fn(|index| numbers[index] as f32));
                    Srgb::from_linear(if is_plain { Srgb::decode_channels(color) } else { color }).to_toml()
                }
                ValueType::Number(_) | ValueType::Integer(_) => numbers[0].to_toml(),
                _ => numbers.to_toml(),
            };
            if controls.iter().all(|control| control.name != *name) {
                controls.push(UniformControl { name: name.clone(), help: uniform.help.clone(), value_type, default });
            }
        }
    }
    controls
}

fn is_assignable(value: &SceneUniform, uniform: &TunableUniform) -> bool {
    match (value, get_shape(uniform)) {
        (SceneUniform::Image(_), _) => uniform.uniform_type == Some(GlslType::Sampler2d),
        (SceneUniform::Bool(_), _) => uniform.uniform_type == Some(GlslType::Bool),
        (SceneUniform::Color(_), _) => matches!(uniform.uniform_type, Some(GlslType::Vec3 | GlslType::Vec4)),
        (SceneUniform::Numbers(numbers), Some(shape)) => {
            let count = shape.count_components();
            (numbers.len() == count || uniform.array_length > 1 && numbers.len().is_multiple_of(count))
                && (uniform.uniform_type != Some(GlslType::Bool) || uniform.array_length > 1)
                && (shape.scalar == ScalarType::Float || numbers.iter().all(|number| number.fract() == 0.0))
        }
        (SceneUniform::Numbers(_), None) => false,
    }
}

/// Fails if a value of `[uniforms]` has the wrong type, or names no uniform of a user's own. Returns the warnings.
/// Each diagnostic has a key, and no location.
pub(crate) fn validate_scene_uniforms(
    scene: &Scene,
    programs: &[Rc<LinkedProgram>],
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let mut warnings = Vec::new();
    let uniforms = || programs.iter().flat_map(|linked| iter_user_uniforms(linked));
    let is_match = |shader_name: &str, name: &str| {
        shader_name == name || shader_name.split_once('.').is_some_and(|(_, member)| member == name)
    };
    // A uniform that the linker optimised out is still valid.
    let is_declared = |name: &str| {
        let identifier = name.split(['.', '[']).next().unwrap_or_default();
        let is_host = crate::render::uniforms::HOST_UNIFORMS.iter().any(|host| host.name == name);
        let mut declared = programs
            .iter()
            .filter(|linked| !is_host || linked.descriptor.is_plain())
            .flat_map(|linked| &linked.declared_uniforms);
        declared.any(|uniform| is_match(&uniform.name, name) || uniform.name == identifier)
    };
    for (name, value) in &scene.uniforms.0 {
        let key = format!("uniforms.{name}");
        let describe = |message: String| Diagnostic::from_message(message).with_key(&key);
        let matching = Vec::from_iter(uniforms().filter(|uniform| is_match(&uniform.name, name)));
        match matching.first() {
            Some(_) if matching.iter().any(|uniform| is_assignable(value, uniform)) => {}
            Some(uniform) if get_shape(uniform).is_none() => {
                return Err(describe(format!("`{key}` must be an image's file name, for a sampler2D")));
            }
            Some(uniform) => {
                return Err(describe(format!(
                    "`{key}` must be {}",
                    get_value_type(uniform, &get_default_components(uniform, true))
                )));
            }
            None if is_declared(name) => {
                warnings.push(
                    describe(format!("`{key}` has no effect, because no output of the shaders depends on it"))
                        .with_severity(Severity::Warning),
                );
            }
            None => {
                let names = Vec::from_iter(
                    list_uniform_controls(programs, scene).iter().map(|control| format!("`{}`", control.name)),
                );
                let hint =
                    if names.is_empty() { String::new() } else { format!("; they declare {}", names.join(", ")) };
                return Err(describe(format!(
                    "`{key}`: the scene's shaders declare no such uniform of their own{hint}"
                )));
            }
        }
    }
    for name in scene.bindings.0.keys() {
        let is_used = |linked: &Rc<LinkedProgram>| {
            let identifier = name.rsplit('.').next().unwrap_or_default();
            linked.descriptor.is_plain()
                && linked.stages.iter().any(|stage| stage.source.find_identifier(identifier).is_some())
        };
        if !programs.iter().any(is_used) {
            let key = format!("bindings.{name}");
            let warning =
                Diagnostic::from_message(format!("`{key}` has no effect, because no plain shader has that name"));
            warnings.push(warning.with_key(&key).with_severity(Severity::Warning));
        }
    }
    Ok(warnings)
}

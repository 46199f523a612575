//! The names by which other people's shaders ask for common inputs. `docs/bindings.md` is generated from these tables.

use strum::{EnumMessage, VariantArray};

/// Removed from the start of a name, at most twice.
const PREFIXES: &str = "a attr attrib attribute ci f frag g geom gs i in input m my osg out p3d sward u uni uniform v \
                        varying vert vertex vs";
/// Removed from the end of a name.
const SUFFIXES: &str = "0 1 in m mat matrix mtx os ms ws worldspace modelspace";

macro_rules! declare_semantics {
    ($(#[doc = $doc:literal])+ $name:ident { $(#[doc = $help:literal] $variant:ident: $types:literal, $aliases:literal;)+ }) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumMessage, VariantArray, strum::Display, strum::EnumString)]
        #[strum(serialize_all = "snake_case")]
        pub(crate) enum $name {
            $(#[doc = $help] $variant,)+
        }

        impl Semantic for $name {
            fn get_types_and_aliases(self) -> [&'static str; 2] {
                match self {
                    $(Self::$variant => [$types, $aliases],)+
                }
            }
        }
    };
}

/// The meaning of a shader's input.
pub(crate) trait Semantic: Copy + VariantArray + EnumMessage + std::fmt::Display {
    /// Returns the GLSL types that it can have, and its other names. Each list is separated by spaces.
    fn get_types_and_aliases(self) -> [&'static str; 2];

    fn accepts_type(self, type_name: &str) -> bool {
        self.get_types_and_aliases()[0].split(' ').any(|accepted| accepted == type_name)
    }

    /// Returns the semantic that an input's name implies. Without `type_name`, any type matches.
    fn from_name(name: &str, type_name: Option<&str>) -> Option<Self> {
        let semantics =
            Self::VARIANTS.iter().copied().filter(|semantic| type_name.is_none_or(|name| semantic.accepts_type(name)));
        let aliases: Vec<_> = semantics.map(|semantic| (semantic, normalize_name(&semantic.to_string()))).collect();
        list_name_forms(name).into_iter().find_map(|form| {
            let is_match = |(semantic, own_name): &&(Self, String)| {
                *own_name == form || semantic.get_types_and_aliases()[1].split(' ').any(|alias| alias == form)
            };
            aliases.iter().find(is_match).map(|&(semantic, _)| semantic)
        })
    }
}

declare_semantics! {
    /// What a vertex attribute, or a value that passes between stages, holds.
    AttributeSemantic {
        /// The vertex's position. If no name matches, it is the unbound vector with the lowest location.
        Position: "vec2 vec3 vec4", "pos vertex vert point coord coords xyz xy vp p center worldpos worldposition";
        /// Its normal. A mesh without normals gets those of its faces.
        Normal: "vec3 vec4", "norm nor nrm n worldnormal eyenormal viewnormal";
        /// Its texture coordinates, with v increasing upward.
        Uv: "vec2 vec3 vec4", "uvs texcoord texcoords texcoordinate texturecoord texturecoords multitexcoord tex tc st";
        /// Its colour, as the screen shows it.
        Color: "vec3 vec4", "colour colors col rgb rgba albedo tint";
        /// The direction in which u increases, on the sample inputs.
        Tangent: "vec3 vec4", "tan";
        /// The direction in which v increases, on the sample inputs.
        Bitangent: "vec3 vec4", "binormal";
        /// A curve's width, or 0.1 on the sample inputs.
        Size: "float vec2", "radius width thickness scale pointsize";
    }
}

declare_semantics! {
    /// What a uniform holds.
    UniformSemantic {
        /// Object space to world space.
        Model: "mat4 mat3", "m world objecttoworld modeltoworld localtoworld modeltransform";
        /// World space to view space.
        View: "mat4 mat3", "v camera cam worldtoview worldtocamera cameraview viewtransform";
        /// View space to clip space.
        Projection: "mat4", "p proj project persp perspective viewtoclip cameratoclip cameraprojection";
        /// Object space to view space.
        ModelView: "mat4 mat3", "mv viewmodel worldview modeltocamera";
        /// World space to clip space.
        ViewProjection: "mat4", "vp pv viewproj projview projectionview worldtoclip";
        /// Object space to clip space.
        ModelViewProjection: "mat4", "mvp pvm pmv modelviewproj worldviewproj worldviewprojection projmodelview transform matrix";
        /// For normals: to world space if the shaders have `model` and no `model_view`, and otherwise to view space.
        NormalMatrix: "mat3 mat4", "normal n nm modelviewnormal";
        /// View space to world space.
        InverseView: "mat4", "invview viewinverse viewinv viewmatrixinverse";
        /// Clip space to view space.
        InverseProjection: "mat4", "invproj invprojection projectioninverse projectionmatrixinverse";
        /// Normalised device coordinates to pixels.
        ViewportMatrix: "mat4", "viewport";
        /// Seconds since the scene's start.
        Time: "float", "t globaltime elapsedtime elapsed currenttime seconds frametime";
        /// The image's width and height in pixels. A `vec4` has 0, 0 before them.
        Resolution: "vec2 vec3 vec4 ivec2", "res viewport viewportsize screensize screen windowsize winsize winscale";
        /// The reciprocals of those two.
        InverseResolution: "vec2", "invresolution invviewport inverseviewport texelsize pixelsize";
        /// The image's width divided by its height.
        AspectRatio: "float", "aspect";
        /// The camera's position in world space.
        Eye: "vec3 vec4", "eyepos eyeposition viewpos viewposition camera campos camerapos cameraposition";
        /// The camera's x axis in world space.
        CameraRight: "vec3", "camright right";
        /// The camera's y axis in world space.
        CameraUp: "vec3", "camup up";
        /// The unit vector toward the sun: in view space if normals are, and otherwise in world space.
        LightDirection: "vec3 vec4", "lightdir sundir sundirection tolight";
        /// A distant point in that direction, in the same space.
        LightPosition: "vec3 vec4", "lightpos light sunpos sunposition";
        /// White.
        LightColor: "vec3 vec4", "lightcolour lightintensity lightdiffuse suncolor";
        /// The object's `color`.
        Color: "vec3 vec4", "colour col objectcolor basecolor diffuse diffusecolor materialcolor";
        /// A model's texture, or else a test image.
        Texture: "sampler2D", "tex diffuse diffusemap texturediffuse diffusetexture maintex maintexture sampler channel";
    }
}

/// The vertex, geometry and fragment stages.
pub(crate) const STAGE_COUNT: usize = 3;
/// For each stage, the extensions of its file, and then the words that can precede `.glsl`.
const STAGE_SPELLINGS: [[&str; 2]; STAGE_COUNT] = [
    ["vert vs vsh", "vert vs vertex v"],
    ["geom gs gsh geo", "geom gs geo geometry g"],
    ["frag fs fsh", "frag fs fragment f"],
];

/// Returns the texts that can follow a stem in the file name of the stage at `stage_index`.
pub(crate) fn list_stage_suffixes(stage_index: usize) -> impl Iterator<Item = String> {
    let [extensions, words] = STAGE_SPELLINGS[stage_index].map(|list| list.split(' '));
    extensions
        .map(|extension| format!(".{extension}"))
        .chain(words.flat_map(|word| [".", "_", "-"].map(|separator| format!("{separator}{word}.glsl"))))
}

/// Returns the stem, if `file_name` is that of a shader.
pub(crate) fn find_shader_stem(file_name: &str) -> Option<&str> {
    (0..STAGE_COUNT)
        .flat_map(list_stage_suffixes)
        .chain([".glsl".into()])
        .find_map(|suffix| file_name.strip_suffix(&suffix))
}

/// Keeps only letters and digits, in lower case.
fn normalize_name(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|character| character.to_ascii_lowercase()).collect()
}

/// Splits at underscores, at points, before a capital that follows a small letter, and before a digit.
fn split_words(name: &str) -> Vec<String> {
    let mut text = String::new();
    let mut previous = ' ';
    for character in name.replace("p3d", "sward").chars() {
        if previous.is_ascii_lowercase() && (character.is_ascii_uppercase() || character.is_ascii_digit()) {
            text.push(' ');
        }
        text.push(if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
        previous = character;
    }
    text.split_whitespace().map(String::from).collect()
}

/// Returns the normalised name, followed by its forms without prefixes and suffixes. For a member of a block or a
/// struct, the forms of the member's own name follow.
fn list_name_forms(name: &str) -> Vec<String> {
    let mut forms = Vec::new();
    for name in [Some(name), name.rsplit_once('.').map(|(_, member)| member)].into_iter().flatten() {
        let words = split_words(name);
        let prefix_count =
            words.iter().take(2).take_while(|word| PREFIXES.split(' ').any(|prefix| prefix == *word)).count();
        let mut stems = Vec::from_fn(prefix_count + 1, |start| words[start..].concat());
        // A name in one case, such as `APOS`, has no word boundary. A short remainder would match by accident.
        let remainders =
            PREFIXES.split(' ').filter_map(|prefix| words.first()?.strip_prefix(prefix).filter(|_| words.len() == 1));
        stems.extend(remainders.filter(|remainder| remainder.len() > 2).map(String::from));
        for stem in stems {
            let shorter: Vec<_> =
                SUFFIXES.split(' ').filter_map(|suffix| stem.strip_suffix(suffix)).map(String::from).collect();
            forms.push(stem);
            forms.extend(shorter);
        }
    }
    forms
}

/// Returns true if the names are equal but for case, punctuation and a prefix or suffix of `input_name`.
pub(crate) fn is_same_name(input_name: &str, data_name: &str) -> bool {
    list_name_forms(input_name).contains(&normalize_name(data_name))
}

/// Returns every name that `[bindings]` accepts as a value.
pub(crate) fn list_semantic_names() -> Vec<String> {
    let attributes = AttributeSemantic::VARIANTS.iter().map(ToString::to_string);
    attributes.chain(UniformSemantic::VARIANTS.iter().map(ToString::to_string)).collect()
}

fn format_table<T: Semantic>() -> String {
    let format_list = |list: &str| Vec::from_iter(list.split(' ').map(|item| format!("`{item}`"))).join(", ");
    let rows = T::VARIANTS.iter().map(|semantic| {
        let [types, aliases] = semantic.get_types_and_aliases().map(format_list);
        format!("| `{semantic}` | {types} | {aliases} | {} |\n", semantic.get_documentation().unwrap_or_default())
    });
    String::from_iter(["| Name | Types | Other names | Value |\n|---|---|---|---|\n".into()].into_iter().chain(rows))
}

/// Returns the Markdown reference of the conventional names.
pub fn generate_bindings_page() -> String {
    let [prefixes, suffixes] = [PREFIXES, SUFFIXES].map(|list| list.replace(' ', "`, `"));
    format!(
        "# Bindings\n\nThe inputs of a [plain shader](plain.md) bind by these names and types. This page is generated from \
         `src/conventions.rs` by `sward bindings`.\n\nCase and underscores do not matter. A member of a block or a struct \
         matches by its whole path, or by its own name. A name may have two of the prefixes `{prefixes}`, and one of the \
         suffixes `{suffixes}`.\n\n## Attributes\n\n{}\n## Uniforms\n\n{}",
        format_table::<AttributeSemantic>(),
        format_table::<UniformSemantic>(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_bind_in_any_case_and_with_prefixes() {
        for (name, type_name, expected) in [
            ("aPos", "vec2", Some(AttributeSemantic::Position)),
            ("APOS", "vec3", Some(AttributeSemantic::Position)),
            ("p3d_Vertex", "vec4", Some(AttributeSemantic::Position)),
            ("in_normal", "vec3", Some(AttributeSemantic::Normal)),
            ("in_texcoord_0", "vec2", Some(AttributeSemantic::Uv)),
            ("aPos", "int", None),
            ("velocity", "vec3", None),
        ] {
            assert_eq!(AttributeSemantic::from_name(name, Some(type_name)), expected, "{name}");
        }
        use UniformSemantic::*;
        for (name, type_name, expected) in [
            ("MVP", "mat4", Some(ModelViewProjection)),
            ("uMVPMatrix", "mat4", Some(ModelViewProjection)),
            ("VP", "mat4", Some(ViewProjection)),
            ("MV", "mat4", Some(ModelView)),
            ("modelViewMatrix", "mat4", Some(ModelView)),
            ("Matrices.projection", "mat4", Some(Projection)),
            ("normalMatrix", "mat3", Some(NormalMatrix)),
            ("iTime", "float", Some(Time)),
            ("u_resolution", "vec2", Some(Resolution)),
            ("viewPos", "vec3", Some(Eye)),
            ("light.position", "vec3", Some(LightPosition)),
            ("gWVP", "mat4", None),
            ("time", "vec3", None),
        ] {
            assert_eq!(UniformSemantic::from_name(name, Some(type_name)), expected, "{name}");
        }
    }
}

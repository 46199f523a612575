//! Every uniform that the host supplies, with its type. The shader that declares one documents its meaning.
//!
//! Users hold copies of the shaders, so the GLSL names are a public interface.

use crate::gl::{ShadowMap, Texture, UniformDeclaration, UniformKey};
use glam::{IVec2, Mat4, Vec2, Vec3, Vec4};
use std::rc::Rc;

macro_rules! declare_uniforms {
    ($($key:ident: $type:ty = $name:literal;)+) => {
        $(pub(crate) const $key: UniformKey<$type> = UniformKey::new($name);)+

        /// The table that each linked program's uniforms are validated against.
        pub(crate) const HOST_UNIFORMS: &[UniformDeclaration] = &[$($key.declaration),+];
    };
}

declare_uniforms! {
    // air/particle.glsl
    PARTICLE_SHAPE: i32 = "u_particle_shape";
    PARTICLE_COLOR: Vec3 = "u_particle_color";
    PARTICLE_RANGE: f32 = "u_particle_range";
    PARTICLE_DRIFT: Vec3 = "u_particle_drift";
    PARTICLE_EYE: Vec3 = "u_particle_eye";
    PARTICLE_VELOCITY: Vec3 = "u_particle_velocity";
    PARTICLE_SEED: u32 = "u_particle_seed";
    WATER_LEVEL: f32 = "u_water_level";

    // common/canopy.glsl
    LEAF_AREA: f32 = "u_leaf_area";
    OCCLUSION_LIMITS: Vec3 = "u_occlusion_limits";
    BLADE_LENGTH_RANGE: Vec2 = "u_blade_length_range";
    GRASS_COLOR: Vec3 = "u_grass_color";
    GRASS_DRYNESS: f32 = "u_grass_dryness";
    TRANSMISSION_TINT: Vec3 = "u_transmission_tint";
    FIELD_MIN: Vec2 = "u_field_min";
    FIELD_MAX: Vec2 = "u_field_max";
    LIGHTING_FADE_RANGE: Vec2 = "u_lighting_fade_range";

    // common/clouds.glsl
    CLOUDS: Rc<Texture> = "u_clouds";
    CLOUD_SHADOWS: Rc<Texture> = "u_cloud_shadows";
    CLOUD_ORIGIN: Vec2 = "u_cloud_origin";
    CLOUD_PERIOD: f32 = "u_cloud_period";
    CLOUD_ALTITUDE: f32 = "u_cloud_altitude";

    // common/shadow.glsl
    SHADOW_FROM_LOCAL: Mat4 = "u_shadow_from_local";
    SHADOW_MAX_DISTANCE: f32 = "u_shadow_max_distance";
    SHADOW_TEXEL: f32 = "u_shadow_texel";
    SHADOW_CONTRAST: f32 = "u_shadow_contrast";
    SHADOW_MAP: ShadowMap = "u_shadow_map";

    // grass/maps.glsl
    KIND_MASK: Rc<Texture> = "u_kind_mask";
    HEIGHT_MAP: Rc<Texture> = "u_height_map";
    COLOR_MAP: Rc<Texture> = "u_color_map";
    DIRECTION_MAP: Rc<Texture> = "u_direction_map";
    MAP_TRANSFORM: Vec3 = "u_map_transform";
    ROOT_SURFACES: Rc<Texture> = "u_root_surfaces";
    COMBED_LEAN: f32 = "u_combed_lean";

    // common/emit.glsl
    CAPTURES_ROOTS: bool = "u_captures_roots";

    // common/sky.glsl
    TO_SUN: Vec3 = "u_to_sun";
    SUNLIGHT: Vec3 = "u_sunlight";
    SKYLIGHT: Vec3 = "u_skylight";
    GROUND_BOUNCE_LIGHT: Vec3 = "u_ground_bounce_light";
    SKY: Rc<Texture> = "u_sky";
    EXPOSURE: f32 = "u_exposure";
    BACKGROUND: Vec4 = "u_background";
    FOG_DISTANCE: f32 = "u_fog_distance";
    HORIZON: f32 = "u_horizon";

    // common/sunlight.glsl
    HILL_SHADOWS: Rc<Texture> = "u_hill_shadows";
    HILLS_REPEAT: bool = "u_hills_repeat";
    FAR_MAP: ShadowMap = "u_far_map";
    FAR_FROM_LOCAL: Mat4 = "u_far_from_local";
    FAR_TEXEL: f32 = "u_far_texel";

    // common/terrain.glsl
    TERRAIN: Rc<Texture> = "u_terrain";
    TERRAIN_GRID: Vec4 = "u_terrain_uv_transform";
    TERRAIN_ORIGIN: Vec2 = "u_terrain_origin";
    RELIEF: f32 = "u_relief";
    MASK: Rc<Texture> = "u_mask";
    MASK_GRID: Vec4 = "u_mask_uv_transform";

    // common/view.glsl
    CLIP_FROM_LOCAL: Mat4 = "u_clip_from_local";
    EYE: Vec3 = "u_eye";
    VIEWPORT_PX: Vec2 = "u_viewport_px";
    FOCAL_PX: f32 = "u_focal_px";
    DETAIL_CLIP_FROM_LOCAL: Mat4 = "u_detail_clip_from_local";
    DETAIL_EYE: Vec3 = "u_detail_eye";
    DETAIL_RIGHT: Vec3 = "u_detail_right";
    DETAIL_UP: Vec3 = "u_detail_up";
    ORIGIN: Vec3 = "u_origin";
    TIME: f32 = "u_time";

    // common/wind.glsl
    WIND: Rc<Texture> = "u_wind";
    WIND_DIRECTION: Vec2 = "u_wind_direction";
    WIND_STRENGTH: f32 = "u_wind_strength";
    WIND_PERIOD: Vec2 = "u_wind_period";
    WIND_OFFSET: Vec2 = "u_wind_offset";
    GUST_DISTANCE: f32 = "u_gust_distance";
    FLUTTER_PHASE: f32 = "u_flutter_phase";

    // curves/coverage.glsl
    FRINGE_PX: f32 = "u_fringe_px";

    // curves/curve.vert
    FLEXIBILITY: f32 = "u_flexibility";

    // curves/line.geom
    ROUND_CAPS: bool = "u_round_caps";

    // curves/span.glsl
    SEGMENTS: i32 = "u_segments";
    INSTANCES_PER_SPAN: i32 = "u_pieces";
    MAX_CHORD_ERROR: Vec2 = "u_max_chord_error";

    // curves/tube.geom
    SIDES: i32 = "u_sides";

    // effects/*.frag
    EFFECT_IMAGE: Rc<Texture> = "u_effect_image";
    EFFECT_DEPTH: Rc<Texture> = "u_effect_depth";
    EFFECT_GLOW: Rc<Texture> = "u_effect_glow";
    GLOW_STRENGTHS: Vec2 = "u_glow_strengths";
    DEFOCUS_TRANSFORM: Vec2 = "u_defocus_transform";

    // grass/limits.glsl
    GROWTH_LIMITS: Vec4 = "u_growth_limits";

    // grass/blade.vert
    PLANT_LENGTH_RANGE: Vec2 = "u_plant_length_range";
    PLANT_WIDTH: f32 = "u_plant_width";
    PLANT_COLOR: Vec3 = "u_plant_color";
    PLANT_DRYNESS: f32 = "u_plant_dryness";
    PATCHINESS: f32 = "u_patchiness";
    PLANT_SEGMENTS: f32 = "u_plant_segments";
    SHORT_PLANT_DETAIL: f32 = "u_short_plant_detail";
    INSTANCES_PER_PLANT: i32 = "u_instances_per_plant";
    FADING_FRACTION: f32 = "u_fading_fraction";
    MIN_PROJECTED_WIDTH: f32 = "u_min_projected_width";

    // grass/clump.glsl
    GRASS_SEED: u32 = "u_grass_seed";
    CLUMP_SIZE: f32 = "u_clump_size";
    CLUMP_CELL: IVec2 = "u_clump_cell";
    CLUMP_OFFSET: Vec2 = "u_clump_offset";

    // grass/flower.geom
    PETALS: i32 = "u_petals";

    // grass/on_ground.glsl
    TILE_SIZE: f32 = "u_tile_side";
    ROOTS_PER_TILE: f32 = "u_roots_per_tile";
    IN_GRID: bool = "u_in_grid";
    GRASS_RANGE: f32 = "u_grass_range";

    // grass/on_mesh.glsl
    MESH_ROOTS_ORIGIN: Vec3 = "u_mesh_roots_origin";

    // grass/root.glsl
    ALIGN: f32 = "u_align";

    // grass/spine.glsl
    INVERSE_STIFFNESS: f32 = "u_inverse_stiffness";
    MAX_WIDTH_PX: f32 = "u_widest_px";

    // grass/stalk.glsl
    HEAD_SIZE: f32 = "u_head_size";
    IS_MAIN_LAYER: bool = "u_is_main_layer";
    HEAD_COLOR: Vec3 = "u_head_color";

    // grass/touch.glsl
    STROKES: Rc<Texture> = "u_strokes";
    TRAMPLE_FALLOFF: f32 = "u_trample_falloff";

    // ground/ground.frag
    GRAIN: Rc<Texture> = "u_grain";

    // ground/ground.vert
    SOIL_COLOR: Vec3 = "u_soil_color";
    SOIL_IS_HIDDEN: bool = "u_soil_is_hidden";
    UNTEXTURED_GROUND_RANGE: Vec2 = "u_untextured_range";
    GROUND_FADE_RANGE: Vec2 = "u_ground_fade_range";

    // inspect/watch.frag
    WATCH_RANGE: Vec2 = "u_watch_range";

    // sky/sky.frag
    GLARE_COLOR: Vec3 = "u_glare_color";

    // sky/sky.vert
    CLOUD_LIT: Vec3 = "u_cloud_lit";
    CLOUD_SHADED: Vec3 = "u_cloud_shaded";

    // sky/layered.frag
    CLOUD_BILLOWS: Rc<Texture> = "u_cloud_billows";
    CLOUD_DEPTH: f32 = "u_cloud_depth";
    MOUNTAINS: Rc<Texture> = "u_mountains";
    MOUNTAIN_SLOPE: f32 = "u_mountain_slope";
    STAR_RADIANCE: f32 = "u_star_radiance";
    IS_MOONLIT: bool = "u_is_moonlit";
    ENVIRONMENT: Rc<Texture> = "u_environment";
    ENVIRONMENT_TRANSFORM: Vec2 = "u_environment_transform";

    // solid/probe.glsl
    PROBES: Rc<Texture> = "u_probes";
    PROBE_DEPTHS: Rc<Texture> = "u_probe_depths";
    HAS_PROBES: bool = "u_has_probes";
    SHADOW_SPHERES: Mat4 = "u_shadow_spheres";
    PROBE: Vec4 = "u_probe";
    PROBE_DEPTH_TRANSFORM: Vec2 = "u_probe_depth_transform";
    IOR: f32 = "u_refractive_index";

    // trees/*
    TREE_COLOR: Vec3 = "u_tree_color";
    LEAF_SIZE: Vec2 = "u_tree_leaf_size";

    // water/*
    WATER_COLOR: Vec3 = "u_water_color";
    WATER_REFLECTION: Rc<Texture> = "u_water_reflection";
    REFLECTION_FROM_LOCAL: Mat4 = "u_reflection_from_local";
    IS_EXPORT: bool = "u_is_export";

    // solid/solid.frag
    SKYLIGHT_GRADIENT_X: Vec3 = "u_skylight_gradient_x";
    SKYLIGHT_GRADIENT_Z: Vec3 = "u_skylight_gradient_z";
    COLOR: Vec3 = "u_color";
    TEXTURE: Rc<Texture> = "u_texture";
    TEXTURED: bool = "u_textured";
    EMISSION: Vec3 = "u_emission";
    MATERIAL_WEIGHTS: Vec3 = "u_material_weights";
    ROUGHNESS: f32 = "u_roughness";
    OPACITY: f32 = "u_opacity";
    EMISSION_TEXTURE: Rc<Texture> = "u_emission_texture";
    IS_UNLIT: bool = "u_is_unlit";
    IS_EMISSION_TEXTURED: bool = "u_is_emission_textured";
    MAX_FACET_ERROR: f32 = "u_max_facet_error";
    LAMP: Vec4 = "u_light_sphere";
    LAMP_FACING: Vec3 = "u_light_direction";
    LAMP_POWER: Vec3 = "u_light_power";
    LAMP_BOUNCE: Vec3 = "u_light_bounce";

    // solid/solid.vert
    LOCAL_FROM_MESH: Mat4 = "u_local_from_mesh";
}

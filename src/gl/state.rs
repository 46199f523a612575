use super::Gl;
use glow::HasContext;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum DepthMode {
    #[default]
    TestAndWrite,
    TestOnly,
    Disabled,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum CullMode {
    #[default]
    Disabled,
    Back,
    Front,
}

/// A blended fragment's colour is first multiplied by its alpha.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum BlendMode {
    #[default]
    Disabled,
    Alpha,
    Additive,
}

/// All the fixed-function state that a draw call depends on, so that none is inherited from an earlier one.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct RasterState {
    pub(crate) depth_mode: DepthMode,
    pub(crate) cull_mode: CullMode,
    pub(crate) blend_mode: BlendMode,
    /// Draws only the edges of triangles, with a depth offset toward the eye.
    pub(crate) is_wireframe: bool,
}

impl RasterState {
    pub(crate) fn apply_state(self, gl: &Gl) {
        let capabilities = [
            (glow::DEPTH_TEST, self.depth_mode != DepthMode::Disabled),
            (glow::CULL_FACE, self.cull_mode != CullMode::Disabled),
            (glow::BLEND, self.blend_mode != BlendMode::Disabled),
            (glow::POLYGON_OFFSET_LINE, self.is_wireframe),
            (glow::SCISSOR_TEST, false),
        ];
        unsafe {
            for (capability, is_enabled) in capabilities {
                if is_enabled { gl.api.enable(capability) } else { gl.api.disable(capability) }
            }
            gl.api.cull_face(if self.cull_mode == CullMode::Front { glow::FRONT } else { glow::BACK });
            let destination_factor =
                if self.blend_mode == BlendMode::Additive { glow::ONE } else { glow::ONE_MINUS_SRC_ALPHA };
            gl.api.blend_func_separate(glow::SRC_ALPHA, destination_factor, glow::ONE, glow::ONE_MINUS_SRC_ALPHA);
            gl.api.polygon_mode(glow::FRONT_AND_BACK, if self.is_wireframe { glow::LINE } else { glow::FILL });
            gl.api.polygon_offset(-1.0, -2.0);
            gl.api.depth_func(glow::LEQUAL);
            gl.api.depth_mask(self.depth_mode == DepthMode::TestAndWrite);
        }
    }
}

use glam::{DMat3, DMat4, DQuat, DVec2, DVec3, UVec2};

/// A pinhole camera. In view space it looks along -z with +y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The position in world space.
    pub eye: DVec3,
    /// The rotation from view space to world space.
    pub(crate) orientation: DQuat,
    /// Vertical field of view, in degrees.
    pub fov: f64,
}

/// A thin lens, which blurs what is nearer or farther than its plane of focus.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lens {
    /// In metres. 0 is a pinhole.
    pub(crate) radius: f64,
    /// Along the view direction, in metres.
    pub(crate) focus_distance: f64,
}

impl Camera {
    /// Creates a camera with no roll. When it looks straight up or down, world +x is to the right.
    pub(crate) fn look_at(eye: DVec3, target: DVec3, fov: f64) -> Self {
        let back = (eye - target).normalize_or(DVec3::Z);
        let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
        Self { eye, orientation: DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)), fov }
    }

    /// Takes the position and orientation from a camera-to-world matrix, ignoring its scale.
    pub(crate) fn from_matrix(world_from_view: DMat4, fov: f64) -> Self {
        let back = world_from_view.z_axis.truncate().normalize();
        let right = world_from_view.y_axis.truncate().cross(back).normalize();
        let orientation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
        Self { eye: world_from_view.w_axis.truncate(), orientation, fov }
    }

    pub(crate) fn get_forward(&self) -> DVec3 {
        self.orientation * DVec3::NEG_Z
    }

    /// Returns the unit direction through `position_px`, measured from the top left of an image of `size` pixels.
    pub fn unproject_pixel(&self, position_px: DVec2, size: UVec2) -> DVec3 {
        let offset_px = position_px - size.as_dvec2() / 2.0;
        (self.orientation * DVec3::new(offset_px.x, -offset_px.y, -self.get_focal_length_px(size.y))).normalize()
    }

    /// Returns `point` in pixels from the top left of the image, or `None` if it is behind the camera.
    pub(crate) fn project_point(&self, point: DVec3, size: UVec2) -> Option<DVec2> {
        let view_point = self.orientation.inverse() * (point - self.eye);
        (view_point.z < 0.0 && view_point.is_finite()).then(|| {
            size.as_dvec2() / 2.0
                + DVec2::new(-view_point.x, view_point.y) * self.get_focal_length_px(size.y) / view_point.z
        })
    }

    /// Returns half the image plane's height at unit distance.
    pub(crate) fn get_tan_half_fov(&self) -> f64 {
        (self.fov.to_radians() / 2.0).tan()
    }

    /// Returns the pixels that one unit covers at unit distance.
    pub(crate) fn get_focal_length_px(&self, height_px: u32) -> f64 {
        f64::from(height_px) / 2.0 / self.get_tan_half_fov()
    }

    pub(crate) fn compute_clip_from_world(&self, aspect: f64, near: f64, far: f64) -> DMat4 {
        glam::dcamera::rh::proj::opengl::perspective(self.fov.to_radians(), aspect, near, far)
            * self.compute_view_from_world()
    }

    pub(crate) fn compute_view_from_world(&self) -> DMat4 {
        DMat4::from_quat(self.orientation.inverse()) * DMat4::from_translation(-self.eye)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::dvec3;

    #[test]
    fn target_projects_to_the_image_center() {
        for target in [dvec3(3.0, 1.0, -4.0), dvec3(1.0, -5.0, 2.0), dvec3(1.0, 9.0, 2.0)] {
            let camera = Camera::look_at(dvec3(1.0, 2.0, 2.0), target, 60.0);
            let ndc = camera.compute_clip_from_world(1.5, 0.1, 100.0).project_point3(target);
            assert!(ndc.truncate().length() < 1e-9 && ndc.z.abs() < 1.0, "{ndc}");
        }
    }

    #[test]
    fn field_of_view_is_vertical() {
        let camera = Camera::look_at(DVec3::ZERO, DVec3::NEG_Z, 90.0);
        let corner = camera.compute_clip_from_world(2.0, 0.1, 100.0).project_point3(dvec3(2.0, 1.0, -1.0));
        assert!(corner.truncate().abs_diff_eq(glam::DVec2::ONE, 1e-9));
    }
}

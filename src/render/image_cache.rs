//! The textures of the images that users give to their own samplers.

use crate::gl::{DeviceProfile, Gl, Texture};
use crate::world::plain::create_test_image;
use image::RgbaImage;
use std::cell::{OnceCell, RefCell};
use std::rc::{Rc, Weak};

#[derive(Default)]
pub(crate) struct ImageCache {
    textures: RefCell<Vec<(Weak<RgbaImage>, Rc<Texture>)>>,
    test_texture: OnceCell<Rc<Texture>>,
}

impl ImageCache {
    /// Without an `image`, returns a test image.
    pub(crate) fn get_texture(&self, gl: &Gl, profile: &DeviceProfile, image: Option<&Rc<RgbaImage>>) -> Rc<Texture> {
        let upload_image =
            |image: &RgbaImage| Rc::new(Texture::from_raw_image(gl, image).with_mipmaps(profile.mipmap_filter));
        let Some(image) = image else {
            return self.test_texture.get_or_init(|| upload_image(&create_test_image())).clone();
        };
        let mut textures = self.textures.borrow_mut();
        textures.retain(|(image, _)| image.strong_count() > 0);
        match textures.iter().find(|(other, _)| other.as_ptr() == Rc::as_ptr(image)) {
            Some((_, texture)) => texture.clone(),
            None => textures.push_mut((Rc::downgrade(image), upload_image(image))).1.clone(),
        }
    }
}

//! Streams triangles, lines and points to a mesh file.

use super::glb::GlbEncoder;
use super::obj::ObjEncoder;
use super::ply::PlyEncoder;
use super::shards::ShardAssignment;
use super::{ExportError, get_lowercase_extension};
use crate::geometry::{PlantParameters, Vertex, VertexWelder, hash_u64};
use crate::io::AtomicFile;
use crate::shading::Material;
use glam::{DVec3, Vec3};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The number of primitives that one thread prepares while another encodes the previous ones.
const CHUNK_SIZE: usize = 8192;

/// A vertex of a primitive.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub(super) vertex: Vertex,
    /// Only corners of the same shard weld.
    pub(super) shard_index: usize,
    /// Its index in the slices of [`VertexExtras`].
    pub(super) source_index: u32,
}

/// What only a `.glb` keeps of a batch. Each slice has one entry for each vertex.
#[derive(Clone, Copy, Default)]
pub(crate) struct VertexExtras<'a> {
    /// With the root of each vertex's plant, relative to the batch's origin.
    pub(crate) plants: Option<(PlantParameters, &'a [Vec3])>,
    /// For each frame of a looping animation, how far each vertex has moved.
    pub(crate) morph_offsets: &'a [Vec<Vec3>],
    /// That animation's frames per second.
    pub(crate) frame_rate: f64,
}

/// Places one copy of an object.
#[derive(Clone, Copy)]
pub(crate) struct InstanceTransform {
    pub(crate) translation: DVec3,
    pub(crate) rotation: glam::Quat,
    pub(crate) scale: f32,
}

/// The writer of one mesh format. It welds shared vertices within and between consecutive batches.
pub(super) trait MeshEncoder: Send {
    fn begin_object(&mut self, name: &str, material: &Material);
    /// `corners` are one point, line or triangle, with positions relative to `origin`. `bytes` go to the file.
    fn write_primitive(
        &mut self,
        origin: DVec3,
        corners: &[Corner],
        extras: &VertexExtras,
        bytes: &mut Vec<u8>,
    ) -> io::Result<()>;

    /// Draws the latest object once for each of `instances`, in place of once at its origin. Only a `.glb` can.
    fn set_instances(&mut self, _instances: Vec<InstanceTransform>) {}
    fn end_batch(&mut self);
    /// Called after the last corner of a shard.
    fn free_shard(&mut self, shard_index: usize);
    /// Returns the files that the mesh refers to.
    fn write_trailer(&mut self, writer: &mut dyn Write) -> io::Result<Vec<SidecarFile>>;
}

/// A file in the same directory as the mesh.
pub(super) struct SidecarFile {
    pub(super) name: String,
    pub(super) bytes: Vec<u8>,
}

/// An `.obj`, `.glb` or `.ply` file that is being written.
pub(crate) struct MeshFile {
    file: AtomicFile,
    path: PathBuf,
    encoder: Box<dyn MeshEncoder>,
    /// The hashes of the object's primitives in this batch and the previous one.
    recent_primitives: VertexWelder<u64>,
    /// The number of primitives written so far.
    pub(crate) primitive_count: usize,
}

impl MeshFile {
    pub(crate) fn create(path: &Path) -> Result<Self, ExportError> {
        let encoder: Box<dyn MeshEncoder> = match get_lowercase_extension(path).as_str() {
            "obj" => Box::new(ObjEncoder::new(path)),
            "glb" => Box::new(GlbEncoder::default()),
            "ply" => Box::new(PlyEncoder::default()),
            _ => {
                return Err(ExportError::UnknownExtension { path: path.into(), expected: ".obj, .glb, .ply or .hair" });
            }
        };
        Ok(Self {
            file: AtomicFile::create(path)?,
            path: path.into(),
            encoder,
            recent_primitives: VertexWelder::default(),
            primitive_count: 0,
        })
    }

    pub(crate) fn begin_object(&mut self, name: &str, material: &Material) {
        self.encoder.begin_object(name, material);
        self.recent_primitives = VertexWelder::default();
    }

    pub(crate) fn set_instances(&mut self, instances: Vec<InstanceTransform>) {
        self.encoder.set_instances(instances);
    }

    /// Appends unindexed primitives of `vertices_per_primitive` vertices each, with positions relative to `origin`.
    pub(crate) fn add_batch(
        &mut self,
        origin: DVec3,
        vertices_per_primitive: usize,
        vertices: impl Iterator<Item = Vertex> + Send,
        extras: VertexExtras,
    ) -> Result<(), ExportError> {
        let mut corners =
            vertices.zip(0..).map(|(vertex, source_index)| Corner { vertex, shard_index: 0, source_index });
        let mut input = Vec::new();
        self.write_batch(origin, vertices_per_primitive, extras, |chunk, recent_primitives| {
            input.clear();
            input.extend(corners.by_ref().take(CHUNK_SIZE * vertices_per_primitive));
            for primitive in input.chunks_exact_mut(vertices_per_primitive) {
                chunk.add_primitive(primitive, recent_primitives);
            }
            !input.is_empty()
        })
    }

    /// Appends indexed triangles. `get_vertex` returns a vertex with its position relative to `origin`.
    pub(crate) fn add_triangles(
        &mut self,
        origin: DVec3,
        triangles: &[[u32; 3]],
        shards: &ShardAssignment,
        get_vertex: impl Fn(u32) -> Vertex + Sync,
    ) -> Result<(), ExportError> {
        let mut remaining_corners = vec![0usize; shards.shard_count];
        for &index in triangles.as_flattened() {
            remaining_corners[shards.get_shard_index(index)] += 1;
        }
        let mut inputs = triangles.chunks(CHUNK_SIZE);
        self.write_batch(origin, 3, VertexExtras::default(), |chunk, recent_primitives| {
            let Some(input) = inputs.next() else { return false };
            for triangle in input {
                let mut corners = triangle.map(|index| Corner {
                    vertex: get_vertex(index),
                    shard_index: shards.get_shard_index(index),
                    source_index: index,
                });
                chunk.add_primitive(&mut corners, recent_primitives);
                // Only consecutive repeats are removed from a mesh, so that this table stays small.
                recent_primitives.end_batch();
                for Corner { shard_index, .. } in corners {
                    remaining_corners[shard_index] -= 1;
                    if remaining_corners[shard_index] == 0 {
                        chunk.finished_shards.push(shard_index);
                    }
                }
            }
            true
        })
    }

    /// Encodes chunks until `fill_chunk` returns false. Meanwhile another thread writes the previous chunk's bytes and
    /// fills the next chunk.
    fn write_batch(
        &mut self,
        origin: DVec3,
        vertices_per_primitive: usize,
        extras: VertexExtras,
        mut fill_chunk: impl FnMut(&mut Chunk, &mut VertexWelder<u64>) -> bool + Send,
    ) -> Result<(), ExportError> {
        let Self { file, encoder, recent_primitives, primitive_count, .. } = self;
        let [mut chunk, mut next_chunk] = [Chunk::default(), Chunk::default()];
        let [mut bytes, mut previous_bytes] = [Vec::new(), Vec::new()];
        file.append_with(|writer| {
            let mut has_chunk = fill_chunk(&mut chunk, recent_primitives);
            while has_chunk {
                *primitive_count += chunk.corners.len() / vertices_per_primitive;
                let mut encode_chunk = || -> io::Result<()> {
                    for primitive in chunk.corners.chunks(vertices_per_primitive) {
                        encoder.write_primitive(origin, primitive, &extras, &mut bytes)?;
                    }
                    chunk.corners.clear();
                    chunk.finished_shards.drain(..).for_each(|shard_index| encoder.free_shard(shard_index));
                    Ok(())
                };
                let mut fill_result = Ok(false);
                rayon::in_place_scope(|scope| {
                    scope.spawn(|_| {
                        fill_result =
                            writer.write_all(&previous_bytes).map(|()| fill_chunk(&mut next_chunk, recent_primitives));
                    });
                    encode_chunk()
                })?;
                has_chunk = fill_result?;
                previous_bytes.clear();
                std::mem::swap(&mut bytes, &mut previous_bytes);
                std::mem::swap(&mut chunk, &mut next_chunk);
            }
            writer.write_all(&previous_bytes)
        })?;
        encoder.end_batch();
        recent_primitives.end_batch();
        Ok(())
    }

    /// Completes the file and moves it to its destination.
    pub(crate) fn commit_file(mut self) -> Result<(), ExportError> {
        (self.primitive_count > 0).ok_or(ExportError::Empty)?;
        let mut sidecars = Vec::new();
        self.file.append_with(|writer| {
            sidecars = self.encoder.write_trailer(writer)?;
            writer.flush()
        })?;
        // No file is replaced until all of them have been written and checked.
        let mut files = vec![self.file];
        for SidecarFile { name, bytes } in sidecars {
            let file = files.push_mut(AtomicFile::create(&self.path.with_file_name(name))?);
            file.append_with(|writer| writer.write_all(&bytes).and_then(|()| writer.flush()))?;
        }
        Ok(files.into_iter().try_for_each(|file| file.commit_with(|_| Ok(())))?)
    }
}

/// Primitives that are ready to encode.
#[derive(Default)]
struct Chunk {
    corners: Vec<Corner>,
    /// The shards that no later chunk uses.
    finished_shards: Vec<usize>,
}

impl Chunk {
    /// Skips a non-finite primitive, a degenerate triangle such as one at a tube's tip, and a repeated primitive,
    /// which Blender would drop.
    fn add_primitive(&mut self, primitive: &mut [Corner], recent_primitives: &mut VertexWelder<u64>) {
        if is_degenerate(primitive) || !primitive.iter().all(|corner| corner.vertex.is_finite()) {
            return;
        }
        for corner in &mut *primitive {
            // Adding zero converts -0 to 0, so that the two weld.
            corner.vertex.position += 0.0;
        }
        let mut is_new = false;
        recent_primitives.get_or_insert_index(hash_primitive(primitive), || is_new = true);
        if is_new {
            orient_primitive(primitive);
            self.corners.extend_from_slice(primitive);
        }
    }
}

/// Hashes the positions and colours. A sum does not depend on the winding, and 64 bits make a collision negligible.
fn hash_primitive(primitive: &[Corner]) -> u64 {
    let hash_corner = |corner: &Corner| {
        let color = quantize_values(corner.vertex.albedo.to_array(), 255.0).map(i32::cast_unsigned);
        let words: [u64; 3] = bytemuck::cast([corner.vertex.position.to_array().map(f32::to_bits), color]);
        words.into_iter().fold(0, |hash, word| hash_u64(hash ^ word))
    };
    primitive.iter().map(hash_corner).fold(0, u64::wrapping_add)
}

fn is_degenerate(primitive: &[Corner]) -> bool {
    let [a, b, c] = primitive else { return false };
    let [a, b, c] = [a, b, c].map(|corner| corner.vertex.position);
    a == b || b == c || c == a
}

/// Normalises the normals, and replaces a zero one with the geometric normal. Shaders emit two-sided surfaces in either
/// winding, but other renderers require the normals to be on the side that the winding faces.
fn orient_primitive(primitive: &mut [Corner]) {
    let mut geometric_normal = match primitive {
        [a, b, c] => {
            let [a, b, c] = [a, b, c].map(|corner| corner.vertex.position);
            let area_vector = (b - a).as_dvec3().cross((c - a).as_dvec3());
            area_vector.normalize_or(DVec3::Y).as_vec3()
        }
        _ => Vec3::Y,
    };
    for Corner { vertex, .. } in &mut *primitive {
        vertex.normal = vertex.normal.normalize_or(geometric_normal);
    }
    if primitive.len() < 3 {
        return;
    }
    if primitive.iter().map(|corner| corner.vertex.normal.dot(geometric_normal)).sum::<f32>() < 0.0 {
        primitive.swap(1, 2);
        geometric_normal = -geometric_normal;
    }
    for Corner { vertex, .. } in primitive {
        // The margin survives the quantisation of normals.
        const MIN_COSINE: f32 = 0.05;
        let cosine = vertex.normal.dot(geometric_normal);
        if cosine < MIN_COSINE {
            vertex.normal = (vertex.normal + (MIN_COSINE - cosine) * geometric_normal).normalize_or(geometric_normal);
        }
    }
}

/// Vertices with equal keys are one vertex in a format that has one index for all attributes.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct WeldKey {
    position_bits: [u32; 3],
    normal: [i32; 3],
    uv: [i32; 2],
    albedo: [i32; 3],
}

impl WeldKey {
    pub(super) fn new(&Vertex { position, normal, uv, albedo }: &Vertex) -> Self {
        Self {
            position_bits: bytemuck::cast(position),
            normal: quantize_values(normal.to_array(), 50.0),
            uv: quantize_values(uv.to_array(), 1e5),
            albedo: quantize_values(albedo.to_array(), 1e3),
        }
    }
}

/// Rounds to multiples of `1 / scale`. Vertices at one position weld if their quantised attributes are equal.
pub(super) fn quantize_values<const N: usize>(values: [f32; N], scale: f32) -> [i32; N] {
    values.map(|value| (value * scale + 0.5f32.copysign(value)) as i32)
}

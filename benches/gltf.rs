//! Times loading a `.glb` of a million triangles, against the `gltf` crate's `import`.
//!
//! That import only reads the file, so the crate is also timed reading the accessors into vectors, as any user must.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use sward::formats::AssetDirectory;

const RUN_COUNT: usize = 21;
/// A grid with this many cells a side has a million triangles.
const CELL_COUNT: usize = 708;

fn write_grid(directory: &Path) {
    let side = CELL_COUNT + 1;
    let vertices = (0..side * side).map(|index| {
        let [u, v] = [index % side, index / side].map(|coordinate| coordinate as f32 / CELL_COUNT as f32);
        format!("v {u} {} {v}\nvt {u} {v}\n", 0.05 * (20.0 * u * v).sin())
    });
    let faces = (0..CELL_COUNT * CELL_COUNT).map(|cell| {
        let first = 1 + cell + cell / CELL_COUNT;
        format!(
            "f {}\n",
            [first, first + side, first + side + 1, first + 1].map(|index| format!("{index}/{index}")).join(" ")
        )
    });
    std::fs::write(directory.join("grid.obj"), String::from_iter(vertices.chain(faces))).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_sward"))
        .current_dir(directory)
        .args(["export", "grid.obj", "-o", "grid.glb"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn read_accessors(path: &Path) {
    let (document, buffers, _) = gltf::import(path).unwrap();
    for primitive in document.meshes().flat_map(|mesh| mesh.primitives()) {
        let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
        black_box((
            Vec::from_iter(reader.read_positions().unwrap()),
            Vec::from_iter(reader.read_normals().unwrap()),
            Vec::from_iter(reader.read_tex_coords(0).unwrap().into_f32()),
            Vec::from_iter(reader.read_colors(0).unwrap().into_rgb_f32()),
            Vec::from_iter(reader.read_indices().unwrap().into_u32()),
        ));
    }
}

fn main() {
    let directory = tempfile::tempdir().unwrap();
    write_grid(directory.path());
    let path = directory.path().join("grid.glb");
    let load_model = || AssetDirectory::from_path(directory.path()).load_model("grid.glb".as_ref()).unwrap();
    println!("{} triangles", load_model().mesh.triangles.len());
    let cases: [(&str, &dyn Fn()); 3] = [
        ("gltf::import", &|| drop(black_box(gltf::import(&path).unwrap()))),
        ("gltf::import and its readers", &|| read_accessors(&path)),
        ("sward", &|| drop(black_box(load_model()))),
    ];
    let mut seconds = [(); 3].map(|()| Vec::new());
    for _ in 0..RUN_COUNT {
        for ((_, run_case), samples) in cases.iter().zip(&mut seconds) {
            let start = Instant::now();
            run_case();
            samples.push(start.elapsed().as_secs_f64());
        }
    }
    let medians = seconds.map(|mut samples| *samples.select_nth_unstable_by(RUN_COUNT / 2, f64::total_cmp).1);
    for ((name, _), median) in cases.iter().zip(medians) {
        println!("{name:30} {:6.1} ms  {:.2} of the first", 1e3 * median, median / medians[0]);
    }
}

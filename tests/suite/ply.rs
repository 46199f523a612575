//! The PLY importer.

use crate::support::{import_bytes, list_positions};
use glam::Vec3;

const HEADER: &str = "element vertex 4\nproperty float x\nproperty float y\nproperty double z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n\
                      element face 1\nproperty list uchar int vertex_indices\nend_header\n";
const ROWS: &str = "0 0 0 255 0 0\n2 0 0 255 0 0\n2 1 0 255 0 0\n0 1 0 0 188 0\n4 0 1 2 3\n";

fn format_ascii() -> String {
    format!("ply\nformat ascii 1.0\ncomment ünïcode\n{HEADER}{ROWS}")
}

fn encode_binary(is_big_endian: bool) -> Vec<u8> {
    let mut bytes = format!("ply\nformat binary_{}_endian 1.0\n{HEADER}", if is_big_endian { "big" } else { "little" })
        .into_bytes();
    for (index, token) in ROWS.split_whitespace().enumerate() {
        let value: f64 = token.parse().unwrap();
        let mut field = match (index, index % 6) {
            (25.., _) => (value as i32).to_le_bytes().to_vec(),
            (24, _) | (_, 3..) => vec![value as u8],
            (_, 2) => value.to_le_bytes().to_vec(),
            _ => (value as f32).to_le_bytes().to_vec(),
        };
        if is_big_endian {
            field.reverse();
        }
        bytes.extend(field);
    }
    bytes
}

#[test]
fn every_encoding_gives_the_same_mesh() {
    let text = format_ascii();
    let texts = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \n\n"),
        text.replace(' ', "\t"),
        format!("\u{feff}{text}"),
        text.trim_end().into(),
        text,
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([false, true].map(encode_binary)) {
        let mesh = import_bytes("a.ply", bytes).unwrap().mesh;
        assert_eq!((mesh.triangles.len(), mesh.compute_area()), (2, 2.0));
        assert!(mesh.vertices[0].albedo == Vec3::X && (mesh.vertices[3].albedo.y - 0.5).abs() < 0.005);
    }
}

#[test]
fn edges_become_strands() {
    let text = format_ascii().replace(
        "face 1\nproperty list uchar int vertex_indices",
        "edge 2\nproperty int vertex1\nproperty int vertex2",
    );
    let model = import_bytes("a.ply", text.replace("4 0 1 2 3", "0 1\n1 2")).unwrap();
    assert_eq!(list_positions(&model), [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.0, 0.0]]);
}

#[test]
fn invalid_files_name_their_fault() {
    for (pattern, replacement, expected) in [
        ("4 0 1 2 3", "4 0 1 2 4", "line 18: the index 4"),
        ("4 0 1 2 3", "4 0 1", "truncated"),
        ("2 1 0", "2 1,5 0", "`1,5` is not a number"),
        ("2 1 0", "2 nan 0", "line 16"),
        ("vertex 4", "vertex 4000000000", "truncated"),
        ("double", "quad", "line 7: `quad`"),
        ("float x", "float w", "x, y and z"),
    ] {
        let error = import_bytes("a.ply", format_ascii().replace(pattern, replacement)).expect_err(replacement);
        assert!(error.contains(expected), "{error}");
    }
    let bytes = encode_binary(false);
    assert!((0..bytes.len()).all(|length| import_bytes("a.ply", &bytes[..length]).is_err()));
}

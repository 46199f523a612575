//! The shaders and scenes are embedded in the binary, so a change to them must rebuild it.

fn main() {
    println!("cargo::rerun-if-changed=glsl");
    println!("cargo::rerun-if-changed=assets");
}

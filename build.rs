//! Rebuilds the crate when an embedded shader or model changes.

fn main() {
    println!("cargo::rerun-if-changed=shaders");
}

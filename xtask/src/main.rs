//! This repository's chores: `cargo xtask TASK`.

mod bindgen;

use std::path::Path;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.as_slice() {
        [task, include_dir] if task == "bindgen" => bindgen::run(Path::new(include_dir)),
        _ => anyhow::bail!("usage: cargo xtask bindgen INCLUDE_DIR"),
    }
}

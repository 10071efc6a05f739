//! Tests the compiler on random kernels, which must do on a GPU just what they do on the CPU.
//!
//! A kernel's seed decides both its code and its launches. `harness.rs` is no module of this crate: it is
//! the library of the crate that is written.

mod expressions;
mod statements;
mod writer;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use writer::Kernel;

const KERNELS_PER_PROGRAM: usize = 50;

const MANIFEST: &str = r#"[package]
name = "random-kernels"
edition = "2024"

[dependencies]
fastrand = "2"
hip-gpu = { path = "../.." }

[workspace]
"#;

/// Writes, builds and runs the kernels of `count` seeds from `first` on.
pub fn run(sh: &Shell, count: &str, first: &str) -> Result<()> {
    let number = |text: &str| {
        text.parse::<u32>().with_context(|| format!("`{text}` is not a 32-bit number"))
    };
    let (count, first) = (u64::from(number(count)?), u64::from(number(first)?));
    ensure!(count > 0, "COUNT must be at least 1");
    crate::install_source()?;

    let target = sh.current_dir().join("target");
    let root = target.join("random-kernels");
    sh.remove_path(root.join("src/bin"))?;
    for (file, text) in [("Cargo.toml", MANIFEST), ("src/lib.rs", include_str!("harness.rs"))] {
        sh.write_file(root.join(file), text)?;
    }
    sh.copy_file("Cargo.lock", &root)?;
    let seeds: Vec<_> = (first..first + count).collect();
    let mut programs = Vec::new();
    for seeds in seeds.chunks(KERNELS_PER_PROGRAM) {
        let name = format!("random-{}", seeds[0]);
        sh.write_file(root.join(format!("src/bin/{name}.rs")), program(seeds))?;
        programs.push(target.join("release").join(name));
    }

    cmd!(sh, "cargo build --release --manifest-path {root}/Cargo.toml --target-dir {target}")
        .env("HIP_TARGETS", sh.var("HIP_TARGETS").unwrap_or_else(|_| "native".into()))
        .run()?;
    let failed = programs.iter().filter(|program| cmd!(sh, "{program}").run().is_err()).count();
    ensure!(failed == 0, "{failed} of {} programs failed", programs.len());
    Ok(())
}

fn program(seeds: &[u64]) -> String {
    let (mut kernels, mut table) = (String::new(), String::new());
    for &seed in seeds {
        let Kernel { text, is_flat, shares, max_threads } = Kernel::new(seed);
        kernels += &text;
        table += &format!(
            "        Kernel {{ seed: {seed}, is_flat: {is_flat}, shares: {shares}, max_threads: {max_threads:?}, \
             call: |x, y, it, out| seed_{seed}(x, y, it.sizes, it.a, it.b, it.record, it.choice, out) }},\n"
        );
    }
    format!(
        "#![allow(warnings, arithmetic_overflow, unconditional_panic)]\n\n\
         use hip::prelude::*;\nuse random_kernels::*;\n\n\
         {kernels}fn main() -> hip::Result<std::process::ExitCode> {{\n    compare(&[\n{table}    ])\n}}\n"
    )
}

//! `cargo hip`: sets a machine up, and shows its GPUs and a program's kernels.

mod asm;
mod binary;
mod cargo;
mod info;
mod inspect;
mod kernel;
mod resources;
mod setup;

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Cargo passes the subcommand's own name first.
#[derive(Parser)]
#[command(name = "cargo", bin_name = "cargo")]
enum Cargo {
    /// Sets up HIP for Rust, and shows a machine's GPUs and a program's kernels
    #[command(subcommand, version, display_name = "cargo-hip")]
    Hip(Task),
}

#[derive(Subcommand)]
enum Task {
    /// Install rust-src, and build the standard library for each GPU vendor
    Setup,
    /// Show the toolchain, devices and libraries, and the remedy for any that is missing
    Info,
    /// Show a kernel's PTX or AMD assembly, with its registers, shared memory and spills
    Asm(Box<asm::Request>),
    /// List the kernels and architectures in a program or library, without running it
    Inspect {
        /// A program, or a shared, static or Rust library
        binary: PathBuf,
    },
}

fn run() -> Result<()> {
    let (Cargo::Hip(task), out) = (Cargo::parse(), &mut io::stdout());
    match task {
        Task::Setup => setup::run(out),
        Task::Info => info::run(out),
        Task::Asm(request) => asm::run(&request, out),
        Task::Inspect { binary } => inspect::run(&binary, out),
    }
}

fn main() -> ExitCode {
    // A reader such as `head` may leave early.
    let is_unread = |error: &io::Error| error.kind() == ErrorKind::BrokenPipe;
    match hip_compiler::serve_sysroot_build().unwrap_or_else(run) {
        Err(error) if !error.downcast_ref().is_some_and(is_unread) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

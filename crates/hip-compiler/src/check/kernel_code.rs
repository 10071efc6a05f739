//! An optimised kernel must need nothing that a GPU lacks.

use std::path::PathBuf;

use crate::diagnostic::Diagnostic;
use crate::instance::Instance;
use crate::llvm::{Frame, Value};
use crate::lower::{NEEDS, SHARED_SPACE, is_unbound_math};
use crate::search::{self, Search};

/// Functions that lowering replaces after this check.
const OURS: [&str; 2] = ["__hip_fail", "__hip_header"];

/// What a kernel does, and what to do instead.
struct Fault(String, &'static str);

/// Everything has been inlined by now, so each call that is left is a fault.
pub fn runs_on_a_gpu(
    kernel: Value,
    instance: &Instance,
    sources: &[PathBuf],
) -> Result<(), Diagnostic> {
    let Some((instruction, Fault(deed, help))) =
        kernel.instructions().find_map(|instruction| Some((instruction, fault(instruction)?)))
    else {
        return Ok(());
    };
    let mut frames = instruction.frames();
    let start = frames.iter().position(|frame| frame.function == instance.name).unwrap_or(0);
    // One step into the standard library says enough.
    let in_std = |frame: &Frame| frame.file.starts_with("/rustc");
    let end = frames.iter().rposition(|frame| !in_std(frame)).map_or(0, |last| last + 2);
    frames.truncate(end.max(start + 1));
    let frames = frames.get(start..).unwrap_or_default();

    let message = format!("kernel `{}` {deed}", instance.name);
    let error = match frames.iter().find(|frame| sources.contains(&frame.file)) {
        Some(frame) => Diagnostic::new(message, Some(frame)),
        None => instance.error(message),
    };
    Err(error.chain(frames).help(help))
}

fn fault(instruction: Value) -> Option<Fault> {
    match instruction.callee() {
        Some(callee) if callee.is_function() => {
            call_fault(callee).or_else(|| static_fault(instruction))
        }
        Some(callee) if !callee.is_assembly() => Some(Fault(
            "calls through a pointer to a function that has no GPU code".into(),
            "pass a closure in `hip::func!`, or match on an enum",
        )),
        _ => static_fault(instruction),
    }
}

fn call_fault(callee: Value) -> Option<Fault> {
    let path = callee.path();
    let is_any = |parts: &[&str]| parts.iter().any(|part| path.contains(part));
    Some(if is_unbound_math(callee) {
        Fault(format!("needs `{path}`, which GPUs lack"), "compute in `f32` or `f64`")
    } else if path.starts_with("llvm.") || OURS.contains(&&*path) {
        return None;
    } else if !callee.is_declaration() {
        Fault(
            format!("recurses through `{path}`"),
            "a GPU thread has no stack to grow: write a loop",
        )
    } else if let Some(arch) = path.strip_prefix(NEEDS) {
        Fault(
            format!("uses an instruction of {arch}, but is also built for other GPUs"),
            "name the architecture in the kernel's attribute, as in `#[hip::kernel(arch = \"sm_90a\")]`",
        )
    } else if path == "__hip_host_only" {
        Fault(
            "reaches a `#[hip::host]` function".into(),
            "call it on the host, and pass its result to the kernel",
        )
    } else if is_any(&[
        "__rust_alloc",
        "__rust_realloc",
        "__rust_dealloc",
        "__rust_no_alloc_shim",
        "alloc::",
    ]) {
        Fault("allocates memory".into(), "use an array, shared memory, or a buffer from the host")
    } else if is_any(&["core::fmt::"]) {
        Fault("formats text".into(), "in a kernel, only panics and the `print!` family can format")
    } else {
        Fault(
            format!("calls `{path}`, which only the host has"),
            "a kernel has no files, threads, clocks or C libraries",
        )
    })
}

fn static_fault(instruction: Value) -> Option<Fault> {
    let variables = instruction.named_globals().into_iter().filter(|global| global.is_variable());
    let named = Search::new(variables, |global| {
        if global.is_variable() { search::references(global) } else { Vec::new() }
    });
    let host = named.reached().find(|global| {
        global.is_variable()
            && global.is_declaration()
            && global.ty().address_space() != SHARED_SPACE
    })?;
    Some(Fault(
        format!("uses the host's mutable static `{}`", host.path()),
        "pass its value as an argument, or keep it in a buffer",
    ))
}

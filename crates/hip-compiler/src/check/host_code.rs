//! Host code must not call a device function.

use std::path::PathBuf;

use crate::diagnostic::Diagnostic;
use crate::llvm::{Module, Value};
use crate::search::{self, Search};

const DEVICE_ONLY: &str = "hip_device::target::cpu::primitives::device_only";

/// Follows direct calls from `main`, the tests and the `#[hip::host]` functions. A path that this misses
/// panics when it is taken.
pub fn no_device_calls(module: &Module, sources: &[PathBuf]) -> Result<(), Diagnostic> {
    let Some(marker) = module.functions().find(|function| {
        function.name().contains("11device_only") && function.path() == DEVICE_ONLY
    }) else {
        return Ok(());
    };
    // The C `main` only takes the address of Rust's, which in a test takes that of a table of tests.
    let c_main = module.function("main");
    let rust_main: Vec<_> = c_main
        .into_iter()
        .flat_map(search::references)
        .map(|(_, named)| named)
        .filter(|named| named.path().ends_with("::main"))
        .collect();
    let tests = Search::new(rust_main.iter().copied(), |global| {
        let edges = search::references(global).into_iter();
        edges
            .filter(|(_, to)| global.is_variable() || to.is_variable() && calls_test_runner(global))
            .collect()
    });
    let marked = module.calls_to("__hip_host_only").into_iter().map(Value::function);
    let host = Search::new(
        tests.reached().filter(|global| global.is_function()).chain(marked),
        search::calls,
    );

    let path = host.path_to(marker);
    let mut frames: Vec<_> = path.iter().flat_map(|call| call.frames()).collect();
    let Some(last_local) = frames.iter().rposition(|frame| sources.contains(&frame.file)) else {
        return Ok(());
    };
    // The last call of all may be the one that `#[hip::device]` wrote.
    let call =
        if last_local + 1 == frames.len() { last_local.saturating_sub(1) } else { last_local };
    let callee = frames.get(call + 1).unwrap_or(&frames[call]).function.clone();
    frames.truncate(call + 1);
    Err(Diagnostic::new(
        format!("the device function `{callee}` is called from host code"),
        frames.last(),
    )
    .chain(&frames)
    .help("only a kernel, or a function that only kernels reach, can call it"))
}

fn calls_test_runner(function: Value) -> bool {
    search::calls(function).iter().any(|(_, callee)| callee.path().starts_with("test::test_main"))
}

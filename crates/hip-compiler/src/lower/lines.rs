//! Gives optimised code a line table, for profilers and sanitisers.
//!
//! Nearly every instruction was inlined from `core` or `hip-device`, whose lines tell a user nothing. So
//! the table is written afresh, and puts each instruction on the innermost line outside them.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

use crate::arch::Vendor;
use crate::llvm::{Frame, Module, Value};

/// A function with an instruction at each place. LLVM's C interface cannot make the table that PTX needs.
const CARRIER: &str = "__hip_lines";

/// Replaces all of the module's debug information.
pub fn flatten(module: &Module, kernel: Value, vendor: Vendor) -> Result<()> {
    let placed =
        |instruction: Value| Some((instruction, instruction.frames().into_iter().rfind(is_users)?));
    let (instructions, frames): (Vec<_>, Vec<_>) = kernel.instructions().filter_map(placed).unzip();
    module.strip_debug_info();
    if frames.is_empty() {
        return Ok(());
    }
    module.link_text(&carrier(&kernel.name(), &frames, vendor)?)?;
    let carrier = module.function(CARRIER).expect("it was just linked");
    kernel.take_subprogram_of(carrier);
    for (instruction, twin) in instructions.into_iter().zip(carrier.instructions()) {
        instruction.take_location_of(twin);
    }
    carrier.erase();
    Ok(())
}

fn is_users(Frame { file, line, .. }: &Frame) -> bool {
    let in_runtime = file.iter().any(|part| part.as_encoded_bytes().starts_with(b"hip-device"));
    *line != 0 && !file.starts_with("/rustc") && !in_runtime
}

fn carrier(name: &str, frames: &[Frame], vendor: Vendor) -> Result<String> {
    // Anything more would mark PTX as `debug`, which stops the driver from optimising it.
    let kind = if vendor == Vendor::Nvidia { "DebugDirectivesOnly" } else { "LineTablesOnly" };
    let (home, line) = (file(&frames[0].file), frames[0].line);
    let mut text = format!(
        "!llvm.dbg.cu = !{{!0}}
         !llvm.module.flags = !{{!1}}
         !0 = distinct !DICompileUnit(language: DW_LANG_Rust, file: {home}, isOptimized: true, emissionKind: {kind}, nameTableKind: None)
         !1 = !{{i32 2, !\"Debug Info Version\", i32 3}}
         !2 = distinct !DISubprogram(name: \"{name}\", file: {home}, line: {line}, scopeLine: {line}, unit: !0,
             type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition | DISPFlagOptimized)
         declare void @llvm.donothing()\n"
    );
    let files: Vec<_> =
        frames.iter().map(|frame| &frame.file).collect::<BTreeSet<_>>().into_iter().collect();
    for (scope, path) in (3..).zip(&files) {
        writeln!(
            text,
            "!{scope} = !DILexicalBlockFile(scope: !2, file: {}, discriminator: 0)",
            file(path)
        )?;
    }
    writeln!(text, "define void @{CARRIER}() !dbg !2 {{")?;
    for Frame { file, line, column, .. } in frames {
        let scope = 3 + files.partition_point(|&other| other < file);
        writeln!(
            text,
            "call void @llvm.donothing(), !dbg !DILocation(line: {line}, column: {column}, scope: !{scope})"
        )?;
    }
    Ok(text + "ret void }")
}

fn file(path: &Path) -> String {
    let escaped: String =
        path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("\\{byte:02x}")).collect();
    format!("!DIFile(filename: \"{escaped}\", directory: \"\")")
}

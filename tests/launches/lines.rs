//! Line tables in GPU code.

use hip::prelude::*;

use crate::common::output;

const STORE_LINE: u32 = line!() + 4;

#[hip::kernel]
fn located(out: Disjoint<u32>) {
    out.for_each(|(_, out)| *out = 7);
}

#[test]
fn code_names_its_source_lines_and_is_not_marked_for_debugging() {
    assert_eq!(output(1, located).unwrap(), [7]);
    let kernels = hip::__private::images().flat_map(|image| image.kernels);
    let own = kernels.filter(|kernel| kernel.entry.to_bytes().ends_with(b"located"));
    let code: Vec<_> = own.flat_map(|kernel| kernel.code).collect();
    // Of this repository's profiles, only the one with debug assertions has debug information.
    if !cfg!(debug_assertions) || code.is_empty() {
        return println!("skipped: no GPU code with debug information");
    }
    for code in code {
        let text = String::from_utf8_lossy(code.bytes);
        assert!(text.contains("lines.rs"), "{} names no source file", code.arch);
        if code.arch.starts_with("sm_") {
            assert!(
                text.contains(&format!(".loc\t1 {STORE_LINE} ")) && !text.contains(", debug"),
                "{text}"
            );
        }
    }
}

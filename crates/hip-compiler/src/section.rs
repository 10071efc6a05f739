//! The section of a binary that holds its GPU code, which tools can read without running anything.
//!
//! Each crate adds one line of JSON, and then the code that the line lists, in order. The linker joins them.

use serde_json::json;

use crate::files;
use crate::instance::Instance;
use crate::lower::Code;

/// The section's name. It is loaded with the program, so stripping keeps it.
pub const SECTION: &str = ".hip_kernels";

/// Changes whenever a reader of the old format would misread the new.
pub const SECTION_FORMAT: u32 = 1;

/// One crate's part of the section, and where its first piece of code starts.
pub fn part(name: &str, kernels: &[(Instance, Vec<Code>)]) -> (Vec<u8>, usize) {
    let list_code = |Code { arch, narrow, bytes, dump, .. }: &Code| json!({ "arch": arch.0, "narrow": narrow.is_some(), "bytes": bytes.len(), "dump": dump });
    let list_kernel = |(instance, code): &(Instance, Vec<Code>)| {
        let call = instance.call.as_ref();
        json!({
            "name": instance.name,
            "key": instance.key,
            "identity": instance.identity,
            "call": call.map(|call| format!("{}:{}", files::name(&call.file), call.line)),
            "only": Vec::from_iter(instance.only.iter().map(|arch| arch.0)),
            "code": Vec::from_iter(code.iter().map(list_code)),
        })
    };
    let list = Vec::from_iter(kernels.iter().map(list_kernel));
    let line = json!({ "format": SECTION_FORMAT, "crate": name, "kernels": list });
    let mut bytes = format!("{line}\n").into_bytes();
    let start = bytes.len();
    kernels.iter().flat_map(|(_, code)| code).for_each(|code| bytes.extend(&code.bytes));
    (bytes, start)
}

//! Reads the note in which an AMD code object describes its kernel's parameters.

use object::LittleEndian;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, ProgramHeader};
use rmpv::Value;

/// One entry of `.args`.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub kind: String,
    pub offset: usize,
    pub size: usize,
    pub is_read_only: bool,
}

/// The parameters that a launch has to supply. HIP itself fills the hidden ones.
pub fn parameters(code_object: &[u8]) -> Vec<Parameter> {
    let segments = FileHeader64::parse(code_object)
        .and_then(|file| file.program_headers(LittleEndian, code_object))
        .unwrap();
    let notes = segments.iter().filter_map(|it| it.notes(LittleEndian, code_object).unwrap());
    let note = notes.flatten().flatten().find(|note| note.name() == b"AMDGPU").unwrap();
    let metadata = rmpv::decode::read_value(&mut note.desc()).unwrap();
    let [kernel] = &metadata["amdhsa.kernels"].as_array().unwrap()[..] else {
        panic!("a code object holds one kernel: {metadata}");
    };
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let all = kernel[".args"].as_array().unwrap().iter().map(|argument| Parameter {
        kind: argument[".value_kind"].as_str().unwrap().into(),
        offset: number(&argument[".offset"]),
        size: number(&argument[".size"]),
        is_read_only: argument[".actual_access"].as_str() == Some("read_only"),
    });
    all.inspect(|it| assert!(it.offset + it.size <= number(&kernel[".kernarg_segment_size"])))
        .filter(|parameter| !parameter.kind.starts_with("hidden_"))
        .collect()
}

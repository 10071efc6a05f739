//! What the runtime passes, against the parameters in each AMD code object's own metadata.

use hip::__private::abi::{Header, Printer};
use hip::prelude::*;
use object::LittleEndian as LE;
use object::read::elf::{ElfFile64, ProgramHeader};

const NT_AMDGPU_METADATA: u32 = 32;

/// The kind, offset and size of each parameter that the runtime does not fill itself.
fn parameters(code_object: &[u8]) -> Vec<(String, usize, usize)> {
    let file = ElfFile64::<LE>::parse(code_object).unwrap();
    let segments = file.elf_program_headers().iter();
    let mut notes =
        segments.filter_map(|it| it.notes(LE, code_object).unwrap()).flatten().flatten();
    let note = notes.find(|note| note.n_type(LE).0 == NT_AMDGPU_METADATA).unwrap();
    let metadata = rmpv::decode::read_value(&mut note.desc()).unwrap();
    let all = metadata["amdhsa.kernels"][0][".args"].as_array().unwrap().iter().map(|it| {
        let number = |key: &str| it[key].as_u64().unwrap() as usize;
        (it[".value_kind"].as_str().unwrap().to_owned(), number(".offset"), number(".size"))
    });
    all.filter(|(kind, ..)| !kind.starts_with("hidden_")).collect()
}

/// The runtime's list, laid out as a C struct.
fn passed(arguments: (usize, usize), pointers: usize, prints: bool) -> Vec<(String, usize, usize)> {
    let mut list = vec![("by_value", layout::<Header>()), ("by_value", arguments)];
    list.extend(vec![("global_buffer", layout::<usize>()); pointers]);
    list.extend(prints.then_some(("by_value", layout::<Printer>())));
    let mut end = 0usize;
    let place = |(kind, (size, align)): (&str, (usize, usize))| {
        end = end.next_multiple_of(align) + size;
        (kind.to_owned(), end - size, size)
    };
    list.into_iter().map(place).collect()
}

fn layout<T>() -> (usize, usize) {
    (size_of::<T>().max(1), align_of::<T>())
}

#[derive(Clone, Copy)]
#[repr(align(128))]
struct Wide(u8);

hip::global! {
    static TOTAL: u32 = 0;
}

#[hip::kernel]
fn empty() {}

#[hip::kernel]
fn odd(_: [u8; 3]) {}

#[hip::kernel]
fn all(wide: Wide, _unused: &[f64], out: Disjoint<u8>) {
    TOTAL.set(1);
    println!("{}", wide.0);
    out.for_each(|(_, out)| *out = wide.0);
}

#[test]
fn every_code_object_takes_what_the_runtime_passes() {
    let _ = (empty(), odd([0; 3]), std::hint::black_box(all as fn(_, _, _) -> _));
    // A view is sent as its length, and its address follows the arguments.
    let known = [
        ("layouts::empty", layout::<()>(), 0),
        ("layouts::odd", layout::<[u8; 3]>(), 0),
        ("layouts::all", layout::<(Wide, usize, usize)>(), 3),
    ];
    let (mut checked, mut unseen) = (0, known.to_vec());
    for kernel in hip::__private::images().flat_map(|image| image.kernels) {
        for code in kernel.code.iter().filter(|code| code.arch.starts_with("gfx")) {
            let found = parameters(code.bytes);
            let prints = code.prints.is_some();
            // Of the other kernels, only the shape of the list is known here.
            let (_, offset, size) = found[1];
            let shape = ("", (size, offset), found.len() - 2 - usize::from(prints));
            let is_this = |(name, ..): &(&str, _, _)| kernel.key.contains(&format!("::{name}"));
            let (_, arguments, pointers) = known.into_iter().find(is_this).unwrap_or(shape);
            assert_eq!(found, passed(arguments, pointers, prints), "{} {}", kernel.key, code.arch);
            assert!(pointers >= code.variables.len());
            unseen.retain(|it| !is_this(it));
            checked += 1;
        }
    }
    match checked {
        0 => crate::skip("there is no AMD code"),
        _ => assert_eq!(unseen, []),
    }
}

//! A kernel's arguments must mean on the GPU what they mean on the host.

use std::collections::BTreeSet;

use super::layout::{Kind, Layout, Part};
use crate::arch::Vendor;
use crate::diagnostic::Diagnostic;
use crate::instance::{Instance, without_modules};

/// Both vendors allow 4 KiB of parameters, and the header and each buffer's address take some.
const MOST_BYTES: u64 = 4096 - crate::lower::HEADER_BYTES;

pub fn no_host_pointers(instance: &Instance) -> Result<(), Diagnostic> {
    let name = &instance.name;
    let bytes = instance.layout.size + 8 * instance.layout.views().len() as u64;
    if bytes > MOST_BYTES {
        let message = format!(
            "the arguments of kernel `{name}` take {bytes} bytes, over the limit of {MOST_BYTES}"
        );
        return Err(instance.error(message).help("upload large arrays, and take them as `&[T]`"));
    }
    let Some(path) = path_to_pointer(&instance.layout) else { return Ok(()) };
    let owners =
        || [&instance.layout].into_iter().chain(path.iter().map(|part| &part.layout)).zip(&path);
    // A slice or a trait object is a struct around its pointer.
    let (owner, pointer) = owners()
        .find(|(_, part)| part.layout.name.starts_with(['&', '*']))
        .or(owners().last())
        .expect("a path has parts");
    let ty = without_modules(&pointer.layout.name);
    let error = match owners().filter(|(owner, _)| owner.name.starts_with("{closure_env")).last() {
        Some((_, capture)) => {
            let capture = capture.name.trim_start_matches("_ref__");
            instance.error_at_call(format!("a closure passed to kernel `{name}` captures `{capture}`, which holds a host pointer: `{ty}`"))
        }
        None => instance
            .error(format!("an argument of kernel `{name}` holds a host pointer: `{ty}`"))
            .note(format!("it is `{}` in `{}`", pointer.name, without_modules(&owner.name))),
    };
    Err(error
        .help("a GPU cannot follow it: pass the data by value, or upload it and pass the buffer"))
}

fn path_to_pointer(layout: &Layout) -> Option<Vec<&Part>> {
    if layout.kind == Kind::Pointer {
        return Some(Vec::new());
    }
    layout.parts.iter().find_map(|part| Some([vec![part], path_to_pointer(&part.layout)?].concat()))
}

pub fn same_layout(instance: &Instance, device: &Layout, vendor: Vendor) -> Result<(), Diagnostic> {
    let Some((ty, difference)) = difference(&instance.layout, device) else { return Ok(()) };
    let subject = if ty.starts_with('(') {
        "the argument list".into()
    } else {
        format!("`{}`", without_modules(ty))
    };
    Err(instance
        .error(format!("{subject} of kernel `{}` is laid out differently on {vendor} GPUs", instance.name))
        .note(difference)
        .help("give the type `#[repr(C)]`, and no field that depends on the target; `u128` aligns to 8 on AMD, so wrap it in `#[repr(align(16))]`"))
}

/// The innermost type that differs, and how.
fn difference<'a>(host: &'a Layout, device: &Layout) -> Option<(&'a str, String)> {
    let differs = |what: String, host_has: u64, device_has: u64| {
        (host_has != device_has).then(|| {
            (&*host.name, format!("{what} is {host_has} on the host and {device_has} on the GPU"))
        })
    };
    let size = || differs("its size".into(), host.size, device.size);
    let align = || differs("its alignment".into(), host.align, device.align.max(host.align));
    let names = |layout: &Layout| {
        layout.parts.iter().map(|part| part.name.clone()).collect::<BTreeSet<_>>()
    };
    if host.kind == device.kind && names(host) == names(device) {
        let pairs = || {
            host.parts.iter().filter_map(|part| {
                Some((part, device.parts.iter().find(|twin| twin.name == part.name)?))
            })
        };
        return (pairs().find_map(|(part, twin)| difference(&part.layout, &twin.layout)))
            .or_else(|| {
                pairs().find_map(|(part, twin)| {
                    differs(format!("the offset of `{}`", part.name), part.offset, twin.offset)
                })
            })
            .or_else(size)
            .or_else(align);
    }
    // A crate may use a SIMD vector on the host and plain fields on the GPU, as `glam` does.
    let alike =
        numbers(host).zip(numbers(device)).is_some_and(|(host, device)| device.is_subset(&host));
    let parts = || {
        format!("its parts are {:?} on the host and {:?} on the GPU", names(host), names(device))
    };
    size().or_else(align).or_else(|| (!alike).then(|| (&*host.name, parts())))
}

/// The offset and type of each number in a value that holds nothing else.
fn numbers(layout: &Layout) -> Option<BTreeSet<(u64, &str)>> {
    let placed: Vec<_> = match (layout.kind, &layout.parts[..]) {
        (Kind::Number, _) => return Some([(0, layout.name.as_str())].into()),
        (Kind::Array, [element]) => (0..layout.size)
            .step_by(element.layout.size.max(1) as usize)
            .map(|at| (at, element))
            .collect(),
        (Kind::Struct | Kind::Union, parts) => {
            parts.iter().map(|part| (part.offset, part)).collect()
        }
        _ => return None,
    };
    let mut all = BTreeSet::new();
    for (start, part) in placed {
        all.extend(numbers(&part.layout)?.into_iter().map(|(offset, name)| (start + offset, name)));
    }
    Some(all)
}

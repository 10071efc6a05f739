//! Cuts each kernel, with all that it reaches, out of a device pass.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;

use super::{failure, math, panics, prints};
use crate::arch::Vendor;
use crate::files;
use crate::llvm::{Linkage, Machine, Module, Value};

/// What a kernel's entry function is called in its own module.
pub const ENTRY: &str = "__hip_entry";

/// Returns a module for each of `entries`, as bitcode.
pub fn extract(
    module: Module,
    entries: &[String],
    libraries: &[PathBuf],
    vendor: Vendor,
) -> Result<Vec<Vec<u8>>> {
    let machine = super::machine(vendor.stand_in())?;
    let is_entry = |name: &str| entries.iter().any(|entry| entry == name);
    keep_only(&module, &machine, is_entry)?;
    cut_off_the_host(&module);
    keep_only(&module, &machine, is_entry)?;
    link_libraries(&module, libraries)?;
    machine.run(&module, "strip-nonlinetable-debuginfo")?;
    split(module, &machine, entries)
}

/// Deletes whatever the globals that pass `keep` do not reach.
pub fn keep_only(module: &Module, machine: &Machine, keep: impl Fn(&str) -> bool) -> Result<()> {
    for global in module.globals().filter(|global| !global.is_declaration()) {
        match global.name() {
            name if name.starts_with("llvm.") => global.erase(),
            name if keep(&name) => global.set_linkage(Linkage::LLVMExternalLinkage),
            _ => global.set_linkage(Linkage::LLVMInternalLinkage),
        }
    }
    machine.run(module, "globaldce")
}

/// Leaves mere names where a GPU has no use for the definition.
fn cut_off_the_host(module: &Module) {
    module.clear_assembly();
    for global in module.globals().filter(|global| !global.is_declaration()) {
        if global.name().starts_with("llvm.") {
            global.erase();
        } else if if global.is_function() {
            panics::is_replaced(global)
        } else {
            !global.is_read_only()
        } {
            // The optimiser would take a static that no kernel writes for a constant.
            module.undefine(global);
        }
    }
}

fn link_libraries(module: &Module, libraries: &[PathBuf]) -> Result<()> {
    let context = module.context;
    let exports = |library: Module| -> HashSet<_> {
        library
            .globals()
            .filter(|global| !global.is_declaration() && !global.is_local())
            .map(Value::name)
            .collect()
    };
    let mut available = Vec::new();
    for library in libraries {
        let bitcode = files::read(library)?;
        available.push((exports(context.parse_lazily(&bitcode)?), bitcode));
    }

    let mut tried = HashSet::new();
    loop {
        let undefined = module.globals().filter(|global| global.is_declaration()).map(Value::name);
        let wanted = undefined
            .chain(math::wanted(module))
            .chain([failure::REPORT, prints::START].map(String::from));
        let wanted: HashSet<_> = wanted.filter(|name| tried.insert(name.clone())).collect();
        if wanted.is_empty() {
            return Ok(());
        }
        for (_, bitcode) in available.iter().filter(|(exports, _)| !exports.is_disjoint(&wanted)) {
            let library = context.parse(bitcode)?;
            cut_off_the_host(&library);
            // The linker takes a `linkonce` definition only if something names it.
            for global in
                library.globals().filter(|global| !global.is_declaration() && !global.is_local())
            {
                let is_wanted = wanted.contains(&global.name());
                global.set_linkage(if is_wanted {
                    Linkage::LLVMWeakODRLinkage
                } else {
                    Linkage::LLVMLinkOnceODRLinkage
                });
            }
            module.link(library)?;
        }
    }
}

/// Halves the module again and again, so that a kernel is not copied once for every other.
fn split(module: Module, machine: &Machine, entries: &[String]) -> Result<Vec<Vec<u8>>> {
    keep_only(&module, machine, |name| {
        name.starts_with("__hip_") || entries.iter().any(|entry| entry == name)
    })?;
    if let [entry] = entries {
        module.function(entry).expect("it was kept").set_name(ENTRY);
        return Ok(vec![module.to_bitcode()]);
    }
    let (first, second) = entries.split_at(entries.len() / 2);
    Ok([split(module.clone(), machine, first)?, split(module, machine, second)?].concat())
}

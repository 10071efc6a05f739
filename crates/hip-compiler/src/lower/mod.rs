//! Turns a device pass's bitcode into code that a driver loads.

mod access;
mod addresses;
mod arch;
mod atomics;
mod checks;
mod counting;
mod dispatch;
mod emit;
mod entry;
mod exhaust;
mod failure;
mod flow;
mod guards;
mod half;
mod lines;
mod link;
mod math;
mod message;
mod narrow;
mod nested;
mod panics;
mod pointers;
mod polynomial;
mod precheck;
mod prefetch;
mod prelude;
mod prints;
mod ranges;
mod shared;
mod speculate;
mod strides;
mod template;
mod unroll;
mod untangle;
mod variables;

use std::path::PathBuf;

use anyhow::Result;
pub use arch::{NEEDS, capabilities_asked};
pub use entry::HEADER_BYTES;
pub use failure::REPORT_WORDS;
pub use link::extract;
pub use math::is_unbound as is_unbound_math;
pub use panics::PanicSite;
pub use prints::{PRINT_WORDS, PRINTER_BYTES, PrintSite};
pub use ranges::Assumptions;
pub use shared::SHARED_SPACE;
pub use variables::Variable;

use crate::arch::{Arch, Vendor};
use crate::check;
use crate::diagnostic::Diagnostic;
use crate::instance::Instance;
use crate::llvm::{Context, Machine, Module};
use crate::toolchain::Toolchain;

/// LLVM's own limits are a CPU's.
pub const LLVM_OPTIONS: [&str; 9] = [
    // `strides` runs it where it pays.
    "-disable-lsr",
    // Loops over register tiles unroll as they do under nvcc, also if they hold checks.
    "-unroll-threshold=2500",
    "-unroll-partial-threshold=300",
    "-unroll-runtime-multi-exit",
    // Loops of unknown length are unrolled later, because the copies hide that a counter is small.
    "-unroll-runtime=false",
    // ptxas unrolls further only if the odd turns come first.
    "-unroll-runtime-epilog=false",
    // Addresses in shared memory take 32 bits.
    "-nvptx-short-ptr",
    // A branch that splits a warp costs more than a few needless instructions.
    "-phi-node-folding-threshold=8",
    "-two-entry-phi-node-folding-threshold=12",
];

/// Inlines everything, and folds just enough to find the constants that the next steps read.
const INLINE: &str = "cgscc(devirt<4>(inline<only-mandatory>,\
    function(sroa<modify-cfg>,early-cse,instsimplify,simplifycfg<no-speculate-blocks>,tailcallelim))),globaldce";

/// One instance, compiled for one architecture.
pub struct Code {
    pub arch: Arch,
    pub bytes: Vec<u8>,
    /// The name of its assembly's file, if `HIP_DUMP` asked for one.
    pub dump: Option<String>,
    pub panics: Vec<PanicSite>,
    pub variables: Vec<Variable>,
    /// `None` if the kernel takes no printer.
    pub prints: Option<Vec<PrintSite>>,
    /// `None` in the version that serves every launch.
    pub narrow: Option<Assumptions>,
}

pub struct Lowering<'a> {
    pub toolchain: &'a Toolchain,
    /// The files of the crate being built.
    pub sources: &'a [PathBuf],
    pub instance: &'a Instance,
    pub arch: Arch,
    /// Whether to make the version for small sizes.
    pub narrow: bool,
    /// Whether the code says which source line each instruction comes from.
    pub lines: bool,
}

impl Lowering<'_> {
    /// `bitcode` is the instance's, from [`extract`].
    pub fn run(&self, bitcode: &[u8]) -> Result<Code, Diagnostic> {
        self.stages(bitcode).unwrap_or_else(|error| {
            let message =
                format!("kernel `{}` cannot be compiled for {}", self.instance.name, self.arch);
            Err(self.instance.error(message).note(format!("{error:#}")))
        })
    }

    fn stages(&self, bitcode: &[u8]) -> Result<Result<Code, Diagnostic>> {
        let Self { instance, arch, .. } = *self;
        let machine = machine(arch)?;
        let context = Context::new();
        let module = context.parse(bitcode)?;

        machine.adopt(&module);
        let is_watched = failure::is_watched(&module);
        let shared = shared::allocate(&module);
        math::bind(&module, instance.options);
        half::bind(&module)?;
        let mut narrow = self.narrow.then(|| Assumptions::new(&module, instance));
        prelude::link(&module, arch, self.narrow)?;
        arch::answer(&module, arch)?;
        let (variables, has_printer) = (variables::used(&module), prints::are_reached(&module));
        if let Some(start) = module.function(prints::START).filter(|_| !has_printer) {
            start.erase();
        }
        let kernel = entry::write(&module, instance, arch, &variables, has_printer)?;
        inline_everything(&module, &machine, &instance.symbol)?;
        if dispatch::make_direct(&module) {
            inline_everything(&module, &machine, &instance.symbol)?;
        }
        // A print is how one looks for the cause of a panic, so no check may overtake it.
        let whole = instance.layout.must_stay_whole() || has_printer;
        variables::bind(&module, kernel, &variables);
        let (panics, prints) = panics::number(&module, &machine, kernel, whole)?;
        entry::bind_header(&module, kernel);
        unroll::apply_hints(&module, kernel);
        math::relax(&module, instance.options);
        math::find_normal_numbers(&module);
        ranges::state(&module, &machine, kernel, narrow.as_mut())?;
        untangle::run(&module, kernel)?;
        narrow.iter_mut().for_each(|narrow| speculate::run_on_guarded(kernel, narrow));
        unroll::limit_around_barriers(&module, kernel);
        // Short loops have to be unrolled before their checks can be seen through, hence two rounds.
        machine.run(&module, "thinlto-pre-link<O2>")?;
        pointers::fold(&module, &machine, kernel)?;
        narrow.iter_mut().for_each(|narrow| speculate::run(&module, kernel, narrow));
        if !whole {
            checks::leave_loops(&module, &machine, kernel)?;
        }
        nested::merge(&module, &machine, kernel)?;
        unroll::overlap_loads_across_barriers(&module, &machine, kernel)?;
        machine.run(&module, "default<O3>")?;
        pointers::fold(&module, &machine, kernel)?;
        arch::bind_argument_addresses(&module, kernel)?;

        let checked = check::runs_on_a_gpu(kernel, instance, self.sources)
            .and_then(|()| shared.check(&module, instance, arch));
        if let Err(diagnostic) = checked {
            return Ok(Err(diagnostic));
        }
        nested::merge(&module, &machine, kernel)?;
        narrow::run(&module, &machine, kernel)?;
        unroll::overlap_loads(&module, &machine, kernel)?;
        if !whole {
            checks::hoist(&module, &machine, kernel, narrow.as_ref())?;
        }
        if is_watched && arch.vendor() == Vendor::Amd {
            failure::report_before_leaving(&module, &machine, kernel)?;
        }
        failure::report(&module, &machine, kernel, arch.vendor())?;
        if let (Some(narrow), Vendor::Nvidia) = (&narrow, arch.vendor()) {
            let buffers = access::buffers(kernel, instance);
            let sweeps = prefetch::sweeps(&module, kernel, &buffers, narrow);
            addresses::shorten(&module, kernel, &buffers);
            prefetch::insert(&module, kernel, &buffers, &sweeps);
            machine.run(&module, "function(instsimplify,early-cse,adce)")?;
        }
        strides::reduce(&module, &machine, kernel, arch.vendor())?;
        atomics::keep_orderings(&module, arch);
        dispatch::drop_functions(&module, kernel);
        let (bytes, dump) = emit::emit(&module, &machine, self)?;
        Ok(Ok(Code {
            arch,
            bytes,
            dump,
            panics,
            variables,
            prints: has_printer.then_some(prints),
            narrow,
        }))
    }
}

fn machine(arch: Arch) -> Result<Machine> {
    Machine::new(arch.vendor().triple(), arch.0, arch.features())
}

/// A kernel becomes one function. A panic can then return from it, and address spaces can be inferred.
fn inline_everything(module: &Module, machine: &Machine, kernel: &str) -> Result<()> {
    for function in module
        .functions()
        .filter(|function| !function.is_declaration() && function.name() != kernel)
    {
        for attribute in
            ["noinline", "optnone", "cold", "minsize", "optsize", "target-cpu", "target-features"]
        {
            function.remove_attribute(attribute);
        }
        function.add_attribute("alwaysinline");
        // Any function may hold a barrier, which must not be copied into the arms of a branch.
        function.add_attribute("convergent");
    }
    for call in module.instructions() {
        if let Some(callee) = call.callee() {
            call.remove_attribute("noinline");
            if !callee.is_function() {
                call.add_attribute("convergent");
            }
        }
    }
    link::keep_only(module, machine, |name| {
        [kernel, failure::REPORT, prints::START].contains(&name)
    })?;
    machine.run(module, INLINE)
}

//! Gives each use of `shared!` a variable in the block's memory.

use crate::arch::Arch;
use crate::diagnostic::Diagnostic;
use crate::instance::Instance;
use crate::llvm::{Builder, Linkage, Module, Opcode};

/// The same on both vendors.
pub const SHARED_SPACE: u32 = 3;

/// The widest access to shared memory.
const VECTOR_BYTES: u64 = 16;

/// The name and size of each variable.
pub struct Variables(Vec<(String, u64)>);

/// Must run before inlining, which would make many calls of one.
pub fn allocate(module: &Module) -> Variables {
    let allocate = |call: crate::llvm::Value| {
        let [size, align] =
            [0, 1].map(|index| call.operand(index).as_int().expect("`shared` passes constants"));
        let content = module.context.int(8).array(size.max(1));
        let variable = module.add_variable("shared", content, SHARED_SPACE);
        variable.set_initializer(content.undefined());
        variable.set_linkage(Linkage::LLVMInternalLinkage);
        variable.set_alignment(
            if size >= VECTOR_BYTES { align.max(VECTOR_BYTES) } else { align } as u32
        );
        call.replace_with(Builder::before(call).cast(
            Opcode::LLVMAddrSpaceCast,
            variable,
            call.ty(),
        ));
        (variable.name(), size)
    };
    Variables(module.calls_to("__hip_shared").into_iter().map(allocate).collect())
}

impl Variables {
    /// Checks the variables that optimisation has left against the limit.
    pub fn check(
        &self,
        module: &Module,
        instance: &Instance,
        arch: Arch,
    ) -> Result<(), Diagnostic> {
        let bytes: u64 = self
            .0
            .iter()
            .filter(|(name, _)| module.variable(name).is_some())
            .map(|(_, size)| size)
            .sum();
        let (limit, name, vendor) = (arch.shared_limit(), &instance.name, arch.vendor());
        if bytes <= limit {
            return Ok(());
        }
        Err(instance.error(format!("kernel `{name}` declares {bytes} bytes of shared memory, over the limit of {limit} on {vendor} GPUs")))
    }
}

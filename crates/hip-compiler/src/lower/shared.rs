//! Gives each use of `shared!` a variable in the block's memory.

use crate::arch::Arch;
use crate::diagnostic::Diagnostic;
use crate::instance::Instance;
use crate::llvm::{Builder, Linkage, Module, Opcode, Value};

/// The same on both vendors.
pub const SHARED_SPACE: u32 = 3;

/// The widest access to shared memory.
const VECTOR_BYTES: u64 = 16;

/// The name and size of each variable.
pub struct Variables(Vec<(String, u64)>);

/// Must run before inlining, which would make many calls of one.
pub fn allocate(module: &Module) -> Variables {
    bind_launch_sized(module);
    let allocate = |call: Value| {
        let [size, align] =
            [0, 1].map(|index| call.operand(index).as_int().expect("`shared` passes constants"));
        let content = module.context.int(8).array(size.max(1));
        let variable = module.add_variable("shared", content, SHARED_SPACE);
        variable.set_initializer(content.undefined());
        variable.set_linkage(Linkage::LLVMInternalLinkage);
        variable.set_alignment(
            if size >= VECTOR_BYTES { align.max(VECTOR_BYTES) } else { align } as u32
        );
        point_to(variable, call);
        (variable.name(), size)
    };
    Variables(module.calls_to("__hip_shared").into_iter().map(allocate).collect())
}

/// Both vendors put a variable that is only declared after the others, and let the launch size it.
fn bind_launch_sized(module: &Module) {
    let calls = module.calls_to("__hip_launch_shared");
    let align = |call: &Value| call.operand(0).as_int().expect("`launch_shared` passes a constant");
    if let Some(align) = calls.iter().map(align).max() {
        let variable =
            module.add_variable("launch_shared", module.context.int(8).array(0), SHARED_SPACE);
        variable.set_alignment(align.max(VECTOR_BYTES) as u32);
        calls.into_iter().for_each(|call| point_to(variable, call));
    }
}

fn point_to(variable: Value, call: Value) {
    call.replace_with(Builder::before(call).cast(Opcode::LLVMAddrSpaceCast, variable, call.ty()));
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
        Err(instance.error(format!("kernel `{name}` declares {bytes} bytes of shared memory, over the limit of {limit} on {vendor} GPUs"))
            .help("a launch can ask for more on some GPUs: use `shared!([T])` and `Shape::with_shared`"))
    }
}

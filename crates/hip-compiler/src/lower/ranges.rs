//! Tells the optimiser how small sizes and indices are.
//!
//! Nearly every launch has sizes below 2^31, so a release build holds a second, narrow version of each
//! kernel that assumes so, and the runtime picks it when that is true. The facts are put on the loads
//! themselves, since LLVM drops an `assume` half-way through its pipeline.

use anyhow::Result;

use super::entry;
use crate::check::{Access, Kind, Layout};
use crate::llvm::{Builder, Machine, Module, Opcode, Value};

/// What the runtime has to check before it launches a narrow version. See `hip_core::image::Narrow`.
#[derive(Clone, Default)]
pub struct Assumptions {
    /// The offset of each `usize` and each buffer's length among the arguments.
    pub sizes: Vec<u64>,
    /// The offset of each `Disjoint`'s length.
    pub dealt: Vec<u64>,
    /// Whether the kernel counts on a launch in one dimension.
    pub flat: bool,
}

impl Assumptions {
    pub fn new(module: &Module, arguments: &Layout) -> Self {
        let mut assumptions =
            Self { flat: module.function("__hip_is_flat").is_some(), ..Self::default() };
        assumptions.collect(arguments, 0);
        assumptions
    }

    fn collect(&mut self, layout: &Layout, offset: u64) {
        match layout.kind {
            Kind::Number if layout.name == "usize" => self.sizes.push(offset),
            Kind::View(access) => {
                self.sizes.push(offset);
                self.dealt.extend((access == Access::Dealt).then_some(offset));
            }
            Kind::Struct => layout
                .parts
                .iter()
                .for_each(|part| self.collect(&part.layout, offset + part.offset)),
            _ => {}
        }
    }
}

pub fn state(
    module: &Module,
    machine: &Machine,
    kernel: Value,
    narrow: Option<&Assumptions>,
) -> Result<()> {
    // `__hip_below(value, bound)` comes straight after the load or the intrinsic that gave the value.
    for call in module.calls_to("__hip_below") {
        let (value, bound) = (call.operand(0), call.operand(1).as_int());
        if let (Some(Opcode::LLVMLoad | Opcode::LLVMCall), Some(bound)) = (value.opcode(), bound) {
            value.set_below(bound);
        }
        call.replace_with(value);
    }
    let Some(narrow) = narrow else { return Ok(()) };
    // This reads the arguments where they are, rather than from a copy.
    machine.run(module, "function(instcombine<no-verify-fixpoint>,sroa<modify-cfg>)")?;
    let (wide, half) = (module.context.int(64), module.context.int(32));
    for (load, offset) in loads(entry::arguments(kernel), 0) {
        if load.ty() == wide && narrow.sizes.contains(&offset) {
            let builder = Builder::before(load);
            let low = builder.load(half, load.operand(0), 0);
            low.set_below(1 << 31);
            load.replace_with(builder.cast(Opcode::LLVMZExt, low, wide));
        }
    }
    Ok(())
}

/// The loads at a constant distance from `pointer`, which is itself `offset` bytes into the arguments.
pub fn loads(pointer: Value, offset: u64) -> Vec<(Value, u64)> {
    let through = |user: Value| match user.opcode() {
        Some(Opcode::LLVMLoad) => vec![(user, offset)],
        Some(Opcode::LLVMAddrSpaceCast) => loads(user, offset),
        Some(Opcode::LLVMGetElementPtr) if let Some(more) = user.byte_offset() => {
            loads(user, offset.wrapping_add(more))
        }
        _ => Vec::new(),
    };
    pointer.users().flat_map(through).collect()
}

//! Tells the optimiser how small sizes and indices are.
//!
//! Nearly every launch has sizes below 2^31, so a release build holds a second, narrow version of each
//! kernel that assumes so, and the runtime picks it when that is true. The facts are put on the loads
//! themselves, since LLVM drops an `assume` half-way through its pipeline.

use std::collections::BTreeSet;

use anyhow::Result;

use super::entry;
use crate::check::{Kind, Layout};
use crate::instance::Instance;
use crate::llvm::{Builder, Machine, Module, Opcode, Value};

/// It leaves room below 2^31 for the constant offsets that `addresses` takes out of an index.
const SIZE_BOUND: u64 = 2_000_000_000;
const MOST_THREADS: u64 = 1024;

/// What the runtime has to check before it launches a narrow version. See `hip_core::image::Narrow`.
pub struct Assumptions {
    /// The offset of each `usize` and each buffer's length among the arguments.
    sizes: Vec<u64>,
    /// Rust expressions that must be true, in terms of `size(offset)`.
    pub conditions: BTreeSet<String>,
    /// The most threads in a block along each axis.
    pub block: [u64; 3],
    /// The number of threads along x, if the kernel counts on it.
    pub width: Option<u32>,
    /// Whether the kernel counts on a launch in one dimension.
    pub flat: bool,
}

impl Assumptions {
    pub fn new(module: &Module, instance: &Instance) -> Self {
        let sizes = sizes(&instance.layout, 0);
        Self {
            conditions: sizes
                .iter()
                .map(|offset| format!("size({offset}) < {SIZE_BOUND}"))
                .collect(),
            sizes,
            block: [MOST_THREADS; 3],
            width: instance.options.max_threads,
            flat: module.function("__hip_is_flat").is_some(),
        }
    }
}

fn sizes(layout: &Layout, offset: u64) -> Vec<u64> {
    match (layout.kind, &layout.parts[..]) {
        (Kind::Number, _) if layout.name == "usize" => vec![offset],
        (Kind::View(_), _) => vec![offset],
        (Kind::Struct, parts) => {
            parts.iter().flat_map(|part| sizes(&part.layout, offset + part.offset)).collect()
        }
        // A shape, but not a table.
        (Kind::Array, [element]) if layout.size <= 32 => (0..layout.size)
            .step_by(element.layout.size.max(1) as usize)
            .flat_map(|at| sizes(&element.layout, offset + at))
            .collect(),
        _ => Vec::new(),
    }
}

pub fn state(
    module: &Module,
    machine: &Machine,
    kernel: Value,
    narrow: Option<&mut Assumptions>,
) -> Result<()> {
    // `__hip_within(value, start, end)` comes straight after the load or the intrinsic that gave the value.
    let mut is_asked_for = [true, false, false];
    for call in module.calls_to("__hip_within") {
        let (value, [start, end]) =
            (call.operand(0), [1, 2].map(|index| call.operand(index).as_int()));
        if let (Some(Opcode::LLVMLoad | Opcode::LLVMCall), Some(start), Some(end)) =
            (value.opcode(), start, end)
        {
            value.set_range(start..end);
        }
        if let Some(axis) = thread_axis(value) {
            is_asked_for[axis] |= call.users().next().is_some();
        }
        call.replace_with(value);
    }
    let sizes = module.calls_to("__hip_block_size");
    let Some(narrow) = narrow else {
        sizes.into_iter().for_each(|call| call.replace_with(call.operand(0)));
        return Ok(());
    };
    // A kernel that never asks for `thread_idx().y` is launched in rows, where a thread's rank is its `x`;
    // and if it has `max_threads`, in rows of just that many, so that a loop over them has a constant step.
    narrow.block = is_asked_for.map(|is_asked_for| if is_asked_for { MOST_THREADS } else { 1 });
    let axis = |call: Value| call.operand(1).as_int().expect("an axis is a constant") as usize;
    let has_use = sizes.iter().any(|&call| axis(call) == 0 && call.users().next().is_some());
    narrow.width = narrow.width.filter(|_| has_use && narrow.block[1..] == [1, 1]);
    narrow.block[0] = narrow.width.map_or(MOST_THREADS, u64::from);
    for call in sizes {
        let is_known =
            if axis(call) == 0 { narrow.width.is_some() } else { narrow.block[axis(call)] == 1 };
        call.replace_with(if is_known {
            call.ty().constant(narrow.block[axis(call)])
        } else {
            call.operand(0)
        });
    }
    bound_threads(module, narrow.block);

    // This reads the arguments where they are, rather than from a copy.
    machine.run(module, "function(instcombine<no-verify-fixpoint>,sroa<modify-cfg>)")?;
    let (wide, half) = (module.context.int(64), module.context.int(32));
    for (load, _) in size_loads(kernel, narrow).into_iter().filter(|(load, _)| load.ty() == wide) {
        let builder = Builder::before(load);
        let low = builder.load(half, load.operand(0), 0);
        low.set_range(0..1 << 31);
        load.replace_with(builder.cast(Opcode::LLVMZExt, low, wide));
    }
    Ok(())
}

/// The axis, if this is a thread's index in its block.
pub fn thread_axis(value: Value) -> Option<usize> {
    let name = value.callee()?.name();
    let axis = name
        .strip_prefix("llvm.nvvm.read.ptx.sreg.tid.")
        .or(name.strip_prefix("llvm.amdgcn.workitem.id."))?;
    ["x", "y", "z"].iter().position(|known| *known == axis)
}

pub fn bound_threads(module: &Module, block: [u64; 3]) {
    for index in module.instructions() {
        match thread_axis(index).map(|axis| block[axis]) {
            Some(1) => index.replace_with(index.ty().constant(0)),
            Some(bound) => index.set_range(0..bound),
            None => {}
        }
    }
}

/// The kernel's loads of whole sizes or their low halves, each with its offset among the arguments.
pub fn size_loads(kernel: Value, assumptions: &Assumptions) -> Vec<(Value, u64)> {
    let is_size = |(load, offset): &(Value, u64)| {
        matches!(load.ty().int_bits(), Some(32 | 64)) && assumptions.sizes.contains(offset)
    };
    loads(entry::arguments(kernel), 0).into_iter().filter(is_size).collect()
}

/// Whether this is a load of an argument, which gives every thread the same value.
pub fn is_argument(value: Value) -> bool {
    value.opcode() == Some(Opcode::LLVMLoad)
        && loads(entry::arguments(value.function()), 0).iter().any(|&(load, _)| load == value)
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

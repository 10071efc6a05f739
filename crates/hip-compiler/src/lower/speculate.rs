//! Takes out of a kernel's narrow version the checks that the host can make once for the whole launch.
//!
//! `tile[thread_idx().y]` passes in every thread if the block is not too high, and the check in
//! `Array::new` depends on the arguments alone. A launch for which they might fail runs the other
//! version, which has them all.

use super::failure::fails;
use super::ranges::{self, Assumptions};
use crate::llvm::{Block, Module, Opcode, Predicate, Value};

/// The deepest expression that the host will work out on each launch.
const MOST_DEPTH: u32 = 12;

/// No real launch has smaller blocks. A bound below this belongs to a check that some other test guards.
const FEWEST_THREADS: u64 = 32;

pub fn run(module: &Module, kernel: Value, assumptions: &mut Assumptions) {
    let sizes = ranges::size_loads(kernel, assumptions);
    let mut block = assumptions.block;
    for (condition, passes) in
        kernel.blocks().filter_map(check).flat_map(|(condition, passes)| parts(condition, passes))
    {
        if let Some((axis, bound)) = bound_on_threads(condition, passes) {
            block[axis] = block[axis].min(bound);
        } else if let Some(expression) = on_the_host(condition, &sizes, MOST_DEPTH) {
            assumptions.conditions.insert(format!("{expression} == {}", u8::from(passes)));
            condition.replace_uses_with(condition.ty().constant(passes.into()));
        }
    }
    if block.iter().product::<u64>() >= FEWEST_THREADS {
        assumptions.block = block;
        ranges::bound_threads(module, block);
    }
}

/// The condition that ends a block, and the value with which it avoids a panic.
fn check(block: Block) -> Option<(Value, bool)> {
    let (condition, arms) = block.conditional_branch()?;
    Some((condition, arms.into_iter().position(fails)? == 1))
}

/// The conditions that must each have a value for `condition` to have `value`.
fn parts(condition: Value, value: bool) -> Vec<(Value, bool)> {
    let both = match (condition.opcode(), value) {
        (None, _) => return Vec::new(),
        (Some(Opcode::LLVMAnd), true) | (Some(Opcode::LLVMOr), false) => [0, 1],
        (Some(Opcode::LLVMSelect), true) if condition.operand(2).as_int() == Some(0) => [0, 1],
        (Some(Opcode::LLVMSelect), false) if condition.operand(1).as_int() == Some(1) => [0, 2],
        _ => return vec![(condition, value)],
    };
    both.into_iter().flat_map(|index| parts(condition.operand(index), value)).collect()
}

/// The axis and the most threads along it, if the condition compares a thread's index with a constant.
fn bound_on_threads(condition: Value, passes: bool) -> Option<(usize, u64)> {
    let predicate = (condition.opcode()? == Opcode::LLVMICmp).then(|| condition.predicate())?;
    let (axis, constant) =
        (ranges::thread_axis(condition.operand(0))?, condition.operand(1).as_int()?);
    match (predicate, passes) {
        (Predicate::LLVMIntULT, true) => Some((axis, constant)),
        (Predicate::LLVMIntUGT, false) => Some((axis, constant + 1)),
        _ => None,
    }
}

/// A Rust expression of type `u64` for a value that depends only on the sizes among the arguments.
fn on_the_host(value: Value, sizes: &[(Value, u64)], depth: u32) -> Option<String> {
    use {Opcode::*, Predicate::*};
    let bits = value.ty().int_bits().filter(|&bits| bits <= 64)?;
    if let Some(constant) = value.as_int() {
        return Some(format!("{constant}u64"));
    }
    if let Some((_, offset)) = sizes.iter().find(|(load, _)| *load == value) {
        return Some(format!("size({offset})"));
    }
    let operand = |index| on_the_host(value.operand(index), sizes, depth.checked_sub(1)?);
    let method = |name| {
        Some(format!("({}.{name}({}) & {})", operand(0)?, operand(1)?, u64::MAX >> (64 - bits)))
    };
    let infix = |operator| Some(format!("u64::from({} {operator} {})", operand(0)?, operand(1)?));
    match value.opcode()? {
        LLVMZExt => operand(0),
        LLVMAdd => method("wrapping_add"),
        LLVMSub => method("wrapping_sub"),
        LLVMMul => method("wrapping_mul"),
        LLVMAnd => infix("&"),
        LLVMOr => infix("|"),
        LLVMLShr if value.operand(1).as_int().is_some_and(|by| by < bits.into()) => infix(">>"),
        LLVMShl => Some(format!(
            "({}.wrapping_shl({}) & {})",
            operand(0)?,
            value.operand(1).as_int()?,
            u64::MAX >> (64 - bits)
        )),
        LLVMCall if value.callee()?.name().starts_with("llvm.umin.") => method("min"),
        LLVMCall if value.callee()?.name().starts_with("llvm.umax.") => method("max"),
        LLVMICmp => match value.predicate() {
            LLVMIntEQ => infix("=="),
            LLVMIntNE => infix("!="),
            LLVMIntULT => infix("<"),
            LLVMIntULE => infix("<="),
            LLVMIntUGT => infix(">"),
            LLVMIntUGE => infix(">="),
            _ => None,
        },
        _ => None,
    }
}

//! Takes out of a kernel's narrow version the checks that the host can make once for the whole launch.
//!
//! `tile[thread_idx().y]` passes in every thread if the block is not too high, and the check in
//! `Array::new` depends on the arguments alone. A launch for which they might fail runs the other
//! version, which has them all.

use super::exhaust;
use super::failure::fails;
use super::flow::Order;
use super::ranges::{self, Assumptions};
use crate::llvm::{Block, Module, Opcode, Predicate, Value};

/// The deepest expression that the host will work out on each launch.
const MOST_DEPTH: u32 = 12;

/// No real launch has smaller blocks. A bound below this belongs to a check that some other test guards.
const FEWEST_THREADS: u64 = 32;

pub fn run(module: &Module, kernel: Value, assumptions: &mut Assumptions) {
    let sizes = ranges::size_loads(kernel, assumptions);
    let mut block = assumptions.block;
    let checks = || {
        kernel.blocks().filter_map(check).flat_map(|(condition, passes)| parts(condition, passes))
    };
    for (condition, passes) in checks() {
        if let Some((axis, bound)) = bound_on_threads(condition, passes) {
            block[axis] = block[axis].min(bound);
        } else if let Some(expression) = on_the_host(condition, &sizes, MOST_DEPTH) {
            assumptions.conditions.insert(format!("{expression} == {}", u8::from(passes)));
            condition.replace_uses_with(condition.ty().constant(passes.into()));
        }
    }
    run_on_guarded(kernel, assumptions);
    if block.iter().product::<u64>() >= FEWEST_THREADS {
        assumptions.block = block;
        ranges::bound_threads(module, block);
    }
    for (condition, passes) in checks() {
        if exhaust::always(condition, passes, assumptions.block) {
            condition.replace_uses_with(condition.ty().constant(passes.into()));
        }
    }
}

/// Takes out the check in `if i < n { x[i] }`, for launches in which `n <= x.len()`.
///
/// Only the innermost branch counts: under a further test, `x` may well be shorter.
pub fn run_on_guarded(kernel: Value, assumptions: &mut Assumptions) {
    let sizes = ranges::size_loads(kernel, assumptions);
    let limit = |(condition, holds): (Value, bool)| {
        let (index, end) = as_below(condition, holds)?;
        Some((index, on_the_host(end, &sizes, MOST_DEPTH)?))
    };
    for block in Order::of(kernel).blocks {
        let Some(((condition, passes), guard)) = check(block).zip(guard(block)) else { continue };
        let Some((index, len)) = limit((condition, passes)) else { continue };
        // An array of a fixed length is often indexed by thread, under a test against some larger size.
        if as_below(condition, passes).is_some_and(|(_, len)| len.is_constant()) {
            continue;
        }
        let limits = parts(guard.0, guard.1).into_iter().filter_map(limit);
        let ends = limits.filter(|(guarded, _)| *guarded == index).map(|(_, end)| end);
        if let Some(end) = ends.reduce(|least, end| format!("{least}.min({end})")) {
            assumptions.conditions.insert(format!("{end}.le(&{len})"));
            block.terminator().set_operand(0, condition.ty().constant(passes.into()));
        }
    }
}

/// The last condition other than a check that decides whether a block runs, and the value with which it does.
/// The block must be reachable.
fn guard(mut block: Block) -> Option<(Value, bool)> {
    loop {
        let [from] = block.predecessors()[..] else { return None };
        if from.successors().into_iter().any(|next| next != block && !fails(next)) {
            let (condition, arms) = from.conditional_branch()?;
            return Some((condition, arms[0] == block));
        }
        block = from;
    }
}

/// Two unsigned numbers, if the first is less wherever `condition` has `value`.
fn as_below(condition: Value, value: bool) -> Option<(Value, Value)> {
    let unextended = |index| match condition.operand(index) {
        operand if operand.opcode() == Some(Opcode::LLVMZExt) => operand.operand(0),
        operand => operand,
    };
    match ((condition.opcode()? == Opcode::LLVMICmp).then(|| condition.predicate())?, value) {
        (Predicate::LLVMIntULT, true) | (Predicate::LLVMIntUGE, false) => {
            Some((unextended(0), unextended(1)))
        }
        (Predicate::LLVMIntUGT, true) | (Predicate::LLVMIntULE, false) => {
            Some((unextended(1), unextended(0)))
        }
        _ => None,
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

//! Does a kernel's index arithmetic in 32 bits wherever that gives the same result.
//! A `usize` costs a GPU two registers and two instructions.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::flow;
use crate::llvm::{Builder, Machine, Module, Opcode, Predicate, Value};

pub fn run(module: &Module, machine: &Machine, kernel: Value) -> Result<()> {
    let (wide, narrow) = (module.context.int(64), module.context.int(32));
    let [small, signed] = small_values(module, machine, kernel)?;
    let constant = |value: Value| value.as_int().filter(|_| value.ty() == wide);
    let is_small = |value: Value| {
        small.contains(&value) || constant(value).is_some_and(|it| u32::try_from(it).is_ok())
    };
    let is_signed = |value: Value| {
        signed.contains(&value)
            || constant(value).is_some_and(|it| i32::try_from(it as i64).is_ok())
    };

    // The low half of each value that is rewritten. Its users still see the original until the end.
    let mut halves = HashMap::new();
    let half = |halves: &HashMap<_, _>, value: Value, builder: &Builder| {
        halves
            .get(&value)
            .copied()
            .unwrap_or_else(|| builder.cast(Opcode::LLVMTrunc, value, narrow))
    };
    let instructions: Vec<_> =
        flow::Order::of(kernel).blocks.into_iter().flat_map(|block| block.instructions()).collect();
    let mut comparisons = Vec::new();
    for &instruction in &instructions {
        use Opcode::*;
        let builder = Builder::before(instruction);
        let operand = |index| half(&halves, instruction.operand(index), &builder);
        let operands_are_small = || instruction.operands().take(2).all(is_small);
        let operands_are_signed = || instruction.operands().take(2).all(is_signed);
        let all_are_small = || is_small(instruction) && operands_are_small();
        let low =
            match instruction.opcode() {
                Some(LLVMICmp) if operands_are_small() => {
                    comparisons.push((
                        instruction,
                        builder.compare(unsigned(instruction.predicate()), operand(0), operand(1)),
                    ));
                    continue;
                }
                // Sign extension keeps both orders, so this serves `x.wrapping_sub(1) < n`.
                Some(LLVMICmp) if operands_are_signed() => {
                    comparisons.push((
                        instruction,
                        builder.compare(instruction.predicate(), operand(0), operand(1)),
                    ));
                    continue;
                }
                _ if !small.contains(&instruction) && !signed.contains(&instruction) => continue,
                Some(LLVMPHI) => builder.phi(narrow),
                Some(LLVMSelect) => builder.select(instruction.operand(0), operand(1), operand(2)),
                Some(opcode @ (LLVMAdd | LLVMMul)) if all_are_small() => {
                    builder.binary(opcode, operand(0), operand(1)).never_wrapping()
                }
                // The low half of these depends on the low halves alone.
                Some(opcode @ (LLVMAdd | LLVMSub | LLVMMul | LLVMAnd | LLVMOr | LLVMXor)) => {
                    let low = builder.binary(opcode, operand(0), operand(1));
                    if instruction.is_disjoint_or() { low.disjoint() } else { low }
                }
                Some(opcode @ (LLVMUDiv | LLVMURem)) if all_are_small() => {
                    builder.binary(opcode, operand(0), operand(1))
                }
                Some(opcode @ (LLVMShl | LLVMLShr))
                    if all_are_small()
                        && instruction.operand(1).as_int().is_some_and(|by| by < 32) =>
                {
                    let low = builder.binary(opcode, operand(0), operand(1));
                    if opcode == LLVMShl { low.never_wrapping() } else { low }
                }
                Some(LLVMCall)
                    if let Some(name) = lesser_or_greater(instruction, all_are_small())
                        && (all_are_small() || operands_are_signed()) =>
                {
                    builder.call(
                        module.declare(&name, narrow.function(&[narrow; 2], false)),
                        &[operand(0), operand(1)],
                    )
                }
                Some(LLVMZExt) => builder.resize(instruction.operand(0), narrow),
                _ => Builder::before(instruction.next().expect("a block ends with a terminator"))
                    .cast(LLVMTrunc, instruction, narrow),
            };
        let is_arithmetic =
            matches!(instruction.opcode(), Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl))
                && low.opcode() == instruction.opcode();
        if is_arithmetic && is_signed(instruction) && operands_are_signed() {
            low.never_overflowing();
        }
        halves.insert(instruction, low);
    }

    let rewritten = || {
        instructions
            .iter()
            .filter_map(|instruction| Some((*instruction, *halves.get(instruction)?)))
    };
    for (phi, low) in rewritten().filter(|(instruction, _)| instruction.is_phi()) {
        let mut from_each = HashMap::new();
        for (value, from) in phi.incoming() {
            low.add_incoming(
                *from_each
                    .entry(from)
                    .or_insert_with(|| half(&halves, value, &Builder::before(from.terminator()))),
                from,
            );
        }
    }
    comparisons.into_iter().for_each(|(old, new)| old.replace_uses_with(new));
    for (original, low) in rewritten() {
        let is_read_off = low.opcode() == Some(Opcode::LLVMTrunc) && low.operand(0) == original;
        let last = if is_read_off { low } else { original };
        let place = std::iter::successors(last.next(), |it| it.next())
            .find(|it| !it.is_phi())
            .expect("a block ends with a terminator");
        let extend = if small.contains(&original) { Opcode::LLVMZExt } else { Opcode::LLVMSExt };
        original.replace_uses_with(Builder::before(place).cast(extend, low, wide));
        if is_read_off {
            low.set_operand(0, original);
        }
    }
    // `instcombine` would widen some of them again.
    machine.run(module, "function(instsimplify,early-cse,adce)")
}

fn unsigned(predicate: Predicate) -> Predicate {
    use Predicate::*;
    match predicate {
        LLVMIntSGT => LLVMIntUGT,
        LLVMIntSGE => LLVMIntUGE,
        LLVMIntSLT => LLVMIntULT,
        LLVMIntSLE => LLVMIntULE,
        other => other,
    }
}

/// The 32-bit twin of a minimum or a maximum.
fn lesser_or_greater(call: Value, is_unsigned: bool) -> Option<String> {
    let name = call.callee()?.name();
    let (sign, which) = name.strip_prefix("llvm.")?.strip_suffix(".i64")?.split_at_checked(1)?;
    ["min", "max"]
        .contains(&which)
        .then(|| format!("llvm.{}{which}.i32", if is_unsigned { "u" } else { sign }))
}

/// The 64-bit instructions whose results fit a `u32`, and those whose results fit an `i32`.
///
/// LLVM's C interface offers no analysis. So a copy of the kernel asks the question of each value, and
/// the optimiser folds the questions that it can answer.
fn small_values(module: &Module, machine: &Machine, kernel: Value) -> Result<[HashSet<Value>; 2]> {
    let (wide, copy) = (module.context.int(64), module.clone());
    let candidates =
        |kernel: Value| kernel.instructions().filter(|it| it.ty() == wide).collect::<Vec<_>>();
    let ask = copy.declare(
        "__hip_ask",
        module
            .context
            .void()
            .function(&[wide, module.context.int(1), module.context.int(1)], false),
    );
    ["nounwind", "willreturn"].into_iter().for_each(|attribute| ask.add_attribute(attribute));
    for (number, value) in
        (0..).zip(candidates(copy.function(&kernel.name()).expect("it is a copy")))
    {
        let place = std::iter::successors(value.next(), |it| it.next())
            .find(|it| !it.is_phi())
            .expect("a block ends with a terminator");
        let builder = Builder::before(place);
        let fits = |value| builder.compare(Predicate::LLVMIntULT, value, wide.constant(1 << 32));
        let shifted = builder.binary(Opcode::LLVMAdd, value, wide.constant(1 << 31));
        builder.call(ask, &[wide.constant(number), fits(value), fits(shifted)]);
    }
    // `step_by` counts with this, which hides its range from the analysis of loops.
    for call in copy.calls_to("llvm.usub.sat.i64") {
        let (builder, greater) =
            (Builder::before(call), copy.declare("llvm.umax.i64", call.call_signature()));
        call.replace_with(
            builder
                .binary(Opcode::LLVMSub, builder.call(greater, &call.arguments()), call.operand(1))
                .never_wrapping(),
        );
    }
    machine.run(
        &copy,
        "function(correlated-propagation,loop(indvars),correlated-propagation,instsimplify)",
    )?;

    let (candidates, answers) = (candidates(kernel), copy.calls_to("__hip_ask"));
    let number =
        |answer: &Value| answer.operand(0).as_int().expect("a question keeps its number") as usize;
    Ok([1, 2].map(|question| {
        // A question may have been copied, and then each copy has to say yes.
        let (yes, no): (Vec<_>, Vec<_>) =
            answers.iter().partition(|answer| answer.operand(question).as_int() == Some(1));
        let doubtful: HashSet<_> = no.into_iter().map(number).collect();
        yes.into_iter()
            .map(number)
            .filter(|number| !doubtful.contains(number))
            .map(|number| candidates[number])
            .collect()
    }))
}

//! Makes one branch of `if a { if b { .. } }`, where `b` is cheap.
//!
//! LLVM does so only if nothing else uses the values that `b` needs. They are usually indices.

use anyhow::Result;

use super::failure::fails;
use super::flow::Order;
use crate::llvm::{Block, Builder, Machine, Module, Opcode, Predicate, Value};

/// The most instructions that the inner test may take.
const MOST_SPECULATED: usize = 16;

pub fn merge(module: &Module, machine: &Machine, kernel: Value) -> Result<()> {
    for block in Order::of(kernel).blocks {
        for side in 0..2 {
            merge_arm(block, side);
        }
    }
    machine.run(module, "function(simplifycfg)")
}

fn merge_arm(outer: Block, side: usize) -> Option<()> {
    let (first, arms) = outer.conditional_branch()?;
    let (inner, skip) = (arms[side], arms[1 - side]);
    let (second, inner_arms) = inner.conditional_branch()?;
    let inner_side = 1 - inner_arms.iter().position(|&arm| arm == skip)?;
    let test: Vec<_> = inner.instructions().filter(|&it| it != inner.terminator()).collect();
    let mut phis = skip.instructions().filter(|it| it.is_phi());
    let can_merge = inner.predecessors() == [outer]
        && test.len() <= MOST_SPECULATED
        && test.iter().all(|it| it.is_speculatable() && !may_reject_poison(it))
        && phis.all(|phi| phi.incoming_from(outer) == phi.incoming_from(inner))
        && !fails(skip);
    if !can_merge {
        return None;
    }
    let builder = Builder::before(inner.terminator());
    let holds = |condition, side| if side == 0 { condition } else { builder.not(condition) };
    let both = as_one_comparison(&builder, (first, side), (second, inner_side))
        .unwrap_or_else(|| builder.both(holds(first, side), holds(second, inner_side)));
    inner.terminator().set_operand(0, holds(both, inner_side));
    outer.terminator().set_operand(0, first.ty().constant(1 - side as u64));
    Some(())
}

/// A call's result is often marked `noundef`, which holds only where the outer test has passed.
fn may_reject_poison(instruction: &Value) -> bool {
    instruction.callee().is_some() && !instruction.arguments().is_empty()
}

/// `x.checked_sub(y).filter(|&it| it < BOUND)` needs one comparison, if `y` is not huge.
fn as_one_comparison(
    builder: &Builder,
    (first, side): (Value, usize),
    (second, inner_side): (Value, usize),
) -> Option<Value> {
    let below = |test: Value| {
        (test.opcode()? == Opcode::LLVMICmp && test.predicate() == Predicate::LLVMIntULT)
            .then(|| [test.operand(0), test.operand(1)])
    };
    let ([x, y], [difference, bound]) = (below(first)?, below(second)?);
    let fits = [side, inner_side] == [1, 0]
        && difference.opcode()? == Opcode::LLVMSub
        && difference.operands().eq([x, y])
        && x.ty().int_bits()? == 64
        && bound.as_int()? < 1 << 63;
    fits.then(|| {
        let wrapped = builder.binary(Opcode::LLVMSub, x, y);
        let is_huge = builder.compare(Predicate::LLVMIntSLT, y, y.ty().constant(0));
        let may_mislead = builder.both(is_huge, first);
        builder
            .both(builder.not(may_mislead), builder.compare(Predicate::LLVMIntULT, wrapped, bound))
    })
}

//! Tells LLVM how far to unroll loops.

use std::collections::HashMap;

use anyhow::Result;

use super::failure::fails;
use super::flow::{Loop, Order};
use super::ranges;
use crate::llvm::{Block, Builder, Machine, Module, Opcode, Value};
use crate::search::Search;

/// Moves each `hip::unroll` hint onto the loop around it.
pub fn apply_hints(module: &Module, kernel: Value) {
    let hints = module.calls_to("__hip_unroll");
    let loops = if hints.is_empty() { Vec::new() } else { Order::of(kernel).loops() };
    for hint in hints {
        let innermost = loops
            .iter()
            .filter(|it| it.blocks.contains(&hint.block()))
            .min_by_key(|it| it.blocks.len());
        if let (Some(innermost), Some(times)) = (innermost, hint.operand(0).as_int()) {
            let ends = innermost.ends();
            match times {
                0 => Value::set_loop_options(&ends, &[("llvm.loop.unroll.full", None)]),
                1 => Value::set_loop_options(&ends, &[("llvm.loop.unroll.disable", None)]),
                _ => Value::set_loop_options(
                    &ends,
                    &[("llvm.loop.unroll.count", Some(hint.operand(0)))],
                ),
            }
        }
        hint.erase();
    }
}

/// The most turns of a loop with a barrier that are worth unrolling wholly.
const FEW_TURNS: u64 = 16;

/// Nothing moves across a barrier, so a copy of a long loop for each turn only overflows the instruction cache.
pub fn limit_around_barriers(module: &Module, kernel: Value) {
    for it in Order::of(kernel).loops() {
        if it.instructions().any(is_barrier)
            && !it.has_option("llvm.loop.unroll")
            && let Some(turns) = range_length(&it).filter(|&turns| turns > FEW_TURNS)
        {
            // With a barrier there can be no odd turns.
            let times = (1..=8).rev().find(|times| turns % times == 0).unwrap_or(1);
            Value::set_loop_options(
                &it.ends(),
                &[("llvm.loop.unroll.count", Some(module.context.int(32).constant(times)))],
            );
        }
    }
}

/// The number of turns of a `for` over a constant range, as it stands before optimisation.
fn range_length(it: &Loop) -> Option<u64> {
    let (test, _) = it.header.conditional_branch()?;
    let counter = Some(test).filter(|test| test.opcode() == Some(Opcode::LLVMICmp))?.operand(0);
    let first = counter.is_phi().then(|| counter.operands().find_map(Value::as_int))??;
    test.operand(1).as_int()?.checked_sub(first)
}

/// The most instructions in a loop that is unrolled unasked.
const SMALL_LOOP: usize = 80;

/// Unrolls each small inner loop that loads, so that a few turns' loads overlap. Left alone, LLVM passes
/// over a loop whose step is not a constant, and takes others so many at a time that short ones gain nothing.
pub fn overlap_loads(module: &Module, machine: &Machine, kernel: Value) -> Result<()> {
    for (it, body) in small_inner_loops(kernel) {
        // LLVM does well with a constant number of turns.
        if body.iter().any(is_load)
            && !body.iter().any(is_collective)
            && !depends_only_on(&it, |_| false)
        {
            ask_for_four(module, &it);
        }
    }
    machine.run(
        module,
        &format!("function({UNROLL_AS_ASKED},instsimplify,simplifycfg,early-cse<memssa>)"),
    )
}

/// The same for loops that hold a barrier, and whose turns the arguments count.
pub fn overlap_loads_across_barriers(
    module: &Module,
    machine: &Machine,
    kernel: Value,
) -> Result<()> {
    // Such a loop would be unrolled too, though its turns may differ between threads.
    let is_hinted = |it: &Loop| it.has_option("llvm.loop.unroll.count");
    if Order::of(kernel).loops().iter().any(is_hinted) {
        return Ok(());
    }
    let mut stand_ins = HashMap::new();
    for (it, body) in small_inner_loops(kernel) {
        let collectives = body.iter().copied().filter(is_collective);
        let callees: Option<Vec<_>> = collectives
            .map(|call| Some((call, call.callee().filter(|callee| callee.is_function())?)))
            .collect();
        if let Some(callees) = callees.filter(|callees| !callees.is_empty())
            && body.iter().any(reads_buffer)
            // All threads then still meet at the same copy of a barrier.
            && depends_only_on(&it, ranges::is_argument)
        {
            ask_for_four(module, &it);
            // LLVM copies a barrier only if it does not know it for one.
            for (call, real) in callees {
                let stand_in =
                    module.declare(&format!("__hip_stand_in.{}", real.name()), real.content_type());
                stand_ins.insert(stand_in, real);
                call.replace_with(Builder::before(call).call(stand_in, &call.arguments()));
            }
        }
    }
    if !stand_ins.is_empty() {
        machine.run(module, &format!("function({UNROLL_AS_ASKED})"))?;
        stand_ins.into_iter().for_each(|(stand_in, real)| stand_in.replace_with(real));
    }
    Ok(())
}

const UNROLL_AS_ASKED: &str = "loop-unroll<no-partial;no-runtime;no-peeling>";

/// Those with no hint, each with its instructions.
fn small_inner_loops(kernel: Value) -> Vec<(Loop, Vec<Value>)> {
    let loops = Order::of(kernel).loops();
    let headers: Vec<_> = loops.iter().map(|it| it.header).collect();
    loops
        .into_iter()
        .filter(|it| {
            headers.iter().all(|header| *header == it.header || !it.blocks.contains(header))
        })
        .filter(|it| !it.has_option("llvm.loop.unroll"))
        .map(|it| {
            let body: Vec<_> = it.instructions().collect();
            (it, body)
        })
        .filter(|(_, body)| body.len() <= SMALL_LOOP)
        .collect()
}

fn ask_for_four(module: &Module, it: &Loop) {
    let count = ("llvm.loop.unroll.count", Some(module.context.int(32).constant(4)));
    // Without the second option, LLVM would forbid ptxas to unroll further.
    Value::set_loop_options(&it.ends(), &[count, ("llvm.loop.unroll.followup_unrolled", None)]);
}

fn is_load(instruction: &Value) -> bool {
    instruction.opcode() == Some(Opcode::LLVMLoad)
}

pub fn is_barrier(call: Value) -> bool {
    call.callee().is_some_and(|callee| callee.name().contains(".barrier"))
}

fn is_collective(call: &Value) -> bool {
    call.callee().is_some_and(|callee| !callee.is_function() || callee.has_attribute("convergent"))
}

pub fn reads_buffer(instruction: &Value) -> bool {
    let is_parameter = |root: Value| root.opcode().is_none() && !root.is_constant();
    is_load(instruction) && is_parameter(instruction.operand(0).root())
}

/// Whether a loop's number of turns, unless it panics, follows from constants and values that are `known`.
fn depends_only_on(it: &Loop, known: impl Fn(Value) -> bool) -> bool {
    let [end] = it.ends()[..] else { return false };
    let leaves = |block: &&Block| {
        block.successors().iter().any(|next| !it.blocks.contains(next) && !fails(*next))
    };
    // Only the loop's own counters may be phis: any other could choose by a thread's own branch.
    let is_counter =
        |value: Value| value.is_phi() && value.block() == it.header && value.incoming().len() == 2;
    let inputs = Search::new([end.operand(0)], |value| {
        let inputs = if value.is_speculatable() || is_counter(value) {
            value.operands().collect()
        } else {
            Vec::new()
        };
        inputs
            .into_iter()
            .filter(|input| !input.is_constant())
            .map(|input| (value, input))
            .collect()
    });
    // A vendor's intrinsic may read the thread's index.
    let is_vendors = |callee: Value| {
        ["llvm.nvvm.", "llvm.amdgcn."].iter().any(|start| callee.name().starts_with(start))
    };
    let is_pure = |value: Value| value.is_speculatable() && !value.callee().is_some_and(is_vendors);
    it.blocks.iter().filter(leaves).eq([&end.block()])
        && inputs.reached().all(|value| is_pure(value) || is_counter(value) || known(value))
}

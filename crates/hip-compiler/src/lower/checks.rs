//! Moves bounds checks ahead of the loads around them.
//!
//! A GPU hides the latency of memory by starting many loads before it uses the first, and cannot start
//! one across a branch. So `a[i] + b[i]` should test both indices and then load twice. A check may fail
//! early, since what a failed launch wrote is never shown; but checks keep their order among themselves.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::failure::{self, FAIL};
use super::flow::Order;
use super::ranges::{self, Assumptions};
use super::{guards, precheck};
use crate::llvm::{Block, Builder, Machine, Module, Opcode, Value};

/// A check without a branch: it takes the condition for failure, and then the arguments of [`FAIL`].
pub const CHECK: &str = "__hip_check";

/// The most instructions that may move with a check onto a path that did not run them.
const MOST_SPECULATED: usize = 12;

/// Moving more checks to one place would only hold their indices in registers for longer.
const MOST_TOGETHER: usize = 48;

/// The same where an index takes two registers.
const MOST_TOGETHER_WIDE: usize = 24;

/// Takes what checks it can out of loops, before those are unrolled.
pub fn leave_loops(module: &Module, machine: &Machine, kernel: Value) -> Result<()> {
    if Order::of(kernel).loops().is_empty() || !make_calls(module, machine, kernel)? {
        return Ok(());
    }
    machine.run(module, "function(loop-simplify)")?;
    precheck::run(module, kernel);
    machine.run(module, "always-inline")?;
    guards::branch(module, machine, kernel, 1, &HashSet::new())
}

/// Turns the kernel's checks into calls of [`CHECK`], if it has any.
pub fn make_calls(module: &Module, machine: &Machine, kernel: Value) -> Result<bool> {
    let check =
        module.declare(CHECK, module.context.void().function(&[module.context.int(1)], true));
    check.add_attribute("nounwind");
    while kernel.blocks().filter(|&block| straighten(block, check)).count() > 0 {
        machine.run(module, "function(simplifycfg)")?;
    }
    Ok(!check.calls().is_empty())
}

pub fn hoist(
    module: &Module,
    machine: &Machine,
    kernel: Value,
    narrow: Option<&Assumptions>,
) -> Result<()> {
    if !make_calls(module, machine, kernel)? {
        return Ok(());
    }
    let order = Order::of(kernel);
    let most = if narrow.is_some() { MOST_TOGETHER } else { MOST_TOGETHER_WIDE };
    for &block in order.blocks.iter().rev() {
        pull_from_arms(block, most);
        if let Some((between, join)) = order.join_after(block)
            && between.iter().flat_map(|block| block.instructions()).all(is_passable)
        {
            let inside: HashSet<_> = between.into_iter().chain([join]).collect();
            pull(join, block, most, None, |value| inside.contains(&value.block()));
        }
        raise_within(block, most);
    }
    let sizes = narrow
        .into_iter()
        .flat_map(|narrow| ranges::size_loads(kernel, narrow))
        .map(|(load, _)| load);
    guards::branch(module, machine, kernel, most, &sizes.collect())
}

pub fn calls(instruction: Value, name: &str) -> bool {
    instruction.callee().is_some_and(|callee| callee.is_function() && callee.name() == name)
}

/// Whether a check may move above an instruction: not above another, nor a barrier or a print.
fn is_passable(instruction: Value) -> bool {
    let is_plain =
        |callee: Value| callee.name().starts_with("llvm.") && !callee.has_attribute("convergent");
    instruction.callee().is_none_or(|callee| callee.is_function() && is_plain(callee))
}

/// Turns a branch to a block that only fails into a call of `check`. Returns whether there was one.
fn straighten(block: Block, check: Value) -> bool {
    let Some((condition, arms)) = block.conditional_branch() else { return false };
    let only_fails = |arm: Block| {
        let is_simple = |it: Value| {
            it.is_speculatable()
                || it.is_phi()
                || calls(it, CHECK)
                || calls(it, FAIL)
                || it == arm.terminator()
        };
        failure::fails(arm) && arm.instructions().all(is_simple)
    };
    let Some(side) = arms.iter().position(|&arm| only_fails(arm)) else { return false };

    let builder = Builder::before(block.terminator());
    let fails = if side == 0 { condition } else { builder.not(condition) };
    let mut copies = HashMap::new();
    for original in arms[side].instructions().filter(|&it| it != arms[side].terminator()) {
        let copy_of = |value: Value| copies.get(&value).copied().unwrap_or(value);
        let copy = if original.is_phi() {
            original.incoming_from(block)
        } else if calls(original, FAIL) {
            builder.call(
                check,
                &[fails]
                    .into_iter()
                    .chain(original.arguments().into_iter().map(copy_of))
                    .collect::<Vec<_>>(),
            )
        } else {
            let copy = builder.copy(original, copy_of);
            if calls(copy, CHECK) {
                only_if(copy, fails);
            }
            copy
        };
        copies.insert(original, copy);
    }
    // `simplifycfg` removes the edge, and mends the phis.
    block.terminator().set_operand(0, condition.ty().constant(side as u64));
    true
}

fn only_if(check: Value, condition: Value) {
    check.set_operand(0, Builder::before(check).both(condition, check.operand(0)));
}

/// Takes over the first checks of the blocks that only this one leads to.
fn pull_from_arms(block: Block, most: usize) {
    let Some((condition, arms)) = block.conditional_branch() else { return };
    // After `if i >= n { return }` there is no load that a check could hold up.
    if arms.iter().any(|arm| arm.instructions().all(|it| it.opcode() == Some(Opcode::LLVMRet))) {
        return;
    }
    for (side, arm) in arms.into_iter().enumerate().filter(|(_, arm)| arm.predecessors() == [block])
    {
        pull(arm, block, most, Some((condition, side == 0)), |value| value.block() == arm);
    }
}

/// Moves the first checks of `from` to the end of `to`, where they apply if `guard` has its value.
fn pull(
    from: Block,
    to: Block,
    most: usize,
    guard: Option<(Value, bool)>,
    is_late: impl Fn(Value) -> bool,
) {
    let room = most.saturating_sub(to.instructions().filter(|&it| calls(it, CHECK)).count());
    for check in from
        .instructions()
        .filter(|&it| !is_passable(it))
        .take_while(|&it| calls(it, CHECK))
        .take(room)
    {
        let moved = inputs(check, &is_late)
            .filter(|moved| guard.is_none() || moved.len() <= MOST_SPECULATED);
        let Some(moved) = moved else { return };
        let builder = Builder::before(to.terminator());
        let guard =
            guard.map(|(condition, holds)| if holds { condition } else { builder.not(condition) });
        moved.into_iter().chain([check]).for_each(|instruction| builder.adopt(instruction));
        guard.into_iter().for_each(|guard| only_if(check, guard));
    }
}

/// Moves each check of a block up to the last thing that it needs or may not pass.
fn raise_within(block: Block, most: usize) {
    let checks: Vec<_> = block.instructions().filter(|&it| calls(it, CHECK)).collect();
    for (number, check) in checks.into_iter().enumerate() {
        if number % most == 0 && number > 0 {
            continue;
        }
        let above: Vec<_> = block.instructions().take_while(|&it| it != check).collect();
        let (mut needed, mut moved) = (check.operands().collect::<HashSet<_>>(), vec![check]);
        let mut first = check;
        for &instruction in above.iter().rev() {
            if instruction.is_phi()
                || !is_passable(instruction)
                || needed.contains(&instruction) && !instruction.is_speculatable()
            {
                break;
            } else if needed.contains(&instruction) {
                needed.extend(instruction.operands());
                moved.push(instruction);
            } else {
                first = instruction;
            }
        }
        if first != check {
            let later: HashSet<_> =
                above.iter().skip_while(|&&it| it != first).chain([&check]).collect();
            let builder = Builder::before(first);
            moved
                .iter()
                .rev()
                .filter(|it| later.contains(it))
                .for_each(|&instruction| builder.adopt(instruction));
        }
    }
}

/// The late instructions that `user` needs, each after its own inputs; `None` if one cannot move.
pub fn inputs(user: Value, is_late: &impl Fn(Value) -> bool) -> Option<Vec<Value>> {
    fn visit(user: Value, is_late: &impl Fn(Value) -> bool, found: &mut Vec<Value>) -> Option<()> {
        for input in user.operands().filter(|&input| input.opcode().is_some() && is_late(input)) {
            if !found.contains(&input) {
                input.is_speculatable().then_some(())?;
                visit(input, is_late, found)?;
                found.push(input);
            }
        }
        Some(())
    }
    let mut found = Vec::new();
    visit(user, is_late, &mut found).map(|()| found)
}

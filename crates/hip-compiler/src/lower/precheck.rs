//! Takes the checks on counted indices out of loops.
//!
//! If the largest index that a loop can reach is in bounds, so are all. Otherwise the thread first runs a
//! copy of the loop that holds nothing but its checks, and panics there just as the loop would have.

use std::collections::HashMap;

use super::checks::{CHECK, calls};
use super::counting::Counting;
use super::flow::{Loop, Order};
use crate::llvm::{Builder, Linkage, Module, Value};

/// The kernel's checks must be calls, and each loop must have one way in.
pub fn run(module: &Module, kernel: Value) {
    for (number, it) in Order::of(kernel).loops().iter().enumerate() {
        let Some(counting) = Counting::of(module, it) else { continue };
        // These two blocks run on every turn.
        let mut blocks = vec![it.header, counting.end.block()];
        blocks.dedup();
        let checks = blocks
            .into_iter()
            .flat_map(|block| block.instructions())
            .filter(|&it| calls(it, CHECK));
        let movable = checks.filter(|&check| inputs(it, &[check]).is_some());
        let (checks, passes): (Vec<_>, Vec<_>) =
            movable.filter_map(|check| Some((check, counting.never(check.operand(0))?))).unzip();
        let builder = Builder::before(counting.entry.terminator());
        if let Some(all_pass) = passes.into_iter().reduce(|all, next| builder.both(all, next))
            && let Some((checks_alone, arguments)) =
                copy_loop(module, number, it, &counting, &checks)
        {
            builder.call(checks_alone, &[vec![all_pass], arguments].concat());
            checks.into_iter().for_each(Value::erase);
        }
    }
}

/// The instructions of a loop that `users` need, each after its inputs but for phis. `None` unless they
/// only compute from counters.
fn inputs(it: &Loop, users: &[Value]) -> Option<Vec<Value>> {
    let (mut found, mut pending) = (Vec::new(), users.to_vec());
    fn visit(
        it: &Loop,
        user: Value,
        found: &mut Vec<Value>,
        pending: &mut Vec<Value>,
    ) -> Option<()> {
        for input in user.operands().filter(|&input| it.holds(input)) {
            if found.contains(&input) {
                continue;
            } else if input.is_phi() && input.block() == it.header {
                pending.push(input);
            } else {
                input.is_speculatable().then(|| visit(it, input, found, pending))??;
            }
            found.push(input);
        }
        Some(())
    }
    while let Some(user) = pending.pop() {
        visit(it, user, &mut found, &mut pending)?;
    }
    Some(found)
}

/// A function that runs the loop's checks alone, unless its first argument is true; and the rest of its
/// arguments.
fn copy_loop(
    module: &Module,
    number: usize,
    it: &Loop,
    counting: &Counting,
    checks: &[Value],
) -> Option<(Value, Vec<Value>)> {
    let (mut phis, body): (Vec<_>, Vec<_>) =
        inputs(it, &[checks, &[counting.end]].concat())?.into_iter().partition(|it| it.is_phi());
    phis.dedup();
    let condition = counting.end.operand(0);
    let mut outside = Vec::new();
    for input in
        phis.iter().chain(&body).chain(checks).flat_map(|user| user.operands()).chain([condition])
    {
        if !input.is_constant() && !it.holds(input) && !outside.contains(&input) {
            outside.push(input);
        }
    }

    let types: Vec<_> =
        [condition.ty()].into_iter().chain(outside.iter().map(|input| input.ty())).collect();
    let function = module.declare(
        &format!("__hip_checks_alone.{number}"),
        module.context.void().function(&types, false),
    );
    function.set_linkage(Linkage::LLVMInternalLinkage);
    function.add_attribute("alwaysinline");
    let [start, turn, done] = [(); 3].map(|()| function.append_block());
    Builder::at_end(start).branch(function.parameter(0), done, turn).expect_true();
    Builder::at_end(done).ret(None);

    let builder = Builder::at_end(turn);
    let mut copies: HashMap<_, _> =
        outside.iter().copied().zip((1..).map(|index| function.parameter(index))).collect();
    copies.extend(phis.iter().map(|&phi| (phi, builder.phi(phi.ty()))));
    let copy_of = |copies: &HashMap<_, _>, value| copies.get(&value).copied().unwrap_or(value);
    for &original in body.iter().chain(checks) {
        let copy = builder.copy(original, |operand| copy_of(&copies, operand));
        copy.forget_location();
        copies.insert(original, copy);
    }
    for phi in phis {
        copies[&phi].add_incoming(copy_of(&copies, phi.incoming_from(counting.entry)), start);
        copies[&phi].add_incoming(copy_of(&copies, phi.incoming_from(counting.end.block())), turn);
    }
    let [if_true, if_false] = if counting.goes_on_if { [turn, done] } else { [done, turn] };
    let end = builder.branch(copy_of(&copies, condition), if_true, if_false);
    Value::set_loop_option(&[end], "llvm.loop.unroll.disable", None);
    Some((function, outside))
}

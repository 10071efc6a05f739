//! Takes the checks on counted indices out of loops.
//!
//! If the largest index that a loop can reach is in bounds, so are all. Otherwise the thread first runs a
//! copy of the loop that holds nothing but its checks, and panics there just as the loop would have.

use std::collections::{HashMap, HashSet};

use super::checks::{CHECK, calls};
use super::counting::Counting;
use super::flow::{Loop, Order};
use crate::llvm::{Builder, Linkage, Module, Opcode, Value};

/// The kernel's checks must be calls, and each loop must have one way in.
pub fn run(module: &Module, kernel: Value) {
    let order = Order::of(kernel);
    for (number, it) in order.loops().iter().enumerate() {
        let Some(counting) = Counting::of(module, it) else { continue };
        let blocks = order.blocks.iter().filter(|block| it.blocks.contains(block));
        let body: Vec<_> = blocks.flat_map(|block| block.instructions()).collect();
        // The copy needs every check, counted or not, since any of them may be the first to fail.
        let checks: Vec<_> = body.iter().copied().filter(|&it| calls(it, CHECK)).collect();
        let runs_on_every_turn =
            |check: &Value| [it.header, counting.end.block()].contains(&check.block());
        let Some(needed) = inputs(it, &[&checks[..], &[counting.end]].concat())
            .filter(|_| checks.iter().all(runs_on_every_turn))
        else {
            continue;
        };
        let (counted, passes): (Vec<_>, Vec<_>) = checks
            .into_iter()
            .filter_map(|check| Some((check, counting.never(check.operand(0))?)))
            .unzip();
        let builder = Builder::before(counting.entry.terminator());
        if let Some(all_pass) = passes.into_iter().reduce(|all, next| builder.both(all, next)) {
            let kept = body.into_iter().filter(|&it| needed.contains(&it) && it != counting.end);
            let (checks_alone, arguments) = copy_loop(module, number, it, &counting, kept);
            builder.call(checks_alone, &[vec![all_pass], arguments].concat());
            counted.into_iter().for_each(Value::erase);
        }
    }
}

/// `users`, and the instructions of a loop that they need. `None` unless those would give the same values in
/// a copy of the loop that has nothing else.
fn inputs(it: &Loop, users: &[Value]) -> Option<HashSet<Value>> {
    let (mut found, mut pending) = (HashSet::from_iter(users.iter().copied()), users.to_vec());
    while let Some(user) = pending.pop() {
        for input in user.operands().filter(|&input| it.holds(input) && found.insert(input)) {
            let can_repeat = match input.opcode()? {
                Opcode::LLVMPHI => input.block() == it.header,
                Opcode::LLVMLoad => input.operand(0).root().is_unchanging_parameter(),
                Opcode::LLVMGetElementPtr | Opcode::LLVMUDiv | Opcode::LLVMURem => true,
                _ => input.is_speculatable(),
            };
            can_repeat.then(|| pending.push(input))?;
        }
    }
    Some(found)
}

/// A function that runs the loop with only the `kept` instructions, unless its first argument is true; and
/// the rest of its arguments.
fn copy_loop(
    module: &Module,
    number: usize,
    it: &Loop,
    counting: &Counting,
    kept: impl Iterator<Item = Value>,
) -> (Value, Vec<Value>) {
    let (phis, body): (Vec<_>, Vec<_>) = kept.partition(|it| it.is_phi());
    let condition = counting.end.operand(0);
    let mut outside = Vec::new();
    for input in phis.iter().chain(&body).flat_map(|user| user.operands()).chain([condition]) {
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
    for original in body {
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
    Value::set_loop_options(&[end], &[("llvm.loop.unroll.disable", None)]);
    (function, outside)
}

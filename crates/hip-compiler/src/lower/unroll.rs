//! Moves each `hip::unroll` hint onto the loop around it.

use super::flow::Order;
use crate::llvm::{Module, Value};

pub fn apply_hints(module: &Module, kernel: Value) {
    let hints = module.calls_to("__hip_unroll");
    let loops = if hints.is_empty() { Vec::new() } else { Order::of(kernel).loops() };
    for hint in hints {
        let innermost = loops
            .iter()
            .filter(|it| it.blocks.contains(&hint.block()))
            .min_by_key(|it| it.blocks.len());
        if let (Some(innermost), Some(times)) = (innermost, hint.operand(0).as_int()) {
            let ends: Vec<_> = innermost.latches.iter().map(|latch| latch.terminator()).collect();
            match times {
                0 => Value::set_loop_option(&ends, "llvm.loop.unroll.full", None),
                1 => Value::set_loop_option(&ends, "llvm.loop.unroll.disable", None),
                _ => Value::set_loop_option(&ends, "llvm.loop.unroll.count", Some(hint.operand(0))),
            }
        }
        hint.erase();
    }
}

//! Answers what a slice's iterator asks about its pointers, where LLVM cannot once they have address spaces.
//!
//! A test for null would keep a local array in memory, and an unknown length a loop over shared memory rolled.

use anyhow::Result;

use crate::llvm::{Machine, Module, Opcode, Predicate, Value};

pub fn fold(module: &Module, machine: &Machine, kernel: Value) -> Result<()> {
    let mut has_changed = false;
    for instruction in kernel.instructions() {
        for (index, operand) in (0..).zip(instruction.operands()) {
            if let Some(distance) = operand.as_distance() {
                instruction.set_operand(index, operand.ty().constant(distance));
                has_changed = true;
            }
        }
        if let Some(answer) = null_test(instruction) {
            instruction.replace_with(instruction.ty().constant(answer.into()));
            has_changed = true;
        }
    }
    if !has_changed {
        return Ok(());
    }
    machine
        .run(module, "function(sroa<modify-cfg>,instcombine<no-verify-fixpoint>,simplifycfg,adce)")
}

/// The result, if this compares a local with null.
fn null_test(test: Value) -> Option<bool> {
    if test.opcode()? != Opcode::LLVMICmp || !test.operand(1).is_cast_of_null() {
        return None;
    }
    let mut pointer = test.operand(0);
    while pointer.opcode()? == Opcode::LLVMGetElementPtr && pointer.is_in_bounds() {
        pointer = pointer.operand(0);
    }
    match (pointer.opcode()?, test.predicate()) {
        (Opcode::LLVMAlloca, Predicate::LLVMIntNE) => Some(true),
        (Opcode::LLVMAlloca, Predicate::LLVMIntEQ) => Some(false),
        _ => None,
    }
}

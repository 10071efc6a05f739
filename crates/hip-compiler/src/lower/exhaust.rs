//! Proves a check by trying it for each thread of a block.
//!
//! `tile[x - usize::from(x > 0 && other)]` is in bounds whatever `other` is, which LLVM's ranges do not show.

use std::collections::HashMap;

use super::ranges;
use crate::llvm::{Builder, Opcode, Value};

const MOST_DEPTH: u32 = 10;
const MOST_OUTCOMES: usize = 8;

/// Whether `condition` has `value` in every thread of a block that is at most so large.
pub fn always(condition: Value, value: bool, block: [u64; 3]) -> bool {
    let wanted = Some(vec![condition.ty().constant(value.into())]);
    let builder = &Builder::before(condition);
    let holds = |axis, index| {
        Trial { builder, axis, index, known: HashMap::new() }.outcomes(condition, MOST_DEPTH)
            == wanted
    };
    (0..3).any(|axis| (0..block[axis]).rev().all(|index| holds(axis, index)))
}

/// The threads that have one index along one axis.
struct Trial<'a> {
    /// It is given only constants, which it folds.
    builder: &'a Builder,
    axis: usize,
    index: u64,
    known: HashMap<Value, Option<Vec<Value>>>,
}

impl Trial<'_> {
    /// The constants that a value can be, if they are few.
    fn outcomes(&mut self, value: Value, depth: u32) -> Option<Vec<Value>> {
        let (of, bits) = (value.ty(), value.ty().int_bits().filter(|&bits| bits <= 64)?);
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        let outcomes = if value.as_int().is_some() {
            Some(vec![value])
        } else if ranges::thread_axis(value) == Some(self.axis) {
            Some(vec![of.constant(self.index)])
        } else {
            self.fold(value, depth).or((bits == 1).then(|| vec![of.constant(0), of.constant(1)]))
        };
        self.known.insert(value, outcomes.clone());
        outcomes
    }

    fn fold(&mut self, value: Value, depth: u32) -> Option<Vec<Value>> {
        use Opcode::*;
        let (builder, opcode) = (self.builder, value.opcode()?);
        let apply: &dyn Fn(&[Value]) -> Value = match opcode {
            LLVMAdd | LLVMSub | LLVMMul | LLVMAnd | LLVMOr | LLVMXor | LLVMShl | LLVMLShr => {
                &|it| builder.binary(opcode, it[0], it[1])
            }
            LLVMZExt | LLVMSExt | LLVMTrunc => &|it| builder.cast(opcode, it[0], value.ty()),
            LLVMICmp => &|it| builder.compare(value.predicate(), it[0], it[1]),
            LLVMSelect => &|it| builder.select(it[0], it[1], it[2]),
            _ => return None,
        };
        let mut choices = vec![Vec::new()];
        for operand in value.operands() {
            let outcomes = self.outcomes(operand, depth.checked_sub(1)?)?;
            let extended = |choice: &Vec<Value>| {
                outcomes.iter().map(|&it| [&choice[..], &[it]].concat()).collect::<Vec<_>>()
            };
            choices = choices.iter().flat_map(extended).collect();
        }
        let mut results = Vec::new();
        for result in choices.iter().map(|choice| apply(choice)) {
            result.as_int()?;
            if !results.contains(&result) {
                results.push(result);
            }
        }
        (results.len() <= MOST_OUTCOMES).then_some(results)
    }
}

//! Finds the loads and stores of a kernel's buffers, and the indices that they use.

use super::entry;
use super::polynomial::{Expander, Polynomial};
use crate::instance::Instance;
use crate::llvm::{Block, Module, Opcode, Value};

/// The largest constant part of an address, in bytes. An index that lacks it still fits an `i32`.
pub const MOST_OFFSET: i64 = 1 << 20;

/// A buffer among a kernel's parameters.
#[derive(Clone, Copy, PartialEq)]
pub struct Buffer {
    pub start: Value,
    pub element_bytes: u64,
    /// Where its length lies among the arguments.
    pub len_offset: u64,
}

pub fn buffers(kernel: Value, instance: &Instance) -> Vec<Buffer> {
    let views = instance.layout.views().into_iter().zip(instance.layout.view_offsets());
    views
        .enumerate()
        .map(|(index, ((_, element), len_offset))| Buffer {
            start: entry::buffer(kernel, index),
            element_bytes: element.size,
            len_offset,
        })
        .collect()
}

/// A load or a store, `stride * index + offset` bytes into a buffer.
///
/// It is within the buffer and `stride` spans an element, so in a narrow version the index fits an `i32`.
pub struct Access {
    pub instruction: Value,
    pub buffer: Buffer,
    /// The low halves of these add up to the index.
    pub parts: Vec<Value>,
    pub stride: u64,
    pub offset: i64,
}

impl Access {
    pub fn all_in(block: Block, module: &Module, buffers: &[Buffer]) -> Vec<Self> {
        block.instructions().filter_map(|it| Self::of(it, module, buffers)).collect()
    }

    fn of(instruction: Value, module: &Module, buffers: &[Buffer]) -> Option<Self> {
        let mut pointer = instruction.operand(instruction.address_operand()?);
        let (mut parts, mut strides, mut offset) = (Vec::new(), Vec::new(), 0_i64);
        while pointer.opcode() == Some(Opcode::LLVMGetElementPtr) {
            let [base, index] = pointer.operands().collect::<Vec<_>>()[..] else { return None };
            let stride = module.size_of(pointer.stepped_type());
            if index.ty().int_bits() != Some(64) || stride > MOST_OFFSET as u64 {
                return None;
            } else if let Some(steps) = index.as_int() {
                offset = offset.checked_add((steps as i64).checked_mul(stride as i64)?)?;
            } else if stride.is_power_of_two() || pointer.is_in_bounds() {
                let (index, stride) = unscaled(index, stride);
                parts.push(index);
                strides.push(stride);
            } else {
                return None;
            }
            pointer = base;
        }
        let buffer = *buffers.iter().find(|buffer| buffer.start == pointer)?;
        let stride = *strides.first()?;
        let fits = strides.iter().all(|&other| other == stride)
            && (1..=stride).contains(&buffer.element_bytes)
            && offset.unsigned_abs() < MOST_OFFSET as u64;
        fits.then_some(Self { instruction, buffer, parts, stride, offset })
    }

    pub fn index(&self, expander: &mut Expander) -> Polynomial {
        let add = |sum: Polynomial, part: &Value| sum.plus(1, &expander.expand(*part));
        self.parts.iter().fold(Polynomial::default(), add)
    }

    pub fn pointer(&self) -> Value {
        self.instruction.operand(self.pointer_operand())
    }

    pub fn pointer_operand(&self) -> u32 {
        self.instruction.address_operand().expect("it is a load or a store")
    }
}

/// LLVM writes a step of `x as i32` elements as `(x << 32) >> 30` bytes.
fn unscaled(index: Value, stride: u64) -> (Value, u64) {
    let shift = |value: Value, opcode| {
        (value.opcode()? == opcode).then(|| Some((value.operand(0), value.operand(1).as_int()?)))?
    };
    match shift(index, Opcode::LLVMAShr) {
        Some((high, by @ 24..=32)) if let Some((low, 32)) = shift(high, Opcode::LLVMShl) => {
            (low, stride << (32 - by))
        }
        _ => (index, stride),
    }
}

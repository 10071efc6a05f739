//! Gives each access to a buffer an address that NVIDIA works out in one instruction, or in none.
//!
//! That instruction adds a 32-bit index, times a constant, to a pointer. In a narrow version every index that
//! is used fits, whatever it was worked out from. So does the distance between two, which is often just a
//! constant or the length of a row.

use std::collections::HashMap;

use super::access::{Access, Buffer, MOST_OFFSET};
use super::checks;
use super::polynomial::{Expander, Polynomial};
use crate::llvm::{Block, Builder, Module, Opcode, Value};

/// How many of the latest addresses in a block a new one may start from.
const MOST_ANCHORS: usize = 16;

/// How deep in a sum a constant is looked for.
const MOST_DEPTH: u32 = 4;

/// An address at most [`MOST_OFFSET`] from one that has been accessed.
struct Anchor {
    pointer: Value,
    buffer: Buffer,
    stride: u64,
    index: Polynomial,
}

pub fn shorten(module: &Module, kernel: Value, buffers: &[Buffer]) {
    let mut writer = Writer { module, expander: Expander::default(), halves: HashMap::new() };
    for block in kernel.blocks() {
        let mut anchors = Vec::new();
        for access in Access::all_in(block, module, buffers) {
            let (anchor, offset) = writer.address(&access, &anchors);
            let Access { instruction, buffer, .. } = access;
            let pointer = Builder::before(instruction).step(anchor.pointer, 1, writer.int(offset));
            instruction.set_operand(access.pointer_operand(), pointer);
            // LLVM would not follow so long a chain of addresses back to the parameter.
            if instruction.opcode() == Some(Opcode::LLVMLoad)
                && buffer.start.is_unchanging_parameter()
            {
                instruction.mark_unchanging();
            }
            anchors.push(anchor);
        }
        if let [only] = &anchors[..] {
            lift(only.pointer, block);
        }
    }
}

struct Writer<'a> {
    module: &'a Module<'a>,
    expander: Expander,
    halves: HashMap<Value, Value>,
}

impl Writer<'_> {
    /// A pointer, and the bytes from there to the access.
    fn address(&mut self, access: &Access, anchors: &[Anchor]) -> (Anchor, i64) {
        let &Access { buffer, stride, offset, .. } = access;
        let (index, builder) =
            (access.index(&mut self.expander), Builder::before(access.instruction));
        let anchor = |pointer, index| Anchor { pointer, buffer, stride, index };
        let near = |steps: i32| {
            Some(offset + i64::from(steps) * stride as i64).filter(|it| it.abs() < MOST_OFFSET)
        };
        let latest = anchors.iter().rev().take(MOST_ANCHORS);
        let nearest = latest
            .filter(|from| from.buffer == buffer && from.stride == stride)
            .filter_map(|from| {
                let (distance, steps) = index.clone().plus(-1, &from.index).split_constant();
                (distance.term_count() <= 1).then_some((from, distance, near(steps)?))
            })
            .min_by_key(|(_, distance, _)| distance.term_count());
        if let Some((from, distance, offset)) = nearest {
            let steps = self.expander.write(&distance, &builder, self.module.context.int(32));
            let pointer = self.step(&builder, from.pointer, stride, steps);
            return (anchor(pointer, from.index.clone().plus(1, &distance)), offset);
        }
        let [whole] = access.parts[..] else {
            let pointer = self.within_row(access.pointer(), &builder);
            return (anchor(builder.step(pointer, 1, self.int(-offset)), index), offset);
        };
        let low = self.low_half(whole, &builder);
        let (rest, steps) = without_constant(low, &builder, MOST_DEPTH);
        let (low, offset) = near(steps).map_or((low, offset), |offset| (rest, offset));
        // Freezing keeps LLVM from splitting the index into a sum of 64-bit parts.
        let pointer = self.step(&builder, buffer.start, stride, builder.freeze(low));
        (anchor(pointer, self.expander.expand(low)), offset)
    }

    /// The first parts of an index are often the start of a row, which a loop works out only once. The last is
    /// widened anew: LLVM would share the wide value with a panic's report, and then shift and add.
    fn within_row(&self, pointer: Value, builder: &Builder) -> Value {
        let steps = pointer.operand(1);
        match steps.opcode() {
            Some(Opcode::LLVMZExt | Opcode::LLVMSExt) => {
                let steps = builder.copy(steps, |narrow| builder.freeze(narrow));
                builder.step(pointer.operand(0), self.module.size_of(pointer.stepped_type()), steps)
            }
            _ => pointer,
        }
    }

    fn step(&self, builder: &Builder, from: Value, stride: u64, steps: Value) -> Value {
        builder.step(
            from,
            stride,
            builder.cast(Opcode::LLVMSExt, steps, self.module.context.int(64)),
        )
    }

    fn int(&self, value: i64) -> Value {
        self.module.context.int(64).constant(value as u64)
    }

    /// Repeats 64-bit arithmetic in 32 bits, each step beside its original, unless a test needs it whole.
    fn low_half(&mut self, value: Value, at_user: &Builder) -> Value {
        use Opcode::*;
        let half = self.module.context.int(32);
        if let Some(&known) = self.halves.get(&value) {
            return known;
        }
        let is_tested = || value.users().any(|user| user.opcode() == Some(LLVMICmp));
        let opcode = if value.is_disjoint_or() { Some(LLVMAdd) } else { value.opcode() };
        let opcode = match opcode {
            Some(LLVMZExt | LLVMSExt) if value.operand(0).ty() == half => return value.operand(0),
            Some(LLVMShl) if value.operand(1).as_int().is_some_and(|by| by < 32) => LLVMShl,
            Some(opcode @ (LLVMAdd | LLVMSub | LLVMMul | LLVMAnd)) => opcode,
            _ => return at_user.resize(value, half),
        };
        if is_tested() {
            return at_user.resize(value, half);
        }
        let builder = Builder::before(value);
        let [left, right] = [0, 1].map(|index| self.low_half(value.operand(index), &builder));
        let low = builder.binary(opcode, left, right);
        self.halves.insert(value, low);
        low
    }
}

/// A sum as its other terms and its constant one.
fn without_constant(sum: Value, builder: &Builder, depth: u32) -> (Value, i32) {
    if let Some(constant) = sum.as_int() {
        return (sum.ty().constant(0), constant as i32);
    } else if depth == 0 || sum.opcode() != Some(Opcode::LLVMAdd) && !sum.is_disjoint_or() {
        return (sum, 0);
    }
    match [0, 1].map(|index| without_constant(sum.operand(index), builder, depth - 1)) {
        [(_, 0), (_, 0)] => (sum, 0),
        [(left, first), (right, second)] => {
            (builder.binary(Opcode::LLVMAdd, left, right), first.wrapping_add(second))
        }
    }
}

/// Works out the address of a guarded access before its test, where the next guarded access can share it.
fn lift(pointer: Value, block: Block) -> Option<()> {
    let [before] = block.predecessors()[..] else { return None };
    let [after] = block.successors()[..] else { return None };
    before.conditional_branch().filter(|(_, arms)| arms.contains(&after))?;
    (pointer.is_speculatable() && pointer.block() == block).then_some(())?;
    let builder = Builder::before(before.terminator());
    let inputs = checks::inputs(pointer, &|input| input.block() == block)?;
    inputs.into_iter().chain([pointer]).for_each(|it| builder.adopt(it));
    Some(())
}

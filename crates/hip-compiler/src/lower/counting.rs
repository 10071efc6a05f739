//! Writes code, ahead of a loop, for the largest value that an index takes in it.

use super::flow::Loop;
use crate::llvm::{Block, Builder, Module, Opcode, Predicate, Value};

/// A loop that is entered in one place, and left only by the test at its end.
pub struct Counting<'a> {
    module: &'a Module<'a>,
    it: &'a Loop,
    pub entry: Block,
    pub end: Value,
    pub goes_on_if: bool,
    builder: Builder,
}

impl<'a> Counting<'a> {
    pub fn of(module: &'a Module, it: &'a Loop) -> Option<Self> {
        let [end] = it.ends()[..] else { return None };
        let [entry] = it
            .header
            .predecessors()
            .into_iter()
            .filter(|&block| block != end.block())
            .collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let stays = |block: &Block| block.successors().iter().all(|next| it.blocks.contains(next));
        let (_, arms) = end.block().conditional_branch()?;
        let is_simple = entry.successors().len() == 1
            && !stays(&end.block())
            && it.blocks.iter().filter(|block| !stays(block)).count() == 1;
        is_simple.then(|| Self {
            module,
            it,
            entry,
            end,
            goes_on_if: arms[0] == it.header,
            builder: Builder::before(entry.terminator()),
        })
    }

    /// A value that is true only if `condition` is false on every turn.
    pub fn never(&self, condition: Value) -> Option<Value> {
        if !self.it.holds(condition) {
            return Some(self.builder.not(condition));
        }
        let (predicate, index, limit) = self.comparison(condition, true)?;
        let below = match predicate {
            Predicate::LLVMIntUGE | Predicate::LLVMIntEQ => Predicate::LLVMIntULT,
            Predicate::LLVMIntUGT => Predicate::LLVMIntULE,
            _ => return None,
        };
        Some(self.builder.compare(below, self.most(index)?, limit))
    }

    /// What it means for `condition` to have a value: how something in the loop compares to something outside.
    fn comparison(&self, condition: Value, value: bool) -> Option<(Predicate, Value, Value)> {
        use Predicate::*;
        if condition.opcode()? == Opcode::LLVMXor && condition.operand(1).as_int() == Some(1) {
            return self.comparison(condition.operand(0), !value);
        }
        let predicate = (condition.opcode()? == Opcode::LLVMICmp).then(|| condition.predicate())?;
        // Each predicate, its negation, and its mirror image.
        let table = [
            [LLVMIntEQ, LLVMIntNE, LLVMIntEQ],
            [LLVMIntNE, LLVMIntEQ, LLVMIntNE],
            [LLVMIntULT, LLVMIntUGE, LLVMIntUGT],
            [LLVMIntUGE, LLVMIntULT, LLVMIntULE],
            [LLVMIntUGT, LLVMIntULE, LLVMIntULT],
            [LLVMIntULE, LLVMIntUGT, LLVMIntUGE],
        ];
        let turned = |predicate, column: usize| {
            table.iter().find(|row| row[0] == predicate).map(|row| row[column])
        };
        let predicate = turned(predicate, usize::from(!value))?;
        let [left, right] = [0, 1].map(|index| condition.operand(index));
        left.ty().int_bits().filter(|bits| [32, 64].contains(bits))?;
        match (self.it.holds(left), self.it.holds(right)) {
            (true, false) => Some((predicate, left, right)),
            (false, true) => Some((turned(predicate, 2)?, right, left)),
            _ => None,
        }
    }

    /// No less than `value` on any turn. The arithmetic saturates, so it also shows that nothing wraps.
    fn most(&self, value: Value) -> Option<Value> {
        if !self.it.holds(value) {
            // Adding a negative number is a subtraction, for which the bound would never be low enough.
            let is_negative = value
                .as_int()
                .zip(value.ty().int_bits())
                .is_some_and(|(number, bits)| number >> (bits - 1) == 1);
            return (!is_negative).then_some(value);
        }
        let operand = |index| self.most(value.operand(index));
        match value.opcode()? {
            Opcode::LLVMPHI => self.most_of_counter(value),
            Opcode::LLVMAdd | Opcode::LLVMOr => {
                Some(self.intrinsic("uadd.sat", operand(0)?, operand(1)?))
            }
            Opcode::LLVMMul => Some(self.product(operand(0)?, operand(1)?)),
            Opcode::LLVMShl => Some(self.product(
                operand(0)?,
                value.ty().constant(1_u64.checked_shl(value.operand(1).as_int()? as u32)?),
            )),
            Opcode::LLVMZExt => Some(self.builder.resize(operand(0)?, value.ty())),
            _ => None,
        }
    }

    /// A counter's first value, its step, and its next value.
    fn counter(&self, phi: Value) -> Option<[Value; 3]> {
        (phi.is_phi() && phi.block() == self.it.header && phi.ty().int_bits()? <= 64)
            .then_some(())?;
        let next = phi.incoming_from(self.end.block());
        let side = (next.opcode()? == Opcode::LLVMAdd)
            .then(|| next.operands().position(|operand| operand == phi))??;
        Some([phi.incoming_from(self.entry), next.operand(1 - side as u32), next])
            .filter(|[_, step, _]| !self.it.holds(*step))
    }

    fn most_of_counter(&self, phi: Value) -> Option<Value> {
        let [first, step, next] = self.counter(phi)?;
        if let Some((Predicate::LLVMIntULT, tested, limit)) =
            self.comparison(self.end.operand(0), self.goes_on_if)
            && tested == next
        {
            return Some(self.intrinsic(
                "umax",
                first,
                self.intrinsic("usub.sat", limit, limit.ty().constant(1)),
            ));
        }
        let turns =
            self.later_turns().filter(|turns| turns.ty().int_bits() <= phi.ty().int_bits())?;
        Some(self.intrinsic(
            "uadd.sat",
            first,
            self.product(self.most(step)?, self.builder.resize(turns, phi.ty())),
        ))
    }

    /// The number of turns after the first, if the loop counts up or down by one.
    fn later_turns(&self) -> Option<Value> {
        let (predicate, tested, limit) = self.comparison(self.end.operand(0), self.goes_on_if)?;
        let counters =
            self.it.header.instructions().filter_map(|phi| Some((phi, self.counter(phi)?)));
        let (phi, [first, step, _]) =
            counters.into_iter().find(|&(phi, [.., next])| [phi, next].contains(&tested))?;
        let first =
            if tested == phi { first } else { self.builder.binary(Opcode::LLVMAdd, first, step) };
        match predicate {
            Predicate::LLVMIntNE if step == step.ty().constant(1) => {
                Some(self.builder.binary(Opcode::LLVMSub, limit, first))
            }
            Predicate::LLVMIntNE if step == step.ty().all_ones() => {
                Some(self.builder.binary(Opcode::LLVMSub, first, limit))
            }
            Predicate::LLVMIntULT if step == step.ty().constant(1) => {
                Some(self.intrinsic("usub.sat", limit, first))
            }
            _ => None,
        }
    }

    fn intrinsic(&self, name: &str, left: Value, right: Value) -> Value {
        let name = format!("llvm.{name}.i{}", left.ty().int_bits().unwrap_or_default());
        self.builder.call(
            self.module.declare(&name, left.ty().function(&[left.ty(); 2], false)),
            &[left, right],
        )
    }

    fn product(&self, left: Value, right: Value) -> Value {
        let (ty, double) =
            (left.ty(), self.module.context.int(2 * left.ty().int_bits().unwrap_or_default()));
        let [left, right, most] =
            [left, right, ty.all_ones()].map(|value| self.builder.resize(value, double));
        self.builder.resize(
            self.intrinsic("umin", self.builder.binary(Opcode::LLVMMul, left, right), most),
            ty,
        )
    }
}

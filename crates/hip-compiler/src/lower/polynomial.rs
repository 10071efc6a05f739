//! An index as a sum of products, modulo 2^32. Two that were worked out differently can then be subtracted.

use std::collections::{BTreeMap, HashMap};

use crate::llvm::{Builder, Opcode, Type, Value};

/// A value whose expansion would be longer stays a factor of its own.
const MOST_TERMS: usize = 32;
const MOST_FACTORS: usize = 6;

/// The coefficient of each product, whose factors are numbered by an [`Expander`] and sorted. None is zero.
#[derive(Clone, Default)]
pub struct Polynomial(BTreeMap<Vec<usize>, i32>);

impl Polynomial {
    fn term(factors: Vec<usize>, coefficient: i32) -> Self {
        let mut term = Self::default();
        term.add_term(factors, coefficient);
        term
    }

    fn add_term(&mut self, factors: Vec<usize>, coefficient: i32) {
        let sum = self.0.remove(&factors).unwrap_or(0).wrapping_add(coefficient);
        self.0.extend((sum != 0).then_some((factors, sum)));
    }

    /// `self + times * other`.
    pub fn plus(mut self, times: i32, other: &Self) -> Self {
        for (factors, coefficient) in &other.0 {
            self.add_term(factors.clone(), coefficient.wrapping_mul(times));
        }
        self
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = Self::default();
        for (left, &first) in &self.0 {
            for (right, &second) in &other.0 {
                let mut factors = [&left[..], right].concat();
                factors.sort_unstable();
                product.add_term(factors, first.wrapping_mul(second));
            }
        }
        product
    }

    /// The other terms, and the constant one.
    pub fn split_constant(mut self) -> (Self, i32) {
        let constant = self.0.remove(&Vec::new()).unwrap_or(0);
        (self, constant)
    }

    pub fn term_count(&self) -> usize {
        self.0.len()
    }
}

/// Expands integers of 32 bits or more.
#[derive(Default)]
pub struct Expander {
    factors: Vec<Value>,
    known: HashMap<Value, Polynomial>,
}

impl Expander {
    pub fn expand(&mut self, value: Value) -> Polynomial {
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        let is_short = |it: &Polynomial| {
            it.0.len() <= MOST_TERMS && it.0.keys().all(|factors| factors.len() <= MOST_FACTORS)
        };
        let polynomial = self.expand_operands(value).filter(is_short).unwrap_or_else(|| {
            self.factors.push(value);
            Polynomial::term(vec![self.factors.len() - 1], 1)
        });
        self.known.insert(value, polynomial.clone());
        polynomial
    }

    fn expand_operands(&mut self, value: Value) -> Option<Polynomial> {
        use Opcode::*;
        if let Some(constant) = value.as_int() {
            return Some(Polynomial::term(Vec::new(), constant as i32));
        }
        let opcode = if value.is_disjoint_or() { LLVMAdd } else { value.opcode()? };
        let mut operand = |index| self.expand(value.operand(index));
        Some(match opcode {
            LLVMZExt | LLVMSExt | LLVMTrunc
                if matches!(value.operand(0).ty().int_bits(), Some(32 | 64)) =>
            {
                operand(0)
            }
            LLVMAnd if value.operand(1).as_int()? as u32 == u32::MAX => operand(0),
            LLVMAdd => operand(0).plus(1, &operand(1)),
            LLVMSub => operand(0).plus(-1, &operand(1)),
            LLVMMul => operand(0).times(&operand(1)),
            LLVMShl => {
                let by = value.operand(1).as_int().filter(|&by| by < 32)?;
                Polynomial::default().plus(1 << by, &operand(0))
            }
            _ => return None,
        })
    }

    /// Each term's factors and coefficient.
    pub fn terms(&self, polynomial: &Polynomial) -> Vec<(Vec<Value>, i32)> {
        let values = |factors: &[usize]| factors.iter().map(|&it| self.factors[it]).collect();
        polynomial.0.iter().map(|(factors, &coefficient)| (values(factors), coefficient)).collect()
    }

    /// Writes the instructions that work a polynomial out. `int` has 32 bits.
    pub fn write(&self, polynomial: &Polynomial, builder: &Builder, int: Type) -> Value {
        let product = |(factors, coefficient): (Vec<Value>, i32)| {
            factors.into_iter().fold(int.constant(u64::from(coefficient as u32)), |product, it| {
                builder.binary(Opcode::LLVMMul, builder.resize(it, int), product)
            })
        };
        let products = self.terms(polynomial).into_iter().map(product);
        products.fold(int.constant(0), |sum, it| builder.binary(Opcode::LLVMAdd, it, sum))
    }
}

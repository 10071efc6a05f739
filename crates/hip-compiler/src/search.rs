//! Breadth-first search over a module's functions and variables.

use std::collections::HashSet;

use crate::llvm::Value;

/// Every value reached, nearest first, each with the way to it.
pub struct Search {
    /// A value, and the earlier step and the instruction that led to it.
    steps: Vec<(Value, Option<(usize, Value)>)>,
}

impl Search {
    /// `edges` lists the values next to one, each with the instruction that joins them.
    pub fn new(
        roots: impl IntoIterator<Item = Value>,
        edges: impl Fn(Value) -> Vec<(Value, Value)>,
    ) -> Self {
        let mut seen = HashSet::new();
        let mut steps: Vec<_> =
            roots.into_iter().filter(|&root| seen.insert(root)).map(|root| (root, None)).collect();
        let mut next = 0;
        while let Some(&(value, _)) = steps.get(next) {
            let new = edges(value).into_iter().filter(|&(_, to)| seen.insert(to));
            steps.extend(new.map(|(by, to)| (to, Some((next, by)))));
            next += 1;
        }
        Self { steps }
    }

    pub fn reached(&self) -> impl Iterator<Item = Value> {
        self.steps.iter().map(|&(value, _)| value)
    }

    /// The instructions that lead from a root to `value`.
    pub fn path_to(&self, value: Value) -> Vec<Value> {
        let last = self.steps.iter().find(|step| step.0 == value).and_then(|step| step.1);
        let mut path: Vec<_> = std::iter::successors(last, |&(from, _)| self.steps[from].1)
            .map(|(_, by)| by)
            .collect();
        path.reverse();
        path
    }
}

/// Edges to the functions that a function calls directly.
pub fn calls(function: Value) -> Vec<(Value, Value)> {
    function
        .instructions()
        .filter_map(|call| Some((call, call.callee().filter(|callee| callee.is_function())?)))
        .collect()
}

/// Edges to the globals that a global names.
pub fn references(global: Value) -> Vec<(Value, Value)> {
    let users = if global.is_function() { global.instructions().collect() } else { vec![global] };
    users
        .into_iter()
        .flat_map(|user| user.named_globals().into_iter().map(move |named| (user, named)))
        .collect()
}

/// Edges to the functions that name a function.
pub fn referrers(function: Value) -> Vec<(Value, Value)> {
    function.using_instructions().into_iter().map(|user| (user, user.function())).collect()
}

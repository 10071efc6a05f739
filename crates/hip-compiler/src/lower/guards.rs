//! Gives each run of checks one branch, behind which the first that fails is picked.

use std::collections::HashSet;

use anyhow::Result;

use super::checks::{CHECK, calls};
use super::failure::FAIL;
use crate::llvm::{Builder, Machine, Module, Opcode, Predicate, Value};

/// A run has at most `most` checks. `sizes` are values known to be below 2^31.
pub fn branch(
    module: &Module,
    machine: &Machine,
    kernel: Value,
    most: usize,
    sizes: &HashSet<Value>,
) -> Result<()> {
    let mut runs = Vec::new();
    for block in kernel.blocks() {
        let effects: Vec<_> = block.instructions().filter(|it| !it.is_speculatable()).collect();
        let chunks = effects.split(|&it| !calls(it, CHECK)).flat_map(|run| run.chunks(most));
        runs.extend(chunks.map(<[Value]>::to_vec));
    }
    for run in runs {
        let counts: Vec<_> = run.iter().map(|check| check.arguments().len() - 2).collect();
        let name = counts.iter().fold(CHECK.to_owned(), |name, count| format!("{name}.{count}"));
        if module.function(&name).is_none() {
            module.link_text(&branching_function(&name, &counts))?;
        }
        let builder = Builder::before(run[run.len() - 1]);
        let conditions: Vec<_> = run.iter().map(|check| check.operand(0)).collect();
        let telling = conditions
            .iter()
            .copied()
            .filter(|&condition| !is_between(condition, &conditions, sizes));
        let any = telling.reduce(|any, next| builder.select(any, any.ty().constant(1), next));
        let arguments: Vec<_> =
            any.into_iter().chain(run.iter().flat_map(|check| check.arguments())).collect();
        builder.call(module.function(&name).expect("it was just linked"), &arguments);
        run.into_iter().for_each(Value::erase);
    }
    machine.run(module, "always-inline,function(early-cse,simplifycfg)")
}

/// Whether `fails` tests `i + k` against a size, and other conditions test both a lower and a higher `k`,
/// as in an unrolled loop. The lower one keeps the higher from wrapping.
fn is_between(fails: Value, conditions: &[Value], sizes: &HashSet<Value>) -> bool {
    let parts = |fails: Value| {
        let is_negation =
            fails.opcode()? == Opcode::LLVMXor && fails.operand(1).as_int() == Some(1);
        let test = if is_negation { fails.operand(0) } else { fails };
        let wanted = if is_negation { Predicate::LLVMIntULT } else { Predicate::LLVMIntUGE };
        (test.opcode()? == Opcode::LLVMICmp && test.predicate() == wanted)
            .then(|| (test.operand(0).as_sum(), test.operand(1)))
    };
    let Some(((base, offset), size)) = parts(fails) else { return false };
    let is_size = sizes.contains(&size)
        || size.opcode() == Some(Opcode::LLVMZExt) && sizes.contains(&size.operand(0));
    let alike = conditions
        .iter()
        .filter_map(|&other| parts(other))
        .filter(|&((other, _), limit)| (other, limit) == (base, size));
    let offsets: Vec<_> =
        alike.map(|((_, offset), _)| offset).filter(|&offset| offset < 1 << 30).collect();
    is_size
        && offsets.iter().any(|&other| other < offset)
        && offsets.iter().any(|&other| other > offset)
}

/// Takes whether any fails, then the arguments of checks with so many words each.
/// Inlining it splits the caller's block.
fn branching_function(name: &str, counts: &[usize]) -> String {
    let most = counts.iter().copied().max().unwrap_or(0);
    let (mut parameters, mut choices) = (vec!["i1 %any".to_owned()], String::new());
    // The last check's values are chosen unless an earlier one's are.
    let mut chosen: Vec<String> = Vec::new();
    for (check, &count) in counts.iter().enumerate().rev() {
        let word =
            |word| if word < count { format!("i64 %word{check}.{word}") } else { "i64 0".into() };
        let own: Vec<_> =
            [format!("i32 %site{check}")].into_iter().chain((0..most).map(word)).collect();
        parameters.insert(1, format!("i1 %fails{check}, {}", own[..=count].join(", ")));
        if chosen.is_empty() {
            chosen = own;
            continue;
        }
        for (index, (own, chosen)) in own.iter().zip(&mut chosen).enumerate() {
            choices +=
                &format!("%chosen{check}.{index} = select i1 %fails{check}, {own}, {chosen}\n");
            *chosen = format!("{} %chosen{check}.{index}", &own[..3]);
        }
    }
    format!(
        "declare void @{FAIL}(i32, ...)
         define void @{name}({parameters}) alwaysinline {{
           br i1 %any, label %fail, label %pass, !prof !{{!\"branch_weights\", i32 1, i32 1000000}}
         fail:
           {choices}
           call void(i32, ...) @{FAIL}({chosen})
           unreachable
         pass:
           ret void
         }}",
        parameters = parameters.join(", "),
        chosen = chosen.join(", "),
    )
}

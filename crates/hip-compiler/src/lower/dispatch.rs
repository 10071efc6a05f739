//! Trait objects and function pointers. A kernel's module holds every function that it could call, so
//! an indirect call becomes a choice among direct ones.

use std::collections::HashMap;

use crate::llvm::{Builder, Module, Opcode, Predicate, Type, Value};

/// Returns whether there was any indirect call.
pub fn make_direct(module: &Module) -> bool {
    let is_pointed_to = |function: &Value| {
        !function.is_declaration() && function.users().count() > function.calls().len()
    };
    let candidates: Vec<_> = module.functions().filter(is_pointed_to).collect();
    let mut choosers = HashMap::new();
    for call in module.instructions() {
        let Some(pointer) =
            call.callee().filter(|callee| !callee.is_function() && !callee.is_assembly())
        else {
            continue;
        };
        let signature = call.call_signature();
        let callees: Vec<_> = candidates
            .iter()
            .copied()
            .filter(|function| function.content_type() == signature)
            .collect();
        if !callees.is_empty() {
            let count = choosers.len();
            let chooser = *choosers
                .entry(signature)
                .or_insert_with(|| chooser(module, count, call, &callees));
            let direct =
                Builder::before(call).call(chooser, &[call.arguments(), vec![pointer]].concat());
            call.replace_with(direct);
        }
    }
    !choosers.is_empty()
}

/// A function that takes the arguments of `call` and then a pointer to one of `callees`.
fn chooser(module: &Module, number: usize, call: Value, callees: &[Value]) -> Value {
    let types: Vec<Type> =
        call.arguments().into_iter().map(Value::ty).chain([module.context.pointer()]).collect();
    let function = module.declare(
        &format!("a trait object or function pointer ({number})"),
        call.ty().function(&types, false),
    );
    let mut arguments: Vec<_> =
        (0..types.len() as u32).map(|index| function.parameter(index)).collect();
    let pointer = arguments.pop().expect("it was added");
    let mut rest = function.append_block();
    for &callee in callees {
        let (chosen, next) = (function.append_block(), function.append_block());
        let builder = Builder::at_end(rest);
        builder.branch(builder.compare(Predicate::LLVMIntEQ, pointer, callee), chosen, next);
        let builder = Builder::at_end(chosen);
        let result = builder.call(callee, &arguments);
        builder.ret((result.ty() != module.context.void()).then_some(result));
        rest = next;
    }
    // The pointer is to a function that the host alone has, such as a formatter.
    let builder = Builder::at_end(rest);
    builder.call(module.declare("llvm.trap", module.context.void().function(&[], false)), &[]);
    builder.unreachable();
    function
}

/// Nothing calls a function any more, so a number serves as its address.
pub fn drop_functions(module: &Module, kernel: Value) {
    let functions = module
        .functions()
        .filter(|&function| function != kernel && !function.name().starts_with("llvm."));
    let functions: Vec<_> = functions.collect();
    let builder = Builder::before(kernel.instructions().next().expect("a kernel has a body"));
    for (number, function) in (1..).zip(&functions) {
        let address = module.context.int(64).constant(number << 8);
        function.replace_uses_with(builder.cast(Opcode::LLVMIntToPtr, address, function.ty()));
    }
    functions.into_iter().for_each(Value::erase);
}

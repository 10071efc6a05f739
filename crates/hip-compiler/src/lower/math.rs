//! Binds math to the Rust code in `hip_device::math`. Left to LLVM, these calls abort the compiler or
//! silently compute nothing.

use llvm_sys::{LLVMFastMathAllowContract, LLVMFastMathAllowReciprocal, LLVMFastMathApproxFunc};

use crate::instance::Options;
use crate::llvm::{Builder, Module, Opcode, Value};

/// By C's names for `f64`. They arrive under these names, or as intrinsics.
const FUNCTIONS: &str = "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 \
    log log2 log10 log1p pow powi cbrt hypot fmod fdim round erf erfc tgamma";

fn is_math(name: &str) -> bool {
    FUNCTIONS.split(' ').any(|function| function == name)
}

fn intrinsic(name: &str) -> Option<&str> {
    name.strip_prefix("llvm.")?.split('.').next().filter(|name| is_math(name))
}

/// Whether this is math on a type that has no binding.
pub fn is_unbound(function: Value) -> bool {
    intrinsic(&function.name()).is_some()
}

/// The C name of what an instruction computes, if we provide it.
fn c_name(instruction: Value) -> Option<String> {
    let suffixed = |name: &str| {
        Some(format!("{name}{}", if instruction.ty().float_bits()? == 32 { "f" } else { "" }))
    };
    if instruction.opcode()? == Opcode::LLVMFRem {
        return suffixed("fmod");
    }
    let name = instruction
        .callee()
        .filter(|callee| callee.is_function() && callee.is_declaration())?
        .name();
    match intrinsic(&name) {
        Some(intrinsic) => suffixed(intrinsic),
        None if name == "bcmp" || name == "memcmp" => Some("memcmp".into()),
        None => (is_math(&name) || name.strip_suffix('f').is_some_and(is_math)).then_some(name),
    }
}

/// What to link so that [`bind`] finds its functions, the best first.
fn bindings(name: &str, approximate: bool) -> impl Iterator<Item = String> + use<> {
    approximate
        .then(|| format!("__hip_approximate_{name}"))
        .into_iter()
        .chain([format!("__hip_{name}")])
}

pub fn wanted(module: &Module) -> impl Iterator<Item = String> {
    module.instructions().filter_map(c_name).flat_map(|name| bindings(&name, true))
}

pub fn bind(module: &Module, options: Options) {
    for instruction in module.instructions() {
        let Some(name) = c_name(instruction) else { continue };
        if let Some(function) =
            bindings(&name, options.approximate).find_map(|name| module.function(&name))
        {
            let arguments = if instruction.callee().is_some() {
                instruction.arguments()
            } else {
                instruction.operands().collect()
            };
            let call = Builder::before(instruction).call(function, &arguments);
            instruction.replace_with(call);
        }
    }
}

/// Allows what the kernel's options allow, except inside the math library, which counts on each rounding.
pub fn relax(module: &Module, options: Options) {
    for instruction in module.instructions() {
        let is_sqrt =
            || instruction.callee().is_some_and(|callee| callee.name().starts_with("llvm.sqrt."));
        let is_single = instruction.ty().float_bits() == Some(32);
        let flags = match instruction.opcode() {
            Some(Opcode::LLVMFAdd | Opcode::LLVMFSub | Opcode::LLVMFMul) if options.contract => {
                LLVMFastMathAllowContract
            }
            Some(Opcode::LLVMFDiv) if options.approximate && is_single => {
                LLVMFastMathApproxFunc | LLVMFastMathAllowReciprocal
            }
            Some(Opcode::LLVMCall) if options.approximate && is_single && is_sqrt() => {
                LLVMFastMathApproxFunc
            }
            _ => continue,
        };
        let in_library = |file: &str| file.contains("hip-device") && file.contains("/src/math/");
        if !instruction.frames().iter().any(|frame| in_library(&frame.file.to_string_lossy())) {
            instruction.add_fast_math_flags(flags);
        }
    }
}

/// Answers `__hip_is_never_subnormal(x)`, which spares `rsqrt(a + EPSILON)` its scaling.
///
/// A sum with a constant can be tiny only if the two cancel. It is then a multiple of the last place of a
/// product of two `f32`s, which is 2^-49 of the constant or more.
pub fn find_normal_numbers(module: &Module) {
    let is_large = |term: Value| term.as_float().is_some_and(|it| it.abs() >= 2_f64.powi(-70));
    for call in module.calls_to("__hip_is_never_subnormal") {
        let x = call.operand(0);
        let is_never = match x.opcode() {
            Some(Opcode::LLVMFAdd | Opcode::LLVMFSub) => x.operands().any(is_large),
            _ => x.callee().is_some_and(|it| it.name() == "llvm.fma.f32") && is_large(x.operand(2)),
        };
        call.replace_with(call.ty().constant(is_never.into()));
    }
}

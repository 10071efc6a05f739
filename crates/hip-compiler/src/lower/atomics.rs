//! Atomics and fences with scopes, which Rust cannot write and LLVM only partly keeps.

use crate::arch::{Arch, Vendor};
use crate::llvm::{Builder, Module, Opcode, Ordering, Update, Value};

/// With [`scopes`], in the order by which `hip_device`'s `variant` numbers each pair.
const ORDERINGS: [&str; 5] = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"];

/// LLVM's names for a block, a device and the system.
fn scopes(vendor: Vendor) -> [&'static str; 3] {
    match vendor {
        Vendor::Amd => ["workgroup", "agent", ""],
        Vendor::Nvidia => ["block", "device", ""],
    }
}

/// Without these promises, AMD's back end turns most updates into loops. hipcc makes the first two by
/// default; the third allows what NVIDIA's instruction does.
const NATIVE_ON_AMD: &str = ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.no.remote.memory !{}, !amdgpu.ignore.denormal.mode !{}";

/// Defines `__hip_fence` and each `__hip_atomic.OPERATION.BITS` that the module calls. Each switches on
/// an ordering and a scope, which are nearly always constants.
pub fn definitions(module: &Module, vendor: Vendor) -> String {
    let define = |name: String| match name.split('.').collect::<Vec<_>>()[..] {
        ["__hip_fence"] => Some(switch(&format!("void @{name}(i32 %variant)"), vendor, fence)),
        ["__hip_atomic", operation, bits] => {
            let signature =
                format!("{bits} @{name}(i32 %variant, ptr %place, {bits} %first, {bits} %second)");
            Some(switch(&signature, vendor, |variant| access(operation, bits, variant)))
        }
        _ => None,
    };
    module.functions().map(Value::name).filter_map(define).collect()
}

struct Variant {
    number: usize,
    ordering: &'static str,
    scope: &'static str,
    vendor: Vendor,
}

/// A function with an arm for each variant that `arm` has code for.
fn switch(signature: &str, vendor: Vendor, arm: impl Fn(Variant) -> Option<String>) -> String {
    let (mut cases, mut arms) = (String::new(), String::new());
    let pairs = ORDERINGS.into_iter().flat_map(|ordering| scopes(vendor).map(|to| (ordering, to)));
    for (number, (ordering, scope)) in pairs.enumerate() {
        if let Some(code) = arm(Variant { number, ordering, scope, vendor }) {
            cases += &format!("i32 {number}, label %variant{number} ");
            arms += &format!("variant{number}: {code}\n");
        }
    }
    format!(
        "define {signature} {{ switch i32 %variant, label %never [{cases}]\n{arms} never: unreachable }}\n"
    )
}

fn fence(Variant { ordering, scope, .. }: Variant) -> Option<String> {
    (ordering != "monotonic").then(|| format!("fence syncscope(\"{scope}\") {ordering}  ret void"))
}

fn access(operation: &str, bits: &str, variant: Variant) -> Option<String> {
    let Variant { number: n, ordering, scope, vendor } = variant;
    let how = format!("syncscope(\"{scope}\") {ordering}");
    let (float, align) = if bits == "i32" { ("float", 4) } else { ("double", 8) };
    let code = match (operation, ordering) {
        ("load", "release" | "acq_rel") | ("store", "acquire" | "acq_rel") => return None,
        ("load", _) => format!("%old{n} = load atomic {bits}, ptr %place {how}, align {align}"),
        ("store", _) => {
            format!("store atomic {bits} %first, ptr %place {how}, align {align}  ret {bits} 0")
        }
        ("cmpxchg", _) => {
            let on_failure = match ordering {
                "release" => "monotonic",
                "acq_rel" => "acquire",
                same => same,
            };
            format!(
                "%pair{n} = cmpxchg ptr %place, {bits} %first, {bits} %second {how} {on_failure}
                 %old{n} = extractvalue {{{bits}, i1}} %pair{n}, 0"
            )
        }
        _ => {
            let ty = if operation.starts_with('f') { float } else { bits };
            let hints = if vendor == Vendor::Amd && !scope.is_empty() { NATIVE_ON_AMD } else { "" };
            format!(
                "%value{n} = bitcast {bits} %first to {ty}
                 %found{n} = atomicrmw {operation} ptr %place, {ty} %value{n} {how}{hints}
                 %old{n} = bitcast {ty} %found{n} to {bits}"
            )
        }
    };
    Some(if operation == "store" { code } else { format!("{code}  ret {bits} %old{n}") })
}

/// LLVM drops the ordering and the scope of an update on NVIDIA. So this writes the instruction itself,
/// once optimisation has found each address space, or else has fences carry the ordering.
pub fn keep_orderings(module: &Module, arch: Arch) {
    use Ordering::*;
    if arch.vendor() != Vendor::Nvidia {
        return;
    }
    for update in module
        .instructions()
        .filter(|instruction| instruction.opcode() == Some(Opcode::LLVMAtomicRMW))
    {
        let ordering = update.ordering();
        if let Some(new) = as_assembly(module, update) {
            if new.ty() == update.ty() {
                update.replace_uses_with(new);
            }
            update.erase();
            continue;
        }
        if !matches!(ordering, LLVMAtomicOrderingMonotonic | LLVMAtomicOrderingAcquire) {
            Builder::before(update).fence(ordering);
        }
        if !matches!(ordering, LLVMAtomicOrderingMonotonic | LLVMAtomicOrderingRelease) {
            Builder::before(update.next().expect("a block ends with a terminator"))
                .fence(LLVMAtomicOrderingAcquireRelease);
        }
        update.set_ordering(LLVMAtomicOrderingMonotonic);
    }
}

/// Writes PTX's `atom` or `red` before `update`, if there is one for it.
fn as_assembly(module: &Module, update: Value) -> Option<Value> {
    use {Ordering::*, Update::*};
    let (place, value) = (update.operand(0), update.operand(1));
    let (bits, register) = match value.ty().float_bits() {
        Some(32) => (32, 'f'),
        Some(64) => (64, 'd'),
        _ if value.ty() == module.context.int(32) => (32, 'r'),
        _ if value.ty() == module.context.int(64) => (64, 'l'),
        _ => return None,
    };
    let operation = match update.update() {
        LLVMAtomicRMWBinOpXchg => "exch.b",
        LLVMAtomicRMWBinOpAdd => "add.u",
        LLVMAtomicRMWBinOpFAdd => "add.f",
        LLVMAtomicRMWBinOpAnd => "and.b",
        LLVMAtomicRMWBinOpOr => "or.b",
        LLVMAtomicRMWBinOpXor => "xor.b",
        LLVMAtomicRMWBinOpMin => "min.s",
        LLVMAtomicRMWBinOpMax => "max.s",
        LLVMAtomicRMWBinOpUMin => "min.u",
        LLVMAtomicRMWBinOpUMax => "max.u",
        _ => return None,
    };
    let space = match place.ty().address_space() {
        0 => "",
        1 => ".global",
        super::SHARED_SPACE => ".shared",
        _ => return None,
    };
    let scope = [("block", "cta"), ("device", "gpu")]
        .into_iter()
        .find_map(|(llvm, ptx)| update.has_scope(llvm).then_some(ptx))
        .unwrap_or("sys");
    // ptxas makes this choice for integers, but not always for floats.
    let is_reduction = update.users().next().is_none()
        && operation != "exch.b"
        && matches!(update.ordering(), LLVMAtomicOrderingMonotonic | LLVMAtomicOrderingRelease);
    let (fence, ordering) = match update.ordering() {
        // This is what LLVM writes anyway, and it folds offsets into the address.
        LLVMAtomicOrderingMonotonic
            if scope == "gpu" && !(is_reduction && operation == "add.f") =>
        {
            return None;
        }
        LLVMAtomicOrderingMonotonic => (String::new(), "relaxed"),
        LLVMAtomicOrderingAcquire => (String::new(), "acquire"),
        LLVMAtomicOrderingRelease => (String::new(), "release"),
        LLVMAtomicOrderingAcquireRelease => (String::new(), "acq_rel"),
        _ => (format!("fence.sc.{scope}; "), "acq_rel"),
    };
    let suffix = format!("{ordering}.{scope}{space}.{operation}{bits}");
    let (text, output, result) = if is_reduction {
        (format!("red.{suffix} [$0], $1;"), String::new(), module.context.void())
    } else {
        (format!("{fence}atom.{suffix} $0, [$1], $2;"), format!("={register},"), value.ty())
    };
    let constraints = format!("{output}l,{register},~{{memory}}");
    Some(Builder::before(update).assembly(&text, &constraints, result, &[place, value]))
}

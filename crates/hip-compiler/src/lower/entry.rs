//! Writes a kernel's entry point. rustc's own `gpu-kernel` convention passes arguments differently on
//! each vendor, and leaves pointers generic. `hip_device::abi` gives the order of the parameters.

use std::fmt::Write;

use anyhow::Result;

use super::link::ENTRY;
use super::prints::PRINTER_BYTES;
use super::variables::Variable;
use crate::arch::{Arch, Vendor};
use crate::check::Access;
use crate::instance::{Instance, Options};
use crate::llvm::{Builder, Module, Opcode, Value};

/// The size of `hip_device::abi::Header`. Each image asserts it.
pub const HEADER_BYTES: u64 = 64;

pub fn write(
    module: &Module,
    instance: &Instance,
    arch: Arch,
    variables: &[Variable],
    prints: bool,
) -> Result<Value> {
    let Instance { symbol, layout, options, .. } = instance;
    let stack_space = arch.vendor().stack_space();
    let (convention, parameter_space, by_value) = match arch.vendor() {
        Vendor::Amd => ("amdgpu_kernel", 4, "byref"),
        Vendor::Nvidia => ("ptx_kernel", 0, "\"nvvm.grid_constant\" byval"),
    };
    let block = |name, size, align| {
        format!(
            "ptr addrspace({parameter_space}) noalias readonly {by_value}([{size} x i8]) align {align} %{name}"
        )
    };
    let generic = |name, space| {
        format!("%{name}.generic = {} ptr addrspace({space}) %{name} to ptr", cast_from(space))
    };

    let views = layout.views();
    let mut parameters = vec![
        block("header", HEADER_BYTES, 8),
        block("arguments", layout.size.max(1), layout.align),
    ];
    let mut body = format!("%table = alloca [{} x ptr], addrspace({stack_space})\n", views.len());
    for (index, (access, element)) in views.into_iter().enumerate() {
        let aliasing = match access {
            Access::ReadOnly => "noalias readonly",
            // `noalias` would let stores move past a panic.
            Access::Exclusive if layout.must_stay_whole() => "",
            Access::Exclusive => "noalias",
            // `noalias` would let accesses move across a barrier.
            Access::Racy => "",
        };
        parameters
            .push(format!("ptr addrspace(1) {aliasing} align {} %buffer{index}", element.align));
        writeln!(body, "%generic{index} = addrspacecast ptr addrspace(1) %buffer{index} to ptr")?;
        writeln!(
            body,
            "%slot{index} = getelementptr ptr, ptr addrspace({stack_space}) %table, i32 {index}"
        )?;
        writeln!(body, "store ptr %generic{index}, ptr addrspace({stack_space}) %slot{index}")?;
    }
    for (index, Variable { align, constant, .. }) in variables.iter().enumerate() {
        let aliasing = if *constant { "noalias readonly" } else { "" };
        parameters.push(format!("ptr addrspace(1) {aliasing} align {align} %variable{index}"));
    }
    parameters.extend(prints.then(|| block("printer", PRINTER_BYTES, 8)));
    module.link_text(&format!(
        "declare void @{ENTRY}(ptr, ptr) convergent
         define {convention} void @{symbol}({parameters}) convergent nounwind {attributes} {{
           {body}
           {table}
           {arguments}
           call void @{ENTRY}(ptr %arguments.generic, ptr %table.generic)
           ret void
         }}",
        parameters = parameters.join(", "),
        attributes = attributes(*options, arch),
        table = generic("table", stack_space),
        arguments = generic("arguments", parameter_space),
    ))?;
    Ok(module.function(symbol).expect("it was just linked"))
}

/// The instruction that makes a pointer generic.
pub fn cast_from(space: u32) -> &'static str {
    if space == 0 { "bitcast" } else { "addrspacecast" }
}

pub fn header(kernel: Value) -> Value {
    kernel.parameter(0)
}

pub fn arguments(kernel: Value) -> Value {
    kernel.parameter(1)
}

pub fn buffer(kernel: Value, index: usize) -> Value {
    named(kernel, &format!("buffer{index}"))
}

pub fn variable(kernel: Value, index: usize) -> Value {
    named(kernel, &format!("variable{index}"))
}

pub fn printer(kernel: Value) -> Value {
    named(kernel, "printer")
}

fn named(kernel: Value, name: &str) -> Value {
    kernel.parameters().find(|parameter| parameter.name() == name).expect("`write` added it")
}

fn attributes(Options { max_threads, min_blocks, .. }: Options, arch: Arch) -> String {
    let attributes = match arch.vendor() {
        Vendor::Amd => [
            Some(("uniform-work-group-size", "true".into())),
            Some(("amdgpu-flat-work-group-size", format!("1,{}", max_threads.unwrap_or(1024)))),
        ],
        Vendor::Nvidia => [
            max_threads.map(|threads| ("nvvm.maxntid", threads.to_string())),
            min_blocks.map(|blocks| ("nvvm.minctasm", blocks.to_string())),
        ],
    };
    attributes
        .into_iter()
        .flatten()
        .map(|(name, value)| format!("\"{name}\"=\"{value}\" "))
        .collect()
}

/// Answers the calls to `__hip_header` that have been inlined into the kernel.
pub fn bind_header(module: &Module, kernel: Value) {
    for call in module.calls_to("__hip_header").into_iter().filter(|call| call.function() == kernel)
    {
        call.replace_with(Builder::before(call).cast(
            Opcode::LLVMAddrSpaceCast,
            header(kernel),
            call.ty(),
        ));
    }
}

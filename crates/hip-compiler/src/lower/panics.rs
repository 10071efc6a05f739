//! Replaces each panic with a number and a few words. The host holds the text, and formats it.

use anyhow::Result;

use super::failure::{FAIL, REPORT_WORDS};
use super::message::{self, Message, Probes, formatted_type};
use super::prints::{self, PrintSite};
use crate::llvm::{Builder, Machine, Module, Value};

/// A place where a kernel can panic.
pub struct PanicSite {
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// A Rust expression for the message, in terms of the report's `words`.
    pub message: String,
}

/// The functions in which every panic ends.
enum Sink {
    /// Takes `fmt::Arguments` first and the location last.
    Formatted,
    /// Takes a `&str` and the location.
    Literal,
    Abort,
}

fn sink(function: Value) -> Option<Sink> {
    match &*function.path() {
        "core::panicking::panic_fmt" | "core::panicking::panic_nounwind_fmt" => {
            Some(Sink::Formatted)
        }
        "std::panicking::begin_panic::<&str>" => Some(Sink::Literal),
        "llvm.trap" => Some(Sink::Abort),
        _ => None,
    }
}

/// Whether a kernel needs only the name of this function.
pub fn is_replaced(function: Value) -> bool {
    let name = function.name();
    prints::sink(function).is_some()
        || (name.contains("panicking") || name.contains("3fmt"))
            && (sink(function).is_some() || formatted_type(&function.path()).is_some())
}

struct Panic {
    call: Value,
    location: Option<Value>,
    message: Message,
}

/// Runs once everything is inlined, when the templates and locations are constants. Prints share the probes,
/// so they are numbered here too.
pub fn number(
    module: &Module,
    machine: &Machine,
    kernel: Value,
    whole: bool,
) -> Result<(Vec<PanicSite>, Vec<PrintSite>)> {
    // Unless buffers must stay whole, a panic sees none of the kernel's memory, and so holds up nothing.
    let seen = if whole { "read" } else { "none" };
    module.link_text(&format!(
        "declare void @{FAIL}(i32, ...) cold noreturn nounwind memory({seen}, inaccessiblemem: write)
         declare void @__hip_probe(...) nounwind memory({seen}, inaccessiblemem: readwrite)
         define void @__hip_declarations() {{
           call void(...) @__hip_probe()
           call void(i32, ...) @{FAIL}(i32 0)
           unreachable
         }}"
    ))?;
    module.function("__hip_declarations").expect("it was just linked").erase();
    let probes = Probes::new(module);

    let mut panics = Vec::new();
    for (function, sink) in
        module.functions().filter_map(|function| Some((function, sink(function)?)))
    {
        for call in function.calls() {
            let arguments = call.arguments();
            let message = match sink {
                Sink::Formatted => Message::formatted(&probes, call, arguments[0], arguments[1]),
                Sink::Literal => Message::literal(&probes, call, arguments[0], arguments[1]),
                Sink::Abort => Message::text("aborted"),
            };
            let location = arguments.last().map(|&location| probes.location(call, location));
            panics.push(Panic { call: probes.stand_in_for(call), location, message });
        }
    }
    // Either kind of call, while it is there, hides what the other's arguments are.
    let prints = prints::number(module, machine, kernel)?;
    message::settle(
        module,
        machine,
        &probes,
        panics.iter_mut().map(|panic| &mut panic.message).collect(),
    )?;

    let fail = module.function(FAIL).expect("it was just declared");
    let finish = |(number, Panic { call, location, message }): (u64, Panic)| {
        let (message, words) = message.finish(REPORT_WORDS);
        let (file, line, column) = location
            .and_then(constant_location)
            .or_else(|| {
                call.frames()
                    .pop()
                    .map(|frame| (frame.file.display().to_string(), frame.line, frame.column))
            })
            .unwrap_or_default();
        Builder::before(call)
            .call(fail, &[vec![module.context.int(32).constant(number)], words].concat());
        PanicSite { file, line, column, message }
    };
    let sites = (0..).zip(panics).map(finish).collect();
    probes.erase_all();
    Ok((sites, prints))
}

fn constant_location(probe: Value) -> Option<(String, u32, u32)> {
    let [file, len, line, column] = probe.arguments()[..] else { return None };
    Some((
        message::constant_text(file, len.as_int()?)?,
        line.as_int()? as u32,
        column.as_int()? as u32,
    ))
}

//! The lines that `HIP_TRACE_API` and `HIP_DB` print.

use std::cell::Cell;
use std::fmt;
use std::io::Write;

use super::thread_number;

/// A set of the things that can be printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Topics(u8);

impl Topics {
    pub const NONE: Self = Self(0);
    pub const API: Self = Self(1);
    pub const LOAD: Self = Self(2);
    pub const MEM: Self = Self(4);
    pub const SYNC: Self = Self(8);
    pub const COPY: Self = Self(16);
    pub const ALL: Self = Self(31);

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn has(self, topic: Self) -> bool {
        self.0 & topic.0 != 0
    }

    pub(super) fn name(self) -> &'static str {
        crate::environment::DB.word_for(self)
    }
}

thread_local! {
    /// How many calls and ranges this thread is in.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// A call gets a line as it starts, so that one which hangs or crashes is seen.
pub(super) fn enter(call: fmt::Arguments) {
    line(Topics::API, format_args!("> {call}"));
    DEPTH.set(DEPTH.get() + 1);
}

pub(super) fn leave(call: fmt::Arguments) {
    DEPTH.set(DEPTH.get().saturating_sub(1));
    line(Topics::API, format_args!("< {call}"));
}

pub(super) fn line(topic: Topics, message: fmt::Arguments) {
    // Ranges that are forgotten never end.
    let indent = 2 * DEPTH.get().min(16);
    let mut line = format!("hip:{:<4} t{} {:indent$}", topic.name(), thread_number(), "");
    // Names and messages can hold anything, and must neither start a line nor steer the terminal.
    for character in message.to_string().chars() {
        match character.is_control() {
            true => line.extend(character.escape_debug()),
            false => line.push(character),
        }
    }
    write(&(line + "\n"));
}

/// One write, so that threads do not mix their lines. Unlike `eprint!`, it cannot panic.
pub(super) fn write(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}

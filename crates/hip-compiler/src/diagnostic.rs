//! Errors about the user's program, shown as rustc shows its own.

use std::fs;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde_json::json;

use crate::cargo::Invocation;
use crate::llvm::Frame;

/// Why a crate gets no image.
pub enum Failure {
    /// The crate does not compile even for the host. This is what rustc printed.
    Host(Vec<u8>),
    Program(Vec<Diagnostic>),
    /// Trouble with the set-up rather than with a line of the program.
    Setup(anyhow::Error),
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Setup(error)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Program(vec![diagnostic])
    }
}

/// Collects every value, or else every distinct error.
pub fn all<T>(results: impl IntoIterator<Item = Result<T, Diagnostic>>) -> Result<Vec<T>, Failure> {
    let (mut values, mut errors) = (Vec::new(), Vec::<Diagnostic>::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error)
                if errors
                    .iter()
                    .any(|known| (&known.message, &known.at) == (&error.message, &error.at)) => {}
            Err(error) => errors.push(error),
        }
    }
    if errors.is_empty() { Ok(values) } else { Err(Failure::Program(errors)) }
}

pub struct Diagnostic {
    message: String,
    at: Option<Frame>,
    footers: Vec<(Level<'static>, String)>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>, at: Option<&Frame>) -> Self {
        Self { message: message.into(), at: at.cloned(), footers: Vec::new() }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.footers.push((Level::NOTE, note.into()));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.footers.push((Level::HELP, help.into()));
        self
    }

    /// Adds a chain of calls, outermost first.
    pub fn chain(self, frames: &[Frame]) -> Self {
        let line = |frame: &Frame| {
            format!(
                "\n  in `{}` at {}:{}",
                frame.function,
                shown(&frame.file).display(),
                frame.line
            )
        };
        self.note(format!("the chain of calls:{}", frames.iter().map(line).collect::<String>()))
    }

    /// Prints in the format that rustc was asked for.
    pub fn print(&self, invocation: &Invocation) {
        let file =
            self.at.as_ref().map(|at| shown(&at.file).display().to_string()).unwrap_or_default();
        let source = fs::read_to_string(&file).ok();
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        let mut spans = Vec::new();
        if let Some(at) = &self.at {
            group = match source.as_deref().and_then(|source| Some((source, word_at(source, at)?)))
            {
                Some((source, word)) => {
                    spans.push(json!({
                        "file_name": file, "byte_start": word.start, "byte_end": word.end,
                        "line_start": at.line, "line_end": at.line,
                        "column_start": at.column, "column_end": at.column as usize + source[word.clone()].chars().count(),
                        "is_primary": true, "text": [], "label": null, "expansion": null,
                        "suggested_replacement": null, "suggestion_applicability": null,
                    }));
                    group.element(
                        Snippet::source(source)
                            .path(&file)
                            .annotation(AnnotationKind::Primary.span(word)),
                    )
                }
                None => group.element(Origin::path(&file).line(at.line as usize)),
            };
        }
        let group =
            group.elements(self.footers.iter().map(|(level, text)| level.clone().message(text)));

        let styled =
            invocation.values("--json").any(|list| list.contains("diagnostic-rendered-ansi"));
        let rendered =
            if styled { Renderer::styled() } else { Renderer::plain() }.render(&[group]) + "\n\n";
        if invocation.value("--error-format") == Some("json") {
            let message = json!({
                "$message_type": "diagnostic", "level": "error", "code": null,
                "message": self.message, "spans": spans, "children": [], "rendered": rendered,
            });
            eprintln!("{message}");
        } else {
            eprint!("{rendered}");
        }
    }
}

/// A path as rustc shows it: from the workspace, if it lies there.
fn shown(file: &Path) -> PathBuf {
    file.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(file).into()
}

/// The bytes of the name or path that starts at a place, or of its one character.
fn word_at(source: &str, at: &Frame) -> Option<std::ops::Range<usize>> {
    let line: usize =
        source.split_inclusive('\n').take((at.line as usize).checked_sub(1)?).map(str::len).sum();
    let (column, first) = source[line..].char_indices().nth(at.column.saturating_sub(1) as usize)?;
    let start = line + column;
    let len =
        source[start..].find(|c: char| !c.is_alphanumeric() && !"_:!".contains(c)).unwrap_or(0);
    Some(start..start + len.max(first.len_utf8()))
}

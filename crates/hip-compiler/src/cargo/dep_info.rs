use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files;

/// The `.d` file in which rustc lists what one compilation read.
pub struct DepInfo {
    /// The crate's root comes first.
    pub files: Vec<PathBuf>,
    /// The variables that `env!` and `option_env!` read, and their values.
    pub environment: Vec<(String, Option<String>)>,
}

impl DepInfo {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path)?;
        let targets = text
            .lines()
            .filter(|line| !line.starts_with('#'))
            .filter_map(|line| line.strip_suffix(':'));
        let variables = text.lines().filter_map(|line| line.strip_prefix("# env-dep:"));
        let variable = |line: &str| match line.split_once('=') {
            Some((name, value)) => (name.to_owned(), Some(unescape(value))),
            None => (line.to_owned(), None),
        };
        Ok(Self {
            files: targets.map(|file| file.replace("\\ ", " ").into()).collect(),
            environment: variables.map(variable).collect(),
        })
    }
}

fn unescape(value: &str) -> String {
    let pieces: Vec<_> =
        value.split("\\\\").map(|piece| piece.replace("\\n", "\n").replace("\\r", "\r")).collect();
    pieces.join("\\")
}

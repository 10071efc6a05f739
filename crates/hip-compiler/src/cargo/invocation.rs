use std::path::PathBuf;

use anyhow::Result;

use crate::files;

/// The options of rustc that take the next argument as their value.
const WITH_VALUE: &str = "--cfg --check-cfg -L -l --crate-type --crate-name --edition --emit --print -o --out-dir \
    --explain --target -A --allow -W --warn --force-warn -D --deny -F --forbid --cap-lints -C --codegen -Z \
    --extern --sysroot --error-format --json --color --diagnostic-width --remap-path-prefix --remap-path-scope --env-set";

/// The command line of the rustc in which a macro runs.
pub struct Invocation {
    /// Each option with its value. `-Cname=value` has the name `-Cname`.
    options: Vec<(String, Option<String>)>,
    /// The crate's root file, unless it came on standard input.
    pub input: Option<PathBuf>,
}

impl Invocation {
    pub fn parse(args: impl IntoIterator<Item = String>) -> Result<Self> {
        let mut expanded = Vec::new();
        for arg in args {
            match arg.strip_prefix('@') {
                Some(file) => {
                    expanded.extend(files::read_text(file.as_ref())?.lines().map(String::from))
                }
                None => expanded.push(arg),
            }
        }
        let takes_value = |name: &str| WITH_VALUE.split(' ').any(|option| option == name);
        let split = |text: &str| {
            text.split_once('=').map_or((text.into(), None), |(a, b)| (a.into(), Some(b.into())))
        };
        let (mut args, mut options, mut input) = (expanded.into_iter(), Vec::new(), None);
        while let Some(arg) = args.next() {
            let (name, value): (String, Option<String>) = if takes_value(&arg) {
                (arg, args.next())
            } else if arg.starts_with("--") {
                split(&arg)
            } else if arg.starts_with('-') && arg.len() > 2 {
                (arg[..2].into(), Some(arg[2..].into()))
            } else if arg.starts_with('-') {
                (arg, None)
            } else {
                input = Some(arg.into());
                continue;
            };
            options.push(match (name.as_str(), &value) {
                ("-C" | "--codegen", Some(setting)) => split(&format!("-C{setting}")),
                _ => (name, value),
            });
        }
        Ok(Self { options, input })
    }

    pub fn has(&self, name: &str) -> bool {
        self.options.iter().any(|(option, _)| option == name)
    }

    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.options
            .iter()
            .filter(move |(option, _)| option == name)
            .map(|(_, value)| value.as_deref().unwrap_or(""))
    }

    pub fn value<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.values(name).last()
    }

    fn switch(&self, name: &str) -> Option<bool> {
        self.value(name).map(|value| !["n", "no", "off", "false"].contains(&value))
    }

    pub fn debug_assertions(&self) -> bool {
        let optimised =
            self.has("-O") || self.value("-Copt-level").is_some_and(|level| level != "0");
        self.switch("-Cdebug-assertions").unwrap_or(!optimised)
    }

    pub fn has_debug_info(&self) -> bool {
        self.has("-g")
            || self.value("-Cdebuginfo").is_some_and(|level| !["0", "none"].contains(&level))
    }

    /// The flags that decide which checks code makes, whatever its optimisation level.
    pub fn checks(&self) -> [String; 2] {
        let overflow = self.switch("-Coverflow-checks").unwrap_or(self.debug_assertions());
        [
            format!("-Cdebug-assertions={}", self.debug_assertions()),
            format!("-Coverflow-checks={overflow}"),
        ]
    }

    pub fn crate_name(&self) -> &str {
        self.value("--crate-name").unwrap_or("main")
    }

    /// The folders in which cargo keeps compiled dependencies: the target's, then the host's.
    pub fn dependency_folders(&self) -> Vec<PathBuf> {
        self.values("-L")
            .filter_map(|path| path.strip_prefix("dependency="))
            .map(PathBuf::from)
            .collect()
    }

    /// Each direct dependency's name in this crate, and its compiled file.
    pub fn externs(&self) -> impl Iterator<Item = (&str, PathBuf)> {
        let named = self.values("--extern").filter_map(|value| value.split_once('='));
        named.map(|(name, path)| (name.rsplit(':').next().unwrap_or(name), path.into()))
    }

    /// The options whose names pass `keep`, as arguments.
    pub fn args(&self, keep: impl Fn(&str) -> bool) -> Vec<String> {
        let written = |(name, value): &(String, Option<String>)| match value {
            Some(value) if name.len() == 2 => format!("{name}{value}"),
            Some(value) => format!("{name}={value}"),
            None => name.clone(),
        };
        self.options.iter().filter(|(name, _)| keep(name)).map(written).collect()
    }
}

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml::{Table, Value};

use crate::files;

/// A package's `Cargo.toml`.
#[derive(Default)]
pub struct Manifest {
    pub folder: PathBuf,
    table: Table,
}

impl Manifest {
    /// The nearest manifest at or above `path`, or an empty one.
    pub fn above(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path)?;
        let Some(folder) = path.ancestors().find(|folder| folder.join("Cargo.toml").is_file())
        else {
            return Ok(Self::default());
        };
        Ok(Self {
            folder: folder.into(),
            table: files::read_text(&folder.join("Cargo.toml"))?.parse()?,
        })
    }

    fn get(&self, keys: &[&str]) -> Option<&Value> {
        keys[1..].iter().try_fold(self.table.get(keys[0])?, |value, key| value.get(key))
    }

    /// `[package.metadata.hip] targets`, joined by commas.
    pub fn targets(&self) -> Result<Option<String>> {
        let Some(targets) = self.get(&["package", "metadata", "hip", "targets"]) else {
            return Ok(None);
        };
        let list = targets.as_array().map_or(std::slice::from_ref(targets), Vec::as_slice);
        let names: Option<Vec<_>> = list.iter().map(Value::as_str).collect();
        Ok(Some(
            names.context("`[package.metadata.hip] targets` must be a list of strings")?.join(","),
        ))
    }

    /// Whether the dependency of this name is listed under `cfg(not(hip_device))`.
    pub fn is_host_only(&self, dependency: &str) -> bool {
        let targets = self.get(&["target"]).and_then(Value::as_table).into_iter().flatten();
        let host_only = targets.filter(|(cfg, _)| cfg.replace(' ', "").contains("not(hip_device)"));
        let lists = host_only.filter_map(|(_, lists)| lists.as_table()).flat_map(Table::values);
        lists
            .filter_map(Value::as_table)
            .flat_map(Table::keys)
            .any(|name| name.replace('-', "_") == dependency)
    }
}

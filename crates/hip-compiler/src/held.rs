//! Remembers which instances each library holds, so that the crates above it do not compile them again.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::cargo::{Graph, Invocation};
use crate::files;

fn list(cache: &Path, unit_hash: &str) -> PathBuf {
    cache.join("held").join(unit_hash)
}

pub fn below(graph: &Graph, cache: &Path) -> HashSet<u64> {
    // A list is stale if its library has since lost its last macro.
    let lists = graph.units.iter().map(|unit| (list(cache, &unit.hash), unit.started));
    let lists: String = lists
        .filter(|(list, started)| files::modified(list) >= *started)
        .filter_map(|(list, _)| files::read_text(&list).ok())
        .collect();
    lists.lines().filter_map(|line| line.parse().ok()).collect()
}

pub fn record(
    invocation: &Invocation,
    cache: &Path,
    instances: impl Iterator<Item = u64>,
) -> Result<()> {
    let Some(hash) = invocation.value("-Cextra-filename") else { return Ok(()) };
    fs::create_dir_all(cache.join("held"))?;
    let lines: String = instances.map(|instance| format!("{instance}\n")).collect();
    Ok(fs::write(list(cache, hash.trim_start_matches('-')), lines)?)
}

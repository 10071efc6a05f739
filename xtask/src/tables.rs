//! Writes the tables of `docs/benchmarks.md` from the results files.

use std::fmt::Write;

use anyhow::{Context, Result};
use xshell::Shell;

const PAGE: &str = "docs/benchmarks.md";

/// Replaces the table after each `<!-- FILE SUITE -->` line.
pub fn rewrite(sh: &Shell) -> Result<()> {
    let old = sh.read_file(PAGE)?;
    let (mut lines, mut page) = (old.lines().peekable(), String::new());
    while let Some(line) = lines.next() {
        writeln!(page, "{line}")?;
        if let Some(marker) = line.strip_prefix("<!-- ").and_then(|rest| rest.strip_suffix(" -->"))
        {
            let (file, suite) =
                marker.split_once(' ').context("a marker names a file and a suite")?;
            while lines.next_if(|line| line.starts_with('|')).is_some() {}
            page += &table(&sh.read_file(format!("benches/results/{file}"))?, suite)?;
        }
    }
    Ok(sh.write_file(PAGE, page)?)
}

/// A row for each group of cases, which is the first word of their names.
fn table(results: &str, suite: &str) -> Result<String> {
    let mut cases = Vec::new();
    for record in csv::Reader::from_reader(results.as_bytes()).records() {
        let record = record?;
        if &record[0] == suite {
            let (group, size) = record[1].split_once(' ').unwrap_or((&record[1], ""));
            let (ours, peer): (f64, f64) = (record[2].parse()?, record[4].parse()?);
            cases.push((group.to_owned(), size.to_owned(), ours, peer / ours));
        }
    }
    let groups: Vec<_> = cases.iter().map(|case| case.0.clone()).collect();
    cases.sort_by_key(|case| groups.iter().position(|group| *group == case.0));
    let summary = |ratios: Vec<f64>| {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        format!("{mean:.2}x | {:.2}x", ratios.into_iter().fold(f64::INFINITY, f64::min))
    };
    let mut table = String::from(
        "| case | sizes | our time (ms) | mean ratio | worst |\n|---|---|---|---|---|\n",
    );
    for group in cases.chunk_by(|a, b| a.0 == b.0) {
        let ((name, first, fastest, _), (_, last, slowest, _)) =
            (&group[0], &group[group.len() - 1]);
        let ratios = summary(group.iter().map(|case| case.3).collect());
        if group.len() == 1 {
            writeln!(table, "| {name} | {first} | {fastest:.4} | {ratios} |")?;
        } else {
            writeln!(
                table,
                "| {name} | {first} to {last} | {fastest:.4} to {slowest:.4} | {ratios} |"
            )?;
        }
    }
    writeln!(table, "| **all** | | | {} |", summary(cases.iter().map(|case| case.3).collect()))?;
    Ok(table)
}

//! `cargo hip info`: what this machine has, and for what it lacks the cause and the remedy.

mod libraries;
mod toolchain;

use std::io::Write;

use anyhow::Result;
use hip_ffi::Vendor;

/// A subject, and what was found of it or why nothing was.
type Row = (String, Result<String>);

fn row(subject: impl ToString, finding: Result<String>) -> Row {
    (subject.to_string(), finding)
}

/// Most machines lack something that their user does not need, so nothing here is a failure.
pub fn run(out: &mut impl Write) -> Result<()> {
    section(out, "Toolchain", toolchain::rows())?;
    for (title, vendor) in [("\nAMD", Vendor::Amd), ("\nNVIDIA", Vendor::Nvidia)] {
        section(out, title, libraries::rows(vendor))?;
    }
    Ok(())
}

/// Each row is printed before the next is looked for, which shows where a driver hangs.
fn section(out: &mut impl Write, title: &str, rows: impl IntoIterator<Item = Row>) -> Result<()> {
    const WIDTH: usize = 16;
    writeln!(out, "{title}")?;
    for (subject, finding) in rows {
        let (mark, text) = finding.map_or_else(|why| ('!', format!("{why:#}")), |text| (' ', text));
        let text = text.trim_end().replace('\n', &format!("\n  {:WIDTH$}", ""));
        writeln!(out, "{mark} {subject:WIDTH$}{text}")?;
    }
    Ok(())
}

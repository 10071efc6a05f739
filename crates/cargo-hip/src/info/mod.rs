//! `cargo hip info`: what this machine has, and for what it lacks the cause and the remedy.

mod devices;
mod libraries;
mod toolchain;

use std::io::Write;

use anyhow::Result;
use hip_core::Platform;
use hip_ffi::Vendor;

/// A subject, and what was found of it or why nothing was.
type Row = (String, Result<String>);

fn row(subject: impl ToString, finding: Result<String>) -> Row {
    (subject.to_string(), finding)
}

/// Most machines lack something that their user does not need, so nothing here is a failure.
pub fn run(out: &mut impl Write) -> Result<()> {
    section(out, "Toolchain", toolchain::rows())?;
    for (platform, vendor) in [(Platform::Amd, Vendor::Amd), (Platform::Nvidia, Vendor::Nvidia)] {
        let rows = devices::rows(platform).into_iter().chain(libraries::rows(vendor));
        section(out, &format!("\n{platform}"), rows)?;
    }
    section(out, "\nCPU", devices::rows(Platform::Cpu))?;
    section(out, "\nPrograms", [devices::chosen()])
}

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

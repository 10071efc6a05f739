//! What a kernel takes of a GPU: registers, shared memory, spills and stack.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use hip_compiler::{Arch, Vendor};

/// Each resource, and how much of it.
pub type Resources = [(&'static str, String); 4];

/// `file` holds `assembly`.
pub fn of(assembly: &str, file: &Path, arch: Arch) -> Resources {
    let [registers, shared, spills, stack] = match arch.vendor() {
        Vendor::Amd => from_metadata(assembly),
        Vendor::Nvidia => match assemble(file, arch) {
            Ok(report) => from_report(&report),
            Err(why) => [
                format!("unknown: {why:#}"),
                format!("{} bytes", declared_shared_bytes(assembly)),
                "unknown".into(),
                "unknown".into(),
            ],
        },
    };
    [("registers", registers), ("shared memory", shared), ("spills", spills), ("stack", stack)]
}

/// AMD assembly ends with its code object's metadata, as YAML.
fn from_metadata(assembly: &str) -> [String; 4] {
    let field = |name: &str| {
        let value = assembly.rsplit_once(&format!(" .{name}:"));
        value.and_then(|(_, rest)| rest.split_whitespace().next()).unwrap_or("unknown")
    };
    // Only CDNA has these. They are part of its vector registers.
    let accumulators = match field("agpr_count") {
        "0" | "unknown" => String::new(),
        count => format!(" ({count} of them accumulators)"),
    };
    [
        format!("{} vector{accumulators}, {} scalar", field("vgpr_count"), field("sgpr_count")),
        format!("{} bytes", field("group_segment_fixed_size")),
        format!("{} vector, {} scalar", field("vgpr_spill_count"), field("sgpr_spill_count")),
        format!("{} bytes", field("private_segment_fixed_size")),
    ]
}

/// NVIDIA's assembler, on `PATH` or in the CUDA toolkit.
pub fn ptxas() -> Result<PathBuf> {
    let (path, toolkit) = (env::var_os("PATH"), hip_ffi::Vendor::Nvidia.root().join("bin"));
    let folders = path.iter().flat_map(env::split_paths).chain([toolkit.clone()]);
    folders.map(|folder| folder.join("ptxas")).find(|ptxas| ptxas.is_file()).with_context(|| {
        format!(
            "ptxas is not on PATH or in {}; install the CUDA toolkit, or set CUDA_PATH",
            toolkit.display()
        )
    })
}

/// PTX has unlimited registers, so only its assembler knows how many a kernel gets.
fn assemble(file: &Path, arch: Arch) -> Result<String> {
    let (ptxas, cubin) = (ptxas()?, tempfile::NamedTempFile::new()?);
    let mut command = Command::new(&ptxas);
    command.args(["--verbose", "--gpu-name", arch.0, "--output-file"]).args([cubin.path(), file]);
    let output = command.output().with_context(|| format!("cannot run {}", ptxas.display()))?;
    let report = String::from_utf8_lossy(&output.stderr).into_owned();
    ensure!(
        output.status.success(),
        "{} failed: {}",
        ptxas.display(),
        report.trim().replace('\n', "; ")
    );
    Ok(report)
}

fn from_report(report: &str) -> [String; 4] {
    // The function that reports a panic has figures too, before or after the kernel's.
    let entry = report.split_once("Compiling entry function").map_or("", |(_, entry)| entry);
    let before = |words: &str| entry.split_once(words)?.0.split_whitespace().next_back();
    let number = |words| before(words).unwrap_or("unknown");
    let stack = before(" bytes cumulative stack").unwrap_or(number(" bytes stack frame"));
    [
        number(" registers").into(),
        format!("{} bytes", before(" bytes smem").unwrap_or("0")),
        format!(
            "{} bytes stored, {} loaded",
            number(" bytes spill stores"),
            number(" bytes spill loads")
        ),
        format!("{stack} bytes"),
    ]
}

/// Adds up lines such as `.shared .align 4 .b8 tile[1024];`.
fn declared_shared_bytes(ptx: &str) -> u64 {
    let array = |line: &str| {
        let words =
            Vec::from_iter(line.split([' ', '\t', '[', ']', ';']).filter(|word| !word.is_empty()));
        let words = words.strip_prefix(&[".visible"]).unwrap_or(&words);
        let [".shared", ".align", align, element, _name, len @ ..] = words else { return None };
        let len = len.first().map_or(Some(1), |len| len.parse::<u64>().ok())?;
        Some((align.parse().ok()?, len * element.get(2..)?.parse::<u64>().ok()? / 8))
    };
    ptx.lines().filter_map(array).fold(0, |end, (align, bytes)| end.next_multiple_of(align) + bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernels_figures_are_taken_from_a_report_and_not_a_helpers() {
        let report = "ptxas info    : Function properties for report
                0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
            ptxas info    : Compiling entry function 'k' for 'sm_90'
            ptxas info    : Function properties for k
                24 bytes stack frame, 16 bytes spill stores, 20 bytes spill loads
            ptxas info    : Used 32 registers, used 1 barriers, 1024 bytes smem";
        assert_eq!(
            from_report(report),
            ["32", "1024 bytes", "16 bytes stored, 20 loaded", "24 bytes"]
        );
    }

    #[test]
    fn shared_arrays_are_added_up_with_their_padding() {
        let ptx = "\t.shared .align 1 .b8 a[3];\n.shared .align 8 .u64 b;\n\
            .extern .shared .align 16 .b8 sized_at_launch[];\n\tld.shared.b32 %r1, [a];";
        assert_eq!(declared_shared_bytes(ptx), 16);
    }
}

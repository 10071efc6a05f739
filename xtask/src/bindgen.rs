//! Regenerates the modules of `hip-ffi` from ROCm's headers.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// What to bind of one library. The types that the functions mention come with them.
struct Library {
    module: &'static str,
    /// The struct that holds the loaded functions.
    name: &'static str,
    header: &'static str,
    /// Loading fails if any is missing, so each must be in the oldest ROCm that we support.
    functions: &'static [&'static str],
    constants: &'static [&'static str],
    /// Types to replace with others of the same layout. Bit fields would take a thousand lines.
    aliases: &'static [(&'static str, &'static str)],
}

const LIBRARIES: &[Library] = &[
    Library {
        module: "runtime",
        name: "Runtime",
        header: "hip/hip_runtime_api.h",
        functions: &[
            "hip(Init|RuntimeGetVersion|DriverGetVersion|GetErrorString)",
            "hip(GetDeviceCount|GetDevicePropertiesR0600|SetDevice)",
            "hipDevice(CanAccessPeer|GetStreamPriorityRange)",
            "hipStream(CreateWithFlags|CreateWithPriority|Synchronize|WaitEvent)",
            "hipStream(Begin|End)Capture",
            "hipGraph(InstantiateWithFlags|Launch|Destroy|ExecDestroy)",
            "hipEvent(CreateWithFlags|Record|Query|Synchronize|ElapsedTime|Destroy)",
            "hip(Malloc|MallocManaged|Free|MemGetInfo)",
            "hipHost(Malloc|Free|GetDevicePointer)",
            "hipMemset(D8|D16|D32)?Async",
            "hipMemcpy(Peer|3D)?Async",
            "hip(ModuleLoadData|ModuleUnload|ModuleGetFunction|FuncGetAttribute|ModuleLaunchKernel)",
            "hipModule(OccupancyMaxActiveBlocksPerMultiprocessor|LaunchCooperativeKernel)",
        ],
        constants: &[
            "hipStreamNonBlocking",
            "hipEvent(Default|DisableTiming)",
            "hipHostMalloc(Mapped|Coherent|Portable)",
            "hipMemAttachGlobal",
        ],
        aliases: &[("hipDeviceArch_t", "u32")],
    },
    Library {
        module: "roctx",
        name: "Roctx",
        header: "roctracer/roctx.h",
        functions: &["roctx(RangePushA|RangePop|MarkA)"],
        constants: &[],
        aliases: &[],
    },
];

/// Runs the `bindgen` program, which needs libclang, on the headers under `include_dir`.
pub fn run(include_dir: &Path) -> Result<()> {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/hip-ffi/src");
    for library in LIBRARIES {
        let header = include_dir.join(library.header);
        ensure!(header.is_file(), "{} does not exist", header.display());
        let generated = Command::new("bindgen")
            .arg(&header)
            .args(["--dynamic-loading", library.name, "--dynamic-link-require-all"])
            .args(library.functions.iter().flat_map(|pattern| ["--allowlist-function", pattern]))
            .args(library.constants.iter().flat_map(|pattern| ["--allowlist-var", pattern]))
            .args(["--rust-target", env!("CARGO_PKG_RUST_VERSION"), "--rust-edition", "2024"])
            .args(["--wrap-unsafe-ops", "--with-derive-default", "--no-prepend-enum-name"])
            .args(["--no-doc-comments", "--no-layout-tests", "--use-core"])
            .args(library.aliases.iter().flat_map(|(name, _)| ["--blocklist-type", name]))
            .args(
                library
                    .aliases
                    .iter()
                    .map(|(name, to)| format!("--raw-line=pub type {name} = {to};")),
            )
            .args(["--", "-D__HIP_PLATFORM_AMD__", "-I"])
            .arg(include_dir)
            .output()
            .context("cannot run bindgen: install it with `cargo install bindgen-cli`")?;
        let diagnostics = String::from_utf8_lossy(&generated.stderr);
        ensure!(generated.status.success(), "bindgen failed on {}:\n{diagnostics}", library.header);
        std::fs::write(sources.join(library.module).with_extension("rs"), generated.stdout)?;
    }
    Ok(())
}

//! Builds the user's project for one architecture, keeping each kernel's assembly.

use std::io::BufReader;
use std::path::{self, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Artifact, Message, MetadataCommand};
use clap::Args;
use hip_compiler::Arch;

/// The options of `cargo build` that choose what is built.
#[derive(Args)]
#[command(next_help_heading = "What to build, as for `cargo build`")]
pub struct Selection {
    /// This package
    #[arg(short, long, value_name = "SPEC")]
    package: Vec<String>,
    /// Every package of the workspace
    #[arg(long)]
    workspace: bool,
    /// Not this package of the workspace
    #[arg(long, value_name = "SPEC")]
    exclude: Vec<String>,
    /// The library
    #[arg(long)]
    lib: bool,
    /// This program
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// Every program
    #[arg(long)]
    bins: bool,
    /// This example
    #[arg(long, value_name = "NAME")]
    example: Vec<String>,
    /// Every example
    #[arg(long)]
    examples: bool,
    /// This test program
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// Every test program
    #[arg(long)]
    tests: bool,
    /// This benchmark
    #[arg(long, value_name = "NAME")]
    bench: Vec<String>,
    /// Every benchmark
    #[arg(long)]
    benches: bool,
    /// Every target
    #[arg(long)]
    all_targets: bool,
    /// With these features
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// With every feature
    #[arg(long)]
    all_features: bool,
    /// Without the default features
    #[arg(long)]
    no_default_features: bool,
    /// With the release profile, which is the default
    #[arg(short, long, conflicts_with = "profile")]
    release: bool,
    /// With this profile
    #[arg(long, value_name = "NAME", default_value = "release")]
    profile: String,
    /// The project's Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Where to build [default: hip-asm in the project's target folder]
    #[arg(long, value_name = "FOLDER")]
    target_dir: Option<PathBuf>,
    /// Leave Cargo.lock as it is
    #[arg(long)]
    locked: bool,
    /// Use no network
    #[arg(long)]
    offline: bool,
    /// Print no progress
    #[arg(short, long)]
    quiet: bool,
}

/// What a build left.
pub struct Built {
    /// The programs and libraries, those of dependencies included.
    pub files: Vec<PathBuf>,
    /// The folder of assembly.
    pub dump: PathBuf,
}

impl Selection {
    pub fn build(&self, arch: Arch) -> Result<Built> {
        let target_dir = path::absolute(self.target_dir()?)?;
        let dump = dump_folder(target_dir.join("hip-dump"))?;
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["build", "--message-format=json-render-diagnostics"]).args(self.arguments());
        cargo
            .args(self.manifest_path.iter().flat_map(|path| ["--manifest-path".as_ref(), &**path]));
        // With link-time optimisation a library is bitcode, which has no sections. Kernels do not change.
        cargo.arg(format!("--config=profile.{}.lto=false", self.profile));
        cargo.arg("--target-dir").arg(target_dir).env("HIP_TARGETS", arch.0).env("HIP_DUMP", &dump);

        let mut cargo = cargo.stdout(Stdio::piped()).spawn().context("cannot run cargo")?;
        let mut files = Vec::new();
        for message in Message::parse_stream(BufReader::new(cargo.stdout.take().expect("piped"))) {
            if let Message::CompilerArtifact(artifact) = message? {
                files.extend(binaries(artifact));
            }
        }
        ensure!(cargo.wait()?.success(), "the build for {arch} failed");
        Ok(Built { files, dump })
    }

    /// A build in the usual place would replace the user's programs with ones for a single architecture.
    fn target_dir(&self) -> Result<PathBuf> {
        if let Some(folder) = &self.target_dir {
            return Ok(folder.clone());
        }
        let mut metadata = MetadataCommand::new();
        if let Some(path) = &self.manifest_path {
            metadata.manifest_path(path);
        }
        Ok(metadata.no_deps().exec()?.target_directory.join("hip-asm").into())
    }

    fn arguments(&self) -> impl Iterator<Item = String> {
        let switches = [
            ("workspace", self.workspace),
            ("lib", self.lib),
            ("bins", self.bins),
            ("examples", self.examples),
            ("tests", self.tests),
            ("benches", self.benches),
            ("all-targets", self.all_targets),
            ("all-features", self.all_features),
            ("no-default-features", self.no_default_features),
            ("locked", self.locked),
            ("offline", self.offline),
            ("quiet", self.quiet),
        ];
        let lists = [
            ("package", &*self.package),
            ("exclude", &self.exclude),
            ("bin", &self.bin),
            ("example", &self.example),
            ("test", &self.test),
            ("bench", &self.bench),
            ("features", &self.features),
            ("profile", std::slice::from_ref(&self.profile)),
        ];
        let switches =
            switches.into_iter().filter(|(_, on)| *on).map(|(name, _)| format!("--{name}"));
        let values = lists
            .into_iter()
            .flat_map(|(name, values)| values.iter().map(move |value| format!("--{name}={value}")));
        switches.chain(values)
    }
}

/// The folder in `parent`. Its name is new whenever it had to be made, which has cargo fill it again.
fn dump_folder(parent: PathBuf) -> Result<PathBuf> {
    let find_or_make = || {
        fs::create_dir_all(&parent)?;
        match fs::read_dir(&parent)?.next() {
            Some(folder) => folder.map(|folder| folder.path()),
            None => tempfile::Builder::new().prefix("").tempdir_in(&parent).map(|new| new.keep()),
        }
    };
    find_or_make().with_context(|| format!("cannot make a folder in {}", parent.display()))
}

/// The files of an artifact that can hold kernels.
fn binaries(
    Artifact { target, filenames, executable, .. }: Artifact,
) -> impl Iterator<Item = PathBuf> {
    let is_for_the_build = target.is_custom_build() || target.is_proc_macro();
    let libraries =
        filenames.into_iter().filter(|file| matches!(file.extension(), Some("rlib" | "a" | "so")));
    executable.into_iter().chain(libraries).filter(move |_| !is_for_the_build).map(PathBuf::from)
}

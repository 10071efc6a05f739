use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use crate::CHECKOUT;

/// The build folder that all projects share, so that their dependencies are built once.
pub fn target_dir() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects")
}

/// A copy of a folder of `fixtures`, in which `Cargo.toml.in` becomes a manifest that names this checkout.
pub struct Project {
    pub root: PathBuf,
    _folder: tempfile::TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Project {
    pub fn new(fixture: &str) -> Self {
        Self::with_hip(fixture, &format!("path = {CHECKOUT:?}"))
    }

    /// `source` says where `hip-gpu` comes from.
    pub fn with_hip(fixture: &str, source: &str) -> Self {
        Self::copy_of(&Path::new(CHECKOUT).join("tests/builds/fixtures").join(fixture), source)
    }

    /// A copy of any folder.
    pub fn copy_of(original: &Path, source: &str) -> Self {
        // Two copies of a fixture would overwrite each other's files in the shared build folder.
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = tempfile::Builder::new().prefix("hip project ").tempdir().unwrap();
        let root = folder.path().join(original.file_name().unwrap());
        copy(original, &root, source);
        fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
        Self { root, _folder: folder, _turn: turn }
    }

    pub fn cargo(&self, args: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(args.split(' '));
        self.within(cargo)
    }

    /// Has cargo, or a subcommand of it, work on this project.
    pub fn within(&self, mut cargo: Command) -> Command {
        cargo.current_dir(&self.root).env("CARGO_TARGET_DIR", target_dir());
        cargo
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .env("CARGO_INCREMENTAL", "0")
            .env("CARGO_TERM_COLOR", "never");
        cargo.env("HIP_TARGETS", "gfx942,sm_75").env("HIP_PLATFORM", "cpu").env_remove("HIP_DUMP");
        cargo
    }

    pub fn edit(&self, file: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.root.join(file)).unwrap();
        assert!(text.contains(from), "{file} has no `{from}`");
        fs::write(self.root.join(file), text.replace(from, to)).unwrap();
    }
}

fn copy(from: &Path, to: &Path, source: &str) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (path, name) = (entry.path(), entry.file_name().into_string().unwrap());
        if name == "target" {
            continue;
        } else if path.is_dir() {
            copy(&path, &to.join(name), source);
        } else {
            let text = fs::read_to_string(path).unwrap().replace("HIP_SOURCE", source);
            fs::write(to.join(name.trim_end_matches(".in")), text).unwrap();
        }
    }
}

fn text(Output { stdout, stderr, .. }: Output) -> String {
    String::from_utf8([stderr, stdout].concat()).unwrap()
}

/// What a command that must succeed printed.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", text(output));
    text(output)
}

/// What a command that must fail printed.
#[track_caller]
pub fn fails(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success(), "{}", text(output));
    text(output)
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "`{wanted}` is not in:\n{text}");
}

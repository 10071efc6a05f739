//! Reads the fingerprints that cargo leaves in its build folder. Nothing else knows their format.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::files;

/// How long a dependency may take from its metadata to its last machine code.
const PATIENCE: Duration = Duration::from_secs(15 * 60);

/// One compilation of a library, or one run of a build script.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Record {
    /// `<profile>/.fingerprint/<package>-<hash>/<kind>-<name>`, which holds the fingerprint.
    path: PathBuf,
}

/// What a library was compiled with.
pub struct Details {
    pub features: Vec<String>,
    pub rustflags: Vec<String>,
    /// Each dependency's name in the crate, and its fingerprint.
    pub dependencies: Vec<(String, u64)>,
}

impl Record {
    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn profile(&self) -> &Path {
        self.path.ancestors().nth(3).unwrap_or(&self.path)
    }

    pub fn package(&self) -> &str {
        files::name(self.folder()).rsplit_once('-').unwrap_or_default().0
    }

    pub fn hash(&self) -> &str {
        files::name(self.folder()).rsplit_once('-').unwrap_or_default().1
    }

    /// `None` for a build script.
    pub fn crate_name(&self) -> Option<String> {
        files::name(&self.path).strip_prefix("lib-").map(|name| name.replace('-', "_"))
    }

    /// One of a library's files. Those of a `cdylib` in the workspace have no hash in their names.
    pub fn output(&self, prefix: &str, extension: &str) -> Option<PathBuf> {
        let (folder, name) = (self.profile().join("deps"), self.crate_name()?);
        let is_hashed = folder.join(format!("{name}-{}.d", self.hash())).exists();
        let stem = if is_hashed { format!("{name}-{}", self.hash()) } else { name };
        Some(folder.join(format!("{prefix}{stem}.{extension}"))).filter(|path| path.exists())
    }

    /// Where a build script's run left `output` and `out/`.
    pub fn script_folder(&self) -> PathBuf {
        self.profile().join("build").join(files::name(self.folder()))
    }

    pub fn started(&self) -> Option<SystemTime> {
        files::modified(&self.folder().join("invoked.timestamp"))
    }

    /// `None` until cargo has finished with the unit.
    fn fingerprint(&self) -> Option<u64> {
        let hex = files::read_text(&self.path).ok()?;
        u64::from_str_radix(&hex, 16).ok().map(u64::swap_bytes)
    }

    pub fn details(&self) -> Result<Details> {
        let json = self.path.with_extension("json");
        let json: Value = wait_for(self.package(), || {
            self.fingerprint().filter(|_| files::modified(&json) >= files::modified(&self.path))?;
            serde_json::from_slice(&files::read(&json).ok()?).ok()
        })?;
        let read = || {
            let dependency =
                |entry: &Value| Some((entry[1].as_str()?.to_owned(), entry[3].as_u64()?));
            Some(Details {
                features: serde_json::from_str(json["features"].as_str()?).ok()?,
                rustflags: serde_json::from_value(json["rustflags"].clone()).ok()?,
                dependencies: json["deps"]
                    .as_array()?
                    .iter()
                    .map(dependency)
                    .collect::<Option<_>>()?,
            })
        };
        read().with_context(|| {
            format!("cannot understand cargo's record {}.json", self.path.display())
        })
    }
}

/// Every record of the folders that a build uses.
pub struct Records {
    folders: Vec<PathBuf>,
    all: Vec<Record>,
    finished: HashMap<u64, Record>,
}

impl Records {
    pub fn beside(dependency_folders: &[PathBuf]) -> Self {
        let folders =
            dependency_folders.iter().map(|folder| folder.with_file_name(".fingerprint")).collect();
        let mut records = Self { folders, all: Vec::new(), finished: HashMap::new() };
        records.scan();
        records
    }

    fn scan(&mut self) {
        let is_record = |path: &PathBuf| {
            let name = files::name(path);
            path.extension().is_none()
                && (name.starts_with("lib-") || name.starts_with("run-build-script-"))
        };
        let units = self.folders.iter().flat_map(|folder| files::children(folder));
        self.all = units
            .flat_map(|unit| files::children(&unit))
            .filter(is_record)
            .map(|path| Record { path })
            .collect();
        self.finished = self
            .all
            .iter()
            .filter_map(|record| Some((record.fingerprint()?, record.clone())))
            .collect();
    }

    /// The record of a compiled library.
    pub fn of_file(&mut self, file: &Path) -> Result<Record> {
        let stem = file
            .file_stem()
            .and_then(|stem| stem.to_str()?.strip_prefix("lib"))
            .unwrap_or_default();
        let (name, hash) = stem.split_once('-').unwrap_or((stem, ""));
        let is_its = |unit: PathBuf| hash.is_empty() || files::name(&unit).ends_with(hash);
        let known = self.folders.iter().flat_map(|folder| files::children(folder)).any(is_its);
        ensure!(
            known,
            "cargo has no record of {}: kernels can only be built by cargo",
            file.display()
        );
        self.wait_for(name, |records| {
            let is_its = |record: &&Record| {
                record.hash().ends_with(hash) && record.crate_name().as_deref() == Some(name)
            };
            let candidates = records.all.iter().filter(is_its);
            let built = candidates.filter(|record| {
                !hash.is_empty() || record.output("lib", "rlib").as_deref() == Some(file)
            });
            built.max_by_key(|record| files::modified(&record.path)).cloned()
        })
    }

    pub fn with_fingerprint(&mut self, name: &str, fingerprint: u64) -> Result<Record> {
        self.wait_for(name, |records| records.finished.get(&fingerprint).cloned())
    }

    fn wait_for(&mut self, name: &str, find: impl Fn(&Self) -> Option<Record>) -> Result<Record> {
        wait_for(name, || find(self).or_else(|| (self.scan(), None).1))
    }
}

/// Cargo starts a library once the metadata of its dependencies exists, which is before their records do.
fn wait_for<T>(name: &str, mut find: impl FnMut() -> Option<T>) -> Result<T> {
    let start = Instant::now();
    loop {
        if let Some(found) = find() {
            return Ok(found);
        }
        ensure!(start.elapsed() < PATIENCE, "cargo did not finish building `{name}`");
        std::thread::sleep(Duration::from_millis(100));
    }
}

//! The whole pipeline, for one crate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, anyhow};

use crate::arch::Vendor;
use crate::cargo::{Graph, Invocation, Manifest};
use crate::diagnostic::{self, Failure};
use crate::image::Contents;
use crate::instance::{Found, Instance};
use crate::llvm::{self, Context};
use crate::lower::{self, Lowering};
use crate::pass::{DevicePass, HostPass};
use crate::targets::Targets;
use crate::toolchain::Toolchain;
use crate::{check, files, hash_of, held, parallel};

const INSTALL_SOURCE: &str =
    "GPU code needs the standard library's source: run `rustup component add rust-src`";

pub struct Build<'a> {
    pub toolchain: &'a Toolchain,
    pub invocation: &'a Invocation,
    pub input: &'a Path,
    pub scratch: &'a Path,
}

impl Build<'_> {
    pub fn run(&self) -> Result<Contents, Failure> {
        let Self { toolchain, invocation, input, scratch } = *self;
        let manifest = Manifest::above(
            &std::env::var_os("CARGO_MANIFEST_DIR").map_or(input.into(), PathBuf::from),
        )?;
        let targets = Targets::choose(&manifest, invocation.debug_assertions())?;
        let host = HostPass::run(toolchain, invocation, input, scratch)?;
        llvm::load(&toolchain.llvm()?, &lower::LLVM_OPTIONS)?;
        let mut instances = checked_instances(&host)?;

        let library = if instances.is_empty() || targets.archs.is_empty() {
            None
        } else {
            self.library_source(&targets)?
        };
        let Some(library) = library else {
            let kernels = instances.into_iter().map(|instance| (instance, Vec::new())).collect();
            return Ok(Contents { kernels, watched: BTreeSet::new() });
        };
        let graph = Graph::read(invocation, |name, file| {
            !manifest.is_host_only(name) && host.may_use(name, file)
        })?;
        let (held, name) = (held::below(&graph, &self.cache()), |instance: &Instance| {
            hash_of((instance.identity, &targets.archs))
        });
        let keys: Vec<_> = instances.iter().map(|instance| instance.key.clone()).collect();
        instances.retain(|instance| !held.contains(&name(instance)));

        let is_for = |vendor, instance: &Instance| {
            !targets.of_kernel(vendor, &instance.only, &BTreeSet::new()).is_empty()
        };
        let vendors: Vec<_> = Vendor::ALL
            .into_iter()
            .map(|vendor| (vendor, instances.iter().filter(|it| is_for(vendor, it)).collect()))
            .filter(|(_, own): &(_, Vec<_>)| !own.is_empty())
            .collect();
        let modules = parallel::map(&vendors, |(vendor, own), _| {
            self.device_modules(*vendor, &library, &graph, own, &keys)
        });
        let (modules, sources): (Vec<_>, Vec<_>) = modules.into_iter().collect::<Result<_, _>>()?;
        let watched =
            sources.into_iter().flatten().filter(|file| !host.sources.contains(file)).collect();

        // A debug build saves the time of the narrow versions.
        let widths = if invocation.debug_assertions() { &[false][..] } else { &[false, true] };
        let mut jobs = Vec::new();
        for ((vendor, own), modules) in vendors.iter().zip(&modules) {
            for (&instance, module) in own.iter().zip(modules) {
                let asked = lower::capabilities_asked(module)?;
                for arch in targets.of_kernel(*vendor, &instance.only, &asked) {
                    jobs.extend(widths.iter().map(|&narrow| (instance, module, arch, narrow)));
                }
            }
        }
        let code = parallel::map(&jobs, |&(instance, module, arch, narrow), _| {
            let lines = invocation.has_debug_info();
            Lowering { toolchain, sources: &host.sources, instance, arch, narrow, lines }
                .run(module)
        });
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for ((instance, ..), code) in jobs.into_iter().zip(diagnostic::all(code)?) {
            by_key.entry(instance.key.clone()).or_default().push(code);
        }
        held::record(invocation, &self.cache(), instances.iter().map(name))?;
        let kernels = instances.into_iter().map(|instance| {
            let code = by_key.remove(&instance.key).unwrap_or_default();
            (instance, code)
        });
        Ok(Contents { kernels: kernels.collect(), watched })
    }

    /// Our folder in cargo's, so that `cargo clean` empties it.
    fn cache(&self) -> PathBuf {
        self.invocation
            .dependency_folders()
            .first()
            .map_or(self.scratch.into(), |folder| folder.with_file_name("hip"))
    }

    /// `None` if the build should go on for the CPU alone.
    fn library_source(&self, targets: &Targets) -> anyhow::Result<Option<PathBuf>> {
        let library = self.toolchain.library_source();
        if library.is_none() {
            anyhow::ensure!(!targets.are_required(), "{INSTALL_SOURCE}, or set `HIP_TARGETS=none`");
            fs::create_dir_all(self.cache())?;
            if File::create_new(self.cache().join("warned")).is_ok() {
                eprintln!("warning: kernels are built for the CPU only. {INSTALL_SOURCE}");
            }
        }
        Ok(library)
    }

    /// The bitcode of each instance for one vendor, and the source files that it was made from.
    fn device_modules(
        &self,
        vendor: Vendor,
        library: &Path,
        graph: &Graph,
        instances: &[&Instance],
        keys: &[String],
    ) -> Result<(Vec<Vec<u8>>, Vec<PathBuf>), Failure> {
        let pass =
            DevicePass::new(self.toolchain, library, self.invocation, vendor, &self.cache())?;
        let bitcode = pass.run(self.input, graph, self.scratch)?;
        let context = Context::new();
        let module = context
            .parse(&files::read(&bitcode.root)?)
            .context("cannot read the device pass's output")?;
        let found = Found::all(&module);
        let entries = diagnostic::all(instances.iter().map(|instance| match Found::matching(&found, &instance.key, keys)[..] {
            [twin] => check::same_layout(instance, &twin.layout(), vendor).map(|()| twin.entry.name()),
            [] => Err(instance
                .error_at_call(format!("this call of kernel `{}` is hidden from the GPU's compilation", instance.name))
                .help("move it out of `#[cfg(not(hip_device))]` code, or of a `#[hip::host]` function in a crate with host-only dependencies")),
            _ => Err(instance.ambiguous()),
        }))?;
        Ok((lower::extract(module, &entries, &bitcode.libraries, vendor)?, bitcode.sources))
    }
}

/// Lists the crate's instances, and makes the checks that hold on every platform.
fn checked_instances(host: &HostPass) -> Result<Vec<Instance>, Failure> {
    let context = Context::new();
    let module = context.parse(&host.bitcode)?;
    check::no_device_calls(&module, &host.sources)?;
    let found = Found::all(&module);
    let instances = found.iter().map(|found| {
        Instance::new(found, &host.sources)
            .ok_or_else(|| anyhow!("cannot read the kernel `{}`", found.key))
    });
    let mut keys = BTreeSet::new();
    diagnostic::all(instances.collect::<anyhow::Result<Vec<_>>>()?.into_iter().map(|instance| {
        let instance = instance?;
        if !keys.insert(instance.key.clone()) {
            return Err(instance.ambiguous());
        }
        check::no_host_pointers(&instance).map(|()| instance)
    }))
}

//! Ways in which rustc and LLVM miscompile kernels unless lowering steps in. Other traps show when
//! kernels run, in `tests/kernels`, or are among the `mistakes`.

use std::fs;
use std::sync::LazyLock;

use crate::project::{Project, succeeds};

/// Each file of assembly, by name.
static ASSEMBLY: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let project = Project::new("traps");
    succeeds(project.cargo("build").env("HIP_DUMP", project.root.join("dump")));
    let files = fs::read_dir(project.root.join("dump")).unwrap().map(|entry| entry.unwrap());
    let files = files.filter(|file| file.path().extension().unwrap() == "s");
    files
        .map(|file| {
            (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap())
        })
        .collect()
});

/// A kernel's PTX and AMD assembly.
fn assembly(kernel: &str) -> [&'static str; 2] {
    ["sm_75", "gfx942"].map(|arch| {
        &*ASSEMBLY
            .iter()
            .find(|(name, _)| name.starts_with(&format!("traps__{kernel}.{arch}")))
            .unwrap()
            .1
    })
}

#[test]
fn a_barrier_is_not_copied_into_the_arms_of_a_branch() {
    let [ptx, amd] = assembly("branches_around_a_barrier");
    assert_eq!((ptx.matches("bar.sync").count(), amd.matches("s_barrier").count()), (1, 1));
}

#[test]
fn arguments_travel_as_one_block_of_the_hosts_size() {
    let [ptx, amd] = assembly("awkward_arguments");
    assert!(ptx.contains("_param_1[32]") && !ptx.contains("_param_3"), "{ptx}");
    assert_eq!(amd.matches("value_kind:     by_value").count(), 2, "{amd}");
}

#[test]
fn memory_is_reached_through_its_address_space() {
    let [ptx, amd] = assembly("reverse");
    // The function that reports a panic is not held to this.
    let ptx = ptx.split(".entry").nth(1).and_then(|entry| entry.split(".func").next()).unwrap();
    let accesses =
        ptx.split_whitespace().filter(|word| word.starts_with("ld.") || word.starts_with("st."));
    let mut spaces: Vec<_> = accesses.map(|word| word.split('.').nth(1).unwrap()).collect();
    spaces.sort();
    spaces.dedup();
    assert_eq!(spaces, ["global", "param", "shared"]);
    assert!(ptx.contains("ld.global.nc"), "{ptx}");
    assert!(
        amd.contains("ds_read") && !amd.contains("\tflat_") && !amd.contains("\tscratch_"),
        "{amd}"
    );
}

#[test]
fn math_becomes_arithmetic() {
    let [ptx, amd] = assembly("math");
    assert!(ptx.matches("fma.rn.f64").count() > 20 && !ptx.contains(".extern"), "{ptx}");
    assert!(amd.matches("v_fma").count() > 20 && !amd.contains("s_swappc"), "{amd}");
}

#[test]
fn an_ordered_atomic_keeps_its_ordering_on_nvidia() {
    let [ptx, _] = assembly("ordered_add");
    assert!(ptx.contains("fence.sc.sys; atom.acq_rel.sys."), "{ptx}");
}

#[test]
fn contraction_is_an_option() {
    let ([plain, _], [contracted, amd]) = (assembly("plain"), assembly("contracted"));
    assert!(plain.contains("mul.rn.f32") && !plain.contains("fma"), "{plain}");
    assert!(contracted.contains("fma.rn.f32") && amd.contains("v_fma"), "{contracted}");
}

#[test]
fn a_panic_does_not_trap() {
    let [ptx, amd] = assembly("reverse");
    assert!(!ptx.contains("trap;") && !amd.contains("s_trap"), "{ptx}{amd}");
}

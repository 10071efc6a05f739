use std::fs;
use std::process::Command;

use crate::cargo_hip;
use crate::project::{Project, assert_has, fails, succeeds, target_dir};

fn asm(project: &Project, args: &str) -> Command {
    let mut command = project.within(cargo_hip(&format!("asm {args} --quiet --profile dev")));
    command.arg("--target-dir").arg(target_dir());
    command
}

/// The first number in a resource's line.
fn amount(output: &str, resource: &str) -> u32 {
    let (_, line) = output.rsplit_once(&format!("   {resource} ")).expect(output);
    line.split_whitespace().next().unwrap().parse().expect(output)
}

#[test]
fn amd_assembly_comes_with_its_resources_and_follows_edits() {
    let project = Project::new("inspected");
    let reverse = || succeeds(&mut asm(&project, "reverse --arch gfx942 --lib"));
    let output = reverse();
    assert_has(&output, "s_barrier");
    assert_has(&output, "; inspected::reverse, for gfx942 and sizes below two billion");
    assert_eq!((amount(&output, "shared memory"), amount(&output, "spills")), (1024, 0));
    assert!((1..32).contains(&amount(&output, "registers")), "{output}");
    assert_eq!(reverse(), output, "cargo had nothing to do");

    project.edit("src/lib.rs", "[f32; 256]", "[f32; 512]");
    let output = reverse();
    assert_eq!(
        (amount(&output, "shared memory"), output.matches(".amdgcn_target").count()),
        (2048, 1)
    );
    fs::remove_dir_all(target_dir().join("hip-dump")).unwrap();
    assert_eq!(reverse(), output);

    let output = succeeds(&mut asm(&project, "hoard --arch gfx942 --example spills --summary"));
    assert!(amount(&output, "spills") > 0 && amount(&output, "stack") > 0, "{output}");
    assert_eq!(output.lines().count(), 5, "{output}");
}

#[test]
fn a_name_picks_instances_or_lists_those_that_there_are() {
    let project = Project::new("inspected");
    let asm = |name: &str| asm(&project, &format!("{name} --arch sm_90 --bin program"));
    for (name, instances) in [("fill", 2), ("inspected::fill", 2), ("fill<u8>", 1)] {
        assert_eq!(succeeds(&mut asm(name)).matches(".entry").count(), instances, "{name}");
    }
    assert_has(&succeeds(&mut asm("reverse --wide")), "for sm_90 and any size");
    assert_has(
        &fails(&mut asm("ill")),
        "\n  inspected::fill\n  inspected::only_on_hopper\n  inspected::reverse",
    );
    assert_has(&fails(&mut asm("fill<i8>")), "\n  inspected::fill<f64>\n");
    assert_has(&fails(&mut asm("only_on_hopper")), "is written for sm_90a, not sm_90");

    let output = succeeds(&mut asm("reverse"));
    assert_eq!(amount(&output, "shared memory"), 1024);
    if output.contains("ptxas is not on PATH") {
        return eprintln!("skipped: NVIDIA's registers, since there is no ptxas");
    }
    assert!((8..32).contains(&amount(&output, "registers")), "{output}");
}

#[test]
fn a_bad_request_says_what_is_wrong() {
    let nowhere = tempfile::tempdir().unwrap();
    let refusal = |args| fails(cargo_hip(args).current_dir(&nowhere));
    assert_has(&refusal("asm reverse --arch gfx1"), "`gfx1`: use any of gfx900,");
    assert_has(&refusal("asm reverse --arch gfx942"), "could not find `Cargo.toml`");
}

//! Which code objects a GPU can run.

/// The members of each generic architecture, from LLVM's guide to its AMDGPU back end.
const FAMILIES: &[(&str, &[&str])] = &[
    ("gfx9-generic", &["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]),
    ("gfx9-4-generic", &["gfx942", "gfx950"]),
    ("gfx10-1-generic", &["gfx1010", "gfx1011", "gfx1012", "gfx1013"]),
    (
        "gfx10-3-generic",
        &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"],
    ),
    ("gfx11-generic", &["gfx1100", "gfx1101", "gfx1102", "gfx1103"]),
    ("gfx11-generic", &["gfx1150", "gfx1151", "gfx1152", "gfx1153"]),
    ("gfx12-generic", &["gfx1200", "gfx1201"]),
];

/// Drops the features from a name such as `gfx942:sramecc+:xnack-`. Our code runs with any of them.
pub(super) fn processor(target: &str) -> &str {
    target.split_once(':').map_or(target, |(processor, _)| processor)
}

/// Code for the very processor is better than code for its family.
pub(super) fn rank(processor: &str, code: &str) -> Option<u32> {
    let in_family =
        FAMILIES.iter().any(|(name, members)| *name == code && members.contains(&processor));
    if code == processor { Some(1) } else { in_family.then_some(0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_code_is_preferred_to_the_family_and_nothing_else_runs() {
        let gpu = processor("gfx942:sramecc+:xnack-");
        assert!(rank(gpu, "gfx942") > rank(gpu, "gfx9-4-generic"));
        assert!(rank(gpu, "gfx9-4-generic").is_some());
        for code in ["gfx950", "gfx9-generic", "gfx11-generic", "sm_75"] {
            assert_eq!(rank(gpu, code), None, "{code}");
        }
        assert_eq!(rank("gfx90a", "gfx9-generic"), None);
        assert_eq!(rank("gfx1250", "gfx12-generic"), None);
    }
}

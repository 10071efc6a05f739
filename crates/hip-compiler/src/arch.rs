//! GPU vendors and architectures.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};

/// One device pass serves all of a vendor's architectures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Vendor {
    /// Its code is a code object.
    Amd,
    /// Its code is PTX.
    Nvidia,
}

impl Vendor {
    /// Both of them.
    pub const ALL: [Self; 2] = [Self::Amd, Self::Nvidia];

    /// rustc's target.
    pub fn triple(self) -> &'static str {
        match self {
            Self::Amd => "amdgcn-amd-amdhsa",
            Self::Nvidia => "nvptx64-nvidia-cuda",
        }
    }

    /// LLVM's number for the address space of a thread's own variables.
    pub fn stack_space(self) -> u32 {
        if self == Self::Amd { 5 } else { 0 }
    }

    /// What rustc is told to compile for. Lowering forgets it.
    pub fn stand_in(self) -> Arch {
        match self {
            Self::Amd => Arch("gfx90a"),
            Self::Nvidia => Arch("sm_75"),
        }
    }
}

impl fmt::Display for Vendor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Amd { "AMD" } else { "NVIDIA" })
    }
}

/// A processor, or a family of them, by LLVM's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Arch(pub &'static str);

/// What a release build holds unless told otherwise.
pub const PORTABLE: [Arch; 7] = [
    Arch("gfx908"),
    Arch("gfx90a"),
    Arch("gfx9-4-generic"),
    Arch("gfx10-3-generic"),
    Arch("gfx11-generic"),
    Arch("gfx12-generic"),
    Arch("sm_75"),
];

const KNOWN: &str = "gfx900 gfx906 gfx908 gfx90a gfx90c gfx942 gfx950 gfx9-generic gfx9-4-generic \
    gfx1010 gfx1011 gfx1012 gfx10-1-generic \
    gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic \
    gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx11-generic \
    gfx1200 gfx1201 gfx12-generic \
    sm_70 sm_75 sm_80 sm_86 sm_87 sm_89 sm_90 sm_90a sm_100 sm_100a sm_120 sm_120a";

impl Arch {
    /// Who makes it.
    pub fn vendor(self) -> Vendor {
        if self.0.starts_with("gfx") { Vendor::Amd } else { Vendor::Nvidia }
    }

    /// What `hip_device::arch::Arch` holds: 90 for sm_90a, and 0x90a for gfx90a.
    pub fn number(self) -> u32 {
        let first_member = match self.0 {
            "gfx9-generic" => "gfx900",
            "gfx9-4-generic" => "gfx942",
            "gfx10-1-generic" => "gfx1010",
            "gfx10-3-generic" => "gfx1030",
            "gfx11-generic" => "gfx1100",
            "gfx12-generic" => "gfx1200",
            name => name,
        };
        let number = match self.vendor() {
            Vendor::Amd => u32::from_str_radix(&first_member[3..], 16),
            Vendor::Nvidia => first_member[3..].trim_end_matches('a').parse(),
        };
        number.expect("each known name has digits")
    }

    /// Whether this has every instruction of `other`. Only plain PTX carries over to later GPUs.
    pub fn includes(self, other: Self) -> bool {
        self == other
            || other.is_plain_ptx()
                && self.vendor() == Vendor::Nvidia
                && self.number() >= other.number()
    }

    /// The oldest PTX with at least this compute capability.
    pub fn ptx_from(capability: u32) -> Option<Self> {
        let mut known = KNOWN.split(' ').map(Self);
        known.find(|arch| arch.is_plain_ptx() && arch.number() >= capability)
    }

    fn is_plain_ptx(self) -> bool {
        self.vendor() == Vendor::Nvidia && !self.0.ends_with('a')
    }

    /// The threads in a warp.
    pub fn warp_size(self) -> u32 {
        if self.0.starts_with("gfx9") { 64 } else { 32 }
    }

    /// The most shared memory that a kernel can declare, in bytes.
    pub fn shared_limit(self) -> u64 {
        match self.vendor() {
            Vendor::Amd => 64 << 10,
            Vendor::Nvidia => 48 << 10,
        }
    }

    /// LLVM's features. PTX 8.0 is CUDA 12.0's; later processors get the first version that has them.
    pub fn features(self) -> &'static str {
        if self.vendor() == Vendor::Nvidia && !self.0.starts_with("sm_1") { "+ptx80" } else { "" }
    }
}

impl FromStr for Arch {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = || KNOWN.split(' ');
        known().find(|known| *known == name).map(Self).with_context(|| {
            let names = known().collect::<Vec<_>>().join(", ");
            format!("unknown GPU architecture `{name}`: use any of {names}")
        })
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

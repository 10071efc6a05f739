//! Recognises the files of other compilers. A driver takes one by its address alone, and would read
//! past the end of one that is cut short.

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};

use super::ptx;
use crate::Platform;

const BUNDLE: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_BUNDLE: &[u8] = b"CCOB";
const FATBIN: &[u8] = &0xba55_ed50_u32.to_le_bytes();
const BITCODE: &[u8] = b"BC\xc0\xde";

const UNLINKED: &str = "it is an object that has not been linked: build it with `hipcc --genco` or \
                        `nvcc -cubin`, and without relocatable device code";

/// The platform that a whole module is for, and what to give its driver, which ends with a zero. An
/// error says what is wrong with the file.
pub(super) fn prepare(bytes: Vec<u8>) -> Result<(Platform, Vec<u8>), String> {
    let platform = check(&bytes)?;
    let is_ptx = platform == Platform::Nvidia
        && !bytes.starts_with(&elf::ELFMAG)
        && !bytes.starts_with(FATBIN);
    let mut bytes = if is_ptx { ptx::text(&bytes).into() } else { bytes };
    bytes.push(0);
    Ok((platform, bytes))
}

fn check(bytes: &[u8]) -> Result<Platform, String> {
    let file = File(bytes);
    match bytes {
        [] => Err("it is empty".into()),
        _ if file.opens_with(&elf::ELFMAG) => file.elf(),
        _ if file.opens_with(BUNDLE) => file.bundle().map(|()| Platform::Amd),
        _ if file.opens_with(COMPRESSED_BUNDLE) => file.compressed_bundle().map(|()| Platform::Amd),
        _ if file.opens_with(FATBIN) => file.fatbin().map(|()| Platform::Nvidia),
        _ if bytes.starts_with(BITCODE) => Err(UNLINKED.into()),
        _ => match ptx::check(bytes) {
            Some(checked) => checked.map(|()| Platform::Nvidia),
            None => Err("it is not a code object, offload bundle, cubin, fatbin or PTX".into()),
        },
    }
}

#[derive(Clone, Copy)]
struct File<'a>(&'a [u8]);

impl<'a> File<'a> {
    /// Also true of a file that ends inside `magic`.
    fn opens_with(self, magic: &[u8]) -> bool {
        self.0.starts_with(magic) || magic.starts_with(self.0)
    }

    fn part(self, offset: u64, len: u64) -> Result<&'a [u8], String> {
        let (end, size) = (offset.saturating_add(len), self.0.len());
        self.0.get(offset as usize..end as usize).ok_or_else(|| {
            format!("it is truncated: it has {size} bytes, and its headers need at least {end}")
        })
    }

    /// A little-endian number of `len` bytes.
    fn number(self, offset: u64, len: u64) -> Result<u64, String> {
        Ok(self.part(offset, len)?.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte)))
    }

    fn elf(self) -> Result<Platform, String> {
        let damaged = |error| format!("it is a damaged ELF file ({error})");
        self.part(0, size_of::<FileHeader64<LE>>() as u64)?;
        let header = FileHeader64::<LE>::parse(self.0).map_err(damaged)?;
        let platform = match header.e_machine(LE) {
            elf::EM_AMDGPU => Platform::Amd,
            elf::EM_CUDA => Platform::Nvidia,
            _ => {
                return Err(
                    "it is a program, library or object for the host: build the GPU's code \
                            alone, with `hipcc --genco` or `nvcc -fatbin`"
                        .into(),
                );
            }
        };
        if header.e_type(LE) == elf::ET_REL {
            return Err(UNLINKED.into());
        }
        let table = |at, count: u16, each: u16| self.part(at, u64::from(count) * u64::from(each));
        table(header.e_shoff(LE), header.e_shnum(LE), header.e_shentsize(LE))?;
        table(header.e_phoff(LE), header.e_phnum(LE), header.e_phentsize(LE))?;
        let sections = header.section_headers(LE, self.0).map_err(damaged)?;
        let segments = header.program_headers(LE, self.0).map_err(damaged)?;
        let sections = sections.iter().filter_map(|section| section.file_range(LE));
        for (offset, len) in sections.chain(segments.iter().map(|segment| segment.file_range(LE))) {
            self.part(offset, len)?;
        }
        Ok(platform)
    }

    /// A count, and then each entry's offset, size, and name with its length first.
    fn bundle(self) -> Result<(), String> {
        let mut at = BUNDLE.len() as u64 + 8;
        let mut has_amd_code = false;
        for _ in 0..self.number(at - 8, 8)? {
            let name = self.part(at + 24, self.number(at + 16, 8)?)?;
            let entry = File(self.part(self.number(at, 8)?, self.number(at + 8, 8)?)?);
            at += 24 + name.len() as u64;

            // The others are the host's empty entry, and SPIR-V, which the runtime compiles.
            let name = String::from_utf8_lossy(name);
            has_amd_code |= name.contains("-amd-amdhsa");
            if name.contains("amdgcn-amd-amdhsa") {
                let checked =
                    if entry.0.starts_with(BITCODE) { Err(UNLINKED.into()) } else { entry.elf() };
                checked.map_err(|why| format!("its entry {name} is unusable, since {why}"))?;
            }
        }
        has_amd_code.then_some(()).ok_or("it is a bundle with no code for an AMD GPU".into())
    }

    /// The runtime unpacks it, and checks what is inside.
    fn compressed_bundle(self) -> Result<(), String> {
        let (header, size) = match self.number(4, 2)? {
            2 => (24, self.number(8, 4)?),
            3 => (32, self.number(8, 8)?),
            version => {
                return Err(format!(
                    "it is a compressed bundle of version {version}, and only 2 and 3 are known: \
                     build it with --no-offload-compress"
                ));
            }
        };
        self.part(0, size.max(header)).map(drop)
    }

    /// The header gives its own size, and that of the rest.
    fn fatbin(self) -> Result<(), String> {
        self.part(self.number(6, 2)?, self.number(8, 8)?).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A header, one section's header, and that section's 16 bytes.
    fn elf(machine: elf::Machine, kind: elf::FileType) -> Vec<u8> {
        let mut bytes = vec![0; 64 + 64 + 16];
        bytes[..7].copy_from_slice(b"\x7fELF\x02\x01\x01");
        let header = [(16, kind.0), (18, machine.0), (40, 64), (58, 64), (60, 1)];
        let section = [(64 + 4, 1), (64 + 24, 128), (64 + 32, 16)];
        for (at, value) in header.into_iter().chain(section) {
            bytes[at..at + 2].copy_from_slice(&value.to_le_bytes());
        }
        bytes
    }

    fn bundle(name: &str, entry: &[u8]) -> Vec<u8> {
        let numbers = [1, 56 + name.len(), entry.len(), name.len()].map(usize::to_le_bytes);
        [BUNDLE, numbers.as_flattened(), name.as_bytes(), entry].concat()
    }

    const GFX942: &str = "hipv4-amdgcn-amd-amdhsa--gfx942";

    fn modules() -> [(Vec<u8>, Platform); 6] {
        let code_object = elf(elf::EM_AMDGPU, elf::ET_DYN);
        [
            (bundle(GFX942, &code_object), Platform::Amd),
            (code_object, Platform::Amd),
            ([b"CCOB\x02\0\x01\0\x28\0\0\0", &[7; 28][..]].concat(), Platform::Amd),
            ([b"CCOB\x03\0\x01\0\x28\0\0\0\0\0\0\0", &[7; 24][..]].concat(), Platform::Amd),
            (elf(elf::EM_CUDA, elf::ET_EXEC), Platform::Nvidia),
            ([FATBIN, b"\x01\0\x10\0\x08\0\0\0\0\0\0\0", &[7; 8]].concat(), Platform::Nvidia),
        ]
    }

    #[test]
    fn a_whole_module_gives_its_platform_at_any_alignment() {
        for (bytes, platform) in modules() {
            assert_eq!(prepare(bytes.clone()), Ok((platform, [&bytes[..], &[0]].concat())));
            assert_eq!(check(&[&[0], &bytes[..]].concat()[1..]), Ok(platform));
        }
    }

    #[test]
    fn ptx_is_cleaned() {
        let prepared = prepare("\u{feff}.version 7.0 .entry f() {}".into());
        assert_eq!(prepared, Ok((Platform::Nvidia, b".version 7.0 .entry f() {}\0".into())));
    }

    #[test]
    fn every_truncation_is_refused_with_its_size() {
        for (bytes, _) in modules() {
            for len in 1..bytes.len() {
                let why = check(&bytes[..len]).unwrap_err();
                assert!(why.contains(&format!("truncated: it has {len} bytes")), "{why}");
            }
        }
    }

    #[test]
    fn no_damage_makes_the_check_panic() {
        for (bytes, _) in modules() {
            for at in 0..bytes.len() {
                let mut damaged = bytes.clone();
                damaged[at..].iter_mut().take(8).for_each(|byte| *byte = 0xff);
                _ = check(&damaged);
            }
        }
    }

    #[test]
    fn other_files_are_refused_with_the_reason() {
        for (bytes, reason) in [
            (vec![], "empty"),
            (b"__global__ void f() {}".into(), "not a code object"),
            (elf(elf::EM_X86_64, elf::ET_DYN), "for the host"),
            (elf(elf::EM_AMDGPU, elf::ET_REL), "not been linked"),
            (bundle(GFX942, BITCODE), "gfx942 is unusable, since it is an object that has not"),
            (bundle("host-x86_64-unknown-linux-gnu-", &[]), "no code for an AMD GPU"),
            (b"CCOB\x01\0\x01\0".into(), "version 1"),
        ] {
            let why = check(&bytes).unwrap_err();
            assert!(why.contains(reason), "{why}");
        }
    }
}

//! Decodes the templates of `format_args!`, as `core::fmt::Arguments` documents them.

pub enum Part {
    Text(String),
    /// An argument's index, and its options as a format string writes them.
    Placeholder(u64, String),
}

pub fn parse(mut bytes: &[u8]) -> Option<Vec<Part>> {
    let bytes = &mut bytes;
    let (mut parts, mut argument) = (Vec::new(), 0);
    loop {
        match number(bytes, 1)? {
            0 => return Some(parts),
            first @ ..=0x80 => {
                let len = if first == 0x80 { number(bytes, 2)? } else { first };
                parts.push(Part::Text(
                    String::from_utf8_lossy(bytes.split_off(..len as usize)?).into_owned(),
                ));
            }
            present => {
                let mut field =
                    |bit: u32, len| (present & bit != 0).then(|| number(bytes, len)).flatten();
                let (flags, width, precision) = (field(1, 4), field(2, 2), field(4, 2));
                argument = field(8, 2).unwrap_or(argument);
                // A width or precision that another argument holds is left out.
                let (width, precision) =
                    (width.filter(|_| present & 16 == 0), precision.filter(|_| present & 32 == 0));
                let zero_precision =
                    flags.is_some_and(|flags| flags & 1 << 28 != 0) && present & 32 == 0;
                let precision = precision.or(zero_precision.then_some(0));
                parts.push(Part::Placeholder(argument.into(), options(flags, width, precision)));
                argument += 1;
            }
        }
    }
}

fn number(bytes: &mut &[u8], len: usize) -> Option<u32> {
    Some(
        bytes.split_off(..len)?.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte)),
    )
}

fn options(flags: Option<u32>, width: Option<u32>, precision: Option<u32>) -> String {
    let flags = flags.unwrap_or(3 << 29);
    let flag = |bit: u32, text| if flags & 1 << bit != 0 { text } else { "" };
    let fill = char::from_u32(flags & 0x1f_ffff).unwrap_or(' ');
    [
        ["<", ">", "^"]
            .get((flags >> 29 & 3) as usize)
            .map_or(String::new(), |align| format!("{fill}{align}")),
        [flag(21, "+"), flag(23, "#"), flag(24, "0")].concat(),
        width.map_or(String::new(), |width| width.to_string()),
        precision.map_or(String::new(), |precision| format!(".{precision}")),
        [flag(25, "x"), flag(26, "X")].concat(),
    ]
    .concat()
}

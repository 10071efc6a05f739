//! The little of JSON that a timeline needs. A serialiser would lengthen every user's first build.

use std::fmt::{self, Display, Write};

/// A string, in quotes.
pub(super) struct Text<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for character in self.0.chars() {
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                ..' ' => write!(f, "\\u{:04x}", u32::from(character))?,
                _ => f.write_char(character)?,
            }
        }
        f.write_char('"')
    }
}

/// An object whose members are strings.
pub(super) struct Object<'a>(pub &'a [(&'a str, String)]);

impl Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('{')?;
        for (index, (name, value)) in self.0.iter().enumerate() {
            write!(f, "{}{}:{}", if index > 0 { "," } else { "" }, Text(name), Text(value))?;
        }
        f.write_char('}')
    }
}

//! PTX as people and editors leave it, which NVIDIA's assembler is strict about.

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// `None` if this is not PTX. The driver parses the text, so only its outline is checked here.
pub(super) fn check(bytes: &[u8]) -> Option<Result<(), String>> {
    let code = without_remarks(&text(bytes));
    code.trim_start().starts_with(".version").then(|| {
        let is_closed =
            |[open, close]: [char; 2]| code.matches(open).count() == code.matches(close).count();
        let has_body = code.split_once(".entry").is_some_and(|(_, rest)| rest.contains('{'));
        if !is_closed(['{', '}']) || !is_closed(['(', ')']) {
            Err(format!("it is truncated: its {} bytes of PTX end inside a function", bytes.len()))
        } else if !has_body {
            Err(format!("it is truncated, or is PTX with no kernel in its {} bytes", bytes.len()))
        } else {
            Ok(())
        }
    })
}

/// What comes before any zero byte, in ASCII: the assembler refuses anything else even in a comment.
pub(super) fn text(bytes: &[u8]) -> String {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let bytes = bytes.iter().take_while(|&&byte| byte != 0);
    bytes.map(|&byte| if byte.is_ascii() { byte.into() } else { '?' }).collect()
}

/// Leaves out comments and strings, whose brackets need not match.
fn without_remarks(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(at) = text.find(['/', '"']) {
        code += &text[..at];
        let skip = |(open, close)| {
            let inside: &str = text[at..].strip_prefix::<&str>(open)?;
            Some(inside.split_once::<&str>(close).map_or("", |(_, rest)| rest))
        };
        let rest = [("//", "\n"), ("/*", "*/"), ("\"", "\"")].into_iter().find_map(skip);
        text = rest.unwrap_or(&text[at + 1..]);
    }
    code + text
}

#[cfg(test)]
mod tests {
    use super::*;

    const PTX: &str = "// :-( \n/* { */ .version 7.0\n.target sm_75\n.file 1 \"a(//b.cu\"\n\
                       .visible .entry f(.param .u32 n)\n{\n  { ret; }\n}";

    #[test]
    fn an_editor_does_not_spoil_it() {
        let edited = format!("\u{feff}// caf\u{e9}\n{PTX}\n\0").replace('\n', "\r\n");
        assert_eq!(check(edited.as_bytes()), Some(Ok(())));
        assert_eq!(text(edited.as_bytes()), format!("// caf??\n{PTX}\n").replace('\n', "\r\n"));
    }

    #[test]
    fn every_truncation_is_refused() {
        assert_eq!(check(PTX.as_bytes()), Some(Ok(())));
        for len in 0..PTX.len() {
            match check(&PTX.as_bytes()[..len]) {
                Some(checked) => assert!(checked.unwrap_err().contains("truncated")),
                None => assert!(!PTX[..len].contains(".version")),
            }
        }
    }
}

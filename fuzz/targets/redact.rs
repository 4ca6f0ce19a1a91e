//! Checks that no text around a token hides the token from redaction, and that redacted text has
//! nothing left to redact.

use crate::base::redact::Redactor;

pub fn check(input: &[u8]) {
    let (text, redactor) = (String::from_utf8_lossy(input), Redactor::new(&[]));
    let once = redactor.text(&text);
    assert_eq!(*redactor.text(&once), *once);

    let core = "a1B2".repeat(9);
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    if !text.contains("a1B2") {
        assert!(!redactor.text(&format!("{before}ghp_{core} {after}")).contains(&core));
    }
}

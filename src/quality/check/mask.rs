//! Hides a file's secrets in the messages about that file, and spells out invisible characters.

use std::collections::HashSet;

use crate::base::redact::{Redactor, Secret};
use crate::base::{Error, text};
use crate::store::config::Config;
use crate::store::project::Project;

/// The text that is printed in the place of a secret.
pub const HIDDEN: &str = "[redacted]";
/// The length in bytes of the pieces of a secret that are hidden wherever they occur. A message may
/// quote a secret cut short or escaped, so matching the whole secret is not enough.
const PIECE: usize = 8;

/// The short pieces of one file's secrets, by which a message that quotes a secret is recognised.
pub struct Mask {
    pieces: HashSet<Vec<u8>>,
}

impl Mask {
    pub fn of(text: &str, secrets: &[Secret]) -> Self {
        let secrets = secrets.iter().map(|secret| &text.as_bytes()[secret.range.clone()]);
        let pieces = secrets.flat_map(|secret| secret.windows(secret.len().clamp(1, PIECE)));
        Self { pieces: pieces.map(<[u8]>::to_vec).collect() }
    }

    /// Returns a message with every piece of the file's secrets replaced by `[redacted]`.
    pub fn hide(&self, message: &str) -> String {
        if self.pieces.is_empty() {
            return message.to_owned();
        }
        let mut shown = String::new();
        let mut hidden_to = 0;
        for (at, c) in message.char_indices() {
            let is_piece = |end: &usize| {
                message.as_bytes().get(at..*end).is_some_and(|piece| self.pieces.contains(piece))
            };
            hidden_to = (at + 1..=at + PIECE).rfind(is_piece).unwrap_or(0).max(hidden_to);
            if at >= hidden_to {
                shown.push(c);
            } else if !shown.ends_with(HIDDEN) {
                shown.push_str(HIDDEN);
            }
        }
        shown
    }
}

/// Tells whether a character is invisible, or is a control character that could steer a terminal.
pub fn is_unseen(c: char) -> bool {
    match c {
        ' '..='~' | '\t' | '\n' | '\r' => false,
        _ => c.is_control() || text::is_invisible(c),
    }
}

/// Spells out each invisible or control character in a text, as in `<U+202E>`.
pub fn reveal(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unseen(c) || c == '\r' {
            shown += &format!("<U+{:04X}>", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Redacts the warnings that other modules raised during a check, since they may quote a broken
/// file.
pub fn redact_warnings(project: &Project, config: &Config) {
    let redactor = Redactor::new(&config.redact.patterns);
    for warning in project.take_warnings() {
        project.warn(Error { message: redactor.text(&warning.message).to_string(), ..warning });
    }
}

//! Adds penta's entries to settings files that belong to the user, and takes them out again.
//!
//! A file is edited in place and never written anew, so its layout and comments stay. Each entry is
//! an [`Addition`]. [`json`], [`toml`] and [`yaml`] edit one format each.

pub mod json;
pub mod toml;
pub mod yaml;

use std::path::Path;

use crate::base::{Error, Result, files, text};

/// An entry that penta adds to a user's file. A missing file is passed as an empty text.
pub trait Addition {
    /// Returns the entry's name, as the plan of an install shows it.
    fn what(&self) -> &'static str;
    /// Returns the name that an uninstall's plan shows for what [`Self::remove`] took out, given
    /// the text that is left.
    fn what_was_removed(&self, _rest: &str) -> &'static str {
        self.what()
    }
    /// Returns the file's text with the entry added or brought up to date. What the user has
    /// changed in the entry stays.
    fn add(&self, text: &str) -> Result<String>;
    /// Returns the file's text without the entry, and without the lists and tables that this leaves
    /// empty.
    fn remove(&self, text: &str) -> Result<String>;
}

/// Reads a settings file, or returns `None` if there is no such file. The text keeps any byte order
/// mark, and has to be UTF-8, because it is written back after an edit.
pub fn read(path: &Path) -> Result<Option<String>> {
    let Some(bytes) = files::read(path)? else { return Ok(None) };
    let text = String::from_utf8(bytes).map_err(|_| {
        Error::new("this file is not UTF-8 text").in_file(path.display()).hint("save it as UTF-8")
    })?;
    Ok(Some(text))
}

/// Calls `work` on a file's text without its byte order mark, and adds the file's path to any
/// error.
pub fn inspect_text<T>(path: &Path, text: &str, work: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    work(text::without_bom(text)).map_err(|error| match error.line() {
        Some(line) => error.at(path.display(), line),
        None => error.in_file(path.display()),
    })
}

/// Returns a file's text as `change` rewrites it. `change` does not see the byte order mark, which
/// is put back afterwards, and any error gets the file's path.
pub fn edit_text(
    path: &Path,
    text: &str,
    change: impl FnOnce(&str) -> Result<String>,
) -> Result<String> {
    let mark = &text[..text.len() - text::without_bom(text).len()];
    Ok(format!("{mark}{}", inspect_text(path, text, change)?))
}

/// Makes an error for the line that holds the byte at `offset`. [`inspect_text`] adds the file's
/// path.
pub fn error_at_offset(text: &str, offset: usize, message: impl std::fmt::Display) -> Error {
    Error::new(message)
        .at("", text::line_at(text.as_bytes(), offset))
        .hint("correct the file, then run the command again")
}

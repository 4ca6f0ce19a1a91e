//! Penta's entries in files that are the user's. The text is spliced, never written anew, so
//! layout and comments stay, and taking an entry out undoes putting it in.

pub mod json;
pub mod lines;
pub mod toml;
pub mod yaml;

use std::path::Path;

use crate::base::{Error, Result, files, text};

const CORRECT_IT: &str = "correct the file, then run the command again";

/// Something that penta adds to a file. No file is the same as an empty text.
pub trait Addition {
    /// Its name in a plan.
    fn what(&self) -> &'static str;
    /// The same for what [`Self::remove`] took, to leave `rest`.
    fn what_went(&self, _rest: &str) -> &'static str {
        self.what()
    }
    /// The text with it, brought up to date. What the user has changed in it stays.
    fn add(&self, text: &str) -> Result<String>;
    /// The text without it, and without the lists and tables that this leaves empty.
    fn remove(&self, text: &str) -> Result<String>;
}

pub fn read(path: &Path) -> Result<Option<String>> {
    let text = files::read(path)?.map(String::from_utf8).transpose();
    text.map_err(|_| {
        Error::new("this file is not UTF-8 text").in_file(path.display()).hint("save it as UTF-8")
    })
}

/// Calls `work` on a file's text less its byte order mark, and names the file in any error.
pub fn within<T>(path: &Path, text: &str, work: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    work(text::without_bom(text)).map_err(|error| match error.line() {
        Some(line) => error.at(path.display(), line),
        None => error.in_file(path.display()),
    })
}

/// Like [`within`], and puts the mark back.
pub fn changed(
    path: &Path,
    text: &str,
    change: impl FnOnce(&str) -> Result<String>,
) -> Result<String> {
    let mark = &text[..text.len() - text::without_bom(text).len()];
    Ok(format!("{mark}{}", within(path, text, change)?))
}

/// A fault at a byte of a file that [`within`] will name.
pub fn fault(text: &str, offset: usize, message: impl std::fmt::Display) -> Error {
    Error::new(message).at("", text::line_at(text.as_bytes(), offset)).hint(CORRECT_IT)
}

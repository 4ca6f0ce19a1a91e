//! Reads Markdown files with YAML front matter as people save them, and changes only the parts that
//! a caller asks for.
//!
//! [`Document`] holds a file's exact text. `fence` finds its front matter, `yaml` parses that, and
//! [`emit`] writes new YAML. `edit` changes keys through [`yaml_editor`], which also serves files
//! that are all YAML. `outline` and `passages` read the body, `markdown`, `section` and `revise`
//! change it, and `repair` makes the fixes of `penta check`.

pub mod carriage_returns;
mod edit;
pub mod emit;
mod fence;
mod markdown;
mod outline;
mod passages;
mod repair;
mod revise;
mod section;
mod yaml;
pub mod yaml_editor;

#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::OnceLock;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::git::Snapshot;
use crate::base::{Context, Error, Result, text};
use fence::Layout;
pub use outline::Link;
use outline::Outline;
pub use passages::Passage;
pub use repair::Splice;
pub use revise::{Revision, Statement};

/// The keys and values of a file's front matter, untyped and in the file's order.
pub type Fields = serde_json::Map<String, serde_json::Value>;

/// The size in bytes of the largest Markdown file that is read.
const MAX_FILE: usize = 4 << 20;

/// A Markdown file's exact text, with the positions of its front matter and its body.
#[derive(Debug, Clone)]
pub struct Document {
    path: String,
    text: String,
    layout: Layout,
    // Each of the fields below is computed once, when it is first needed.
    fields: OnceLock<Result<Fields>>,
    outline: OnceLock<Outline>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Document {
    /// Reads the Markdown file at `path` from a snapshot of the project, or returns `None` if there
    /// is no such file.
    pub fn read(files: &Snapshot<'_>, path: &str) -> Result<Option<Self>> {
        let Some(bytes) = files.read(path)? else { return Ok(None) };
        Self::parse(path, bytes).map(Some)
    }

    /// Splits a file's bytes into front matter and body. The YAML is not parsed until a caller asks
    /// for the fields.
    pub fn parse(path: &str, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let text = decode(path, bytes.into())?;
        let layout = fence::locate(path, &text)?;
        Ok(Self::new(path, text, layout))
    }

    /// Parses a file even if its front matter is not closed. The whole text then counts as the
    /// body, and the error is returned beside the document. Fails only for a file that is too large
    /// or not UTF-8.
    pub fn parse_leniently(path: &str, bytes: Vec<u8>) -> Result<(Self, Option<Error>)> {
        let text = decode(path, bytes)?;
        let (layout, fault) = match fence::locate(path, &text) {
            Ok(layout) => (layout, None),
            Err(fault) => (Layout::all_body(&text), Some(fault)),
        };
        Ok((Self::new(path, text, layout), fault))
    }

    /// Tells whether the `---` that opens the file is a horizontal rule and not the start of front
    /// matter, because no key follows it.
    pub fn opens_with_horizontal_rule(&self) -> bool {
        fence::opens_with_horizontal_rule(&self.text)
            && (self.layout.yaml.is_none() || self.strict_fields().is_err())
    }

    /// Returns the document with its whole text counted as the body, and none of it as front
    /// matter.
    pub fn into_all_body(self) -> Self {
        let layout = Layout::all_body(&self.text);
        Self::new(&self.path, self.text, layout)
    }

    fn new(path: &str, text: String, layout: Layout) -> Self {
        let (fields, outline, line_starts) = Default::default();
        Self { path: path.to_owned(), text, layout, fields, outline, line_starts }
    }

    /// Returns the text of a new file with `data` as its front matter. The same data always gives
    /// the same bytes.
    pub fn render(data: &impl Serialize, body: &str) -> Result<String> {
        let gap = if body.is_empty() { "" } else { "\n" };
        Ok(format!("---\n{}---\n{gap}{body}", emit::front_matter(&to_fields(data)?)))
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the text after the front matter, byte for byte.
    pub fn body(&self) -> &str {
        &self.text[self.layout.body..]
    }

    /// Tells whether other tools find the same front matter as penta does. Many miss it after a
    /// byte order mark or a blank line, or when `...` closes it.
    pub fn is_plainly_fenced(&self) -> bool {
        fence::plain_split_agrees(&self.text[..self.layout.body], self.yaml())
    }

    /// Returns a copy of the front matter's keys and values. A file without front matter has no
    /// fields.
    pub fn fields(&self) -> Result<Fields> {
        self.strict_fields().cloned().map_err(Error::clone)
    }

    /// Returns the front matter's keys and values without copying them, or the error if they are
    /// not valid YAML.
    pub fn strict_fields(&self) -> Result<&Fields, &Error> {
        let parse = || yaml::fields(self.yaml()).map_err(|fault| self.explain(fault));
        self.fields.get_or_init(parse).as_ref()
    }

    /// Returns the front matter as agent hosts read it, even where it is not valid YAML.
    pub fn loose_fields(&self) -> Fields {
        self.fields().unwrap_or_else(|_| yaml::line_by_line(self.yaml()))
    }

    /// Deserializes the front matter as a `T`, ignoring the keys that `T` does not know.
    pub fn data<T: DeserializeOwned>(&self) -> Result<T> {
        self.data_and_unknown_keys().map(|(data, _)| data)
    }

    /// Deserializes the front matter as a `T`, and also returns the dotted paths of the keys that
    /// `T` does not know.
    pub fn data_and_unknown_keys<T: DeserializeOwned>(&self) -> Result<(T, Vec<String>)> {
        // Parsing into untyped fields first enforces the limits on depth and size, which parsing
        // into `T` would not.
        let yaml = if self.fields()?.is_empty() { "{}" } else { self.yaml() };
        yaml::typed(yaml).map_err(|fault| self.explain(fault))
    }

    /// Returns the line on which a dotted key such as `gate.rounds` is written. For a missing key,
    /// returns the line of the nearest key that encloses it, such as `gate`, or else 1.
    pub fn line_of(&self, key: &str) -> usize {
        let mut lines = self.yaml().lines().enumerate();
        let mut found = None;
        for name in key.split('.') {
            let opens_with_name = |line: &str| {
                let rest = line.trim_start_matches([' ', '"', '\'']).strip_prefix(name);
                rest.is_some_and(|rest| rest.trim_start_matches([' ', '"', '\'']).starts_with(':'))
            };
            found = lines.find(|(_, line)| opens_with_name(line)).map(|(at, _)| at).or(found);
        }
        found.map_or(1, |at| self.first_yaml_line() + at)
    }

    /// Returns the number of the line, counted from 1, that holds a byte of the document's text.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// Returns the byte range of a line without its line ending. Lines are counted from 1.
    pub fn span_of_line(&self, line: usize) -> Option<Range<usize>> {
        let start = *self.line_starts().get(line.checked_sub(1)?)?;
        let end = self.line_starts().get(line).copied().unwrap_or(self.text.len());
        let length = self.text[start..end].trim_end_matches(['\r', '\n']).len();
        (start < self.text.len()).then_some(start..start + length)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            // Where a file has line feeds, git and editors count only those.
            let ending = if self.text.contains('\n') { '\n' } else { '\r' };
            std::iter::once(0)
                .chain(self.text.match_indices(ending).map(|(at, _)| at + 1))
                .collect()
        })
    }

    /// Makes an error that points at the line of a dotted key in the front matter.
    pub fn error_at(&self, key: &str, message: impl std::fmt::Display) -> Error {
        Error::new(message).at(&self.path, self.line_of(key))
    }

    fn yaml(&self) -> &str {
        self.layout.yaml.clone().map_or("", |range| &self.text[range])
    }

    fn first_yaml_line(&self) -> usize {
        text::line_at(self.text.as_bytes(), self.layout.yaml.as_ref().map_or(0, |yaml| yaml.start))
    }

    /// Turns an error in the YAML into an error with the file's path and the file's own line
    /// number.
    fn explain(&self, fault: yaml::ParseError) -> Error {
        let line = self.first_yaml_line() + fault.line - 1;
        Error::new(&fault.message).at(&self.path, line).hint(fault.hint_for(self.yaml()))
    }

    fn with_replaced(&self, span: Range<usize>, new: &str) -> Result<Self> {
        Self::parse(&self.path, [&self.text[..span.start], new, &self.text[span.end..]].concat())
    }

    /// Returns the offset just after the line that holds the byte at `offset`.
    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |rest| offset + rest + 1)
    }

    /// Returns the line ending of the file's first line, which edits then use too.
    fn newline(&self) -> &'static str {
        match self.text.split_once('\n') {
            Some((first, _)) if first.ends_with('\r') => "\r\n",
            _ => "\n",
        }
    }
}

/// Parses a file that is all YAML into its keys and values. An error has the line number, and the
/// caller adds the path.
pub fn plain_yaml(text: &str) -> Result<Fields> {
    yaml::fields(text).map_err(|fault| {
        let of_the_file = |words: &str| words.replace("the front matter", "this file");
        let hint = of_the_file(fault.hint_for(text));
        Error::new(of_the_file(&fault.message)).at("", fault.line).hint(hint)
    })
}

/// Converts a struct or a JSON object into front matter keys and values.
pub fn to_fields(data: &impl Serialize) -> Result<Fields> {
    serde_json::to_value(data).and_then(serde_json::from_value).could_not("write front matter")
}

/// Takes a file's bytes as UTF-8, and refuses any other encoding: agent hosts read no other, and an
/// edit has to write the same bytes back.
fn decode(path: &str, bytes: Vec<u8>) -> Result<String> {
    if bytes.len() > MAX_FILE {
        let error = Error::new("this file is over the limit of 4 MiB for Markdown");
        return Err(error.in_file(path).hint("split it into smaller files"));
    }
    let refusal = |message, line| {
        let hint = "save it as UTF-8; agent hosts do not read UTF-16 or other encodings";
        Error::new(message).at(path, line).hint(hint)
    };
    let text = String::from_utf8(bytes).map_err(|error| {
        let line = text::line_at(error.as_bytes(), error.utf8_error().valid_up_to());
        refusal("this line is not valid UTF-8", line)
    })?;
    // UTF-16 without a byte order mark can pass as UTF-8, and its zeros would hide any secret.
    if text.bytes().take(2).any(|byte| byte == 0) {
        return Err(refusal("this file is binary or UTF-16", 1));
    }
    Ok(text)
}

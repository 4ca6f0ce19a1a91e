//! Markdown with YAML front matter: reading it as people save it, and changing only what is asked.

mod edit;
pub mod emit;
mod fence;
mod markdown;
mod outline;
mod passages;
mod repair;
mod revise;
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

/// Front matter as untyped keys and values, in the file's order.
pub type Fields = serde_json::Map<String, serde_json::Value>;

const MAX_FILE: usize = 4 << 20;

/// A file's exact text, and where its front matter and body lie.
#[derive(Debug, Clone)]
pub struct Document {
    path: String,
    text: String,
    layout: Layout,
    // Each is worked out once, when it is first asked for.
    fields: OnceLock<Result<Fields>>,
    outline: OnceLock<Outline>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Document {
    /// Reads a project file, if there is one.
    pub fn read(files: &Snapshot<'_>, path: &str) -> Result<Option<Self>> {
        files.read(path)?.map(|bytes| Self::parse(path, bytes)).transpose()
    }

    /// Finds the front matter. Its YAML is not looked at until it is asked for.
    pub fn parse(path: &str, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let text = decode(path, bytes.into())?;
        let layout = fence::locate(path, &text)?;
        Ok(Self::new(path, text, layout))
    }

    /// Like [`Self::parse`], but a file whose front matter cannot be found is all body, and comes
    /// with the reason. Fails only for what is not text.
    pub fn salvage(path: &str, bytes: Vec<u8>) -> Result<(Self, Option<Error>)> {
        let text = decode(path, bytes)?;
        let (layout, fault) = match fence::locate(path, &text) {
            Ok(layout) => (layout, None),
            Err(fault) => (Layout::all_body(&text), Some(fault)),
        };
        Ok((Self::new(path, text, layout), fault))
    }

    /// Whether the `---` that opens the file is a horizontal rule, since no key follows it.
    pub fn opens_with_rule(&self) -> bool {
        fence::opens_with_rule(&self.text)
            && (self.layout.yaml.is_none() || self.strict_fields().is_err())
    }

    /// The same text, with no part of it taken for front matter.
    pub fn into_all_body(self) -> Self {
        let layout = Layout::all_body(&self.text);
        Self::new(&self.path, self.text, layout)
    }

    fn new(path: &str, text: String, layout: Layout) -> Self {
        let (fields, outline, line_starts) = Default::default();
        Self { path: path.to_owned(), text, layout, fields, outline, line_starts }
    }

    /// The text of a new file. The same data always gives the same bytes.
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

    /// Everything after the front matter, byte for byte.
    pub fn body(&self) -> &str {
        &self.text[self.layout.body..]
    }

    /// Whether a plain splitter finds the same front matter. Many miss it after a byte order mark
    /// or a blank line, or when `...` closes it.
    pub fn is_plainly_fenced(&self) -> bool {
        fence::plain_split_agrees(&self.text[..self.layout.body], self.yaml())
    }

    /// The front matter, untyped. A file without any has no fields.
    pub fn fields(&self) -> Result<Fields> {
        self.strict_fields().cloned().map_err(Error::clone)
    }

    /// Like [`Self::fields`], without a copy.
    pub fn strict_fields(&self) -> Result<&Fields, &Error> {
        let parse = || yaml::fields(self.yaml()).map_err(|fault| self.explain(fault));
        self.fields.get_or_init(parse).as_ref()
    }

    /// The front matter as agent hosts read it, even where it is not strict YAML.
    pub fn loose_fields(&self) -> Fields {
        self.fields().unwrap_or_else(|_| yaml::line_by_line(self.yaml()))
    }

    /// The front matter as a `T`. Keys that `T` does not know are passed over.
    pub fn data<T: DeserializeOwned>(&self) -> Result<T> {
        self.data_and_unknown_keys().map(|(data, _)| data)
    }

    /// Like [`Self::data`], with the dotted paths of the keys that were passed over.
    pub fn data_and_unknown_keys<T: DeserializeOwned>(&self) -> Result<(T, Vec<String>)> {
        // The untyped pass enforces the limits, which the typed one would not.
        let yaml = if self.fields()?.is_empty() { "{}" } else { self.yaml() };
        yaml::typed(yaml).map_err(|fault| self.explain(fault))
    }

    /// The file line of a dotted key, or of the nearest enclosing key that is there.
    pub fn line_of(&self, key: &str) -> usize {
        let (mut lines, mut found) = (self.yaml().lines().enumerate(), None);
        for name in key.split('.') {
            let opens_with_name = |line: &str| {
                let rest = line.trim_start_matches([' ', '"', '\'']).strip_prefix(name);
                rest.is_some_and(|rest| rest.trim_start_matches([' ', '"', '\'']).starts_with(':'))
            };
            found = lines.find(|(_, line)| opens_with_name(line)).map(|(at, _)| at).or(found);
        }
        found.map_or(1, |at| self.first_yaml_line() + at)
    }

    /// The 1-based line that a byte of the text is on.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// Where a 1-based line is in the text, without its ending.
    pub fn span_of_line(&self, line: usize) -> Option<Range<usize>> {
        let start = *self.line_starts().get(line.checked_sub(1)?)?;
        let end = self.line_starts().get(line).copied().unwrap_or(self.text.len());
        let length = self.text[start..end].trim_end_matches(['\r', '\n']).len();
        (start < self.text.len()).then_some(start..start + length)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        })
    }

    /// An error that points at a key.
    pub fn error_at(&self, key: &str, message: impl std::fmt::Display) -> Error {
        Error::new(message).at(&self.path, self.line_of(key))
    }

    fn yaml(&self) -> &str {
        self.layout.yaml.clone().map_or("", |range| &self.text[range])
    }

    fn first_yaml_line(&self) -> usize {
        text::line_at(self.text.as_bytes(), self.layout.yaml.as_ref().map_or(0, |yaml| yaml.start))
    }

    fn explain(&self, fault: yaml::Fault) -> Error {
        let line = self.first_yaml_line() + fault.line - 1;
        let error = Error::new(fault.message).at(&self.path, line);
        // Pasted from a web page, this looks right, and the parser blames some other line.
        if self.yaml().contains(":\u{a0}") {
            return error.hint("a no-break space follows a colon; type a plain space there");
        }
        error.hint(fault.hint)
    }

    fn with_replaced(&self, span: Range<usize>, new: &str) -> Result<Self> {
        Self::parse(&self.path, [&self.text[..span.start], new, &self.text[span.end..]].concat())
    }

    /// Where the line after a byte's own starts.
    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |rest| offset + rest + 1)
    }

    /// The line ending that the file already uses.
    fn newline(&self) -> &'static str {
        match self.text.split_once('\n') {
            Some((first, _)) if first.ends_with('\r') => "\r\n",
            _ => "\n",
        }
    }
}

/// The keys of a file that is all YAML. An error has the line, and the caller adds the path.
pub fn plain_yaml(text: &str) -> Result<Fields> {
    yaml::fields(text).map_err(|fault| {
        Error::new(fault.message.replace("the front matter", "this file")).at("", fault.line)
    })
}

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

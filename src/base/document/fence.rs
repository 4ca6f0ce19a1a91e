//! Finds a file's front matter by byte position, so that the rest of the file can be kept exactly.

use std::ops::Range;

use gray_matter::{Matter, Pod, engine::Engine};

use crate::base::{Error, Result, text};

/// The size in bytes of the largest front matter that is read.
const MAX_FRONT_MATTER: usize = 64 << 10;

/// The positions of the front matter and the body in a file's text.
#[derive(Debug, Clone)]
pub struct Layout {
    /// The byte range between the two `---` lines, if the file has front matter.
    pub yaml: Option<Range<usize>>,
    /// The byte offset at which the body starts.
    pub body: usize,
}

impl Layout {
    /// Returns the layout of a file without front matter, whose body starts after any byte order
    /// mark.
    pub fn all_body(text: &str) -> Self {
        Self { yaml: None, body: text.len() - text::without_bom(text).len() }
    }
}

/// Finds the front matter of the file at `path`. Blank lines may come before it, and `...` may
/// close it.
pub fn locate(path: &str, text: &str) -> Result<Layout> {
    let start = Layout::all_body(text).body;
    let mut lines = text[start..].split_inclusive('\n').scan(start, |offset, line| {
        *offset += line.len();
        Some((*offset - line.len()..*offset, line.trim_end()))
    });
    let opening = match lines.find(|(_, line)| !line.is_empty()) {
        Some((opening, "---")) => opening,
        Some((_, line)) if line.starts_with("---\r") => {
            let error = Error::new("the lines of this file end in a lone carriage return");
            return Err(error.at(path, 1).hint("save it with LF or CRLF line endings"));
        }
        _ => return Ok(Layout::all_body(text)),
    };
    let error =
        |message| Error::new(message).at(path, text::line_at(text.as_bytes(), opening.start));
    let Some((closing, _)) = lines.find(|(_, line)| matches!(*line, "---" | "...")) else {
        return Err(error("the front matter that opens here is never closed")
            .hint("put a line with only `---` after its last key"));
    };
    if closing.start - opening.end > MAX_FRONT_MATTER {
        return Err(error("the front matter is over the limit of 64 KiB")
            .hint("move long text into the body, below the closing `---`"));
    }
    Ok(Layout { yaml: Some(opening.end..closing.start), body: closing.end })
}

/// Tells whether a text opens with `---` and the next line is not a `key:` line.
pub fn opens_with_horizontal_rule(text: &str) -> bool {
    let mut lines = text::without_bom(text).trim_start().lines();
    lines.next().is_some_and(|line| line.trim_end() == "---")
        && lines.next().and_then(super::yaml::split_key).is_none()
}

/// Tells whether `gray_matter`, which splits files as most tools do, finds the front matter `yaml`
/// in `head`, the text before a file's body.
pub fn plain_split_agrees(head: &str, yaml: &str) -> bool {
    /// An engine that lets `gray_matter` split a file without parsing the YAML, because its own
    /// parser has no limits.
    struct Unparsed;

    impl Engine for Unparsed {
        fn parse(_: &str) -> gray_matter::Result<Pod> {
            Ok(Pod::Null)
        }
    }

    let split = Matter::<Unparsed>::new().parse::<Pod>(head);
    split.is_ok_and(|split| split.matter.lines().eq(yaml.trim().lines()))
}

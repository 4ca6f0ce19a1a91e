//! Splits a file or a stream into JSON rows, one at a time, whatever its layout and line endings.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::memmem::Finder;
use regex::{Captures, Regex};
use serde::de::{Deserialize, IgnoredAny};
use serde_json::value::RawValue;

use super::compression;
use crate::base::{Context, Error, Result, text};

/// The most bytes that one line, or one JSON document over many lines, may have.
const MAX_LINE: usize = 256 << 20;
/// How many bytes are read from the source at a time.
const READ_SIZE: usize = 128 << 10;

/// A source of JSON rows: JSON Lines, or JSON laid out over many lines. Each item of an outermost
/// array is a row too.
pub struct Input<'a> {
    /// The name by which messages refer to the input.
    pub name: Rc<str>,
    /// The path that the input's file has when it is not compressed, or `None` for a stream.
    pub path: Option<PathBuf>,
    reader: BufReader<Box<dyn Read + 'a>>,
    /// The rows that have been read ahead and not yet returned.
    ahead: VecDeque<Row>,
    line: usize,
    /// The numbers of the lines in which invalid bytes were replaced.
    lossy_lines: Vec<usize>,
}

/// The text of one JSON value of an input, with the line that it starts on.
pub struct Row {
    name: Rc<str>,
    pub line: usize,
    /// Whether the row is the first item of an outermost array.
    pub opens_array: bool,
    text: String,
}

/// The top-level keys of a transcript's JSON row, with their values left unparsed. This is enough
/// to tell the row's format, and is cheap however large the row is.
pub struct Probe<'a>(HashMap<String, &'a RawValue>);

impl<'a> Input<'a> {
    /// Opens a stream of bytes, which may be compressed. The text is UTF-8 unless a byte order mark
    /// says UTF-16. Invalid bytes become U+FFFD.
    pub fn new(name: &str, path: Option<&Path>, bytes: impl Read + 'a) -> Result<Self> {
        let bytes =
            compression::unpacked(bytes).could_not("read it").map_err(|error| error.at(name, 1))?;
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let mut input = Self {
            name: name.into(),
            path: path.map(compression::plain_path),
            reader: BufReader::with_capacity(READ_SIZE, Box::new(decoded)),
            ahead: VecDeque::new(),
            line: 0,
            lossy_lines: Vec::new(),
        };
        input.find_layout()?;
        Ok(input)
    }

    pub fn open(path: &Path) -> Result<Self> {
        Self::new(&path.display().to_string(), Some(path), open_file(path)?)
    }

    pub fn next_row(&mut self) -> Result<Option<Row>> {
        self.ahead.pop_front().map_or_else(|| self.read_line(), |row| Ok(Some(row)))
    }

    /// Returns the row that is `n` places ahead, without consuming any row.
    pub fn peek(&mut self, n: usize) -> Result<Option<&Row>> {
        while self.ahead.len() <= n
            && let Some(row) = self.read_line()?
        {
            self.ahead.push_back(row);
        }
        Ok(self.ahead.get(n))
    }

    /// Returns a warning that names the first line in which bytes that are not UTF-8 were replaced,
    /// if any were.
    pub fn encoding_warning(&self) -> Option<Error> {
        let first = *self.lossy_lines.first()?;
        let lines = text::count(self.lossy_lines.len(), "line");
        let message = format!("bytes that are not UTF-8 were replaced with U+FFFD, on {lines}");
        Some(Error::new(message).at(&self.name, first).hint("save the file as UTF-8 to keep them"))
    }

    fn read_line(&mut self) -> Result<Option<Row>> {
        loop {
            self.line += 1;
            let read = self.read_text_of_line().could_not("read it");
            let Some(mut text) = read.map_err(|error| error.at(&self.name, self.line))? else {
                let error = Error::new("this line is over the limit of 256 MiB");
                return Err(error.at(&self.name, self.line).hint("remove or shorten it"));
            };
            if text.is_empty() {
                return Ok(None);
            }
            // Joining files leaves their byte order marks in the middle.
            if text.starts_with('\u{feff}') {
                text.remove(0);
            }
            if !text.trim_matches(|c: char| c.is_whitespace() || c == '\u{1a}').is_empty() {
                return Ok(Some(self.row(self.line, text)));
            }
        }
    }

    /// Reads and decodes the next line with its line break, or returns `None` as soon as the line is
    /// over the limit. `read_until` would copy every line twice, and search without vector
    /// instructions.
    fn read_text_of_line(&mut self) -> io::Result<Option<String>> {
        // The start of a line that does not end in the buffer.
        let mut start = Vec::new();
        while start.len() <= MAX_LINE {
            let available = match self.reader.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                other => other?,
            };
            let line_break = memchr::memchr(b'\n', available);
            let size = line_break.map_or(available.len(), |at| at + 1);
            let is_whole = start.is_empty() && line_break.is_some();
            if !is_whole {
                start.extend_from_slice(&available[..size]);
            }
            if (line_break.is_some() || size == 0) && start.len() <= MAX_LINE {
                let bytes = if is_whole { &available[..size] } else { &start };
                let (text, is_lossy) = UTF_8.decode_without_bom_handling(bytes);
                let text = text.into_owned();
                self.lossy_lines.extend(is_lossy.then_some(self.line));
                self.reader.consume(size);
                return Ok(Some(text));
            }
            self.reader.consume(size);
        }
        Ok(None)
    }

    fn row(&self, line: usize, text: String) -> Row {
        Row {
            name: Rc::clone(&self.name),
            line,
            opens_array: false,
            text: replace_lone_surrogates(text),
        }
    }

    /// Reads the whole input as one JSON text, if the first line is not a row by itself.
    fn find_layout(&mut self) -> Result<()> {
        let Some(first) = self.peek(0)? else { return Ok(()) };
        let opening = first.text.trim();
        if opening.starts_with("SQLite format 3") {
            let error = Error::new("this is a database, and not a transcript").in_file(&self.name);
            return Err(error.hint("`penta library import` with no path reads hosts' databases"));
        }
        let is_array = opening.starts_with('[');
        let lone_returns = opening.contains("}\r{");
        let unfinished =
            || serde_json::from_str::<IgnoredAny>(opening).is_err_and(|error| error.is_eof());
        let is_spread = !is_array && opening.starts_with('{') && unfinished();
        let is_spread = is_spread && self.peek(1)?.is_some_and(|second| second.probe().is_err());
        if !(is_array || is_spread || lone_returns) {
            return Ok(());
        }
        let mut whole = String::new();
        let mut lines = 1;
        while let Some(row) = self.next_row()? {
            whole.extend(std::iter::repeat_n('\n', row.line - lines));
            whole.push_str(&row.text);
            lines = row.line + 1;
            if whole.len() > MAX_LINE {
                let error = Error::new("this JSON document is over the limit of 256 MiB")
                    .in_file(&self.name);
                return Err(error.hint("convert it to one value on each line, as `jq -c` does"));
            }
        }
        self.split(&whole)
    }

    /// Queues the values of a whole JSON text as rows, and the items of each outermost array.
    fn split(&mut self, whole: &str) -> Result<()> {
        let mut offset = 0;
        let mut line = 1;
        for value in serde_json::Deserializer::from_str(whole).into_iter::<&RawValue>() {
            let value = value.map_err(|error| json_error(&self.name, 1, &error))?;
            let mut opens_array = value.get().starts_with('[');
            for item in serde_json::from_str(value.get()).unwrap_or_else(|_| vec![value]) {
                let start = item.get().as_ptr() as usize - whole.as_ptr() as usize;
                line += whole[offset..start].matches('\n').count();
                offset = start;
                self.ahead.push_back(Row { opens_array, ..self.row(line, item.get().to_owned()) });
                opens_array = false;
            }
        }
        Ok(())
    }
}

impl Row {
    /// Returns the row's text without trailing white space, some kinds of which JSON does not
    /// allow.
    pub fn text(&self) -> &str {
        self.text.trim_end()
    }

    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        serde_json::from_str(self.text()).map_err(|error| json_error(&self.name, self.line, &error))
    }

    pub fn probe(&self) -> Result<Probe<'_>> {
        self.parse().map(Probe)
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new(message).at(&self.name, self.line)
    }
}

impl Probe<'_> {
    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// Tells whether a key holds a list whose first item is an object with the key `inner`.
    pub fn lists(&self, key: &str, inner: &str) -> bool {
        let first = || {
            let items: Vec<&RawValue> = serde_json::from_str(self.0.get(key)?.get()).ok()?;
            serde_json::from_str(items.first()?.get()).ok().map(Probe)
        };
        first().is_some_and(|item| item.has(inner))
    }

    /// Returns a key's value if the value is a string without escapes, and otherwise an empty
    /// string.
    pub fn word(&self, key: &str) -> &str {
        self.0.get(key).and_then(|value| serde_json::from_str(value.get()).ok()).unwrap_or_default()
    }
}

/// Opens a file, or its compressed form if only that exists.
pub fn open_file(path: &Path) -> Result<File> {
    File::open(compression::existing_path(path))
        .could_not("open it")
        .map_err(|error| error.in_file(path.display()).hint("check the path"))
}

fn json_error(name: &str, first_line: usize, error: &serde_json::Error) -> Error {
    let whole = error.to_string();
    let cause = text::line(whole.rsplit_once(" at line ").map_or(&whole, |(cause, _)| cause), 200);
    let (message, hint) = match error {
        _ if error.is_eof() => (
            "the JSON stops before its end".to_owned(),
            "complete or remove this line, then import again",
        ),
        _ if error.is_syntax() && error.line() == 1 && first_line == 1 => (
            format!("this is not valid JSON: {cause} at column {}", error.column()),
            "correct or remove this line; if the file is compressed, unpack it, and if it is in \
             another encoding, save it as UTF-8",
        ),
        _ if error.is_syntax() => (
            format!("this is not valid JSON: {cause} at column {}", error.column()),
            "correct or remove this line, then import again",
        ),
        _ => (cause, "correct this line, then import again"),
    };
    Error::new(message).at(name, first_line + error.line().saturating_sub(1)).hint(hint)
}

/// Replaces each escape of half a surrogate pair with U+FFFD. JavaScript can cut a string between
/// the halves of an emoji, and the half that is left is no character.
fn replace_lone_surrogates(text: String) -> String {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?i-u)(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}",
        )
    });
    // A regex would stop at every backslash, and take a fifth of the time of reading.
    static CODE_ESCAPE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\\u"));
    let bytes = text.as_bytes();
    let may_be_surrogate = |at: usize| matches!(bytes.get(at + 2), Some(b'd' | b'D'));
    if !CODE_ESCAPE.find_iter(bytes).any(may_be_surrogate) {
        return text;
    }
    let replacement =
        |found: &Captures<'_>| found.get(1).map_or("\\ufffd", |sound| sound.as_str()).to_owned();
    ESCAPES.replace_all(&text, replacement).into_owned()
}

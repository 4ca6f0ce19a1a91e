//! Parses YAML within limits of depth and size, with errors that name the right line.

use std::cell::Cell;
use std::fmt;
use std::ops::Range;

use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::Fields;
use crate::base::text;

const MAX_DEPTH: usize = 32;
/// The largest size to which aliases may expand a YAML text. Each value and each byte of a string
/// counts as one.
const MAX_EXPANSION: usize = 256 << 10;
/// The most brackets that may be open at once in a text that is given to the YAML parser, whose
/// time grows with the square of that number.
const MAX_OPEN_BRACKETS: usize = 1024;
const TOO_DEEP: &str = "values are nested deeper than the limit of 32";

/// An error in a YAML text, with its line counted from 1 at the start of the YAML.
pub struct ParseError {
    pub line: usize,
    pub message: String,
    hint: String,
}

/// Parses a YAML mapping into untyped keys and values. An empty text has no fields.
pub fn fields(yaml: &str) -> Result<Fields, ParseError> {
    if let Some(at) = find_excess_bracket(yaml) {
        return Err(ParseError::new(text::line_at(yaml.as_bytes(), at), TOO_DEEP.into()));
    }
    let budget = Cell::new(MAX_EXPANSION);
    let value = Bounded { depth: 0, budget: &budget };
    match value.deserialize(serde_yaml::Deserializer::from_str(yaml))? {
        Value::Object(fields) => Ok(fields),
        Value::Null => Ok(Fields::new()),
        _ => Err(ParseError::new(1, "the front matter is not a set of `key: value` lines".into())),
    }
}

/// Returns the offset at which more than [`MAX_OPEN_BRACKETS`] brackets are open, if there is one.
/// Brackets inside quotes count too.
pub fn find_excess_bracket(yaml: &str) -> Option<usize> {
    let mut open = 0usize;
    yaml.bytes().position(|byte| {
        open = match byte {
            b'[' | b'{' => open + 1,
            b']' | b'}' => open.saturating_sub(1),
            _ => open,
        };
        open > MAX_OPEN_BRACKETS
    })
}

/// Deserializes YAML as a `T`, and also returns the dotted paths of the keys that `T` does not
/// know.
pub fn typed<T: DeserializeOwned>(yaml: &str) -> Result<(T, Vec<String>), ParseError> {
    let mut unknown = Vec::new();
    let data = serde_ignored::deserialize(serde_yaml::Deserializer::from_str(yaml), |path| {
        unknown.push(path.to_string().replace(".?", ""));
    })?;
    Ok((data, unknown))
}

/// Parses each top-level entry of a YAML text alone, and takes the value as plain text where the
/// entry is not valid YAML.
pub fn line_by_line(yaml: &str) -> Fields {
    let mut found = Fields::new();
    for entry in entries(yaml) {
        let entry = &yaml[entry];
        if let Some((key, value)) = split_key(entry) {
            let parsed = fields(entry).ok().and_then(|mut fields| fields.remove(key));
            let first_line = || value.trim_start().lines().next().unwrap_or_default().trim().into();
            found.entry(key).or_insert_with(|| parsed.unwrap_or_else(first_line));
        }
    }
    found
}

/// Returns the byte range of each top-level entry: a line that starts in the first column, with the
/// indented lines and list items under it.
pub fn entries(yaml: &str) -> Vec<Range<usize>> {
    let (mut entries, mut offset) = (Vec::<Range<usize>>::new(), 0);
    for line in yaml.split_inclusive('\n') {
        let continues = line.starts_with(char::is_whitespace) || line.starts_with("- ");
        match entries.last_mut() {
            Some(entry) if continues => entry.end += line.len(),
            _ => entries.push(offset..offset + line.len()),
        }
        offset += line.len();
    }
    entries
}

/// Splits a YAML entry into its unquoted key and the text after the key's colon.
pub fn split_key(entry: &str) -> Option<(&str, &str)> {
    let is_key = |key: &str| key.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
    entry.split_once(':').filter(|(key, _)| is_key(key))
}

/// Replaces the Rust type with which serde ends a message by words that a user knows.
fn with_plain_type_name(message: String) -> String {
    let Some((start, expected)) = message.rsplit_once(", expected ") else { return message };
    let plain = match expected {
        "usize" | "u8" | "u16" | "u32" | "u64" | "i32" | "i64" => "a whole number",
        "f64" => "a number",
        _ if expected.starts_with("a nonzero ") => "a whole number above 0",
        _ => return message,
    };
    format!("{start}, expected {plain}")
}

impl ParseError {
    /// Returns advice on how to correct a YAML parse error, given the text in which the error was
    /// found.
    pub fn hint_for(&self, yaml: &str) -> &str {
        // A no-break space pasted from a web page looks like a space, and the parser reports the
        // error on some other line.
        if yaml.contains(":\u{a0}") {
            return "a no-break space follows a colon; type a plain space there";
        }
        &self.hint
    }

    /// Makes a YAML parse error, and chooses a hint for the user from the words of the parser's
    /// message.
    fn new(line: usize, message: String) -> Self {
        let message = with_plain_type_name(message);
        let says = |words| message.contains(words);
        let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
        let hint = match quoted[..] {
            [word, ref known @ ..] if says("unknown variant") => {
                match text::nearest(word, known.iter().copied()) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => "use one of those values".into(),
                }
            }
            [key, ..] if says("missing field") => format!("add a line `{key}: ...`"),
            _ if says("mapping values are not allowed") => {
                "put quotes around a value that holds `: `".into()
            }
            _ if says("cannot start any token") || says("tab character") => {
                "indent with spaces, and quote a value that starts with a symbol".into()
            }
            _ if says("alias") || says("anchor") => {
                "write the value out, and quote it if it starts with `*`".into()
            }
            _ if says("invalid type") || says("invalid value") => {
                "write a value of the kind that is expected".into()
            }
            _ if says("appears twice") => "keep one of the two".into(),
            _ => "correct the front matter at or just above this line".into(),
        };
        Self { line, message, hint }
    }
}

impl From<serde_yaml::Error> for ParseError {
    fn from(error: serde_yaml::Error) -> Self {
        // The positions in the parser's message count from the start of the YAML and not of the
        // file, so they are dropped.
        let message = error.to_string();
        let message = message.split(" at line ").next().unwrap_or_default();
        Self::new(error.location().map_or(1, |at| at.line()), text::line(message, 300))
    }
}

/// A deserializer that builds a value while counting its depth and size, which stops a text whose
/// aliases expand without bound.
#[derive(Clone, Copy)]
struct Bounded<'a> {
    depth: usize,
    budget: &'a Cell<usize>,
}

impl Bounded<'_> {
    fn spend<E: de::Error>(self, amount: usize) -> Result<(), E> {
        let left = self.budget.get().checked_sub(amount);
        self.budget.set(left.ok_or_else(|| E::custom("aliases expand to too much data"))?);
        Ok(())
    }

    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        if self.depth >= MAX_DEPTH {
            return Err(E::custom(TOO_DEEP));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Bounded<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.spend(1)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident($type:ty)),*) => {$(
        fn $visit<E>(self, value: $type) -> Result<Value, E> {
            Ok(serde_json::to_value(value).unwrap_or_else(|_| value.to_string().into()))
        }
    )*};
}

impl<'de> Visitor<'de> for Bounded<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("plain YAML without `!` tags")
    }

    scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));
    scalars!(visit_i128(i128), visit_u128(u128));

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len())?;
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        std::iter::from_fn(|| items.next_element_seed(inner).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        let mut fields = Fields::new();
        while let Some(key) = entries.next_key_seed(NewKey(&fields))? {
            self.spend(key.len())?;
            fields.insert(key, entries.next_value_seed(inner)?);
        }
        Ok(fields.into())
    }
}

/// A deserializer for a YAML key that rejects a key which its mapping already has. Checking while
/// the key is read puts the error on the line of the repeated key.
struct NewKey<'a>(&'a Fields);

impl<'de> DeserializeSeed<'de> for NewKey<'_> {
    type Value = String;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for NewKey<'_> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        if self.0.contains_key(key) {
            return Err(E::custom(format!("the key `{key}` appears twice")));
        }
        Ok(key.to_owned())
    }
}

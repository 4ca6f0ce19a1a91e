//! Writes values as YAML.
//!
//! `serde_yaml` leaves `no`, `12:30` and dates unquoted, which YAML 1.1 readers then take for other
//! types. Also, journal records are named by their hash, so their bytes must not change with a
//! library's version. This small writer therefore quotes every string that could be read as
//! anything but text.

use regex::Captures;
use serde_json::Value;

use super::{Fields, yaml};
use crate::base::text;

/// Writes the YAML of a file's front matter. If its strings open more brackets than penta's parser
/// accepts, the brackets are written as escapes.
pub fn front_matter(fields: &Fields) -> String {
    let lines = mapping(fields);
    if yaml::find_excess_bracket(&lines).is_none() {
        return lines;
    }
    let escape = |quoted: &Captures<'_>| quoted[0].replace('[', r"\x5b").replace('{', r"\x7b");
    text::pattern(r#""(?:[^"\\]|\\.)*""#).replace_all(&lines, escape).into_owned()
}

/// Writes keys and values as block-style YAML, in which every line ends in a line feed.
pub fn mapping(fields: &Fields) -> String {
    fields.iter().map(|(key, value)| entry(key, value)).collect()
}

/// Writes one key and its value as block-style YAML. Each item of a list gets one line.
pub fn entry(key: &str, value: &Value) -> String {
    let block = match value {
        Value::Object(fields) => mapping(fields),
        Value::Array(items) => items.iter().map(|item| format!("- {}\n", inline(item))).collect(),
        _ => String::new(),
    };
    if block.is_empty() {
        return format!("{}: {}\n", string(key), inline(value));
    }
    let indented: String = block.lines().map(|line| format!("  {line}\n")).collect();
    format!("{}:\n{indented}", string(key))
}

/// Writes a value as flow-style YAML on a single line.
pub fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Value::Object(fields) => {
            let pair = |(key, value): (&String, _)| format!("{}: {}", string(key), inline(value));
            format!("{{{}}}", fields.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// Writes a string as a YAML scalar, in double quotes unless it can only be read as text.
fn string(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " -_./".contains(c))
        && !KEYWORDS.iter().any(|word| text.eq_ignore_ascii_case(word));
    if plain {
        return text.to_owned();
    }
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        _ if !c.is_control() && !text::is_invisible(c) => c.to_string(),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
        _ => format!("\\U{:08x}", u32::from(c)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

//! Changing front matter keys while every other byte stays as it is.

use std::ops::Range;
use std::str::FromStr;

use serde_json::Value;
use yaml_edit::{MappingEntry, YamlFile, YamlNode};

use super::{Document, Fields, emit};
use crate::base::{Error, Result};

impl Document {
    /// The document with top-level keys set, and those given as null removed. Comments, other
    /// keys, line endings and the body are kept. The result is read back before it is returned.
    pub fn with_keys(&self, keys: &Fields) -> Result<Self> {
        let mut expected = self.fields()?;
        let mut yaml = self.yaml().to_owned();
        for (key, value) in keys {
            let old = match value {
                Value::Null => expected.shift_remove(key),
                _ => expected.insert(key.clone(), value.clone()),
            };
            if old.as_ref() != expected.get(key) {
                yaml = set(yaml, key, expected.get(key), self.newline());
            }
        }
        let (body, newline) = (self.layout.body, self.newline());
        let edited = match self.layout.yaml.clone() {
            Some(range) => self.with_replaced(range, &yaml)?,
            None => self.with_replaced(body..body, &format!("---{newline}{yaml}---{newline}"))?,
        };
        if edited.fields().ok() != Some(expected) {
            return Err(Error::new("this front matter cannot be edited without rewriting it")
                .at(&self.path, self.first_yaml_line())
                .hint("write it as plain `key: value` lines, without braces or anchors"));
        }
        Ok(edited)
    }
}

fn set(mut yaml: String, key: &str, value: Option<&Value>, newline: &str) -> String {
    let file = YamlFile::from_str(&yaml).ok();
    let mapping = file.as_ref().and_then(|file| file.document()?.as_mapping());
    let entry = mapping.as_ref().and_then(|mapping| mapping.find_entry_by_key(key));

    // One scalar for another: only the value changes, so a comment after it stays.
    if let Some(old) = entry.as_ref().and_then(MappingEntry::value_node).filter(YamlNode::is_scalar)
        && let Some(value) = value.filter(|value| !value.is_object() && !value.is_array())
        && yaml.get(span(&old)).is_some_and(|old| !old.is_empty() && !old.contains('\n'))
    {
        yaml.replace_range(span(&old), &emit::inline(value));
        return yaml;
    }

    let first_key = yaml.lines().find(|line| is_content(line)).unwrap_or_default();
    let indent = &first_key[..indentation(first_key)];
    let lines = value.map(|value| emit::entry(key, value)).unwrap_or_default();
    let lines: String = lines.lines().map(|line| format!("{indent}{line}{newline}")).collect();
    let old = match entry.and_then(|entry| entry.key_node()) {
        Some(key) => lines_of_entry(&yaml, span(&key).start),
        None => yaml.len()..yaml.len(),
    };
    yaml.replace_range(old, &lines);
    yaml
}

/// The whole lines of the entry whose key is at `key`, without comments that trail it.
fn lines_of_entry(yaml: &str, key: usize) -> Range<usize> {
    let start = yaml.get(..key).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
    let depth = indentation(&yaml[start..]);
    let (mut offset, mut end) = (start, start);
    for line in yaml[start..].split_inclusive('\n') {
        let inside =
            offset == start || indentation(line) > depth || line.trim_start().starts_with("- ");
        offset += line.len();
        match (is_content(line), inside) {
            (true, true) => end = offset,
            (true, false) => break,
            (false, _) => {}
        }
    }
    start..end
}

fn span(node: &YamlNode) -> Range<usize> {
    let range = node.byte_range();
    range.start as usize..range.end as usize
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

//! Edits YAML text in place, so that its comments, key order, indentation and line endings stay.
//!
//! A caller reads the YAML, changes the values, and passes the result to [`edit`]. The `yaml-edit`
//! crate makes the changes. New values are spelled by [`emit`], which quotes more than the crate.

use std::str::FromStr;

use serde_json::Value;
use yaml_edit::{Mapping, Sequence, YamlFile, YamlNode};

use super::{Fields, emit, yaml};

/// Returns the YAML in `text` changed so that it has the keys and values `wanted`, with only the
/// differing entries touched.
///
/// The result is parsed again to check it. `None` means that the text could not be changed in
/// place, for example because an alias would carry the change to another key.
pub fn edit(text: &str, wanted: &Fields) -> Option<String> {
    let current = yaml::fields(text).ok()?;
    if current == *wanted {
        return Some(text.to_owned());
    }
    let file = YamlFile::from_str(text).ok()?;
    let mut edited = match file.document().and_then(|document| document.as_mapping()) {
        Some(root) => {
            let is_block = !root.is_flow_style();
            edit_mapping(&root, &current, wanted)?;
            if is_block && wanted.is_empty() {
                without_empty_braces(&file.to_string())
            } else {
                file.to_string()
            }
        }
        // The text is empty, or holds only comments or `---`.
        None => {
            let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            format!("{text}{line_break}{}", emit::mapping(wanted))
        }
    };
    // The crate writes LF when it replaces the only entry of a CRLF text.
    if text.contains("\r\n") && !text.replace("\r\n", "").contains('\n') {
        edited = edited.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    (yaml::fields(&edited).ok()? == *wanted).then_some(edited)
}

/// Returns the byte offset of a top-level key in `text`.
pub fn offset_of_key(text: &str, key: &str) -> Option<usize> {
    let root = YamlFile::from_str(text).ok()?.document()?.as_mapping()?;
    usize::try_from(find_key(&root, key)?.byte_range().start).ok()
}

/// Drops the line `{}`, which the `yaml-edit` crate leaves when it removes the last key of a YAML
/// text.
fn without_empty_braces(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| line.trim() != "{}").collect()
}

/// Removes, changes and appends the entries of `mapping` in which `current` and `wanted` differ.
fn edit_mapping(mapping: &Mapping, current: &Fields, wanted: &Fields) -> Option<()> {
    for (key, new) in wanted {
        match current.get(key) {
            Some(old) if old == new => {}
            Some(old) => edit_entry(mapping, key, old, new)?,
            None => {
                let (key, value) = parsed_entry(key, new)?;
                mapping.set(key, value);
            }
        }
    }
    for key in current.keys().filter(|key| !wanted.contains_key(*key)) {
        mapping.remove(find_key(mapping, key)?);
    }
    Some(())
}

/// Changes the value of an existing key from `old` to `new`. A mapping or a list that has members is
/// edited member by member, and any other value is replaced whole.
fn edit_entry(mapping: &Mapping, key: &str, old: &Value, new: &Value) -> Option<()> {
    let key_node = find_key(mapping, key)?;
    match (mapping.get(&key_node), old, new) {
        (Some(YamlNode::Mapping(inner)), Value::Object(old), Value::Object(new))
            if !old.is_empty() =>
        {
            edit_mapping(&inner, old, new)
        }
        (Some(YamlNode::Sequence(list)), Value::Array(old), Value::Array(new))
            if !old.is_empty() =>
        {
            edit_list(&list, old, new)
        }
        _ => {
            let (_, value) = parsed_entry(key, new)?;
            mapping.set(key_node, value);
            Some(())
        }
    }
}

/// Inserts and removes items until `list` holds `new` in place of `old`. An item that both have, in
/// the same order, is not touched, so it keeps its comment.
fn edit_list(list: &Sequence, old: &[Value], new: &[Value]) -> Option<()> {
    let mut remaining = old;
    for (index, item) in new.iter().enumerate() {
        if let Some(unwanted) = remaining.iter().position(|old_item| old_item == item) {
            for _ in 0..unwanted {
                list.remove(index);
            }
            remaining = &remaining[unwanted + 1..];
        } else {
            let (_, items) = parsed_entry("list", &Value::Array(vec![item.clone()]))?;
            list.insert(index, items.get_item(0)?);
        }
    }
    for _ in remaining {
        list.remove(new.len());
    }
    Some(())
}

/// Finds the node of a key in a YAML mapping by its text. This also finds a key that YAML does not
/// read as a string, such as `12`.
fn find_key(mapping: &Mapping, name: &str) -> Option<YamlNode> {
    mapping.keys().find(|key| key.as_scalar().is_some_and(|key| key.as_string() == name))
}

/// Builds the YAML syntax nodes for a new key and its value, quoted as [`emit`] quotes them.
fn parsed_entry(key: &str, value: &Value) -> Option<(YamlNode, YamlNode)> {
    let file = YamlFile::from_str(&emit::entry(key, value)).ok()?;
    file.document()?.as_mapping()?.iter().next()
}

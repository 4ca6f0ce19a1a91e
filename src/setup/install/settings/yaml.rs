//! Adds and removes penta's entries in a YAML settings file.
//!
//! This file works out the new values, and [`yaml_editor`] changes the text to match.

use serde_json::{Value, json};

use super::error_at_offset;
use crate::base::document::{self, yaml_editor};
use crate::base::{Error, Result};

/// Reads a YAML file as an object. An empty file reads as an empty object.
pub fn value(text: &str) -> Result<Value> {
    document::plain_yaml(text).map(Value::Object)
}

/// Returns `text` with `new` under the key `name` of the top-level key `section`.
///
/// A value that is already there stays. If `new` is a list, its first item is then put at the start
/// of that list, unless the list has the item.
pub fn insert(text: &str, [section, name]: [&str; 2], new: &Value) -> Result<String> {
    let mut wanted = value(text)?;
    let wrong_type = |key: &str, expected| {
        let offset = yaml_editor::offset_of_key(text, section).unwrap_or(0);
        error_at_offset(text, offset, format!("`{key}` has to be {expected}"))
    };
    if !wanted[section].is_null() && !wanted[section].is_object() {
        return Err(wrong_type(section, "a set of `key: value` lines"));
    }
    match (&mut wanted[section][name], new.get(0)) {
        (old @ Value::Null, _) => *old = new.clone(),
        (Value::Array(items), Some(item)) if !items.contains(item) => items.insert(0, item.clone()),
        (Value::Array(_), _) | (_, None) => return Ok(text.to_owned()),
        _ => return Err(wrong_type(&format!("{section}.{name}"), "a list")),
    }
    edited(text, &wanted, section)
}

/// Returns `text` without the key or list item that `path` ends in, and without each key above it
/// that holds nothing else. Such a key stays if it holds a comment.
pub fn remove(text: &str, path: &[&str]) -> Result<String> {
    let mut wanted = value(text)?;
    if remove_member(&mut wanted, path).is_none() {
        return Ok(text.to_owned());
    }
    let mut result = edited(text, &wanted, path[0])?;
    for parent in (1..path.len()).rev().map(|length| &path[..length]) {
        let held = parent.iter().fold(&wanted, |value, key| &value[key]);
        if *held != json!({}) && *held != json!([]) {
            break;
        }
        remove_member(&mut wanted, parent);
        let without_parent = edited(text, &wanted, path[0])?;
        let loses_a_comment = without_parent.matches('#').count() < result.matches('#').count();
        if loses_a_comment {
            break;
        }
        result = without_parent;
    }
    Ok(if result.trim().is_empty() { String::new() } else { result })
}

/// Takes the key or list item that `path` ends in out of `value`, and returns what was there.
fn remove_member(value: &mut Value, path: &[&str]) -> Option<Value> {
    let (last, parents) = path.split_last()?;
    match parents.iter().try_fold(value, |value, key| value.get_mut(key))? {
        Value::Object(fields) => fields.shift_remove(*last),
        Value::Array(items) => {
            let index = items.iter().position(|item| item == last)?;
            Some(items.remove(index))
        }
        _ => None,
    }
}

/// Returns the YAML `text` edited in place so that it parses to `wanted`. An error names the
/// top-level key `section`.
fn edited(text: &str, wanted: &Value, section: &str) -> Result<String> {
    wanted.as_object().and_then(|wanted| yaml_editor::edit(text, wanted)).ok_or_else(|| {
        Error::new(format!("`{section}` cannot be edited here without rewriting the file"))
            .hint("write it as plain `key: value` lines, without anchors")
    })
}

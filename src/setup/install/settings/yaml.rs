//! Splicing entries into and out of YAML, in block or flow style. Each result is read back.

use std::ops::Range;
use std::str::FromStr;

use serde_json::{Value, json};
use yaml_edit::{YamlFile, YamlNode};

use super::{CORRECT_IT, fault, lines};
use crate::base::document::{self, emit};
use crate::base::{Error, Result};

/// An entry of a mapping, or an item of a list.
struct Member {
    /// The key, or the item's own text.
    name: String,
    start: usize,
    value: Option<YamlNode>,
}

pub fn value(text: &str) -> Result<Value> {
    document::plain_yaml(text).map(Value::Object).map_err(|error| error.hint(CORRECT_IT))
}

/// Puts `new` at `holder.name`, unless something is there. A list's one item joins a list there.
pub fn insert(text: &str, [holder, name]: [&str; 2], new: &Value) -> Result<String> {
    let mut expected = value(text)?;
    let misfit = |key: &str, kind| {
        let top = top(text).into_iter().find(|it| it.name == holder);
        fault(text, top.map_or(0, |it| it.start), format!("`{key}` has to be {kind}"))
    };
    if !expected[holder].is_null() && !expected[holder].is_object() {
        return Err(misfit(holder, "a set of `key: value` lines"));
    }
    match (&mut expected[holder][name], new.get(0)) {
        (old @ Value::Null, _) => *old = new.clone(),
        (Value::Array(items), Some(item)) if !items.contains(item) => items.insert(0, item.clone()),
        (Value::Array(_), _) | (_, None) => return Ok(text.to_owned()),
        _ => return Err(misfit(&format!("{holder}.{name}"), "a list")),
    }
    let added = match top(text).into_iter().find(|it| it.name == holder) {
        None => Some(lines::append(text, &emit::entry(holder, &json!({ name: new })))),
        Some(outer) => match members(outer.value.as_ref()).iter().find(|it| it.name == name) {
            None => add_first(text, &outer, &json!({ name: new })),
            Some(inner) => add_first(text, inner, new),
        },
    };
    checked(added, &expected, holder)
}

/// Takes out the key or item that `path` ends in, and whatever held nothing else.
pub fn remove(text: &str, path: &[&str]) -> Result<String> {
    let mut expected = value(text)?;
    let Some(depth) = take(&mut expected, path) else { return Ok(text.to_owned()) };
    let removed = || {
        let (mut siblings, mut holder) = (top(text), None);
        for name in &path[..depth] {
            holder = siblings.into_iter().find(|it| it.name == *name)?.value;
            siblings = members(holder.as_ref());
        }
        let at = siblings.iter().position(|it| it.name == path[depth])?;
        let (ours, end) = (siblings[at].start, end_of(text, &siblings[at])?);
        if !holder.is_some_and(|holder| is_flow(text, &holder)) {
            return Some(without_lines(text, lines::around(text, ours..end), depth == 0));
        }
        let gone = match siblings.get(at + 1) {
            Some(next) => ours..next.start,
            None => end_of(text, siblings.get(at.checked_sub(1)?)?)?..end,
        };
        Some(lines::splice(text, gone, ""))
    };
    checked(removed(), &expected, path[0])
}

/// Takes `path` out of `value`. Returns how deep the outermost thing that went with it lay.
fn take(value: &mut Value, path: &[&str]) -> Option<usize> {
    match (value, path) {
        (Value::Array(items), [item]) => {
            items.iter().position(|it| it == item).map(|at| items.remove(at)).map(|_| 0)
        }
        (Value::Object(fields), [key]) => fields.shift_remove(*key).map(|_| 0),
        (Value::Object(fields), [key, rest @ ..]) => {
            let depth = take(fields.get_mut(*key)?, rest)?;
            let is_empty = fields[*key] == json!({}) || fields[*key] == json!([]);
            if is_empty { fields.shift_remove(*key).map(|_| 0) } else { Some(depth + 1) }
        }
        _ => None,
    }
}

/// Adds the one entry or item of `new` to a member's value, which may be null.
fn add_first(text: &str, to: &Member, new: &Value) -> Option<String> {
    let inline = emit::inline(new);
    let Some(holder) = to.value.as_ref().filter(|it| it.is_mapping() || it.is_sequence()) else {
        let colon = to.start + text[to.start..].find(':')? + 1;
        let null = to.value.as_ref().map(span).filter(|it| !text[it.clone()].trim().is_empty());
        return Some(lines::splice(
            text,
            colon..null.map_or(colon, |it| it.end),
            &format!(" {inline}"),
        ));
    };
    let first = members(Some(holder)).first().map(|it| it.start);
    if is_flow(text, holder) {
        let at = first.unwrap_or(span(holder).start + 1);
        let comma = if first.is_some() { ", " } else { "" };
        return Some(lines::splice(
            text,
            at..at,
            &format!("{}{comma}", &inline[1..inline.len() - 1]),
        ));
    }
    let block = match new {
        Value::Object(fields) => emit::mapping(fields),
        _ => format!("- {}", emit::inline(new.get(0)?)),
    };
    let (at, indent) = (lines::start_of(text, first?), lines::indent_at(text, first?));
    let block = block.lines().map(|line| format!("{indent}{line}{}", lines::newline(text)));
    Some(lines::splice(text, at..at, &block.collect::<String>()))
}

/// Comment lines among them stay.
fn without_lines(text: &str, range: Range<usize>, is_top: bool) -> String {
    let all = text[range.clone()].split_inclusive('\n');
    let comments: String = all.filter(|line| line.trim_start().starts_with('#')).collect();
    if is_top && comments.is_empty() {
        lines::cut(text, range)
    } else {
        lines::splice(text, range, &comments)
    }
}

fn checked(text: Option<String>, expected: &Value, key: &str) -> Result<String> {
    text.filter(|text| value(text).is_ok_and(|it| it == *expected)).ok_or_else(|| {
        Error::new(format!("`{key}` cannot be edited here without rewriting the file"))
            .hint("write it as plain `key: value` lines, without anchors")
    })
}

fn top(text: &str) -> Vec<Member> {
    let mapping = YamlFile::from_str(text).ok().and_then(|file| file.document()?.as_mapping());
    members(mapping.map(YamlNode::Mapping).as_ref())
}

fn members(holder: Option<&YamlNode>) -> Vec<Member> {
    let member = |key: &YamlNode, value| {
        let name = key.as_scalar().map(|it| it.as_string()).unwrap_or_default();
        Member { name, start: span(key).start, value }
    };
    match holder {
        Some(YamlNode::Mapping(mapping)) => {
            let entries = mapping.entries();
            entries.filter_map(|it| Some(member(&it.key_node()?, it.value_node()))).collect()
        }
        Some(YamlNode::Sequence(list)) => {
            list.values().map(|item| member(&item, Some(item.clone()))).collect()
        }
        _ => Vec::new(),
    }
}

/// Where a member's last word ends. A block's own span takes in the comments that follow it.
fn end_of(text: &str, member: &Member) -> Option<usize> {
    let value = member.value.as_ref()?;
    match members(Some(value)).last() {
        Some(last) if !is_flow(text, value) => end_of(text, last),
        _ => Some(text[..span(value).end].trim_end().len()),
    }
}

fn is_flow(text: &str, node: &YamlNode) -> bool {
    text[span(node)].starts_with(['[', '{'])
}

fn span(node: &YamlNode) -> Range<usize> {
    let range = node.byte_range();
    range.start as usize..range.end as usize
}

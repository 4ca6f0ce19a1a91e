//! Adds and removes members of a JSON settings file, which may have comments and trailing commas.
//!
//! The edits are made on the concrete syntax tree (CST) of `jsonc-parser`, which keeps the rest of
//! the text and gives new members the file's indentation and line endings. An object that is
//! written on one line is spread over several when it gains a member, and uninstall restores it
//! from the install's receipt.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstRootNode};
use serde_json::{Value, json};

use super::error_at_offset;
use crate::base::Result;
use crate::base::lines;

/// The syntax that hosts accept: strict JSON, plus comments and trailing commas.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// One step of a path into a JSON value: a property's name, or a position in a list.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    Name(&'a str),
    Index(usize),
}

/// Reads the object that a JSON file holds. A file with no value at all reads as null.
pub fn value(text: &str) -> Result<Value> {
    Ok(parse(text)?.to_serde_value().unwrap_or_default())
}

/// Returns `text` with `value` at `path`, creating the objects on the way.
///
/// A value that is already at `path` stays. If `value` is a list, its first item is then appended
/// to that list. New members go last, because Codex knows trusted hooks by their positions.
pub fn insert(text: &str, path: &[&str], value: &Value) -> Result<String> {
    let root = parse(text)?;
    let nested_under =
        |keys: &[&str]| keys.iter().rfold(value.clone(), |inner, key| json!({ *key: inner }));
    let Some(mut node) = root.value() else {
        return Ok(lines::append(text, &format!("{:#}\n", nested_under(path))));
    };
    let wrong_type = |node: &CstNode, keys: &[&str], expected| {
        error_at_offset(text, offset_of(node), format!("`{}` has to be {expected}", keys.join(".")))
    };
    for (depth, name) in path.iter().enumerate() {
        let object =
            node.as_object().ok_or_else(|| wrong_type(&node, &path[..depth], "an object"))?;
        let Some(inner) = descend(node, &[Key::Name(name)]) else {
            object.append(name, to_input(&nested_under(&path[depth + 1..])));
            // A new list gets a line for each item, so that later items get their own lines too.
            let keys: Vec<_> = path.iter().map(|name| Key::Name(name)).collect();
            if let Some(list) = root.value().and_then(|top| descend(top, &keys)?.as_array()) {
                list.ensure_multiline();
            }
            return Ok(root.to_string());
        };
        node = inner;
    }
    if let Some(item) = value.as_array().and_then(|items| items.first()) {
        let list = node.as_array().ok_or_else(|| wrong_type(&node, path, "a list"))?;
        list.append(if is_on_one_line(&list) { compact(item) } else { to_input(item) });
    }
    Ok(root.to_string())
}

/// Returns `text` without the member at `path`, and without each object or list around it that
/// holds nothing else. Comments outside the member stay.
pub fn remove(text: &str, path: &[Key<'_>]) -> Result<String> {
    let root = parse(text)?;
    let Some((_, parent_path)) = path.split_last() else { return Ok(without_value(&root)) };
    let Some(member) = find_member(&root, path) else { return Ok(text.to_owned()) };
    let mut siblings = member.previous_siblings().chain(member.next_siblings());
    if siblings.all(|node| node.is_whitespace() || node.is_newline() || node.is_token()) {
        return remove(text, parent_path);
    }
    move_comments_off_the_line(&root, &member);
    // The moved comments' line breaks only count once the text has been parsed again.
    let root = parse(&root.to_string())?;
    if let Some(member) = find_member(&root, path) {
        member.remove();
    }
    Ok(root.to_string())
}

/// Parses a settings file, which has to hold one object or no value at all.
fn parse(text: &str) -> Result<CstRootNode> {
    let root = CstRootNode::parse(text, &SYNTAX).map_err(|error| {
        error_at_offset(
            text,
            error.range().start,
            format!("this is not valid JSON: {}", error.kind()),
        )
    })?;
    match root.value().filter(|value| value.as_object().is_none()) {
        Some(other) => {
            Err(error_at_offset(text, offset_of(&other), "this file has to hold one JSON object"))
        }
        None => Ok(root),
    }
}

/// Returns the value that `path` leads to from `start`.
fn descend(start: CstNode, path: &[Key<'_>]) -> Option<CstNode> {
    path.iter().try_fold(start, |parent, key| {
        let member = member_of(&parent, *key)?;
        match member.as_object_prop() {
            Some(property) => property.value(),
            None => Some(member),
        }
    })
}

/// Returns the property or the list item that `path` names in a file.
fn find_member(root: &CstRootNode, path: &[Key<'_>]) -> Option<CstNode> {
    let (last, parent_path) = path.split_last()?;
    member_of(&descend(root.value()?, parent_path)?, *last)
}

/// Returns one property of an object, or one item of a list. Of two properties with the same name
/// it returns the last, because hosts read the last.
fn member_of(parent: &CstNode, key: Key<'_>) -> Option<CstNode> {
    match key {
        Key::Name(name) => {
            let mut properties = parent.as_object()?.properties().into_iter();
            properties.rfind(|it| it.decoded_name().as_deref() == Some(name)).map(CstNode::from)
        }
        Key::Index(index) => parent.as_array()?.elements().into_iter().nth(index),
    }
}

/// Tells whether a list has items, and is written on a single line.
fn is_on_one_line(list: &CstArray) -> bool {
    !list.elements().is_empty() && !list.to_string().contains('\n')
}

/// Puts a line break between a member and the comments on its line, because `jsonc-parser` removes
/// those comments together with the member.
fn move_comments_off_the_line(root: &CstRootNode, member: &CstNode) {
    let newline = lines::newline(&root.to_string());
    let line_break = format!("{newline}{}", member.indent_text().unwrap_or_default());
    if let Some(comment) = member.leading_comments_same_line().next() {
        comment.set_raw_value(format!("{comment}{line_break}"));
    }
    let end = member.trailing_comma().map_or_else(|| member.clone(), CstNode::from);
    if let Some(comment) = end.next_siblings().find(|node| !node.is_whitespace())
        && let Some(comment) = comment.as_comment()
    {
        comment.set_raw_value(format!("{line_break}{comment}"));
    }
}

/// Returns the text of a JSON file whose top-level object has been removed. The text is empty,
/// unless the file has comments, which are kept around an empty `{}`.
fn without_value(root: &CstRootNode) -> String {
    if !root.children().iter().any(CstNode::is_comment) {
        return String::new();
    }
    root.set_value(CstInputValue::Object(Vec::new()));
    root.to_string()
}

/// Converts a JSON value to the input type of `jsonc-parser`, which lays it out over several lines.
fn to_input(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(name, value)| (name.clone(), to_input(value))).collect(),
        ),
        scalar => compact(scalar),
    }
}

/// Converts a JSON value to input that `jsonc-parser` writes on one line. That crate writes a
/// number's text as it is, so any JSON can be passed as a number.
fn compact(value: &Value) -> CstInputValue {
    CstInputValue::Number(value.to_string())
}

/// Returns the byte offset at which a node starts in its file.
fn offset_of(node: &CstNode) -> usize {
    let node_and_ancestors = [node.clone()].into_iter().chain(node.ancestors().map(CstNode::from));
    let before = node_and_ancestors.flat_map(|node| Vec::from_iter(node.previous_siblings()));
    before.map(|sibling| sibling.to_string().len()).sum()
}

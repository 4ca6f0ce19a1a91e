//! Splicing members into and out of JSON, which may have comments and trailing commas.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_json::{Value, json};

use super::{fault, lines};
use crate::base::Result;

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

#[derive(Clone, Copy)]
pub enum Key<'a> {
    Name(&'a str),
    Index(usize),
}

struct Parsed<'t> {
    text: &'t str,
    root: Option<Node<'t>>,
    commas: Vec<usize>,
}

/// The file's object. Null if it holds nothing.
pub fn value(text: &str) -> Result<Value> {
    Ok(Parsed::new(text)?.root.map(Value::from).unwrap_or_default())
}

/// Puts `value` at `path`, making the objects on the way. If something is there, a list's one
/// item is added to it, and anything else leaves it as it is.
pub fn insert(text: &str, path: &[&str], value: &Value) -> Result<String> {
    let parsed = Parsed::new(text)?;
    let nested = |path: &[&str]| path.iter().rfold(value.clone(), |it, key| json!({ *key: it }));
    let Some(mut node) = parsed.root.as_ref() else {
        return Ok(lines::append(text, &format!("{:#}\n", nested(path))));
    };
    let misfit = |node: &Node<'_>, path: &[&str], kind| {
        fault(text, node.start(), format!("`{}` has to be {kind}", path.join(".")))
    };
    for (depth, name) in path.iter().enumerate() {
        node.as_object().ok_or_else(|| misfit(node, &path[..depth], "an object"))?;
        node = match member(node, Key::Name(name)) {
            Some((_, inner)) => inner,
            None => return Ok(parsed.append(node, Some(name), &nested(&path[depth + 1..]))),
        };
    }
    match (value.as_array().and_then(|items| items.first()), node) {
        (Some(item), Node::Array(_)) => Ok(parsed.append(node, None, item)),
        (Some(_), _) => Err(misfit(node, path, "a list")),
        (None, _) => Ok(text.to_owned()),
    }
}

/// Puts `value` in the place of what is at `path`, if anything is.
pub fn replace(text: &str, path: &[Key<'_>], value: &Value) -> Result<String> {
    let parsed = Parsed::new(text)?;
    Ok(match parsed.root.as_ref().and_then(|root| descend(root, path)) {
        Some(old) => lines::splice(text, span(old), &value.to_string()),
        None => text.to_owned(),
    })
}

/// Takes out what is at `path`, and whatever held nothing else.
pub fn remove(text: &str, path: &[Key<'_>]) -> Result<String> {
    let parsed = Parsed::new(text)?;
    let Some(root) = &parsed.root else { return Ok(text.to_owned()) };
    let Some((last, above)) = path.split_last() else {
        let has_comments = !lines::splice(text, span(root), "").trim().is_empty();
        return Ok(if has_comments {
            lines::splice(text, span(root), "{}")
        } else {
            String::new()
        });
    };
    let holder = descend(root, above);
    let Some((holder, (ours, _))) = holder.and_then(|it| Some((it, member(it, *last)?))) else {
        return Ok(text.to_owned());
    };
    let others = [&text[holder.start() + 1..ours.start], &text[ours.end..holder.end() - 1]];
    if others.iter().all(|rest| rest.trim().trim_matches(',').is_empty()) {
        return remove(text, above);
    }
    let rest = parsed.without(holder, ours);
    value(&rest).map(|_| rest)
}

impl<'t> Parsed<'t> {
    fn new(text: &'t str) -> Result<Self> {
        let collect = CollectOptions { tokens: true, ..CollectOptions::default() };
        let parsed = parse_to_ast(text, &collect, &SYNTAX).map_err(|error| {
            fault(text, error.range().start, format!("this is not valid JSON: {}", error.kind()))
        })?;
        if let Some(other) = parsed.value.as_ref().filter(|root| root.as_object().is_none()) {
            return Err(fault(text, other.start(), "this file has to hold one JSON object"));
        }
        let commas = parsed.tokens.into_iter().flatten().filter(|it| it.token == Token::Comma);
        Ok(Self { text, root: parsed.value, commas: commas.map(|it| it.range.start).collect() })
    }

    /// Last, since Codex knows which hooks are trusted by their positions.
    fn append(&self, holder: &Node<'_>, name: Option<&str>, value: &Value) -> String {
        let (text, close) = (self.text, holder.end() - 1);
        let (last, end) = (members(holder).pop(), text[..close].trim_end().len());
        let has_comma = last.as_ref().is_some_and(|it| self.comma_in(it.end..close).is_some());
        let name = name.map(|name| format!("{}: ", json!(name))).unwrap_or_default();
        let comma = if has_comma { "," } else { "" };
        let added = if last.is_some() && !text[span(holder)].contains('\n') {
            format!(" {name}{value}{comma}")
        } else {
            let (outer, unit) = (lines::indent_at(text, holder.start()), self.indent_unit());
            let own_line = last.as_ref().filter(|it| text[holder.start()..it.start].contains('\n'));
            let indent = own_line
                .map_or(format!("{outer}{unit}"), |it| lines::indent_at(text, it.start).into());
            let line = |line: &str| {
                let depth = (line.len() - line.trim_start().len()) / 2;
                format!("\n{indent}{}{}", unit.repeat(depth), line.trim_start())
            };
            let mut added: String = format!("{name}{value:#}{comma}").lines().map(line).collect();
            if last.is_none() && !text[end..close].contains('\n') {
                added += &format!("\n{outer}");
            }
            added.replace('\n', lines::newline(text))
        };
        let text = lines::splice(text, end..end, &added);
        match last {
            Some(last) if !has_comma => lines::splice(&text, last.end..last.end, ","),
            _ => text,
        }
    }

    /// Without a member, the space before it, and the comma after it or else the one before.
    fn without(&self, holder: &Node<'_>, ours: Range<usize>) -> String {
        let (text, all) = (self.text, members(holder));
        let next = all.iter().find(|it| it.start >= ours.end).map_or(holder.end(), |it| it.start);
        let previous = all.iter().rfind(|it| it.end <= ours.start);
        let comma = (self.comma_in(ours.end..next))
            .or_else(|| self.comma_in(previous?.end..ours.start))
            .map_or(0..0, |at| at..at + 1);
        let gone = text[..ours.start].trim_end().len()..ours.end;
        let kept = text.char_indices().filter(|(at, _)| !gone.contains(at) && !comma.contains(at));
        kept.map(|(_, c)| c).collect()
    }

    fn comma_in(&self, range: Range<usize>) -> Option<usize> {
        self.commas.iter().copied().find(|at| range.contains(at))
    }

    fn indent_unit(&self) -> &str {
        let first = self.root.as_ref().and_then(|root| members(root).into_iter().next());
        let indent = first.map(|first| lines::indent_at(self.text, first.start));
        indent.filter(|indent| !indent.is_empty()).unwrap_or("  ")
    }
}

fn descend<'n, 't>(root: &'n Node<'t>, path: &[Key<'_>]) -> Option<&'n Node<'t>> {
    path.iter().try_fold(root, |node, key| Some(member(node, *key)?.1))
}

/// A member's span and its value. Of two with one name, hosts read the last.
fn member<'n, 't>(holder: &'n Node<'t>, key: Key<'_>) -> Option<(Range<usize>, &'n Node<'t>)> {
    match (holder, key) {
        (Node::Object(object), Key::Name(name)) => {
            let found = object.properties.iter().rfind(|it| it.name.as_str() == name);
            found.map(|it| (span(it), &it.value))
        }
        (Node::Array(list), Key::Index(at)) => list.elements.get(at).map(|it| (span(it), it)),
        _ => None,
    }
}

fn members(holder: &Node<'_>) -> Vec<Range<usize>> {
    match holder {
        Node::Object(object) => object.properties.iter().map(span).collect(),
        Node::Array(list) => list.elements.iter().map(span).collect(),
        _ => Vec::new(),
    }
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

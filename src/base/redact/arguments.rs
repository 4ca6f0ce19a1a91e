//! Finds secrets in a tool call's JSON arguments that are recognizable only by the keys or items
//! around them.

use serde_json::Value;

use super::search;
use super::secret::{self, MARK, Secret};
use crate::base::text;
use crate::base::word_list::{WordSet, has_in_any_case};

/// The keys that label a neighbouring value, as `name` does in `{"name": "PIN", "value": "1"}`.
static LABEL_KEYS: WordSet = WordSet::new("name key parameterkey label field element selector");

/// Returns, for each item or field of a JSON value in order, the name that shows whether it holds a
/// secret. That is usually its key, but may be a neighbour such as `--password`. `name` is the name
/// of the value itself.
pub fn names_within(name: &str, value: &Value) -> Vec<String> {
    let name = text::tail(name, 64);
    match value {
        Value::Array(items) => {
            // In `["--password", "x"]` and `["X-Api-Key", "x"]`, an item names the next.
            let is_pair = items.len() == 2 && has_in_any_case("headers env", name);
            let labels = items.iter().map(|item| {
                item.as_str().filter(|text| is_pair || text.starts_with("--") && text.len() <= 64)
            });
            let names = [None].into_iter().chain(labels).take(items.len());
            names.map(|label| label.unwrap_or(name).to_owned()).collect()
        }
        Value::Object(fields) => {
            // In `{"name": "DB_PASSWORD", "value": "x"}`, one field names another.
            let label = fields.iter().find(|(key, _)| LABEL_KEYS.has_in_any_case(key));
            let label = label.and_then(|(_, label)| label.as_str()).unwrap_or(name);
            let name_of = |key: &String| {
                let is_value =
                    has_in_any_case("value parametervalue", key) || key == "text" && label != name;
                if is_value { label.to_owned() } else { key.clone() }
            };
            fields.keys().map(name_of).collect()
        }
        _ => Vec::new(),
    }
}

/// Returns the kind of secret that a JSON string or number is when it is assigned to `name`, if it
/// is a secret. A value that contains a recognizable secret is left to the search of its text.
pub fn kind_by_name(name: &str, value: &Value) -> Option<&'static str> {
    // An ordinary key such as `command` is no sign of a secret, and its value is searched anyway.
    let is_one_word = name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    if is_one_word && !search::has_cue(name) { None } else { kind_when_assigned(name, value) }
}

/// Searches the text `name: value` for a secret that is the whole value, and returns its kind.
pub(super) fn kind_when_assigned(name: &str, value: &Value) -> Option<&'static str> {
    let name = text::visible(text::tail(name, 64));
    let opening = match value {
        Value::String(text) => Value::from(text::visible(text::head(text, 256))).to_string(),
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    let is_whole_value = |secret: &Secret| {
        (name.len()..name.len() + 16).contains(&secret.range.start) && !opening.contains(MARK)
    };
    let secret = search::find(&format!("{name}: {opening}")).into_iter().find(is_whole_value)?;
    search::find(&opening).is_empty().then_some(secret.kind)
}

/// Finds secrets in a JSON list that is a command line, such as `["mysql", "-px"]`. Returns each
/// secret with the index of the item that contains it.
pub fn in_command(items: &[Value]) -> Vec<(usize, Secret)> {
    let is_word = |item: &&str| item.len() <= 256 && !item.contains(char::is_whitespace);
    let words: Vec<_> =
        items.iter().map(|item| item.as_str().filter(is_word).unwrap_or("_")).collect();
    if !words.iter().any(|word| word.starts_with('-') || *word == "set") {
        return Vec::new();
    }
    let mut starts = vec![0];
    for word in &words {
        starts.push(starts[starts.len() - 1] + word.len() + 1);
    }
    let line = words.join(" ");
    let in_item = |secret: Secret| {
        let at = starts.partition_point(|&start| start <= secret.range.start) - 1;
        let range = secret.range.start - starts[at]..secret.range.end - starts[at];
        let is_inside = items[at].as_str() == Some(words[at]) && range.end <= words[at].len();
        is_inside.then_some((at, Secret { range, ..secret }))
    };
    secret::merge(&line, search::find(&line)).into_iter().filter_map(in_item).collect()
}

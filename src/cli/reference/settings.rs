//! Writes the reference page of the settings, from the schema of the types that read them.

use serde_json::Value;

use super::{Blocks, prose, table};
use crate::base::Result;
use crate::base::document::Document;
use crate::quality::check::SchemaKind;
use crate::store::config;

pub fn page() -> Result<Blocks> {
    let schema = SchemaKind::Config.schema();
    let usual = usual_values()?;
    let mut page = vec![
        "# Settings".into(),
        format!(
            "Settings are the front matter of `{}`, where `a.b` is the key `b` under `a`. Only\n\
             `format` is required. `penta check` validates the file, and editors can use its\n\
             [JSON Schema](../schemas/config.json).",
            config::PATH
        ),
    ];
    for (name, section) in properties(&schema) {
        let mut rows = rows(name, section, &usual[name]);
        let mut about = None;
        if section["properties"].is_object() {
            about = section["description"].as_str().map(prose);
            rows.retain(|[key, ..]| key.trim_matches('`') != name);
        }
        page.push(format!("## {name}"));
        page.extend(about);
        page.push(table(["Key", "Type", "Default", "Meaning"], rows));
    }
    Ok(page)
}

/// Reads the defaults from the listing of settings that `penta init` writes. The listing has
/// defaults that a schema cannot show, such as the thresholds that an agent can override.
fn usual_values() -> Result<Value> {
    let listing = config::TEMPLATE.split("```").nth(1).unwrap_or_default();
    let as_front_matter = format!("---{}---\n", listing.trim_start_matches("yaml"));
    Document::parse(config::PATH, as_front_matter)?.data()
}

/// Returns the table rows for a setting and the settings under it. A key that only groups other
/// keys, and has no description, gets no row.
fn rows(key: &str, schema: &Value, usual: &Value) -> Vec<[String; 4]> {
    let is_group = schema["properties"].is_object();
    let default = [&schema["default"], usual].into_iter().find(|it| !it.is_null() && !is_group);
    let default = default.map(|it| it.as_str().map_or_else(|| yaml(it), str::to_owned));
    let default = default.map(|text| format!("`{text}`")).unwrap_or_default();
    let own = [format!("`{key}`"), kind(schema), default, meaning(schema)];
    let mut all = Vec::from_iter((!is_group || !own[3].is_empty()).then_some(own));
    for (key, holder) in [
        (key.to_owned(), schema),
        (format!("{key}.NAME"), &schema["additionalProperties"]),
        (format!("{key}[]"), &schema["items"]),
    ] {
        for (name, inner) in properties(holder) {
            all.extend(rows(&format!("{key}.{name}"), inner, &usual[name]));
        }
    }
    all
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

/// Lists the alternatives of a schema, of which a value has to fit one.
fn choices(schema: &Value) -> impl Iterator<Item = &Value> {
    [&schema["oneOf"], &schema["anyOf"]].into_iter().filter_map(Value::as_array).flatten()
}

fn kind(schema: &Value) -> String {
    let words = schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]);
    let words = words.filter_map(Value::as_str).map(|word| format!("`{word}`"));
    let either: Vec<_> =
        words.chain(choices(schema).map(kind)).filter(|it| !it.is_empty()).collect();
    // In a list of types, null comes last, and means the same as leaving the key out.
    match schema["type"].get(0).unwrap_or(&schema["type"]).as_str() {
        _ if !either.is_empty() => either.join(" or "),
        Some("array") => format!("list of {}", kind(&schema["items"]).replace("map", "maps")),
        Some("object") => "map".into(),
        Some("string") => "text".into(),
        Some("null") | None => String::new(),
        Some(name) => name.into(),
    }
}

/// Returns the description of a setting, followed by that of each value that it may take.
fn meaning(schema: &Value) -> String {
    let own = schema["description"].as_str().map(|text| match schema["const"].as_str() {
        Some(word) => format!("`{word}`: {text}"),
        None => text.to_owned(),
    });
    own.into_iter().chain(choices(schema).map(meaning)).collect::<Vec<_>>().join(" ")
}

/// Formats a value as YAML. JSON is valid YAML, and reads better with a space after each comma.
fn yaml(value: &Value) -> String {
    value.to_string().replace("\",\"", "\", \"")
}

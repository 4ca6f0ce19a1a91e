//! Generates JSON Schemas of front matter from the types that read it. Editors use the schemas, and
//! the rules learn from them which keys exist.

use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use super::RULES;
use crate::knowledge::case::CaseFile;
use crate::knowledge::memory::{About, AgentFile};
use crate::knowledge::skill::{MAX_NAME, Suggestion};
use crate::store::config::{Config, FORMAT};

/// A kind of front matter whose JSON Schema `penta check --schema` can print.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum SchemaKind {
    Config,
    Agent,
    Note,
    Suggestion,
    Skill,
    Case,
}

/// A skill's front matter, by the Agent Skills specification. Hosts add keys of their own.
#[derive(JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[expect(dead_code, reason = "skills are read loosely, so only this type's schema is used")]
struct Skill {
    /// Lowercase letters, digits and single hyphens. The same as the folder's name.
    #[schemars(length(min = 1, max = MAX_NAME))]
    name: String,
    /// What the skill does, and when to use it.
    #[schemars(length(min = 1, max = MAX_DESCRIPTION))]
    description: String,
    license: Option<String>,
    /// What the skill needs of its environment.
    #[schemars(length(min = 1, max = MAX_COMPATIBILITY))]
    compatibility: Option<String>,
    metadata: Option<BTreeMap<String, Value>>,
    /// The tools that need no approval, separated by spaces. Some hosts take a list.
    allowed_tools: Option<Value>,
}

/// The most characters that the Agent Skills specification allows in a skill's `description`.
pub const MAX_DESCRIPTION: usize = 1024;
/// The most characters that the Agent Skills specification allows in a skill's `compatibility`.
pub const MAX_COMPATIBILITY: usize = 500;

impl SchemaKind {
    pub fn schema(self) -> Value {
        match self {
            Self::Config => config(),
            Self::Agent => generate::<AgentFile>(settings()),
            Self::Note => generate::<About>(settings()),
            Self::Suggestion => generate::<Suggestion>(closed()),
            Self::Case => generate::<CaseFile>(closed()),
            Self::Skill => generate::<Skill>(settings()),
        }
    }
}

/// Lists the keys that a schema allows at the same level as a dotted key, such as `gepa.min_runs`.
pub fn keys_beside<'s>(schema: &'s Value, key: &str) -> Vec<&'s str> {
    let parents = key.rsplit_once('.').into_iter().flat_map(|(parents, _)| parents.split('.'));
    let parent = parents.fold(schema, |schema, name| {
        let ways = [&schema["properties"][name], &schema["additionalProperties"], &schema["items"]];
        let inner = ways.into_iter().find(|inner| inner.is_object()).unwrap_or(schema);
        // The schema of an optional value is `anyOf` the value's own schema and null.
        inner["anyOf"].get(0).unwrap_or(inner)
    });
    parent["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect()
}

/// Generates the schema of the settings, and adds the constraints that [`Config`] checks in code
/// and that its types therefore do not show.
fn config() -> Value {
    let mut schema = generate::<Config>(closed());
    for section in schema["properties"].as_object_mut().into_iter().flat_map(|it| it.values_mut()) {
        // A section whose keys are all commented out is null.
        if let Some(kind) = section.get_mut("type").filter(|kind| kind.is_string()) {
            *kind = json!([kind, "null"]);
        }
    }
    schema["required"] = json!(["format"]);
    schema["properties"]["format"] = json!({"type": "integer", "minimum": 1, "maximum": FORMAT});
    schema["properties"]["format"]["description"] = "The version of what penta stores.".into();
    let severity = &mut schema["properties"]["check"]["properties"]["severity"];
    let level = std::mem::replace(&mut severity["additionalProperties"], false.into());
    for rule in &RULES {
        severity["properties"][rule.name] = level.clone();
        severity["properties"][rule.name]["description"] = rule.summary.into();
    }
    schema
}

/// Returns the generator's options for JSON Schema draft 7, the newest draft that all common
/// editors know.
fn settings() -> SchemaSettings {
    SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true)
}

/// Returns the generator's options for the kinds of file in which an unknown key is an error.
fn closed() -> SchemaSettings {
    settings().with_transform(RecursiveTransform(|schema: &mut Schema| {
        if schema.get("properties").is_some() {
            schema.insert("additionalProperties".into(), false.into());
        }
    }))
}

fn generate<T: JsonSchema>(settings: SchemaSettings) -> Value {
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

//! What a tool is: a type whose fields are its arguments, and whose comments are what a model reads.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::base::trace::lenient::to_text;
use crate::base::{Error, Result};
use crate::store::project::Project;

pub trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const EFFECT: Effect = Effect::Reads;

    /// Returns a JSON object of bounded size.
    fn call(self, call: &Call<'_>) -> Result<Value>;
}

/// What a host is told, so that it knows when to ask its user first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    Adds,
    Removes,
}

pub struct Call<'a> {
    pub project: &'a Project,
    /// The tenant's name as it was given, which the ids of runs depend on.
    pub user: Option<&'a str>,
}

/// A tool without its type, so that all fit in one list.
#[derive(Clone, Copy)]
pub struct Entry {
    pub name: &'static str,
    pub effect: Effect,
    /// What it does, and the schema of its arguments.
    pub describe: fn() -> (String, Map<String, Value>),
    pub call: fn(Value, &Call<'_>) -> Result<Value>,
}

impl Entry {
    pub const fn of<T: Tool>() -> Self {
        Self { name: T::NAME, effect: T::EFFECT, describe: describe::<T>, call: call::<T> }
    }
}

fn call<T: Tool>(arguments: Value, call: &Call<'_>) -> Result<Value> {
    let tool: T = serde_path_to_error::deserialize(arguments).map_err(|cause| {
        Error::new(format!("`{}` cannot take these arguments: {cause}", T::NAME))
            .hint("correct them by the tool's schema, and call it again")
    })?;
    tool.call(call)
}

/// Hosts pass schemas on to models that know only the plainest JSON Schema, so there is no `$ref`.
fn describe<T: Tool>() -> (String, Map<String, Value>) {
    let settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(simplify));
    let settings = settings.with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    let description = schema.remove("description").map(to_text).unwrap_or_default();
    (description, std::mem::take(schema.ensure_object()))
}

fn simplify(schema: &mut Schema) {
    // Rust's number formats, such as `uint`, make validators warn.
    schema.remove("format");
    if let Some(Value::String(comment)) = schema.get_mut("description") {
        *comment = comment.replace('\n', " ");
    }
}

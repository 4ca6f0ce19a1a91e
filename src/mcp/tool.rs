//! Defines what an MCP tool provides, and derives a tool's description and schema from its type.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::base::trace::lenient::to_text;
use crate::base::{Error, Result};
use crate::store::project::Project;

/// An MCP tool. The type's fields are the tool's arguments, and its doc comments are the
/// descriptions that a model reads.
pub trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const EFFECT: Effect = Effect::Reads;
    /// Whether the tool may read archived runs, so that every run that is due is archived first.
    const READS_RUNS: bool = true;

    /// Runs the tool, and returns its result as a JSON object of limited size.
    fn call(self, call: &Call<'_>) -> Result<Value>;
}

/// Whether a tool only reads data, adds or changes it, or removes it. Hosts use this to decide when
/// to ask the user first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    Adds,
    Removes,
}

/// The project that a tool call works on, and the tenant that the call is made for.
pub struct Call<'a> {
    pub project: &'a Project,
    /// The name of the tenant that the server was started for, if any. It is kept exactly as it was
    /// given, since the ids of recorded runs are derived from it.
    pub user: Option<&'a str>,
}

/// An MCP tool with its type erased, so that all the tools fit in one array.
#[derive(Clone, Copy)]
pub struct ToolEntry {
    pub name: &'static str,
    pub effect: Effect,
    pub reads_runs: bool,
    /// Returns the tool's description and the JSON Schema of its arguments.
    pub describe: fn() -> (String, Map<String, Value>),
    pub call: fn(Value, &Call<'_>) -> Result<Value>,
}

impl ToolEntry {
    pub const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            effect: T::EFFECT,
            reads_runs: T::READS_RUNS,
            describe: describe::<T>,
            call: call::<T>,
        }
    }
}

fn call<T: Tool>(arguments: Value, call: &Call<'_>) -> Result<Value> {
    let tool: T = serde_path_to_error::deserialize(arguments).map_err(|cause| {
        Error::new(format!("`{}` cannot take these arguments: {cause}", T::NAME))
            .hint("correct them by the tool's schema, and call it again")
    })?;
    tool.call(call)
}

/// Derives a tool's description and argument schema from its type. The schema has no `$ref`, since
/// hosts pass it on to models that know only the plainest JSON Schema.
fn describe<T: Tool>() -> (String, Map<String, Value>) {
    let settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(simplify));
    let settings = settings.with(|it| {
        it.inline_subschemas = true;
        it.meta_schema = None;
    });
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

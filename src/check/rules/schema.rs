//! The front matter has the keys that its file needs, with values of the right type.

use serde::de::DeserializeOwned;

use super::{Context, Problems, Rule, Severity, Subject};
use crate::check::Role;
use crate::config::Config;
use crate::document::Document;
use crate::kit::{Error, Result, text};
use crate::memory::AgentFile;
use crate::skill::{Shelf, Suggestion};

pub const RULE: Rule = Rule { name: "schema", check };

fn check(subject: &Subject, _: &Context<'_>) -> Result<Problems> {
    let unknown_keys = match (&subject.role, subject.well_formed(), &subject.document) {
        (Role::Skill, _, Ok(file)) => Ok(lacking_in_skill(file)),
        (Role::Config, Some(file), _) => Config::parse(file).map(|(_, warnings)| warnings),
        (Role::Agent(agent), Some(file), _) => {
            typed(file, agent.as_str(), |data: &AgentFile| data.id.as_ref().map(|id| id.as_str()))
        }
        (Role::Suggestion, Some(file), _) => {
            let name = Shelf::of(file.path()).map_or("", |(_, name)| name);
            typed(file, name, |data: &Suggestion| Some(data.id.as_str()))
        }
        _ => Ok(Vec::new()),
    };
    Ok(match unknown_keys {
        Ok(warnings) => warnings.into_iter().map(|warning| (Severity::Warning, warning)).collect(),
        Err(error) => vec![(subject.role.severity(), error)],
    })
}

/// Reads the file as a `T` whose id is `name`, and returns a warning for each unknown key.
fn typed<T: DeserializeOwned>(
    file: &Document,
    name: &str,
    id: fn(&T) -> Option<&str>,
) -> Result<Vec<Error>> {
    let (data, unknown) = file.data_and_unknown_keys::<T>()?;
    if let Some(id) = id(&data).filter(|id| *id != name) {
        let message = format!(
            "the id is {}, and the file is named for {}",
            text::code(id, 80),
            text::code(name, 80)
        );
        return Err(file.error_at("id", message).hint("change one to match the other"));
    }
    Ok(unknown
        .iter()
        .map(|key| {
            file.error_at(key, format!("penta does not use the key {}", text::code(key, 80)))
        })
        .collect())
}

fn lacking_in_skill(file: &Document) -> Vec<Error> {
    let fields = file.loose_fields();
    let lacking = ["name", "description"]
        .into_iter()
        .filter(|key| fields.get(*key).is_none_or(|value| value.is_null()));
    let warn = |key| {
        let message = format!("this skill has no `{key}`, which hosts use to offer it");
        match fields.keys().find(|typed| *typed != key && text::nearest(typed, [key]).is_some()) {
            Some(typed) => {
                file.error_at(typed, message).hint(format!("did you mean `{key}` for `{typed}`?"))
            }
            None => file
                .error_at(key, message)
                .hint(format!("add a line `{key}: ...` to its front matter")),
        }
    };
    lacking.map(warn).collect()
}

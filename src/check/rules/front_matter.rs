//! The file can be read, and its front matter is closed and is YAML.

use super::{Context, Problems, Rule, Severity, Subject};
use crate::check::Role;
use crate::kit::{Error, Result};

pub const RULE: Rule = Rule { name: "front-matter", check };

fn check(subject: &Subject, _: &Context<'_>) -> Result<Problems> {
    let file = match &subject.document {
        Ok(file) => file,
        Err(error) => return Ok(vec![(Severity::Error, error.clone())]),
    };
    let is_skill = subject.role == Role::Skill;
    Ok(match file.fields() {
        // Hosts read a skill's front matter line by line where it is not strict YAML.
        Err(error) => vec![(if is_skill { Severity::Warning } else { Severity::Error }, error)],
        Ok(_) if is_skill && !file.is_plainly_fenced() => {
            let warning =
                Error::new("some tools will not find this front matter").at(file.path(), 1);
            vec![(
                Severity::Warning,
                warning.hint(
                    "open and close it with `---`, with no byte order mark or blank line before",
                ),
            )]
        }
        Ok(_) => Vec::new(),
    })
}

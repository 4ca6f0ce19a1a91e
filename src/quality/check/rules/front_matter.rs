//! Checks that a file can be read, and that its front matter is closed and is valid YAML.

use super::{Check, Rule, Subject};
use crate::base::{Diagnostic, Error, Severity};
use crate::quality::check::Role;
use crate::store::config::Config;

pub const RULE: Rule = Rule {
    name: "front-matter",
    summary: "The file is UTF-8, and its front matter is closed and is YAML",
    explanation: "penta cannot use a file of its own whose front matter it cannot read. Hosts are \
        more forgiving, so in your skills, agent definitions and wiki this is a warning, and the \
        keys are read line by line as hosts do. A wiki page may have no front matter, or open \
        with a `---` rule. A file that cannot be read as text at all is an error anywhere, since \
        no rule could look for secrets in it.",
    bad: &[("skills/sql/SKILL.md", "---\nname: sql\ndescription: Use when: a query fails\n---\n")],
    good: &[(
        "skills/sql/SKILL.md",
        "---\nname: sql\ndescription: 'Use when: a query fails'\n---\n",
    )],
    check: Check::File(check),
};

fn check(subject: &Subject, _: &Config) -> Vec<Diagnostic> {
    let Some(file) = subject.fenced() else {
        let placed = |fault: &Error| fault.clone().at(&subject.path, fault.line().unwrap_or(1));
        let severity = if subject.is_unchecked { Severity::Error } else { subject.role.severity() };
        return subject
            .fault
            .iter()
            .map(|fault| Diagnostic::new(RULE.name, severity, placed(fault)))
            .collect();
    };
    let is_for_hosts = matches!(subject.role, Role::Skill | Role::Definition);
    match file.strict_fields() {
        Err(error) => {
            vec![subject.diagnostic(RULE.name, error.clone()).with_repair(file.quoted_values())]
        }
        Ok(fields) if is_for_hosts && !fields.is_empty() && !file.is_plainly_fenced() => {
            let error = Error::new("some tools will not find this front matter")
                .at(file.path(), 1)
                .hint("open and close it with `---`, with no byte order mark or blank line before");
            vec![Diagnostic::warning(RULE.name, error).with_repair(file.plain_fences())]
        }
        Ok(_) => Vec::new(),
    }
}

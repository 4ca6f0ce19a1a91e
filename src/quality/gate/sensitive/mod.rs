//! Finds the operations in a task or a deliverable that only a person may allow, such as dropping a
//! table.
//!
//! [`Search`] is the entry point. `orders` reads the words of a task. `shell` finds commands and
//! matches them with `rule` against `commands.txt`, `sql` finds statements, and `calls` finds
//! library calls. `paths` judges the paths that they work on.

mod calls;
mod orders;
mod paths;
mod rule;
mod shell;
mod sql;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Class;
use super::deliverable::{Deliverable, Part};
use crate::base::document::carriage_returns::as_line_feeds;
use crate::base::text;
use crate::store::project::Project;

/// The reason that is recorded for work which was submitted as sensitive.
pub const DECLARED: &str = "as declared";
/// The most sensitive operations that are named for one deliverable.
const MAX_NAMED: usize = 5;

/// The kind of text that is searched for sensitive operations.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Syntax {
    Prose,
    Sql,
    Code,
    /// The text is test code, in which emptying a table is routine.
    Test,
}

/// The search for operations that only a person may allow, such as dropping a table. It uses
/// built-in patterns and the project's own.
pub struct Search {
    /// The project's own patterns for operations that only a person may allow, from
    /// `gate.sensitive`.
    pub project_patterns: Vec<Regex>,
}

impl Search {
    /// Names the first few sensitive operations in a deliverable and its task, with secrets
    /// redacted so that the journal can store them.
    pub fn in_deliverable(
        &self,
        project: &Project,
        work: &Deliverable,
        class: Class,
    ) -> Vec<String> {
        let in_parts = work.parts.iter().flat_map(|part| self.in_part(part));
        let mut named = Vec::new();
        for found in self.in_task(&work.task, class).into_iter().chain(in_parts) {
            let name = name(project, &found);
            if !named.contains(&name) {
                named.push(name);
            }
            if named.len() == MAX_NAMED {
                break;
            }
        }
        named
    }

    /// Lists the sensitive operations that a task asks for or spells out.
    pub fn in_task(&self, task: &str, class: Class) -> Vec<String> {
        let order = orders::find(task, class).map(str::to_owned);
        order
            .into_iter()
            .chain(self.by_project_patterns(task))
            .chain(find(task, Syntax::Prose))
            .collect()
    }

    /// Lists the sensitive operations that one part of a deliverable has, and did not have before
    /// it was changed. Whole texts are compared, since changing one line of a statement can make it
    /// destructive.
    pub fn in_part(&self, part: &Part) -> Vec<String> {
        let syntax = match part.extension().as_deref() {
            Some("sql" | "psql" | "ddl" | "cql") => Syntax::Sql,
            _ if part.is_prose() => Syntax::Prose,
            _ if part.path.as_deref().is_some_and(paths::is_test) => Syntax::Test,
            _ => Syntax::Code,
        };
        let now = part.text.as_deref().unwrap_or_default();
        let added = part.added();
        let mut found = find(now, syntax);
        if let Some(before) = part.before.as_ref().filter(|_| !found.is_empty()) {
            for old in find(before, syntax) {
                if let Some(at) = found.iter().position(|new| *new == old) {
                    found.remove(at);
                }
            }
        }
        let is_patch = part.before.is_none() && added != now;
        if is_patch {
            found.extend(find(&added, Syntax::Code));
        }
        found.extend(self.by_project_patterns(if part.before.is_some() { &added } else { now }));
        found
    }

    fn by_project_patterns(&self, text: &str) -> Vec<String> {
        self.project_patterns
            .iter()
            .filter_map(|it| Some(it.find(text)?.as_str().to_owned()))
            .collect()
    }
}

/// Returns the words by which the journal names a sensitive operation, with secrets redacted.
pub fn name(project: &Project, operation: &str) -> String {
    text::code(&project.redactor().text(operation), 60)
}

/// Returns the reason why work needs a person's approval when another gate, with the given id,
/// still holds the same work or has denied it.
pub fn withheld_by(gate: &str) -> String {
    format!("gate {gate} holds or has denied this work")
}

/// Lists the destructive commands, statements and calls in a text.
fn find(text: &str, syntax: Syntax) -> Vec<String> {
    static CONTINUATION: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"\\\n| [`^]\n"));
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"(?m)^[ \t]*(?:#|//|-- ).*$"));
    let text = as_line_feeds(text);
    let text = text::visible(&text);
    let text = COMMENT.replace_all(&text, "");
    let joined = |found: &Captures<'_>| if found[0].starts_with(' ') { " " } else { "" };
    let mut text = CONTINUATION.replace_all(&text, joined).into_owned();
    if syntax == Syntax::Prose {
        text = instructions(&text);
    }
    let mut found = shell::find(&text);
    found.extend(sql::find(&text, syntax == Syntax::Sql));
    found.extend(calls::find(&text));
    if syntax != Syntax::Test {
        found.extend(calls::on_tables(&text));
    }
    found
}

/// Rewrites prose so that it can be searched like code. Code blocks stay as they are. Elsewhere
/// each sentence gets a line of its own, and a warning such as "never run …" is left out.
fn instructions(prose: &str) -> String {
    static WARNING: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?i)(?:\b(?:never|don['’]t|(?:do|did|must|should) not|avoid|instead of)\s|不要|禁止|切勿)[^;&|,，。]*",
        )
    });
    static APOSTROPHE: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"(\p{L})'(s|t|d|m|ll|re|ve)\b"));
    static SENTENCE_END: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"([\w`])[.!?](?: |$)"));
    let unless_reminder = |found: &Captures<'_>| {
        if found[0].contains("forget") { found[0].to_owned() } else { String::new() }
    };
    let (mut is_in_code, mut lines) = (false, Vec::new());
    for line in prose.lines() {
        let is_fence = ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        is_in_code ^= is_fence;
        if is_in_code || is_fence {
            lines.push(line.to_owned());
            continue;
        }
        // The full stop stays, since it tells a sentence from a statement of SQL.
        for sentence in SENTENCE_END.replace_all(line, "$1.\n").lines() {
            let sentence = WARNING.replace_all(sentence, unless_reminder);
            lines.push(APOSTROPHE.replace_all(&sentence, "$1$2").into_owned());
        }
    }
    lines.join("\n")
}

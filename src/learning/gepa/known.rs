//! Whether a lesson is news. More data can change its words, its agents and its id, so it is
//! known by what it is about.

use serde::Serialize;

use super::desk::Desk;
use super::patterns::{Advice, Lesson, Remedy};
use super::wording::quote;
use crate::base::document::Document;
use crate::base::relevance::gist;
use crate::base::text;
use crate::base::trace::{AgentId, signature};
use crate::knowledge::skill::{self, Kind, Shelf, Suggestion, SuggestionId};
use crate::store::config::Granularity;
use crate::store::project::Project;

/// Files that agents read beside their skills.
pub const INSTRUCTIONS: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

/// Agents that have learned for themselves what an adopted rule tells only others.
#[derive(Debug, PartialEq, Serialize)]
pub struct Unreached {
    pub id: SuggestionId,
    pub path: String,
    pub agents: Vec<AgentId>,
}

pub struct Known<'a> {
    project: &'a Project,
    desk: &'a Desk<'a>,
    pub shelved: Vec<(Shelf, Suggestion)>,
}

impl<'a> Known<'a> {
    pub fn new(project: &'a Project, desk: &'a Desk<'a>) -> Self {
        Self { project, desk, shelved: desk.suggestions() }
    }

    pub fn is_turned_down(&self, lesson: &Lesson) -> bool {
        lesson.ids().any(|id| self.desk.is_turned_down(id))
            || self
                .shelved
                .iter()
                .any(|(shelf, old)| *shelf == Shelf::Rejected && self.is_about(old, lesson))
    }

    /// Whether it is pending, adopted or rejected, or the skill at `target` already says it.
    pub fn includes(&self, lesson: &Lesson, rule: &str, target: &str) -> bool {
        let reaches_them = |old: &Suggestion| {
            old.target == target || lesson.audience.agents.iter().any(|agent| old.is_for(agent))
        };
        // Other agents may need another cure for an error, but the same cure is no news.
        let is_same = |old: &Suggestion| {
            let same_action =
                old.evidence.as_ref().is_some_and(|it| it.action == lesson.evidence.action);
            old.rule == rule || ((same_action || reaches_them(old)) && self.is_about(old, lesson))
        };
        self.desk.holds(lesson.id.as_str())
            || self.is_turned_down(lesson)
            || self.shelved.iter().any(|(_, old)| is_same(old))
            || [target].iter().chain(&INSTRUCTIONS).any(|path| self.is_said_in(path, lesson, rule))
    }

    /// An adopted rule that says this lesson, and the lesson's agents that do not get it.
    pub fn unreached(&self, lesson: &Lesson) -> Option<Unreached> {
        let says_it = |old: &&Suggestion| {
            old.evidence.as_ref().is_some_and(|it| it.action == lesson.evidence.action)
                && self.is_about(old, lesson)
        };
        let adopted = self.shelved.iter().filter(|it| it.0 == Shelf::Applied).map(|it| &it.1);
        let rules: Vec<_> = adopted.filter(says_it).collect();
        let lacks_it = |agent: &&AgentId| !rules.iter().any(|rule| rule.is_for(agent));
        let agents: Vec<_> = lesson.audience.agents.iter().filter(lacks_it).cloned().collect();
        let id = &rules.first().filter(|_| !agents.is_empty())?.id;
        Some(Unreached { id: id.clone(), path: Shelf::Applied.path(id), agents })
    }

    fn is_about(&self, old: &Suggestion, lesson: &Lesson) -> bool {
        let (Some(before), now) = (&old.evidence, &lesson.evidence) else { return false };
        let is_coarse = self.project.config.gepa.granularity == Granularity::Coarse;
        let same_command = before.command == now.command;
        let same_action = before.action == now.action;
        let is_alike = |a: &String, b: &String| quote::fits(a, b) || quote::fits(b, a);
        // A rule that masks a name is about the error under every name.
        let covers =
            |a: &String, b: &String| old.rule.contains(a) && is_alike(a, &signature::of(b));
        let same_error =
            before.errors().any(|a| now.errors().any(|b| is_alike(a, b) || covers(a, b)));
        match (before.measure, now.measure) {
            (Some(_), Some(_)) => same_action,
            (None, None) if old.kind != lesson.kind => false,
            (None, None) if old.kind == Kind::Pitfall => {
                same_action && (same_error || same_command)
            }
            (None, None) if is_coarse => {
                same_error || (same_command && same_action && !now.action.is_empty())
            }
            (None, None) => same_error && (same_command || before.command.is_empty()),
            _ => false,
        }
    }

    fn is_said_in(&self, path: &str, lesson: &Lesson, rule: &str) -> bool {
        let Ok(Some(file)) = Document::read(self.desk.reviewed_files(), path) else { return false };
        file.body().contains(rule)
            || lesson.ids().any(|id| file.body().contains(&skill::marker(id)))
            || file
                .passages()
                .iter()
                .any(|it| says(&it.standing_alone(it.heading.as_deref()), lesson))
    }
}

/// The command or option that a lesson advises. A step has all its subcommands, since `npx prisma
/// studio` is not `npx prisma generate`.
fn advised(Lesson { advice, evidence, .. }: &Lesson) -> String {
    let Advice::Recover { remedy: Remedy::Steps { commands, .. }, .. } = advice else {
        return evidence.action.clone();
    };
    let rest = commands.iter().find_map(|it| it.strip_prefix(&evidence.action)).unwrap_or_default();
    let is_plain = |word: &&str| word.starts_with(|c: char| c.is_ascii_lowercase());
    let words =
        [evidence.action.as_str()].into_iter().chain(rest.split_whitespace().take_while(is_plain));
    Vec::from_iter(words).join(" ")
}

/// Whether a person's passage names both the advice and what it is for.
fn says(passage: &str, lesson: &Lesson) -> bool {
    let Lesson { evidence, kind, .. } = lesson;
    let (action, command) = (&advised(lesson), &evidence.command);
    let (words, terms) = (text::line(passage, usize::MAX).to_lowercase(), gist(passage));
    let names = |name: &str| {
        let is_apart = |c: Option<char>| c.is_none_or(|c| !c.is_ascii_alphanumeric());
        let stands_alone = |(at, found): (usize, &str)| {
            is_apart(words[..at].chars().last())
                && is_apart(words[at + found.len()..].chars().next())
        };
        !name.is_empty() && words.match_indices(&name.to_lowercase()).any(stands_alone)
    };
    let has_any = |signs: &[&str]| signs.iter().any(|sign| words.contains(sign));
    let describes = |error: &String| {
        let asked = gist(error);
        !asked.is_empty() && 2 * asked.intersection(&terms).count() > asked.len()
    };
    let is_about_it = names(command) || evidence.errors().any(describes);
    let is_about_repeating = has_any(&["repeat", "retry", "re-run", "rerun", "重复", "重试"]);
    match (action.as_str(), kind) {
        ("", Kind::Pitfall) => {
            is_about_repeating && has_any(&["unchanged", "same", "identical", "原样", "相同"])
        }
        ("", _) => is_about_repeating && is_about_it,
        _ => names(action) && (is_about_it || (command.is_empty() && evidence.error.is_empty())),
    }
}

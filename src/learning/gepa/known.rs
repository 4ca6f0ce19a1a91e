//! Decides whether a mined lesson is new. More runs can change a lesson's words, agents and id, so
//! lessons are compared by what they are about.

use std::cell::OnceCell;

use serde::Serialize;

use super::patterns::{Advice, Lesson, Remedy};
use super::suggestions::Suggestions;
use super::wording::quote;
use crate::base::document::Document;
use crate::base::trace::response::Response;
use crate::base::trace::{AgentId, signature};
use crate::hosts::agent_files::ROOT_INSTRUCTIONS;
use crate::knowledge::skill::{self, Kind, Suggestion, SuggestionId, SuggestionState};
use crate::learning::topics::guidance::{Guidance, Takeaway, Teaching};
use crate::store::config::Granularity;
use crate::store::project::Project;

/// The instruction files that agents read beside their skills.
pub const INSTRUCTIONS: [&str; 2] = ROOT_INSTRUCTIONS;

/// An adopted rule, with the agents whose runs teach the same lesson but who are not given that
/// rule.
#[derive(Debug, PartialEq, Serialize)]
pub struct Unreached {
    pub id: SuggestionId,
    pub path: String,
    pub agents: Vec<AgentId>,
}

/// A lesson that is not suggested because an instruction file or a skill already says it.
#[derive(Debug, PartialEq, Serialize)]
pub struct Said {
    pub rule: String,
    /// The `path:line` that says the lesson.
    pub already_said: String,
}

/// The suggestions and skills that a mined lesson is compared with, to see whether it is new.
pub struct Known<'a> {
    project: &'a Project,
    suggestions: &'a Suggestions<'a>,
    pub on_file: Vec<(SuggestionState, Suggestion)>,
    /// The reviewed instruction files and skills, which are read when they are first needed.
    guidance: OnceCell<Guidance>,
}

impl<'a> Known<'a> {
    pub fn new(project: &'a Project, suggestions: &'a Suggestions<'a>) -> Self {
        Self { project, suggestions, on_file: suggestions.list(), guidance: OnceCell::new() }
    }

    /// Tells whether a lesson, or a suggestion about the same thing, has been rejected.
    pub fn is_rejected(&self, lesson: &Lesson) -> bool {
        lesson.ids().any(|id| self.suggestions.is_rejected(id))
            || self.on_file.iter().any(|(state, old)| {
                *state == SuggestionState::Rejected && self.is_about(old, lesson)
            })
    }

    /// Tells whether a lesson is already pending, adopted or rejected, or is already stated in the
    /// skill at `target` or in an instruction file.
    pub fn includes(&self, lesson: &Lesson, rule: &str, target: &str) -> bool {
        let reaches_them = |old: &Suggestion| {
            old.target == target || lesson.audience.agents.iter().any(|agent| old.is_for(agent))
        };
        // Other agents may need a different cure for the same error, but the same cure is not new.
        let is_same = |old: &Suggestion| {
            let same_action =
                old.evidence.as_ref().is_some_and(|it| it.action == lesson.evidence.action);
            old.rule == rule || ((same_action || reaches_them(old)) && self.is_about(old, lesson))
        };
        self.suggestions.contains(lesson.id.as_str())
            || self.is_rejected(lesson)
            || self.on_file.iter().any(|(_, old)| is_same(old))
            || self.said_at(lesson, rule, target).is_some()
    }

    /// Finds an adopted rule that states a lesson, if some of the lesson's agents do not get that
    /// rule.
    pub fn unreached(&self, lesson: &Lesson) -> Option<Unreached> {
        let says_it = |old: &&Suggestion| {
            old.evidence.as_ref().is_some_and(|it| it.action == lesson.evidence.action)
                && self.is_about(old, lesson)
        };
        let adopted = self
            .on_file
            .iter()
            .filter(|(state, _)| *state == SuggestionState::Applied)
            .map(|(_, rule)| rule);
        let rules: Vec<_> = adopted.filter(says_it).collect();
        let lacks_it = |agent: &&AgentId| !rules.iter().any(|rule| rule.is_for(agent));
        let agents: Vec<_> = lesson.audience.agents.iter().filter(lacks_it).cloned().collect();
        let id = &rules.first().filter(|_| !agents.is_empty())?.id;
        Some(Unreached { id: id.clone(), path: SuggestionState::Applied.path(id), agents })
    }

    /// Tells whether an existing suggestion and a lesson are about the same error or habit.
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

    /// Finds the line of the skill at `target`, or of an instruction file, that already says a
    /// lesson. Other skills do not count, since the lesson's agents may not be given them.
    pub fn said_at(&self, lesson: &Lesson, rule: &str, target: &str) -> Option<Said> {
        let is_skill =
            |path: &str| path.ends_with("/SKILL.md") || self.project.config.skills.matches(path);
        let is_read = |path: &str| path == target || !is_skill(path);
        let mut files = [target].into_iter().chain(INSTRUCTIONS);
        let already_said = files
            .find_map(|path| self.rule_in(path, lesson, rule))
            .or_else(|| self.guidance().saying(&teaching(lesson), is_read))?;
        Some(Said { rule: rule.to_owned(), already_said })
    }

    /// Finds a lesson's own rule in a file, by its words or by its marker, as `path:line`.
    fn rule_in(&self, path: &str, lesson: &Lesson, rule: &str) -> Option<String> {
        let file = Document::read(self.suggestions.reviewed_files(), path).ok()??;
        let marked = || lesson.ids().find_map(|id| file.text().find(&skill::marker(id)));
        let offset = file.text().find(rule).or_else(marked)?;
        Some(format!("{path}:{}", file.line_at(offset)))
    }

    fn guidance(&self) -> &Guidance {
        self.guidance.get_or_init(|| {
            let read = Guidance::read(self.project, self.suggestions.reviewed_files());
            self.project.or_warn(read).unwrap_or_default()
        })
    }
}

/// Returns the command or option that a lesson advises. A command keeps all its subcommands, since
/// `npx prisma studio` is not `npx prisma generate`.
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

/// Describes what a lesson teaches, for comparing it with what people wrote.
fn teaching(lesson: &Lesson) -> Teaching<'_> {
    let Lesson { evidence, kind, advice, .. } = lesson;
    let takeaway = match (advised(lesson), kind, advice) {
        (action, Kind::Pitfall, _) if action.is_empty() => Takeaway::NeverRepeat,
        (action, ..) if action.is_empty() => Takeaway::Retry,
        (action, Kind::Pitfall, _)
        | (
            action,
            _,
            Advice::Recover {
                remedy: Remedy::Change(Response::Without(_) | Response::Unwrapped(_)),
                ..
            },
        ) => Takeaway::Avoid(action),
        (action, ..) => Takeaway::Use(action),
    };
    let errors = evidence.errors().map(String::as_str).filter(|it| !it.is_empty()).collect();
    Teaching { takeaway, command: &evidence.command, errors }
}

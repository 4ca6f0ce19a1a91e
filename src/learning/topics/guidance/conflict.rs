//! Turns a topic into a conflict when the history contradicts a line of an instruction file.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::attempts::{self, MIN_CONVERSATIONS, Position, Suspect};
use super::directive::{self, Directive, Target};
use super::line::{self, Form};
use super::{Guidance, departure, gone, tone, usage};
use crate::base::text;
use crate::learning::topics::cure::{Absent, Cure, Fix, Sort};
use crate::learning::topics::failure::{Class, Failure};
use crate::learning::topics::{Contradicted, History, Kind, Occurrence, Subject, Topic, TopicId};

/// The factor that raises a topic's score if it shows a line of an instruction file to be wrong. A
/// wrong line sends every agent into the failure, and takes only one edit to correct.
const WEIGHT: f64 = 1.5;
/// The fewest conversations in which a file that the instructions name must be reported missing for
/// a correction to be recommended, since agents also guess at paths.
const STRONG_FOR_A_FILE: usize = 3;
/// The most characters of a command that are quoted in the title of a topic about a wrong line of
/// an instruction file.
const MAX_COMMAND: usize = 60;
/// The most characters in the title of a topic about a wrong line of an instruction file.
const MAX_TITLE: usize = 300;

/// Finds the lines of instruction files that past runs contradict, and marks the topic that shows
/// each contradiction as a conflict.
pub fn mark(guidance: &Guidance, topics: &mut Vec<Topic>, history: &History) {
    let mut suspects = attempts::suspects(&guidance.lines, history);
    // Of two directives that explain the same calls, the more exact one is the line to change.
    suspects
        .sort_by_key(|it| (Reverse(it.failures.len()), Reverse(it.directive.target.words().len())));
    let mut explained = BTreeSet::new();
    for suspect in suspects.iter().filter(|it| !guidance.has_file(&it.directive.target)) {
        let Some(reports) = gone::reports(suspect, history) else { continue };
        if !reports.iter().any(|(at, _)| explained.contains(at)) {
            explained.extend(reports.iter().map(|(at, _)| *at));
            mark_gone(suspect, &suspects, &reports, topics, history);
        }
    }
    for topic in topics.iter_mut().filter(|topic| topic.kind != Kind::Conflict) {
        match &topic.subject {
            Subject::Failure(failure) if may_be_due_to_a_line(failure.class) => {
                mark_moved(&suspects, topic);
                if topic.kind != Kind::Conflict {
                    mark_failing(&suspects, topic, history);
                }
            }
            Subject::Instruction(_) if topic.strong => mark_overruled(guidance, topic),
            _ => {}
        }
    }
}

/// Tells whether a wrong line in an instruction file can cause this class of failure. It cannot
/// cause an outage, or the faults that a compiler or linter finds in the code.
fn may_be_due_to_a_line(class: Class) -> bool {
    !matches!(class, Class::Lint | Class::Format | Class::Code | Class::Outage)
}

/// Records a conflict for a line of an instruction file that names something which calls reported
/// as missing. Those calls get a topic of their own, unless they make up most of an existing
/// failure topic.
fn mark_gone(
    suspect: &Suspect<'_>,
    suspects: &[Suspect<'_>],
    reports: &[(Position, String)],
    topics: &mut Vec<Topic>,
    history: &History,
) {
    let target = &suspect.directive.target;
    let name = gone::name_of(target).unwrap_or_default();
    let is_theirs = |topic: &Topic| {
        let calls = attempts::of_topic(topic);
        let shared = reports.iter().filter(|(at, _)| calls.contains(at)).count();
        topic.kind == Kind::Failure && shared > 0 && 2 * shared >= calls.len().max(reports.len())
    };
    let at = topics.iter().position(is_theirs).unwrap_or_else(|| {
        topics.push(topic_of_reports(name, reports, history));
        topics.len() - 1
    });
    // A program may be named on many lines, and the one to change is the one that agents follow.
    let runs_it = |it: &&Suspect<'_>| match (target, &it.directive.target) {
        (Target::Program(program), Target::Command(words)) => words.contains(program),
        _ => false,
    };
    let directive = &suspects.iter().find(runs_it).unwrap_or(suspect).directive;
    let topic = &mut topics[at];
    let is_file = matches!(target, Target::Path(_));
    let (said, missing) = (text::code(directive.text, MAX_COMMAND), text::code(name, MAX_COMMAND));
    let mut finding = match target {
        Target::Path(_) => format!("points agents to {said}, which does not exist"),
        Target::Program(_) => format!("says to use {said}, but {missing} is not found"),
        _ if directive.text == name => format!("says to use {said}, which does not exist"),
        _ => format!("says to use {said}, but {missing} does not exist"),
    };
    if let Some(cure) = topic.cure.as_ref().and_then(Cure::for_title) {
        finding += &format!("; {cure}");
    }
    contradict(topic, directive, &finding);
    topic.strong = !is_file || topic.sessions >= STRONG_FOR_A_FILE;
}

fn topic_of_reports(name: &str, reports: &[(Position, String)], history: &History) -> Topic {
    let occurrence = |(at, report): &(Position, String)| {
        Occurrence::of_error(at.run, at.call, report.clone(), &at.call_in(history).action.text)
    };
    let error = reports.last().map(|(_, report)| report.clone()).unwrap_or_default();
    let failure = Failure {
        error: error.clone(),
        literal: None,
        command: None,
        class: Class::Usage,
        linter: None,
        rules: Vec::new(),
        messages: BTreeMap::new(),
    };
    let occurrences = reports.iter().rev().map(occurrence).collect();
    let id = TopicId::of(&["missing", name]);
    Topic::new(id, &error, Subject::Failure(failure), occurrences, 1.0, history)
}

/// Marks a topic as a conflict with an instruction file if it is about a file that the instructions
/// name by a wrong path.
fn mark_moved(suspects: &[Suspect<'_>], topic: &mut Topic) {
    let Some(cure) = &topic.cure else { return };
    let Fix::Absent(Absent { sort: Sort::File, name, .. }) = &cure.fix else { return };
    let names_it = |it: &&Directive<'_>| matches!(&it.target, Target::Path(path) if usage::ends_in_path(path, name));
    if let Some(directive) = suspects.iter().map(|it| &it.directive).find(names_it) {
        let said = text::code(directive.text, MAX_COMMAND);
        let finding = format!("points agents to {said}, which does not exist; {}", cure.in_brief());
        contradict(topic, directive, &finding);
    }
}

/// Marks a failure topic as a conflict with an instruction file if its calls fail because they
/// follow a line of that file.
fn mark_failing(suspects: &[Suspect<'_>], topic: &mut Topic, history: &History) {
    let calls = attempts::of_topic(topic);
    let found = suspects.iter().filter_map(|it| Some((it, departure::of(it, &calls, history)?)));
    let most_exact = found.min_by_key(|(it, _)| Reverse(it.directive.target.words().len()));
    let Some((suspect, departure)) = most_exact else { return };
    let mut outcome = format!("that failed {} of {} times", departure.failed, departure.attempts);
    if let Some(program) = &departure.prefixed {
        outcome += &format!(" before {}", text::code(program, MAX_COMMAND));
    }
    // Dropping a prefix goes without saying.
    if departure.prefixed.is_none() {
        let worked = || format!("{} worked", text::code(&departure.instead, MAX_COMMAND));
        outcome +=
            &format!("; {}", topic.cure.as_ref().and_then(Cure::for_title).unwrap_or_else(worked));
    }
    contradict(topic, &suspect.directive, &says_but(&suspect.directive, &outcome));
    topic.strong = true;
}

/// Marks a topic as a conflict with an instruction file if users mostly forbid, in that topic, a
/// command that the file asks for.
fn mark_overruled(guidance: &Guidance, topic: &mut Topic) {
    if !topic.occurrences.iter().any(|it| tone::has_negation(&it.quote)) {
        return;
    }
    let is_overruled = |directive: &Directive<'_>| {
        let (Target::Command(_) | Target::Program(_)) = directive.target else { return false };
        let command = directive.target.words().join(" ");
        let against = topic.occurrences.iter().filter(|it| forbids(&it.quote, &command)).count();
        let is_asked_for = directive.line.form == Form::Code || tone::asks(&directive.line.text);
        is_asked_for && against >= MIN_CONVERSATIONS && 2 * against > topic.occurrences.len()
    };
    if let Some(directive) = guidance.lines.iter().flat_map(directive::in_line).find(is_overruled) {
        contradict(topic, &directive, &says_but(&directive, "people keep forbidding it"));
    }
}

/// Tells whether a person's words forbid a command as a whole. "Do not use git add -A" does not
/// forbid `git`.
fn forbids(words: &str, command: &str) -> bool {
    line::find_names(words, command).into_iter().any(|span| {
        let next = words[span.end..].trim_start_matches(' ');
        let next = next.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next();
        let ends = ["", "here", "in", "anymore", "again", "use", "please", "directly"];
        tone::negates_next(&words[..span.start]) && next.is_none_or(|word| ends.contains(&word))
    })
}

/// Writes "says to use COMMAND, but OBJECTION", for the title of a topic about a wrong line of an
/// instruction file.
fn says_but(directive: &Directive<'_>, objection: &str) -> String {
    format!("says to use {}, but {objection}", text::code(directive.text, MAX_COMMAND))
}

/// Marks a topic as contradicting a line of an instruction file. Its title becomes that line's
/// `path:line`, followed by `finding`.
fn contradict(topic: &mut Topic, directive: &Directive<'_>, finding: &str) {
    let line = directive.line.at(directive.offset());
    let place = line.place();
    topic.title = text::line(&format!("{place} {finding}"), MAX_TITLE);
    topic.kind = Kind::Conflict;
    topic.score = WEIGHT * topic.score.max((topic.sessions.max(1) as f64).log2());
    topic.already_said = Some(place);
    topic.contradicted = Some(Contradicted { line, said: directive.text.to_owned() });
}

impl Guidance {
    /// Tells whether a path or script that an instruction file names exists among the project's
    /// files, even if calls reported it as missing.
    fn has_file(&self, target: &Target) -> bool {
        let (Target::Path(path) | Target::Program(path)) = target else { return false };
        let path = path.trim_start_matches("./");
        let is_it = |file: &String| {
            let folders = file.match_indices('/').map(|(end, _)| &file[..end]);
            file.contains(path) && folders.chain([&**file]).any(|it| usage::ends_in_path(it, path))
        };
        (matches!(target, Target::Path(_)) || target.words()[0].contains('/'))
            && self.files.iter().any(is_it)
    }
}

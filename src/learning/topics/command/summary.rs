//! Turns a routine into a topic, with its occurrences and its weight.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::invocation::Invocation;
use super::routine::{Job, Routine};
use super::usage::conversations_of;
use super::worth::{Assessed, Evidence, Worth};
use super::{ProjectCommand, Purpose, part, title};
use crate::base::trace::action::Effect;
use crate::learning::topics::{Moment, Occurrence, Subject, Topic, TopicId};

/// The lowest ranking weight of a topic about project commands that are worth a rule. It rises to 1
/// with the share of conversations in which agents had to search for the commands.
const STRONG_WEIGHT: f64 = 0.6;
/// The ranking weight of the topic about a project's usual checks, if a rule would save agents
/// nothing. The checks are still worth showing.
const CHECKS_WEIGHT: f64 = 0.5;
/// The ranking weight of a topic about project commands other than the usual checks in the
/// repository's root, if a rule would save agents nothing.
const OTHER_WEIGHT: f64 = 0.25;
/// The ranking weight of a topic about a single, seldom used project command, if a rule would save
/// agents nothing.
const OCCASIONAL_WEIGHT: f64 = 0.15;
/// The fewest conversations in which a seldom used project command must have worked to be listed as
/// a topic.
const MIN_OCCASIONAL: usize = 3;

impl<'a> Evidence<'a> {
    /// Makes a topic from a group of project commands that are run together, unless the group is
    /// not worth listing.
    pub fn topic(&self, routine: &Routine<'a>) -> Option<Topic> {
        let commands: Vec<_> =
            routine.commands.iter().map(|it| self.assess(it, routine.job)).collect();
        let strong = commands.iter().any(|it| it.worth != Worth::Nothing);
        let is_listed = match (routine.job, &routine.commands[..]) {
            (Job::Checks, _) => true,
            (Job::Separate(Purpose::Install) | Job::Occasional(Purpose::Install), _) => strong,
            (Job::Occasional(_), [only]) if only.conversations.len() < MIN_OCCASIONAL => false,
            // A task runner's own subcommands, such as `version`, look like tasks of unknown purpose.
            (Job::Occasional(Purpose::Other), [only]) => {
                strong || only.name.contains(['/', '.', ':']) || only.name.split(' ').count() > 2
            }
            (_, all) => strong || all.iter().any(|it| !it.is_default),
        };
        if !is_listed {
            return None;
        }
        let occurrences = self.occurrences(&commands);
        let conversations = |only_costly: bool| {
            let chosen = occurrences.iter().filter(|it| it.wasted_calls > 0 || !only_costly);
            conversations_of(chosen.map(|it| it.run), self.history).len()
        };
        let costly_share = conversations(true) as f64 / conversations(false) as f64;
        let weight = match routine.job {
            _ if strong => STRONG_WEIGHT + (1.0 - STRONG_WEIGHT) * costly_share,
            Job::Checks if routine.folder.is_empty() => CHECKS_WEIGHT,
            Job::Occasional(_) => OCCASIONAL_WEIGHT,
            _ => OTHER_WEIGHT,
        };
        let mut needed: Vec<_> = commands.iter().filter(|it| it.is_news(&commands)).collect();
        if needed.is_empty() {
            needed = commands.iter().collect();
        }
        let subject = ProjectCommand {
            needed: needed.iter().map(|it| (it.usage.purpose, it.usage.line.clone())).collect(),
            commands: routine.commands.iter().map(|it| (it.purpose, it.line.clone())).collect(),
            before_commit: routine.job == Job::Checks && self.comes_before_commits(routine),
            rests_on: wrong_tries(&commands),
        };
        let title = title::of(routine, &commands, subject.before_commit);
        let subject = Subject::Command(subject);
        let topic = Topic::new(id(routine), &title, subject, occurrences, weight, self.history);
        let is_all_said = commands.iter().all(|it| it.said.is_some() || it.usage.is_default);
        let said = commands.iter().find_map(|it| it.said).filter(|_| is_all_said);
        let already_said = said.map(|line| line.place());
        Some(Topic { strong, already_said, ..topic })
    }

    /// Lists the first use of each of a topic's commands in each run, with the commonest command
    /// lines first. A call that was spent on searching for several of the commands counts as wasted
    /// only once.
    fn occurrences(&self, commands: &[Assessed<'_>]) -> Vec<Occurrence> {
        let mut spent = BTreeMap::<(usize, usize), BTreeSet<usize>>::new();
        for (&run, (call, found)) in commands.iter().flat_map(|it| &it.first_uses) {
            let calls = found.lookups.iter().chain(&found.wrong_tries);
            spent.entry((run, *call)).or_default().extend(calls);
        }
        let mut counted = BTreeSet::new();
        let occurrence = |((run, call), spent): ((usize, usize), BTreeSet<usize>)| {
            let searches: Vec<_> =
                spent.into_iter().filter(|&at| counted.insert((run, at))).collect();
            Occurrence {
                run,
                moment: Moment::Call(call),
                quote: whole_line(&self.invocations[run], call),
                error: None,
                resolved_by: None,
                wasted_calls: searches.len(),
                searches,
            }
        };
        let mut occurrences: Vec<_> = spent.into_iter().map(occurrence).collect();
        let mut counts = HashMap::<String, usize>::new();
        occurrences.iter().for_each(|it| *counts.entry(it.quote.clone()).or_default() += 1);
        occurrences.sort_by_key(|it| (Reverse(counts[&it.quote]), Reverse(it.run)));
        occurrences
    }

    /// Tells whether most runs that use a group of project commands go on to commit with no edit in
    /// between.
    fn comes_before_commits(&self, routine: &Routine<'_>) -> bool {
        let mut uses = BTreeMap::<usize, BTreeSet<usize>>::new();
        for &(run, it) in routine.commands.iter().flat_map(|usage| &usage.uses) {
            uses.entry(run).or_default().insert(it.call);
        }
        let commits = |&(&run, uses): &(&usize, &BTreeSet<usize>)| {
            let mut is_checked = false;
            self.history.runs[run].calls.iter().enumerate().any(|(at, call)| {
                is_checked =
                    (is_checked || uses.contains(&at)) && call.action.effect != Effect::EditsFiles;
                is_checked && call.shell_line.as_ref().is_some_and(|it| it.contains("git commit"))
            })
        };
        uses.iter().filter(commits).count() * 2 > uses.len()
    }
}

/// Lists agents' failed guesses at some project commands, as positions of run and call, if those
/// failures are the only reason for a rule.
fn wrong_tries(commands: &[Assessed<'_>]) -> Vec<(usize, usize)> {
    if commands.iter().any(|it| it.worth == Worth::SavesLooking) {
        return Vec::new();
    }
    let troubled = commands.iter().filter(|it| it.worth == Worth::SavesFailures);
    let runs = troubled.flat_map(|it| &it.first_uses);
    runs.flat_map(|(&run, (_, found))| found.wrong_tries.iter().map(move |&at| (run, at))).collect()
}

/// Joins the build, test and similar commands that one tool call ran into a shell line, with all
/// their arguments.
fn whole_line(all: &[Invocation], call: usize) -> String {
    let from = all.partition_point(|it| it.call < call);
    let mut folder = "";
    let mut lines = Vec::new();
    for it in all[from..].iter().take_while(|it| it.call == call) {
        lines.push(part::line(if it.folder == folder { "" } else { &it.folder }, &it.parts));
        folder = &it.folder;
    }
    lines.join(" && ")
}

/// Derives the id of a topic about project commands from their folder and what they are for, so
/// that the id stays the same when the commands change.
fn id(routine: &Routine<'_>) -> TopicId {
    let job = match (routine.job, &routine.commands[..]) {
        (Job::Occasional(_), [only]) => only.name,
        (Job::Separate(purpose), _) => purpose.verb(),
        _ => "checks",
    };
    TopicId::of(&["command", routine.folder, job])
}

//! Turns a routine into a topic, and judges how much a rule that gives its commands could save.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::finding_out::{self, FindingOut};
use super::invocation::Invocation;
use super::routine::{Job, Routine};
use super::usage::{Usage, conversations_of};
use super::{ProjectCommand, Purpose, part};
use crate::base::text;
use crate::base::trace::action::Effect;
use crate::learning::topics::guidance::Line;
use crate::learning::topics::{Guidance, History, Moment, Occurrence, Subject, Topic, TopicId};

/// The fewest conversations that make a command worth a rule.
const MIN_STRONG: usize = 3;
/// The fewest conversations that make a command worth a rule although none is seen to look for it.
const MANY: usize = 5;
/// The share of all conversations that those must be too.
const MANY_SHARE: f64 = 0.1;
/// The share of a command's conversations that must have had trouble with it for that to count.
const TROUBLE_SHARE: f64 = 0.25;
/// The weight of a routine that is worth a rule. The share of its conversations that had to find it
/// out makes up the rest to 1.
const STRONG_WEIGHT: f64 = 0.6;
/// The weight of the usual checks if a rule would add nothing. They are still worth a look.
const CHECKS_WEIGHT: f64 = 0.5;
/// The weight of any other routine for which a rule would add nothing.
const OTHER_WEIGHT: f64 = 0.25;
/// The most bytes of one command in a title.
const MAX_COMMAND: usize = 200;

/// All that a routine is judged against.
pub struct Evidence<'a> {
    pub history: &'a History,
    pub guidance: &'a Guidance,
    /// Each run's uses of the project's commands.
    pub invocations: &'a [Vec<Invocation>],
}

/// One command of a routine, with what it cost and where it is documented.
struct Assessed<'a> {
    usage: &'a Usage<'a>,
    said: Option<&'a Line>,
    /// For each run, the first call in which the command worked, and what led up to it.
    first_uses: BTreeMap<usize, (usize, FindingOut)>,
}

impl<'a> Evidence<'a> {
    /// Makes the topic of a routine, unless the routine is not worth listing.
    pub fn topic(&self, routine: &Routine<'a>) -> Option<Topic> {
        let commands: Vec<_> = routine.commands.iter().map(|it| self.assess(it)).collect();
        let worth_a_rule: Vec<_> =
            commands.iter().filter(|it| self.is_worth_a_rule(it, routine.job)).collect();
        let strong = !worth_a_rule.is_empty();
        let is_all_default = routine.commands.iter().all(|it| it.is_default);
        let is_listed = match routine.job {
            Job::Checks => true,
            Job::Occasional(_) | Job::Separate(Purpose::Install) => strong,
            Job::Separate(_) => strong || !is_all_default,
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
            _ => OTHER_WEIGHT,
        };
        let subject = ProjectCommand {
            commands: routine.commands.iter().map(|it| (it.purpose, it.line.clone())).collect(),
            before_commit: routine.job == Job::Checks && self.comes_before_commits(routine),
        };
        let mut title = title(routine, &subject);
        // Where the files give some of the commands, the news is in the others.
        if commands.iter().any(|it| it.said.is_some())
            && let Some(missing) = worth_a_rule.iter().find(|it| it.said.is_none())
        {
            let command = text::code(&missing.usage.line, MAX_COMMAND);
            title += &format!("; no instruction file gives {command}");
        }
        let subject = Subject::Command(subject);
        let topic = Topic::new(id(routine), &title, subject, occurrences, weight, self.history);
        let is_all_said = commands.iter().all(|it| it.said.is_some() || it.usage.is_default);
        let said = commands.iter().find_map(|it| it.said).filter(|_| is_all_said);
        let already_said = said.map(|line| format!("{}:{}", line.path, line.line));
        Some(Topic { strong, already_said, ..topic })
    }

    fn assess(&self, usage: &'a Usage<'a>) -> Assessed<'a> {
        let mut first_uses = BTreeMap::new();
        for &(run, it) in &usage.uses {
            first_uses.entry(run).or_insert_with(|| {
                (it.call, finding_out::before(it, &self.history.runs[run], &self.invocations[run]))
            });
        }
        // An instruction file may name the folder in its prose, and spell the task in another way.
        let said = usage.spellings.iter().find_map(|line| self.guidance.naming(line));
        Assessed { usage, said, first_uses }
    }

    /// Tells whether a rule that gives a command would save calls. A documented or default command
    /// has to have been got wrong, and any other has to have been looked for or be needed often.
    fn is_worth_a_rule(&self, command: &Assessed<'_>, job: Job) -> bool {
        let used = command.usage.conversations.len();
        let count = |has_trouble: fn(&FindingOut) -> bool| {
            let runs = command.first_uses.iter().filter(|(_, (_, found))| has_trouble(found));
            let count = conversations_of(runs.map(|(&run, _)| run), self.history).len();
            if count as f64 >= TROUBLE_SHARE * used as f64 { count } else { 0 }
        };
        let is_got_wrong = count(|it| !it.wrong_tries.is_empty()) >= MIN_STRONG;
        let is_obvious = command.usage.is_default && command.usage.folder.is_empty();
        if command.said.is_some() || is_obvious || command.usage.purpose == Purpose::Install {
            return is_got_wrong;
        }
        let looked_for = count(|it| !it.lookups.is_empty() || !it.wrong_tries.is_empty());
        let is_common =
            used >= MANY && used as f64 >= MANY_SHARE * self.history.conversations as f64;
        match job {
            Job::Occasional(_) => looked_for >= MIN_STRONG,
            _ if command.usage.is_default => looked_for >= MIN_STRONG,
            _ => is_common || (used >= MIN_STRONG && looked_for >= MIN_STRONG - 1),
        }
    }

    /// Lists the first use of each command in each run, with the commonest command lines first. A
    /// call that was spent on finding several commands out counts once.
    fn occurrences(&self, commands: &[Assessed<'_>]) -> Vec<Occurrence> {
        let mut spent = BTreeMap::<(usize, usize), BTreeSet<usize>>::new();
        for (&run, (call, found)) in commands.iter().flat_map(|it| &it.first_uses) {
            let calls = found.lookups.iter().chain(&found.wrong_tries);
            spent.entry((run, *call)).or_default().extend(calls);
        }
        let mut counted = BTreeSet::new();
        let occurrence = |((run, call), spent): ((usize, usize), BTreeSet<usize>)| Occurrence {
            run,
            moment: Moment::Call(call),
            quote: whole_line(&self.invocations[run], call),
            resolved_by: None,
            wasted_calls: spent.into_iter().filter(|&at| counted.insert((run, at))).count(),
        };
        let mut occurrences: Vec<_> = spent.into_iter().map(occurrence).collect();
        let mut counts = HashMap::<String, usize>::new();
        occurrences.iter().for_each(|it| *counts.entry(it.quote.clone()).or_default() += 1);
        occurrences.sort_by_key(|it| (Reverse(counts[&it.quote]), Reverse(it.run)));
        occurrences
    }

    /// Tells whether most runs that use a routine go on to commit with no edit in between.
    fn comes_before_commits(&self, routine: &Routine<'_>) -> bool {
        let mut runs = BTreeMap::<usize, bool>::new();
        for &(run, it) in routine.commands.iter().flat_map(|usage| &usage.uses) {
            let later = self.history.runs[run].calls[it.call..].iter();
            let mut lines = later
                .take_while(|call| call.action.effect != Effect::EditsFiles)
                .filter_map(|call| call.shell_line.as_deref());
            let commits = runs.entry(run).or_default();
            *commits = *commits || lines.any(|line| line.contains("git commit"));
        }
        runs.values().filter(|commits| **commits).count() * 2 > runs.len()
    }
}

/// Writes the project's commands in one call as a shell line, with all their arguments.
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

/// Derives a topic's id from the routine's job, so that it stays when the commands change.
fn id(routine: &Routine<'_>) -> TopicId {
    let job = match (routine.job, &routine.commands[..]) {
        (Job::Occasional(_), [only]) => only.name,
        (Job::Separate(purpose), _) => purpose.verb(),
        _ => "checks",
    };
    TopicId::of(&["command", routine.folder, job])
}

fn title(routine: &Routine<'_>, subject: &ProjectCommand) -> String {
    let in_folder = |usage: &&Usage<'_>| usage.spellings.first().cloned().unwrap_or_default();
    let commands = match &routine.commands[..] {
        [only] => vec![only.line.clone()],
        several => several.iter().map(in_folder).collect(),
    };
    let commands: Vec<_> = commands.iter().map(|it| text::code(it, MAX_COMMAND)).collect();
    let place = match routine.folder {
        folder if folder.is_empty() || commands.len() == 1 => String::new(),
        folder => format!(" in {}", text::code(folder, MAX_COMMAND)),
    };
    let list = commands.join(", then ");
    match (routine.job, &subject.commands[..]) {
        (Job::Checks, [_, _, ..]) if subject.before_commit => {
            format!("The checks before a commit{place} are {list}")
        }
        (Job::Checks, [_, _, ..]) | (_, []) => format!("The usual checks{place} are {list}"),
        (_, [(purpose, _), ..]) => format!("To {}{place}, agents run {list}", purpose.verb()),
    }
}

//! Judges whether a rule that gives one command would save calls.

use std::collections::BTreeMap;

use super::Purpose;
use super::finding_out::{self, FindingOut};
use super::invocation::Invocation;
use super::routine::Job;
use super::usage::{Usage, conversations_of, in_folder};
use crate::learning::topics::guidance::Line;
use crate::learning::topics::{Guidance, History};

/// The fewest conversations that make a command worth a rule.
const MIN_STRONG: usize = 3;
/// The fewest conversations that must use an undocumented project command for it to be worth a rule
/// even though no agent is seen to search for it.
const MANY: usize = 5;
/// The share of all conversations that must use an undocumented project command for it to be worth
/// a rule even though no agent is seen to search for it.
const MANY_SHARE: f64 = 0.1;
/// The share of a project command's conversations in which agents must have searched or guessed
/// before they found it, for that to justify a rule.
const TROUBLE_SHARE: f64 = 0.25;
/// The share of a documented or obvious command's conversations in which agents must first have
/// tried a wrong command, for it to be worth a rule anyway.
const WRONG_SHARE: f64 = 0.5;

/// The past runs, instruction files and command usage by which penta judges whether a project
/// command is worth a rule.
pub struct Evidence<'a> {
    pub history: &'a History,
    pub guidance: &'a Guidance,
    /// Each run's uses of the project's commands.
    pub invocations: &'a [Vec<Invocation>],
    pub usages: &'a [Usage<'a>],
}

/// A project command, with the calls that agents spent on finding it, the line that documents it,
/// and what a rule could save.
pub struct Assessed<'a> {
    pub usage: &'a Usage<'a>,
    pub said: Option<&'a Line>,
    /// For each run, the first call in which the command worked, and the earlier calls that the
    /// agent spent on finding that command.
    pub first_uses: BTreeMap<usize, (usize, FindingOut)>,
    pub worth: Worth,
}

/// What a rule that gives a command would save.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Worth {
    Nothing,
    /// A rule that gives the command would save failed calls, since agents try wrong commands
    /// first.
    SavesFailures,
    /// A rule that gives the command would save searching, since agents look it up, or many need it
    /// and no instruction file gives it.
    SavesLooking,
}

impl Assessed<'_> {
    /// Tells whether this command is worth a rule and is missing from the instruction files,
    /// although those give another of the commands that are run with it.
    pub fn is_news(&self, routine: &[Self]) -> bool {
        self.said.is_none()
            && self.worth != Worth::Nothing
            && routine.iter().any(|it| it.said.is_some())
    }
}

impl<'a> Evidence<'a> {
    pub fn assess(&self, usage: &'a Usage<'a>, job: Job) -> Assessed<'a> {
        // The project's main command fails when the code is wrong, and agents then try lesser ones.
        let is_main = |tried: &Invocation| {
            self.rivals(usage).any(|rival| {
                rival.name == tried.name && rival.conversations.len() > usage.conversations.len()
            })
        };
        let mut first_uses = BTreeMap::new();
        for &(run, it) in &usage.uses {
            let (run_itself, all) = (&self.history.runs[run], &self.invocations[run]);
            let find = || (it.call, finding_out::before(it, run_itself, all, is_main));
            first_uses.entry(run).or_insert_with(find);
        }
        let mut command =
            Assessed { usage, said: self.line_with(usage), first_uses, worth: Worth::Nothing };
        // The files may give the task without its options. That is enough unless agents fail by it.
        if command.said.is_none() && !self.is_got_wrong(&command) {
            command.said = usage.bare.as_ref().and_then(|bare| self.guidance.naming(bare));
        }
        Assessed { worth: self.worth(&command, job), ..command }
    }

    /// Finds the line of an instruction file that gives a project command in any of its spellings.
    /// The command's folder is ignored, since the line may name that in prose.
    fn line_with(&self, usage: &Usage<'_>) -> Option<&'a Line> {
        usage.spellings.iter().find_map(|line| self.guidance.naming(line))
    }

    /// Lists the other project commands that have the same purpose and the same folder as the given
    /// one.
    fn rivals(&self, usage: &'a Usage<'a>) -> impl Iterator<Item = &'a Usage<'a>> {
        let is_rival = |it: &&Usage<'_>| it.purpose == usage.purpose && it.name != usage.name;
        in_folder(self.usages, usage.folder).iter().filter(is_rival)
    }

    fn worth(&self, command: &Assessed<'a>, job: Job) -> Worth {
        let usage = command.usage;
        let is_obvious = usage.is_default && usage.folder.is_empty();
        if command.said.is_some() || is_obvious || usage.purpose == Purpose::Install {
            return if self.is_got_wrong(command) { Worth::SavesFailures } else { Worth::Nothing };
        }
        let used = usage.conversations.len();
        let is_main = !usage.is_default && !matches!(job, Job::Occasional(_));
        let is_common = is_main
            && used >= MANY
            && used as f64 >= MANY_SHARE * self.history.conversations as f64
            && self.rivals(usage).all(|rival| self.line_with(rival).is_none());
        let is_enough = |count: usize| {
            used >= MIN_STRONG
                && count >= MIN_STRONG - usize::from(is_main)
                && count as f64 >= TROUBLE_SHARE * used as f64
        };
        let is_costly = |it: &FindingOut| !it.lookups.is_empty() || !it.wrong_tries.is_empty();
        let only_looks = |it: &FindingOut| !it.lookups.is_empty() && it.wrong_tries.is_empty();
        if is_common || is_enough(self.count(command, only_looks)) {
            Worth::SavesLooking
        } else if is_enough(self.count(command, is_costly)) {
            Worth::SavesFailures
        } else {
            Worth::Nothing
        }
    }

    fn is_got_wrong(&self, command: &Assessed<'_>) -> bool {
        let count = self.count(command, |it| !it.wrong_tries.is_empty());
        count >= MIN_STRONG
            && count as f64 >= WRONG_SHARE * command.usage.conversations.len() as f64
    }

    /// Counts the conversations in which the calls that an agent spent on finding a command satisfy
    /// `is_counted`.
    fn count(&self, command: &Assessed<'_>, is_counted: impl Fn(&FindingOut) -> bool) -> usize {
        let runs = command.first_uses.iter().filter(|(_, (_, found))| is_counted(found));
        conversations_of(runs.map(|(&run, _)| run), self.history).len()
    }
}

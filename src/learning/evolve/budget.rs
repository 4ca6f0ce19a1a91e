//! Runs the trials and model calls of a search for a better skill, and counts their cost. Nothing
//! is started that the budget cannot pay for.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU16;
use std::time::Duration;

use serde::Serialize;

use super::candidate::Candidate;
use super::log::{Entry, Log};
use super::pool::Member;
use super::proposal::Subject;
use crate::archive::Progress;
use crate::base::model::Purpose;
use crate::base::{Error, Result, hash};
use crate::learning::attempt::Version;
use crate::learning::eval::{PreparedCase, Scorer, Trial, in_parallel};
use crate::store::config::Evolve;
use crate::store::project::Project;
use crate::store::trust;

/// How many evaluation trials in a row may have an error before `gepa evolve` stops and takes the
/// set-up to be broken.
const MAX_ERRORS: usize = 8;
const MODEL_TIMEOUT: Duration = Duration::from_secs(600);

/// The reason why a search for a better skill ended.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Halt {
    Evaluations,
    Tokens,
    ModelCalls,
    /// The search for a better skill ended because every evaluation case has a full score, apart
    /// from cases on which many edits have already failed.
    NothingLeft,
    /// Too many proposed edits of the skill in a row brought no gain.
    Stalled,
    /// An error ended the search. The log keeps what has been paid for, so that the run can resume.
    #[serde(skip)]
    Fault(Error),
}

/// The evaluations, model calls and tokens that a search for a better skill has spent so far.
#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Spent {
    pub evaluations: usize,
    /// How many of the evaluations were started by an earlier, interrupted run.
    pub resumed: usize,
    pub errors: usize,
    pub model_calls: u32,
    pub tokens: u64,
}

/// The limits of a search for a better skill, and what it has spent. Every trial and model call
/// goes through the budget.
pub struct Budget<'a> {
    pub spent: Spent,
    /// How many of the allowed evaluation trials are kept back for the final test of the best
    /// edited skill, on the cases that the search never sees.
    pub reserved: usize,
    /// The last error of each case that had an error, by the case's name.
    pub errors: BTreeMap<&'a str, Error>,
    setup: Setup<'a>,
    /// The finished evaluation trials, by the skill's text and the case. They are kept because a
    /// version of the skill that was dropped may be proposed again.
    done: HashMap<String, Vec<Trial>>,
    max_trial_tokens: u64,
    errors_in_a_row: usize,
}

/// The inputs of a search for a better skill, which stay the same from its start to its end.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub project: &'a Project,
    pub subject: &'a Subject,
    pub cases: &'a [PreparedCase],
    pub scorer: &'a Scorer,
    pub version: &'a Version,
    pub log: &'a Log,
    pub limits: Evolve,
    pub jobs: NonZeroU16,
    pub progress: &'a (dyn Progress + Sync),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Fault(error)
    }
}

impl<'a> Budget<'a> {
    pub fn new(setup: Setup<'a>, reserved: usize) -> Self {
        let spent =
            Spent { evaluations: setup.log.lost, resumed: setup.log.started, ..Spent::default() };
        setup.progress.expect(setup.limits.evaluations as u64);
        Self {
            spent,
            reserved,
            errors: BTreeMap::new(),
            setup,
            done: HashMap::new(),
            max_trial_tokens: 0,
            errors_in_a_row: 0,
        }
    }

    pub fn task(&self, case: usize) -> &'a str {
        &self.setup.cases[case].case.task
    }

    pub fn is_deterministic(&self) -> bool {
        self.setup.limits.deterministic
    }

    /// Evaluates one version of the skill once more on each of `cases`, and records the scores in
    /// `member`. A trial that has an error adds no score.
    pub fn measure(&mut self, member: &mut Member, cases: &[usize]) -> Result<(), Halt> {
        let pairs: Vec<_> = cases.iter().map(|&case| (&member.candidate, case)).collect();
        for (&case, trial) in cases.iter().zip(self.trials(&pairs)?) {
            member.scores.entry(case).or_default().extend(trial.score().ok().cloned());
        }
        Ok(())
    }

    /// Evaluates each pair of a version of the skill and a case, in parallel. If scores are
    /// deterministic, a pair that has been run before is not run again.
    pub fn trials(&mut self, pairs: &[(&Candidate, usize)]) -> Result<Vec<Trial>, Halt> {
        let Setup { subject, cases, scorer, version, log, jobs, progress, .. } = self.setup;
        let key = |&(candidate, case): &(&Candidate, usize)| {
            hash::of(&[candidate.skill.text(), &cases[case].case.name])
        };
        let count = |pair| self.done.get(&key(pair)).map_or(0, Vec::len);
        let due = pairs.iter().filter(|pair| !self.is_deterministic() || count(pair) == 0);
        let due: Vec<_> =
            due.map(|pair| (pair, format!("{} {}", key(pair), count(pair)))).collect();
        if self.spent.evaluations + due.len() + self.reserved > self.setup.limits.evaluations {
            return Err(Halt::Evaluations);
        }
        // The first trial runs alone, since it shows what the others will cost.
        if let [first, _, ..] = pairs
            && self.done.is_empty()
        {
            let first = self.trials(&[*first])?;
            return Ok([first, self.trials(&pairs[1..])?].concat());
        }
        self.tokens_left(due.len()).ok_or(Halt::Tokens)?;

        let trials = in_parallel(&due, jobs, |((candidate, case), entry)| {
            let trial = match log.get(entry) {
                Some(Entry::Trial(trial)) => trial.clone(),
                _ => {
                    log.put(entry, &Entry::Started)?;
                    let trial = scorer.trial(&cases[*case], version, &subject.overlay(candidate)?);
                    log.put(entry, &Entry::Trial(trial.clone()))?;
                    trial
                }
            };
            progress.advance(1);
            Ok::<_, Error>(trial)
        });
        for ((pair, _), trial) in due.iter().zip(trials) {
            let trial = trial?;
            let &(_, case) = *pair;
            self.record(case, &trial)?;
            self.done.entry(key(pair)).or_default().push(trial);
        }
        Ok(pairs.iter().filter_map(|pair| self.done.get(&key(pair))?.last().cloned()).collect())
    }

    /// Adds an evaluation trial's cost to what the search has spent. Fails once too many trials in
    /// a row had an error.
    fn record(&mut self, case: usize, trial: &Trial) -> Result<()> {
        let tokens = trial.work().tokens.unwrap_or(0);
        let name = &self.setup.cases[case].case.name;
        self.spent.evaluations += 1;
        self.spent.tokens = self.spent.tokens.saturating_add(tokens);
        self.max_trial_tokens = self.max_trial_tokens.max(tokens);
        let Err(error) = trial.score() else {
            self.errors_in_a_row = 0;
            return Ok(());
        };
        self.errors.insert(name, error.clone());
        self.spent.errors += 1;
        self.errors_in_a_row += 1;
        if self.errors_in_a_row < MAX_ERRORS {
            return Ok(());
        }
        // Resuming from this log would only replay the errors.
        self.setup.log.discard()?;
        Err(Error::new(format!(
            "{MAX_ERRORS} trials in a row had an error, the last in {name}: {error}"
        ))
        .hint("make `penta eval run` work first"))
    }

    /// Returns how many of the allowed tokens would be left after `trials` more evaluation trials
    /// and those kept back for the final test, or `None` if they cannot be paid for. A trial's
    /// tokens are known only afterwards, so each is assumed to cost as much as the costliest so
    /// far.
    fn tokens_left(&self, trials: usize) -> Option<u64> {
        let promised = self.max_trial_tokens.saturating_mul((trials + self.reserved) as u64);
        self.setup.limits.tokens.checked_sub(self.spent.tokens.saturating_add(promised))
    }

    /// Sends the model a prompt that asks for edits to the skill, and returns its reply. If an
    /// interrupted run has logged the reply, that is returned instead.
    pub fn ask(&mut self, prompt: &str) -> Result<String, Halt> {
        let Setup { project, log, limits, .. } = self.setup;
        if self.spent.evaluations + self.reserved >= limits.evaluations {
            return Err(Halt::Evaluations);
        }
        if self.spent.model_calls >= project.config.models.budget.calls {
            return Err(Halt::ModelCalls);
        }
        let key = hash::of(&[prompt, &self.spent.model_calls.to_string()]);
        let (text, tokens) = match log.get(&key) {
            Some(Entry::Reply { text, tokens }) => (text.clone(), *tokens),
            _ => {
                let left = self.tokens_left(1).ok_or(Halt::Tokens)?;
                let models = trust::models(project)?.with_token_limit(left);
                let prompt = project.redactor().text(prompt);
                if !models.can_afford(Purpose::Reflect, &prompt) {
                    return Err(Halt::Tokens);
                }
                let answer =
                    models.ask(Purpose::Reflect, &prompt, MODEL_TIMEOUT).map_err(|failure| {
                        Error::new(failure.cause)
                            .hint("once the model answers, the same command resumes this run")
                    })?;
                let text = project.redactor().text(&answer.text).to_string();
                log.put(&key, &Entry::Reply { text: text.clone(), tokens: answer.tokens })?;
                (text, answer.tokens)
            }
        };
        self.spent.model_calls += 1;
        self.spent.tokens = self.spent.tokens.saturating_add(tokens);
        Ok(text)
    }
}

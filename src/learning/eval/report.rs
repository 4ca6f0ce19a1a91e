//! Sums up the trials of a set of cases, and compares two versions of the skills and memory.

use serde::{Deserialize, Serialize};

use super::score::Trial;
use crate::base::Error;
use crate::base::git::Oid;
use crate::base::stats::{self, FEWEST_PAIRS, Paired};

/// The results of one `penta eval run`.
#[derive(Debug, Serialize)]
pub struct Report {
    pub cases: Vec<CaseResult>,
    /// The number of evaluation cases that failed.
    pub failed: usize,
    /// The number of cases that could not start, or had an error in any trial.
    pub errors: usize,
    pub tokens: Option<u64>,
    pub comparison: Option<Comparison>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: String,
    pub state: State,
    /// The reason why the evaluation case could not start, or else the first error in its trials.
    /// It is `None` if there was no error.
    pub error: Option<Error>,
    /// The results of running the evaluation case with the work tree's skills and memory.
    #[serde(flatten)]
    pub current: Trials,
    /// The case's trials with the skills and memory of the commit given to `--against`, or `None`
    /// without that option.
    pub base: Option<Trials>,
    /// How much higher the case scored with the work tree's skills and memory than with those of
    /// the `--against` commit, averaged over pairs of trials. It is `None` if no pair has both
    /// scores.
    pub difference: Option<f64>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Trials {
    /// The mean score of a case's trials, leaving out those that had an error. It is `None` if no
    /// trial has a score.
    pub score: Option<f64>,
    pub trials: Vec<Trial>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Passed,
    Failed,
    /// The evaluation case has a score, but no `min_score` by which to pass or fail.
    Scored,
    Error,
}

/// The comparison of the work tree's skills and memory with those of a commit.
#[derive(Debug, Serialize)]
pub struct Comparison {
    pub against: String,
    pub commit: Oid,
    /// The files of skills, memory and the wiki that differ between the two versions.
    pub files: Vec<String>,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub paired: Option<Paired>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Better,
    Worse,
    NoClearChange,
    /// There were too few pairs of trials to tell whether one version of the skills and memory is
    /// better than the other.
    TooFew,
}

impl Trials {
    pub(super) fn of(trials: Vec<Trial>) -> Self {
        let scores = trials.iter().filter_map(|it| Some(it.score().ok()?.value));
        Self { score: mean_score(scores), trials }
    }
}

impl CaseResult {
    pub(super) fn not_run(name: String, error: Error) -> Self {
        let current = Trials::default();
        Self {
            name,
            state: State::Error,
            error: Some(error),
            current,
            base: None,
            difference: None,
        }
    }

    pub(super) fn of(
        name: String,
        min_score: Option<f64>,
        current: Trials,
        base: Option<Trials>,
    ) -> Self {
        let mut result =
            Self { name, state: State::Error, error: None, current, base, difference: None };
        let error = result.trials().find_map(|trial| trial.score().err()).cloned();
        result.state = match (&error, result.current.score, min_score) {
            (Some(_), ..) | (_, None, _) => State::Error,
            (_, _, None) => State::Scored,
            (_, Some(score), Some(least)) if score >= least => State::Passed,
            _ => State::Failed,
        };
        Self { error, difference: mean_score(result.differences()), ..result }
    }

    pub fn trials(&self) -> impl Iterator<Item = &Trial> {
        self.current.trials.iter().chain(self.base.iter().flat_map(|base| &base.trials))
    }

    fn differences(&self) -> Vec<f64> {
        let pairs = self.current.trials.iter().zip(self.base.iter().flat_map(|base| &base.trials));
        pairs
            .filter_map(|(new, old)| Some(new.score().ok()?.value - old.score().ok()?.value))
            .collect()
    }
}

impl Comparison {
    pub(super) fn of(against: &str, commit: Oid, files: Vec<String>, cases: &[CaseResult]) -> Self {
        let paired =
            Paired::of(&cases.iter().flat_map(CaseResult::differences).collect::<Vec<_>>());
        let verdict = match paired {
            Some(paired) if paired.is_loss() => Verdict::Worse,
            Some(paired) if paired.is_gain() => Verdict::Better,
            Some(paired) if paired.pairs >= FEWEST_PAIRS => Verdict::NoClearChange,
            _ => Verdict::TooFew,
        };
        Self { against: against.into(), commit, files, verdict, paired }
    }
}

impl Report {
    pub(super) fn of(cases: Vec<CaseResult>, comparison: Option<Comparison>) -> Self {
        let count = |state| cases.iter().filter(|case| case.state == state).count();
        let spent = cases.iter().flat_map(CaseResult::trials).filter_map(|it| it.work().tokens);
        let tokens = spent.reduce(u64::saturating_add);
        Self {
            failed: count(State::Failed),
            errors: count(State::Error),
            tokens,
            cases,
            comparison,
        }
    }

    /// Tells whether the evaluation failed: a case failed or, in a comparison, the new version is
    /// worse. A case that fails on both sides of a comparison does not count.
    pub fn says_no(&self) -> bool {
        self.comparison.as_ref().map_or(self.failed > 0, |it| it.verdict == Verdict::Worse)
    }
}

/// Averages scores, rounded to nine places so that three scores of 0.7 reach a `min_score` of 0.7.
fn mean_score(scores: impl IntoIterator<Item = f64>) -> Option<f64> {
    // Adding zero turns a negative zero into a plain one.
    stats::mean(scores).map(|mean| (mean * 1e9).round() / 1e9 + 0.0)
}

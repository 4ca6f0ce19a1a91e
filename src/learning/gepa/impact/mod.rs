//! Measures whether an adopted rule is given, is followed, and helps.
//!
//! Start with [`impact`]. `exposure` works out which runs had each rule. `lesson` and `topic` read
//! what each run shows about a mined lesson and about a topic's rule, the second with help from
//! `advice`. `tally` adds that up, `comparison` sets the runs with a rule against those without,
//! `verdict` concludes, and `next_steps` says what to do. `harm` keeps the harmful verdicts at hand,
//! and `words` formats the figures.

mod advice;
mod comparison;
mod exposure;
mod harm;
mod lesson;
mod next_steps;
mod tally;
mod topic;
mod verdict;
mod words;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::material::{self, Sample};
use super::suggestions::Suggestions;
use super::topic_rules::TopicRules;
use crate::base::{Error, Result};
use crate::knowledge::skill::{Suggestion, SuggestionId, SuggestionState};
use crate::learning::topics::{Subject, Topic, Topics};
use crate::store::journal::RunState;
use crate::store::project::Project;
pub use comparison::{Comparison, Measure};
use exposure::Adopted;
pub(super) use harm::retirement_id;
pub use harm::{HarmfulRule, harmful_rules};
pub use next_steps::NextStep;
pub use tally::{Cost, Counts, Saved};
use tally::{Costs, Measured, RunFacts};
use verdict::Grounds;
pub use verdict::Verdict;

/// About how many runs [`impact_so_far`] reads to measure the mined rules in a large archive.
const MAX_QUICK_RUNS: usize = 10_000;
/// The smallest sample of runs with each rule, and likewise without it, that [`impact_so_far`]
/// reads from a large archive.
const MIN_RUNS_PER_SIDE: usize = 500;
/// For how long no run must have needed a rule before mining proposes to remove it. A busy week on
/// another part of a project shows little.
const LONG_IDLE: SignedDuration = SignedDuration::from_hours(30 * 24);

/// The suggestions on file, each with its state.
type Filed = [(SuggestionState, Suggestion)];

/// The measured effect of one adopted rule.
#[derive(Debug, Serialize)]
pub struct Impact {
    pub id: SuggestionId,
    /// The rule's text, as its file has it now.
    pub rule: String,
    /// When the rule reached the default branch.
    pub adopted: Option<Timestamp>,
    pub verdict: Verdict,
    pub reason: String,
    #[serde(flatten)]
    pub counts: Counts,
    /// Whether the adopted rule was relevant to none of the many latest runs.
    pub dormant: bool,
    /// The calls and tokens that the rule's topic or error cost before and after its adoption. It
    /// is `None` for a rule that is about neither.
    pub cost: Option<Costs>,
    /// Whether the rule's topic is a build, test or similar command, whose cost is the calls that
    /// agents spend on finding it.
    #[serde(skip)]
    pub is_about_command: bool,
    /// The estimated calls and tokens that the adopted rule saved, if it helped and the cost of its
    /// problem can be counted.
    pub saved: Option<Saved>,
    pub measures: Vec<Comparison>,
    /// Other rules that were given to nearly the same runs as this one, so that its measured effect
    /// includes theirs.
    pub together_with: Vec<SuggestionId>,
    /// The id of the rule's topic, if it is a topic's rule.
    pub topic: Option<String>,
    /// What a person can do about the measured effect of an adopted rule, such as rewording or
    /// removing it, the mildest choice first.
    pub next: Vec<NextStep>,
    #[serde(skip)]
    facts: Vec<RunFacts>,
    #[serde(skip)]
    only_follows_error: bool,
    /// Whether the latest runs, to none of which the rule was relevant, span at least [`LONG_IDLE`]
    /// or have no dates.
    #[serde(skip)]
    is_long_idle: bool,
}

/// The adopted rules of a project, ready to be measured on its runs.
pub(super) struct Rules<'a> {
    project: &'a Project,
    on_file: &'a Suggestions<'a>,
    runs: &'a [RunState],
    adopted: Vec<Adopted<'a>>,
    /// Whether some runs are left out of the measurement of adopted rules, so that its verdicts do
    /// not hold for the whole archive.
    is_limited: bool,
}

/// Measures the impact of the adopted rule `id`, or of every adopted rule. A rule that a person has
/// deleted from its file is not listed.
pub fn impact(project: &Project, id: Option<&str>) -> Result<Vec<Impact>> {
    impact_since(project, &material::select(project)?.1, id, None)
}

/// Does what [`impact`] does, without the runs between a rule's adoption and `start`. `runs` are
/// all the runs that may be mined, newest first.
pub fn impact_since(
    project: &Project,
    runs: &[RunState],
    id: Option<&str>,
    start: Option<Timestamp>,
) -> Result<Vec<Impact>> {
    let on_file = Suggestions::open(project)?;
    let wanted = id.map(|id| on_file.find(id)).transpose()?;
    if let Some(filed) = wanted.as_ref().filter(|filed| filed.status != SuggestionState::Applied) {
        return Err(Error::new(format!(
            "{} is not adopted, so no run has had it",
            filed.suggestion.id
        ))
        .hint("`penta gepa history` lists those that are"));
    }
    let suggestions = on_file.list();
    let mut rules = Rules::new(project, &on_file, &suggestions, runs)?;
    if let Some(start) = start {
        rules.adopted.iter_mut().for_each(|it| it.limit_to(start, runs));
        rules.is_limited = true;
    }
    let mut impacts = rules.read_lessons();
    impacts.extend(rules.read_topics()?);
    impacts.retain(|it| wanted.as_ref().is_none_or(|filed| filed.suggestion.id == it.id));
    Ok(impacts)
}

/// Measures the impact of every adopted rule, at a cost that hardly grows with the archive. In a
/// large archive, only the newest runs with each rule and the newest without it are read. The flag
/// in the result says whether any runs were left out.
pub(super) fn impact_so_far(
    project: &Project,
    on_file: &Suggestions<'_>,
    runs: &[RunState],
    topics: &Topics,
) -> Result<(Vec<Impact>, bool)> {
    let suggestions = on_file.list();
    let rules = Rules::new(project, on_file, &suggestions, runs)?;
    if rules.adopted.is_empty() {
        return Ok((Vec::new(), false));
    }
    let of_topics = rules.of_topics(topics);
    let total = runs.len();
    let mut is_kept = vec![total <= MAX_QUICK_RUNS; total];
    let per_side = (MAX_QUICK_RUNS / 2 / rules.adopted.len()).max(MIN_RUNS_PER_SIDE);
    for adopted in &rules.adopted {
        for side in [true, false] {
            let is_on_side =
                |&at: &usize| adopted.exposures[at].is_some_and(|it| it.is_since == side);
            (0..total).filter(is_on_side).take(per_side).for_each(|at| is_kept[at] = true);
        }
    }
    let is_sampled = is_kept.contains(&false);
    let mut impacts = if is_sampled {
        let kept = runs.iter().zip(is_kept).filter_map(|(run, is)| is.then_some(run));
        let kept: Vec<_> = kept.cloned().collect();
        Rules::new(project, on_file, &suggestions, &kept)?.read_lessons()
    } else {
        rules.read_lessons()
    };
    impacts.extend(of_topics);
    Ok((impacts, is_sampled))
}

/// Measures the effect of every adopted rule that comes from a mined lesson and not from a topic.
/// `samples` has the facts already read from each run.
pub(super) fn of_adopted(
    project: &Project,
    on_file: &Suggestions<'_>,
    suggestions: &Filed,
    runs: &[RunState],
    samples: &[Sample],
) -> Result<Vec<Impact>> {
    Ok(Rules::new(project, on_file, suggestions, runs)?.of_lessons(samples))
}

impl<'a> Rules<'a> {
    pub(super) fn new(
        project: &'a Project,
        on_file: &'a Suggestions<'a>,
        suggestions: &'a Filed,
        runs: &'a [RunState],
    ) -> Result<Self> {
        let applied = suggestions.iter().filter(|(state, _)| *state == SuggestionState::Applied);
        let adopted = Adopted::all(project, on_file, applied.map(|(_, it)| it), runs)?;
        Ok(Self { project, on_file, runs, adopted, is_limited: false })
    }

    /// Measures the effect of the adopted rules that come from mined lessons and not from topics.
    /// `samples` has the facts read from each run.
    pub(super) fn of_lessons(&self, samples: &[Sample]) -> Vec<Impact> {
        let assess = |it: &Adopted<'_>| {
            Impact::new(it, lesson::measure(it, &self.adopted, self.runs, samples), None)
        };
        let lessons = self.adopted.iter().filter(|it| it.suggestion.topic.is_none());
        self.remembered(lessons.map(assess).collect())
    }

    /// Measures the effect of the adopted rules that were written for topics, given the topics
    /// found in the runs.
    pub(super) fn of_topics(&self, topics: &Topics) -> Vec<Impact> {
        let rules = TopicRules::new(self.project, self.on_file, topics, self.runs);
        let assess = |it: &Adopted<'_>| {
            let its_topics = rules.topics_of(it.suggestion);
            let measured = topic::measure(it, &its_topics, &topics.history, self.runs);
            Impact::new(it, measured, its_topics.first().copied())
        };
        let for_topics = self.adopted.iter().filter(|it| it.suggestion.topic.is_some());
        self.remembered(for_topics.map(assess).collect())
    }

    /// Reads the runs and measures the effect of the adopted rules that come from mined lessons. No
    /// run is read if there is no such rule.
    pub(super) fn read_lessons(&self) -> Vec<Impact> {
        if self.adopted.iter().all(|it| it.suggestion.topic.is_some()) {
            return Vec::new();
        }
        self.of_lessons(&material::read(self.project, self.runs))
    }

    /// Finds the runs' topics and measures the effect of the adopted rules that were written for
    /// topics. No topics are searched for if there is no such rule.
    fn read_topics(&self) -> Result<Vec<Impact>> {
        if self.adopted.iter().all(|it| it.suggestion.topic.is_none()) {
            return Ok(Vec::new());
        }
        Ok(self.of_topics(&Topics::of(self.project, self.runs)?))
    }

    /// Saves which of some newly measured rules did harm, and hands the measurements back.
    fn remembered(&self, impacts: Vec<Impact>) -> Vec<Impact> {
        if !self.is_limited {
            harm::save(self.project, &impacts);
        }
        impacts
    }
}

impl Impact {
    fn new(adopted: &Adopted<'_>, measured: Measured, topic: Option<&Topic>) -> Self {
        let counts = Counts::of(
            &measured.facts,
            adopted.rule.trigger.is_some() && !adopted.is_in_instructions(),
        );
        let grounds = Grounds { adopted, measured: &measured, counts: &counts };
        let (verdict, reason) = grounds.verdict();
        let idle_dates: Vec<_> = grounds.idle_runs().filter_map(|it| it.started).collect();
        let idle_span = idle_dates.iter().max().zip(idle_dates.iter().min());
        let on_record = adopted.suggestion.topic.as_ref().map(|it| it.id.clone());
        let mut impact = Self {
            id: adopted.rule.id.clone(),
            rule: adopted.rule.text.clone(),
            adopted: adopted.since,
            verdict,
            reason,
            dormant: verdict == Verdict::NotNeeded,
            cost: measured.has_cost.then(|| Costs::of(&measured.facts)),
            is_about_command: topic.is_some_and(|it| matches!(it.subject, Subject::Command(_))),
            saved: None,
            measures: measured.measures,
            together_with: measured.together_with,
            topic: topic.map(|it| it.id.to_string()).or(on_record),
            next: next_steps::of(verdict, adopted, &counts, topic),
            counts,
            facts: measured.facts,
            only_follows_error: adopted.only_follows_error(),
            is_long_idle: idle_span
                .is_none_or(|(last, first)| last.duration_since(*first) >= LONG_IDLE),
        };
        impact.saved = impact.saved_from(None);
        impact
    }

    /// Estimates what the rule saved in the runs from `start` on, if it helped and has a cost.
    pub fn saved_from(&self, start: Option<Timestamp>) -> Option<Saved> {
        (self.verdict == Verdict::Helped && self.cost.is_some())
            .then(|| Saved::of(&self.facts, self.only_follows_error, start))
    }

    /// Says why mining should propose to remove the rule, if it should.
    pub(super) fn why_retire(&self, is_place_full: bool) -> Option<String> {
        let reason = &self.reason;
        match self.verdict {
            Verdict::Harmed => Some(format!("Runs that got this rule did worse: {reason}.")),
            Verdict::NotNeeded if self.is_long_idle => {
                Some(format!("Nothing has needed this rule for long: {reason}."))
            }
            Verdict::NotNeeded if is_place_full => {
                Some(format!("This rule's file is full, and {reason}."))
            }
            _ => None,
        }
    }
}

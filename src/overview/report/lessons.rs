//! Prepares the suggested rules for the review desk, each with its evidence, its cautions and how far
//! it has come.

use serde::Serialize;

use super::links::{StepAddress, Target, Targets};
use super::section::{Bounded, sanitized};
use crate::base::Result;
use crate::knowledge::skill::{Suggestion, SuggestionState};
use crate::learning::gepa::{self, Comparison, Impact, Reached, SuggestionFile};
use crate::store::project::Project;
use crate::store::review::{Key, Summary};

/// The suggestions that the review desk shows, with how many rules were suggested, adopted, given
/// to agents, followed and found to help.
#[derive(Serialize)]
pub struct Lessons {
    #[serde(flatten)]
    pub shown: Bounded<Lesson>,
    reached: Reached,
    /// Whether the impact was measured on only the newest runs, because the archive is large.
    sampled: bool,
}

/// A suggestion with its evidence, diff and impact, as the review desk shows it.
#[derive(Serialize)]
pub struct Lesson {
    #[serde(flatten)]
    filed: SuggestionFile,
    explanation: String,
    /// What a reviewer should check before adopting the rule.
    cautions: Vec<String>,
    /// The change that applying the suggestion would make. Only a pending suggestion has a diff.
    diff: Option<String>,
    impact: Option<Impact>,
    figures: Option<Figures>,
    /// The review branch that takes the rule out again, if there is one.
    reverted_on: Option<String>,
}

/// The figures of a rule's impact, as `penta gepa impact` prints them.
#[derive(Serialize)]
struct Figures {
    counts: String,
    followed: String,
    is_followed: bool,
    /// The cost before the rule, and since.
    cost: Option<[[String; 3]; 2]>,
    measures: Vec<[String; 3]>,
}

/// Lists the pending suggestions, best first, and then the decided suggestions, latest first.
pub fn list(
    project: &Project,
    mut impacts: Vec<Impact>,
    sampled: bool,
    reviews: &[Summary],
    targets: &mut Targets,
) -> Result<Lessons> {
    let all = gepa::all_suggestions(project)?;
    let reached = Reached::of(&all, &impacts);
    let lesson = |filed: SuggestionFile| {
        let id = &filed.suggestion.id;
        link_to_evidence(&filed.suggestion, targets);
        let revert = Key::revert(id.as_str());
        let impact = impacts.extract_if(.., |it| it.id == *id).next();
        let lesson = Lesson {
            figures: impact.as_ref().map(Figures::of),
            impact,
            explanation: filed.to_draft().explanation,
            cautions: cautions(&filed.suggestion),
            diff: diff_of(project, &filed),
            reverted_on: reviews.iter().find(|it| it.key == revert).map(|it| it.branch.clone()),
            filed,
        };
        lesson.sanitized(project)
    };
    Ok(Lessons { shown: Bounded::of(all).map(lesson), reached, sampled })
}

/// Adds to `targets` the runs that a suggestion's evidence names, so that the review desk has their
/// timelines and marks the step with the suggestion's error.
fn link_to_evidence(suggestion: &Suggestion, targets: &mut Targets) {
    let evidence = suggestion.evidence.iter();
    for run in evidence.flat_map(|it| it.supporting.iter().chain(&it.contrary)) {
        let step = StepAddress::Failure(suggestion.errors().cloned().collect());
        targets.add(run, Target { subject: suggestion.id.to_string(), step, line: None });
    }
}

fn cautions(suggestion: &Suggestion) -> Vec<String> {
    let of_lesson = suggestion.evidence.iter().flat_map(gepa::cautions).map(str::to_owned);
    let replaced =
        suggestion.replaces.iter().map(|old| format!("The skill is full, so it replaces {old}."));
    of_lesson.chain(gepa::topic_cautions(suggestion)).chain(replaced).collect()
}

fn diff_of(project: &Project, filed: &SuggestionFile) -> Option<String> {
    if filed.status != SuggestionState::Pending {
        return None;
    }
    Some(project.or_warn(gepa::details(project, filed.suggestion.id.as_str()))?.diff)
}

impl Figures {
    fn of(Impact { counts, cost, measures, .. }: &Impact) -> Self {
        Self {
            counts: counts.in_words(),
            followed: counts.followed_in_words(),
            is_followed: counts.is_followed(),
            cost: cost.map(|it| [it.before.in_words(), it.since.in_words()]),
            measures: measures.iter().map(Comparison::in_words).collect(),
        }
    }
}

impl Lesson {
    /// Redacts and shortens the texts that come from files, which anyone may have written.
    fn sanitized(mut self, project: &Project) -> Self {
        let Suggestion { rule, mined, trigger, rejected, .. } = &mut self.filed.suggestion;
        let mut texts = vec![rule, &mut self.explanation];
        texts.extend(mined.iter_mut().chain(&mut self.diff).chain(&mut self.cautions));
        texts.extend(trigger.iter_mut().map(|it| &mut it.text));
        texts.extend(rejected.iter_mut().flat_map(|it| &mut it.reason));
        if let Some(impact) = &mut self.impact {
            texts.push(&mut impact.rule);
            texts.extend(impact.next.iter_mut().flat_map(|it| &mut it.comment));
        }
        for text in texts {
            *text = sanitized(project, text);
        }
        self
    }
}

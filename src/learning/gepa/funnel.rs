//! Counts how runs narrow down to suggestions, and says why none is left.

use serde::Serialize;

use super::known::{Said, Unreached};
use super::material::Selection;
use super::patterns::{LeftOut, PatternCounts, Requirement};
use crate::base::text;
use crate::learning::topics::TopicId;
use crate::store::project::Project;

/// The counts at each step of mining, which show how the runs narrowed down to suggestions.
#[derive(Debug, Default, Serialize)]
pub struct Funnel {
    #[serde(flatten)]
    pub selection: Selection,
    /// How many runs were searched for lessons. A run is searched only if its kind of task has
    /// enough runs, alone or pooled with other kinds.
    pub runs_mined: usize,
    pub recurring_errors: usize,
    pub errors: PatternCounts,
    pub habits: PatternCounts,
    pub lessons: usize,
    /// The mined lessons that are not suggested because they get round a safeguard.
    /// They are not counted in `lessons`.
    pub left_out: Vec<LeftOut>,
    /// How many lessons are already pending, applied or rejected, or already in their skill.
    pub known: usize,
    /// The mined lessons that are not suggested because an instruction file or a skill already
    /// gives them, each with its `path:line`.
    pub said: Vec<Said>,
    /// The adopted rules that would also help agents who are not given them.
    pub unreached: Vec<Unreached>,
    /// How many lessons were left out because their skill is full of stronger or pending rules.
    pub no_room: usize,
    pub strong_topics: TopicCounts,
    /// How many new rules were not written as suggestions, because one `gepa run` writes at most
    /// `--limit` or `gepa.limit` of them.
    pub held_back: usize,
    /// Why mining made no suggestion, if it made none.
    pub reason: Option<String>,
}

/// Counts of the topics that are worth acting on, by whether each led to a new rule, or why it did
/// not.
#[derive(Debug, Default, Serialize)]
pub struct TopicCounts {
    pub found: usize,
    /// For how many topics mining has drafted a new rule.
    pub new: usize,
    /// How many topics are already pending, adopted or rejected, or have the same cure as a mined
    /// lesson or a better topic.
    pub known: usize,
    /// How many topics got no suggested rule because the skill that it would go into has reached
    /// its size limit.
    pub no_room: usize,
    /// The topics whose advice an instruction file already gives, each with its title and that
    /// `path:line`.
    pub said: Vec<Said>,
    /// The topics for which a line of an instruction file has to change.
    pub conflicts: Vec<TopicId>,
    /// The topics for which penta cannot write a rule by itself, best first.
    pub unworded: Vec<TopicId>,
}

impl Funnel {
    /// Says why mining made no suggestion.
    pub(super) fn why_none(&self, project: &Project) -> String {
        let settings = &project.config.gepa;
        let selection = &self.selection;
        let topics = &self.strong_topics;
        let min_runs = settings.min_runs;
        let tasks = text::count(settings.min_tasks, "distinct task");
        let most_runs = selection.kinds.values().copied().max().unwrap_or(0);
        match self {
            _ if selection.runs == 0 => "there are no runs yet; `penta library import` brings some in".into(),
            _ if most_runs == 0 && selection.runs_without_text > 0 => {
                "the records hold no text (`library.journal_text` is off), so errors and responses cannot be told apart".into()
            }
            _ if most_runs == 0 => "every run belongs to a tenant, and `gepa.mine_tenants` is off".into(),
            _ if self.no_room + topics.no_room > 0 => {
                "the skills are full of stronger rules or pending ones (`gepa.max_rules`, `check.budgets.skill`)".into()
            }
            Self { lessons: 1.., .. } => "every lesson found is already pending, applied or rejected, or is already said".into(),
            _ if !self.left_out.is_empty() => "what worked gets round a safeguard".into(),
            _ if topics.known + topics.said.len() > 0 => {
                "every topic that penta can word is already pending, applied or rejected, or is already said".into()
            }
            Self { runs_mined: 0, .. } => format!("a kind of task needs {min_runs} runs (`gepa.min_runs`), and the largest has {most_runs}"),
            Self { recurring_errors: 0, .. } => format!("no error was met and retried on {tasks} (`gepa.min_tasks`)"),
            _ => match self.errors.stopped.keys().next_back() {
                Some(Requirement::Comparison) => "no response to an error did better than the others".into(),
                Some(Requirement::Chance) => "the best response to an error could still be luck (`gepa.false_discovery_rate`)".into(),
                Some(Requirement::Confirmation) => "the best response to an error did not hold on held-out tasks".into(),
                Some(Requirement::Safety) => "the best response to an error is not safe to put in a skill".into(),
                _ => format!("no response cleared its error reliably on {tasks} (`gepa.min_tasks`)"),
            },
        }
    }
}

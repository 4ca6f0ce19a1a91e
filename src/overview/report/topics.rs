//! Prepares the topics of `penta gepa candidates` for the review desk, each with its evidence, its
//! trend and its runs.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;

use super::audience::Audience;
use super::links::{self, Link, Occurrence, StepAddress, Targets};
use super::section::{Bounded, sanitized};
use crate::base::trace::AgentId;
use crate::learning::gepa::{self, ListedTopic, RuleStatus, Standing, Verdict};
use crate::learning::topics::evidence::{Counted, Evidence, Trend};
use crate::learning::topics::guidance::Line;
use crate::learning::topics::{self, History, Kind, Moment, Subject, Topic, TopicId};
use crate::store::project::Project;

/// The topics that the review desk lists, which are those that are worth acting on or have a rule,
/// with counts of the topics that it leaves out.
#[derive(Serialize)]
pub struct TopicList {
    #[serde(flatten)]
    pub shown: Bounded<TopicRow>,
    /// How many of the shown topics a maintainer should act on.
    strong: usize,
    weak: usize,
    rejected: usize,
    conversations: usize,
    older_runs: usize,
    note_on_cost: Option<String>,
    note_on_summaries: Option<String>,
}

#[derive(Serialize)]
pub struct TopicRow {
    id: TopicId,
    kind: Kind,
    /// The topic's title, or `None` if it would quote a person and the review desk was not written
    /// with `--private`.
    title: Option<String>,
    strong: bool,
    stopped: bool,
    sessions: usize,
    wasted_calls: usize,
    /// What the wasted calls cost, as the terminal shows it. It is `None` if there are none.
    cost: Option<String>,
    last_seen: Option<Timestamp>,
    already_said: Option<String>,
    contradicts: Option<String>,
    cure: Option<String>,
    rule: Option<RuleStatus>,
    verdict: Option<Verdict>,
    agents: BTreeSet<AgentId>,
    trend: Trend,
    trend_in_words: Option<String>,
    commands: Vec<Counted>,
    went_on_with: Vec<Counted>,
    instruction_lines: Vec<InstructionLine>,
    links: Bounded<Link>,
    /// The command that searches the whole archive for a failure's error.
    search: Option<String>,
}

#[derive(Serialize)]
struct InstructionLine {
    place: String,
    text: String,
}

/// Lists the topics that `penta gepa candidates` prints without `--all`, in the same order.
pub fn list(
    project: &Project,
    standing: Standing,
    since: Option<Timestamp>,
    audience: Audience,
    targets: &mut Targets,
) -> TopicList {
    let Standing { found, list, .. } = standing;
    let history = &found.history;
    let (weak, shown): (Vec<_>, Vec<_>) = list.topics.into_iter().partition(ListedTopic::is_weak);
    let note_on_cost = gepa::note_on_cost(shown.iter());
    let strong = shown.iter().filter(|it| it.topic.strong).count();
    let row = |ListedTopic { topic, literal, rule, verdict, .. }: ListedTopic| {
        let may_quote = audience.is_private() || !matches!(topic.subject, Subject::Instruction(_));
        let runs = || topic.occurrences.iter().map(|it| &history.runs[it.run]);
        let trend = Trend::of(&topic, history, since);
        let evidence = Evidence::of(&found, &topic);
        let quoted =
            |it: &Line| InstructionLine { place: it.place(), text: sanitized(project, &it.text) };
        // An instruction file with `.local.` in its name belongs to one person.
        let is_shown = |line: &&Line| audience.is_private() || !line.path.contains(".local.");
        let proven_cure = topic.cure.as_ref().filter(|cure| cure.conversations > 0);
        TopicRow {
            title: may_quote.then(|| sanitized(project, &topic.title)),
            contradicts: topic.contradicted.as_ref().map(|it| it.line.place()),
            cure: proven_cure.map(|cure| cure.in_brief()),
            agents: runs().map(|run| run.agent.clone()).collect(),
            instruction_lines: evidence
                .instruction_lines
                .iter()
                .filter(is_shown)
                .map(quoted)
                .collect(),
            commands: evidence.commands,
            went_on_with: evidence.went_on_with,
            links: targets.link(topic.id.as_str(), occurrences(&topic, history, audience)),
            search: literal.as_deref().map(links::search_command),
            cost: topic.cost_in_brief(),
            id: topic.id,
            kind: topic.kind,
            strong: topic.strong,
            stopped: topic.stopped,
            sessions: topic.sessions,
            wasted_calls: topic.wasted_calls,
            last_seen: topic.last_seen,
            already_said: topic.already_said,
            rule,
            verdict,
            trend_in_words: trend.in_words(),
            trend,
        }
    };
    TopicList {
        shown: Bounded::of(shown).map(row),
        strong,
        weak: weak.len(),
        rejected: list.rejected_topics,
        conversations: list.conversations,
        older_runs: list.older_runs,
        note_on_summaries: list.note_on_summaries.clone(),
        note_on_cost,
    }
}

/// Lists where a topic came up, with the newest run first.
fn occurrences<'a>(
    topic: &'a Topic,
    history: &'a History,
    audience: Audience,
) -> Vec<Occurrence<'a>> {
    let mut all = Vec::from_iter(&topic.occurrences);
    all.sort_by_key(|it| (Reverse(it.run), it.moment));
    let for_page = |it: &'a topics::Occurrence| {
        let run = &history.runs[it.run];
        let (step, may_quote) = match it.moment {
            Moment::Call(at) => (StepAddress::Call(at), true),
            Moment::Message(at) => {
                let (calls_before, text) =
                    (run.messages[at].calls_before, run.messages[at].text.clone());
                (StepAddress::Message { calls_before, text }, audience.is_private())
            }
        };
        Occurrence {
            run: &run.id,
            agent: &run.agent,
            started: run.started,
            step,
            line: it.error.as_deref(),
            quote: may_quote.then_some(it.quote.as_str()),
        }
    };
    all.into_iter().map(for_page).collect()
}

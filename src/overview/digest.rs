//! Gathers the digest of a period: what was learned, what it saved, what is new, and what waits.
//!
//! A digest is made to be pasted into a chat, so it holds none of a person's words.

use jiff::Timestamp;
use serde::Serialize;

use crate::automation::waiting::{self, Sources};
use crate::automation::watch;
use crate::base::{Result, text};
use crate::knowledge::skill::SuggestionId;
use crate::learning::gepa::{self, Impact, News, Saved, Verdict};
use crate::learning::topics::{self, Subject, Topic, TopicId};
use crate::store::config::Module;
use crate::store::project::Project;

/// Everything that `penta digest` shows.
#[derive(Debug, Serialize)]
pub struct Digest {
    pub since: Timestamp,
    pub until: Timestamp,
    /// How many runs started in the digest's period. It is `None` while the `gepa` module, which
    /// learns rules, is off, and the digest then only lists what waits for a person.
    pub runs: Option<usize>,
    /// The rules that reached the default branch in the period, the latest first.
    pub learned: Vec<Rule>,
    /// An estimate of how much the helpful rules saved during the digest's period.
    pub saved: Saved,
    /// The rules that are measured to help, including those that were adopted before the digest's
    /// period.
    pub helped: Vec<Rule>,
    /// The rules whose measured impact suggests changing or removing them, including those that
    /// were adopted before the digest's period.
    pub not_helping: Vec<Rule>,
    /// The topics that became worth acting on during the digest's period and that nobody has
    /// decided on yet, best first.
    pub new: Vec<NewTopic>,
    /// What needs a person now, the most pressing first.
    pub waiting: Vec<Waiting>,
}

/// An adopted rule.
#[derive(Debug, Serialize)]
pub struct Rule {
    pub id: SuggestionId,
    pub rule: String,
    pub verdict: Verdict,
}

#[derive(Debug, Serialize)]
pub struct NewTopic {
    pub id: TopicId,
    pub kind: topics::Kind,
    /// The topic's title. It is `None` for a topic that is an instruction which people keep giving,
    /// because that title would quote a person.
    pub title: Option<String>,
    /// How many distinct conversations show the topic.
    pub sessions: usize,
}

/// One thing that waits for a person. Its title is left out, because it can quote a task.
#[derive(Debug, Serialize)]
pub struct Waiting {
    pub kind: waiting::Kind,
    pub id: String,
}

/// Makes the digest of the time from `since` until `now`.
pub fn digest(project: &Project, since: Timestamp, now: Timestamp) -> Result<Digest> {
    let is_on = project.config.is_on(Module::Gepa);
    let News { runs, mut impacts, new_topics } =
        if is_on { gepa::news(project, since)? } else { News::default() };
    impacts.sort_by_key(|it| std::cmp::Reverse(it.adopted));
    // A rule's file may never have been redacted.
    let cleaned = |raw: &str| text::line(&project.redactor().text(&text::visible(raw)), usize::MAX);
    let rule =
        |it: &Impact| Rule { id: it.id.clone(), rule: cleaned(&it.rule), verdict: it.verdict };
    let rules_where = |is_wanted: &dyn Fn(&Impact) -> bool| {
        impacts.iter().filter(|it| is_wanted(it)).map(rule).collect()
    };
    let new_topic = |topic: Topic| NewTopic {
        title: (!matches!(topic.subject, Subject::Instruction(_))).then(|| cleaned(&topic.title)),
        id: topic.id,
        kind: topic.kind,
        sessions: topic.sessions,
    };
    let savings = impacts.iter().filter_map(|it| it.saved_from(Some(since)));
    // This comes after the measurement, whose verdicts decide which rules wait as harmful.
    let items = Sources::read(project, now, watch::unattended_findings(project, now)).items();
    Ok(Digest {
        since,
        until: now,
        runs: is_on.then_some(runs),
        learned: rules_where(&|it| it.adopted >= Some(since)),
        saved: savings.fold(Saved::default(), Saved::plus),
        helped: rules_where(&|it| it.verdict == Verdict::Helped),
        not_helping: rules_where(&|it| !it.next.is_empty()),
        new: new_topics.into_iter().map(new_topic).collect(),
        waiting: items.into_iter().map(|it| Waiting { kind: it.kind, id: it.id }).collect(),
    })
}

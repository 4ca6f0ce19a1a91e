//! Measures an adopted rule that is for a topic, by how often the topic came up in the conversations
//! before and since.

use super::{Comparison, Impact, Measure, Verdict};
use crate::base::stats::Observation;
use crate::knowledge::skill::Suggestion;
use crate::learning::gepa::topic_rules::{Conversation, Since, TopicRules, Trend};

/// Measures the impact of a topic's rule.
pub fn assess(rules: &TopicRules<'_>, rule: &Suggestion) -> Impact {
    let topics = rules.topics_of(rule);
    let conversations = rules.conversations(rule, &topics);
    let mut impact = Impact {
        id: rule.id.clone(),
        rule: rule.rule.clone(),
        verdict: Verdict::TooEarly,
        reason: "its topic is not found in the runs on this machine".into(),
        given: conversations.iter().filter(|it| it.had_rule).map(|it| it.runs).sum(),
        dormant: false,
        measures: Vec::new(),
        together_with: Vec::new(),
        topic: None,
    };
    if topics.is_empty() {
        return impact;
    }
    let compare = |measure, value: fn(&Conversation) -> Option<f64>| {
        let observe = |(task, it): (usize, &Conversation)| {
            Some(Observation { task, stratum: 0, exposed: it.had_rule, value: value(it)? })
        };
        let seen: Vec<_> = conversations.iter().enumerate().filter_map(observe).collect();
        Comparison::new(measure, &seen)
    };
    impact.measures.push(compare(Measure::Recurrence, |it| Some(f64::from(it.came_up))));
    if conversations.iter().any(|it| it.wasted_calls > 0) {
        let calls = |it: &Conversation| it.came_up.then_some(it.wasted_calls as f64);
        impact.measures.push(compare(Measure::CallsToRecover, calls));
    }
    let since = Since::of(&conversations);
    let verdict = match since.trend {
        Trend::Stopped | Trend::LessOften => Verdict::Helped,
        Trend::TooEarly | Trend::Continues => Verdict::TooEarly,
    };
    Impact { verdict, reason: since.to_string(), topic: Some(since), ..impact }
}

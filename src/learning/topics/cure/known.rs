//! Recognizes the errors of shells and platforms whose cure is common knowledge. They are data, in
//! `known.yaml`.

use std::sync::LazyLock;

use regex::RegexSet;
use serde::Deserialize;

use crate::base::document;
use crate::learning::topics::Topic;

/// How many of a topic's most typical occurrences are compared with the known errors.
const SAMPLE: usize = 30;

/// An error whose cure needs no evidence. `known.yaml` explains each key.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Known {
    error: String,
    pub action: String,
    pub brief: String,
    pub english: String,
    pub chinese: String,
}

#[derive(Deserialize)]
struct Table {
    errors: Vec<Known>,
}

/// Returns the known error that most occurrences of a topic quote.
pub fn find(topic: &Topic) -> Option<&'static Known> {
    static TABLE: LazyLock<(Vec<Known>, RegexSet)> = LazyLock::new(|| {
        const TESTED: &str = "the tests read the known errors";
        let fields = document::plain_yaml(include_str!("known.yaml")).expect(TESTED);
        let Table { errors } = serde_json::from_value(fields.into()).expect(TESTED);
        let patterns = RegexSet::new(errors.iter().map(|it| &it.error)).expect(TESTED);
        (errors, patterns)
    });
    let (errors, patterns) = &*TABLE;
    let sample = &topic.occurrences[..topic.occurrences.len().min(SAMPLE)];
    let matches: Vec<_> = sample.iter().map(|it| patterns.matches(&it.quote)).collect();
    let is_usual =
        |at: &usize| 2 * matches.iter().filter(|it| it.matched(*at)).count() > sample.len();
    (0..errors.len()).find(is_usual).map(|at| &errors[at])
}

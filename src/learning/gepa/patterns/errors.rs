//! Groups the episodes of each error, across all the agents that met the error. An episode is one
//! failed tool call, with what the agent did about it.

use std::collections::{BTreeMap, BTreeSet};

use super::advice::Audience;
use super::tally::Tally;
use crate::base::trace::quote;
use crate::base::trace::response::Response;
use crate::base::trace::signature;
use crate::learning::gepa::material::{Episode, Sample};
use crate::store::config::{Gepa, Granularity};

/// All the times that one tool failed with one error and the agent retried, each with what the
/// agent did in between.
pub struct Group<'a> {
    pub tool: &'a str,
    /// The command that failed with this error. It is set only if `gepa.granularity` is `fine`.
    pub head: Option<&'a str>,
    pub signature: String,
    /// Whether the error's text keeps a name that would usually be masked, such as that of a
    /// missing module, because the fix depends on that name.
    pub is_named: bool,
    pub episodes: Vec<&'a Episode>,
    pub audience: Audience,
    /// The number of runs in the kinds of task in which the error occurred.
    pub runs: usize,
}

/// The mined runs, grouped by their kind of task.
pub type ByKind<'a> = BTreeMap<&'a str, Vec<&'a Sample>>;

/// Groups the runs' failed and retried tool calls by their error. An error is pooled over all kinds
/// of task, except for kinds that have a fix of their own for it.
pub fn group<'a>(samples: &'a [Sample], by_kind: &ByKind<'_>, settings: &Gepa) -> Vec<Group<'a>> {
    let mut exact: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for episode in samples.iter().flat_map(|sample| &sample.episodes) {
        let head = (settings.granularity == Granularity::Fine).then_some(&*episode.failed.head);
        exact.entry((&*episode.failed.tool, head, &*episode.signature)).or_default().push(episode);
    }
    let rare = exact.iter().filter(|(_, episodes)| Tally::of(*episodes).tasks < settings.min_tasks);
    let joint =
        signature::generalise(rare.map(|((.., signature), _)| *signature), settings.min_tasks);
    let mut joined: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for ((tool, head, signature), episodes) in exact {
        let signature = joint.get(signature).map_or(signature, String::as_str);
        joined.entry((tool, head, grouping_key(signature))).or_default().extend(episodes);
    }
    let mut groups = Vec::new();
    for ((tool, head, signature), episodes) in joined {
        let parts =
            split_by_name(episodes, settings.min_tasks).into_iter().flat_map(|(name, part)| {
                split_by_kind(part, settings.min_tasks)
                    .into_iter()
                    .map(move |it| (name.clone(), it))
            });
        for (name, episodes) in parts {
            let audience = Audience::of(episodes.iter().map(|it| &*it.run));
            let runs = audience
                .kinds
                .iter()
                .filter_map(|kind| by_kind.get(kind.as_str()))
                .map(Vec::len)
                .sum();
            groups.push(Group {
                tool,
                head,
                is_named: name.is_some(),
                signature: name.unwrap_or_else(|| signature.clone()),
                episodes,
                audience,
                runs,
            });
        }
    }
    groups
}

/// Returns the text by which an error is grouped. Errors that a rule would quote alike are one
/// error, unless the quotation is so short that it could be any error.
fn grouping_key(signature: &str) -> String {
    const MIN_LENGTH: usize = 20;
    Some(quote::error(signature))
        .filter(|quoted| quoted.len() >= MIN_LENGTH)
        .unwrap_or(signature.into())
}

/// Splits the occurrences of one error by their exact text, where the best fix for one text clears
/// no other, as when two missing modules need different commands to generate them. The rest stay
/// together, under `None`. Among many names some will seem to have a fix by luck, so a split needs
/// twice the usual number of tasks.
fn split_by_name(
    episodes: Vec<&Episode>,
    min_tasks: usize,
) -> BTreeMap<Option<String>, Vec<&Episode>> {
    let mut by_line: BTreeMap<&str, Vec<&Episode>> = BTreeMap::new();
    episodes.iter().for_each(|it| by_line.entry(&it.line).or_default().push(it));
    let cleared = fixes(&episodes, |it| &*it.line);
    let has_own_fix = |episodes: &[&Episode]| {
        let best = fixes(episodes, |it| it.run.task_hash).into_iter().max_by_key(|it| it.1.len());
        best.is_some_and(|(fix, tasks)| tasks.len() >= 2 * min_tasks && cleared[fix].len() == 1)
    };
    let names: BTreeMap<_, _> = by_line
        .iter()
        .filter(|(_, episodes)| by_line.len() > 1 && has_own_fix(episodes))
        .filter_map(|(&line, _)| Some((line, quote::verbatim(line)?)))
        .collect();
    let mut parts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &episode in &episodes {
        parts.entry(names.get(&*episode.line).cloned()).or_default().push(episode);
    }
    parts
}

/// Maps each fix that ever cleared an error to the distinct values, such as tasks or error lines,
/// for which it did. `value` picks that value from each occurrence of the error.
fn fixes<'a, T: Ord>(
    episodes: &[&'a Episode],
    value: impl Fn(&'a Episode) -> T,
) -> BTreeMap<&'a Response, BTreeSet<T>> {
    let mut fixes: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for episode in episodes.iter().filter(|it| it.worked) {
        for response in &episode.responses {
            fixes.entry(response).or_default().insert(value(episode));
        }
    }
    fixes
}

/// Splits an error's occurrences by kind of task, where the kinds' most successful responses have
/// nothing in common. Kinds with too little evidence stay with the largest part.
fn split_by_kind(episodes: Vec<&Episode>, min_tasks: usize) -> Vec<Vec<&Episode>> {
    let mut by_kind: BTreeMap<&str, Vec<&Episode>> = BTreeMap::new();
    episodes.into_iter().for_each(|it| by_kind.entry(&it.run.kind).or_default().push(it));
    let mut parts: BTreeMap<Option<&Response>, Vec<&Episode>> = BTreeMap::new();
    for episodes in by_kind.into_values() {
        let fixes = fixes(&episodes, |it| it.run.task_hash);
        let shared = parts
            .keys()
            .flatten()
            .find(|it| fixes.get(*it).is_some_and(|tasks| tasks.len() >= min_tasks));
        let own = fixes
            .iter()
            .max_by_key(|(_, tasks)| tasks.len())
            .filter(|(_, tasks)| tasks.len() >= min_tasks);
        parts.entry(shared.copied().or(own.map(|(fix, _)| *fix))).or_default().extend(episodes);
    }
    let undecided = parts.remove(&None).unwrap_or_default();
    let mut parts: Vec<_> = parts.into_values().collect();
    match parts.iter_mut().max_by_key(|part| part.len()) {
        Some(largest) => largest.extend(undecided),
        None => parts.push(undecided),
    }
    parts
}

impl<'a> Group<'a> {
    /// Maps each thing that agents did after this error to the occurrences of the error in which
    /// they did it.
    pub fn by_response(&self) -> BTreeMap<&'a Response, Vec<&'a Episode>> {
        let mut by_response: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &episode in &self.episodes {
            for response in &episode.responses {
                by_response.entry(response).or_default().push(episode);
            }
        }
        by_response
    }

    /// Quotes the error as it was printed, if several tasks printed it alike. Otherwise it quotes
    /// the error's signature.
    pub fn quoted(&self) -> String {
        let mut lines = self.episodes.iter().map(|it| &*it.line);
        let always = lines.next().filter(|first| lines.all(|line| line == *first));
        always
            .filter(|_| Tally::of(&self.episodes).tasks > 1)
            .and_then(quote::verbatim)
            .unwrap_or_else(|| quote::error(&self.signature))
    }

    /// Lists the parts that the id of a lesson about this error is made from. What agents did about
    /// the error is not among them, so that more data cannot bring back a lesson that was rejected.
    pub fn subject<'s>(&'s self, sort: &'s str, kind: &'s str) -> Vec<&'s str> {
        [sort, kind, self.tool, &self.signature].into_iter().chain(self.head).collect()
    }
}

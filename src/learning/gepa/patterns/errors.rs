//! Gathering the episodes of one error, from every agent that met it.

use std::collections::{BTreeMap, BTreeSet};

use super::advice::Audience;
use super::standing::Standing;
use crate::base::trace::signature;
use crate::learning::gepa::material::{Episode, Response, Sample};
use crate::learning::gepa::wording::quote;
use crate::store::config::{Gepa, Granularity};

pub struct Group<'a> {
    pub tool: &'a str,
    /// The command, if rules are to be fine.
    pub head: Option<&'a str>,
    pub signature: String,
    /// Whether that keeps a name which is masked as a rule, because the cure depends on it.
    pub is_named: bool,
    pub episodes: Vec<&'a Episode>,
    pub audience: Audience,
    /// The runs of the kinds of task in which it was met.
    pub runs: usize,
}

pub type ByKind<'a> = BTreeMap<&'a str, Vec<&'a Sample>>;

/// An error is pooled over all kinds of task, except those that have a cure of their own for it.
pub fn group<'a>(samples: &'a [Sample], by_kind: &ByKind<'_>, settings: &Gepa) -> Vec<Group<'a>> {
    let mut exact: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for episode in samples.iter().flat_map(|sample| &sample.episodes) {
        let head = (settings.granularity == Granularity::Fine).then_some(&*episode.failed.head);
        exact.entry((&*episode.failed.tool, head, &*episode.signature)).or_default().push(episode);
    }
    let rare =
        exact.iter().filter(|(_, episodes)| Standing::of(*episodes).tasks < settings.min_tasks);
    let joint =
        signature::generalise(rare.map(|((.., signature), _)| *signature), settings.min_tasks);
    let mut joined: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for ((tool, head, signature), episodes) in exact {
        let signature = joint.get(signature).map_or(signature, String::as_str);
        joined.entry((tool, head, gist_of(signature))).or_default().extend(episodes);
    }
    let mut groups = Vec::new();
    for ((tool, head, signature), episodes) in joined {
        let parts = by_name(episodes, settings.min_tasks).into_iter().flat_map(|(name, part)| {
            by_kind_of_task(part, settings.min_tasks).into_iter().map(move |it| (name.clone(), it))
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

/// Errors that a rule would quote alike are one error, unless so little is quoted that it could be any.
fn gist_of(signature: &str) -> String {
    const TELLING: usize = 20;
    Some(quote::error(signature))
        .filter(|quoted| quoted.len() >= TELLING)
        .unwrap_or(signature.into())
}

/// Sets apart each wording of an error whose best cure clears no other, as when two missing modules
/// come from different generators. The rest stay together, under `None`. Among many names one
/// will have a cure by luck, so this takes twice the usual tasks.
fn by_name(episodes: Vec<&Episode>, min_tasks: usize) -> BTreeMap<Option<String>, Vec<&Episode>> {
    let mut by_line: BTreeMap<&str, Vec<&Episode>> = BTreeMap::new();
    episodes.iter().for_each(|it| by_line.entry(&it.line).or_default().push(it));
    let cleared = cures(&episodes, |it| &*it.line);
    let has_own_cure = |episodes: &[&Episode]| {
        let best = cures(episodes, |it| it.run.lot).into_iter().max_by_key(|it| it.1.len());
        best.is_some_and(|(cure, tasks)| tasks.len() >= 2 * min_tasks && cleared[cure].len() == 1)
    };
    let names: BTreeMap<_, _> = by_line
        .iter()
        .filter(|(_, episodes)| by_line.len() > 1 && has_own_cure(episodes))
        .filter_map(|(&line, _)| Some((line, quote::verbatim(line)?)))
        .collect();
    let mut parts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &episode in &episodes {
        parts.entry(names.get(&*episode.line).cloned()).or_default().push(episode);
    }
    parts
}

/// Each response that ever worked, with the distinct values of the episodes in which it did.
fn cures<'a, T: Ord>(
    episodes: &[&'a Episode],
    value: impl Fn(&'a Episode) -> T,
) -> BTreeMap<&'a Response, BTreeSet<T>> {
    let mut cures: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for episode in episodes.iter().filter(|it| it.worked) {
        for response in &episode.responses {
            cures.entry(response).or_default().insert(value(episode));
        }
    }
    cures
}

/// Parts the kinds of task whose most successful responses have nothing in common. Kinds with
/// too little to go by stay with the largest part.
fn by_kind_of_task(episodes: Vec<&Episode>, min_tasks: usize) -> Vec<Vec<&Episode>> {
    let mut by_kind: BTreeMap<&str, Vec<&Episode>> = BTreeMap::new();
    episodes.into_iter().for_each(|it| by_kind.entry(&it.run.kind).or_default().push(it));
    let mut parts: BTreeMap<Option<&Response>, Vec<&Episode>> = BTreeMap::new();
    for episodes in by_kind.into_values() {
        let cures = cures(&episodes, |it| it.run.lot);
        let shared = parts
            .keys()
            .flatten()
            .find(|it| cures.get(*it).is_some_and(|tasks| tasks.len() >= min_tasks));
        let own = cures
            .iter()
            .max_by_key(|(_, tasks)| tasks.len())
            .filter(|(_, tasks)| tasks.len() >= min_tasks);
        parts.entry(shared.copied().or(own.map(|(cure, _)| *cure))).or_default().extend(episodes);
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
    pub fn by_response(&self) -> BTreeMap<&'a Response, Vec<&'a Episode>> {
        let mut by_response: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &episode in &self.episodes {
            episode
                .responses
                .iter()
                .for_each(|it| by_response.entry(it).or_default().push(episode));
        }
        by_response
    }

    /// The error as it was printed if several tasks printed it alike, and else its signature.
    pub fn quoted(&self) -> String {
        let mut lines = self.episodes.iter().map(|it| &*it.line);
        let always = lines.next().filter(|first| lines.all(|line| line == *first));
        always
            .filter(|_| Standing::of(&self.episodes).tasks > 1)
            .and_then(quote::verbatim)
            .unwrap_or_else(|| quote::error(&self.signature))
    }

    /// What an id is made of. Not of the response: more data must not bring back a lesson that was rejected.
    pub fn subject<'s>(&'s self, sort: &'s str, kind: &'s str) -> Vec<&'s str> {
        [sort, kind, self.tool, &self.signature].into_iter().chain(self.head).collect()
    }
}

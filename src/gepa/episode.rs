//! Episodes: an error, what the agent did about it, and whether the failed work then succeeded.
//!
//! Another call succeeding is not the failed work succeeding, so an error that is never
//! followed by another attempt at the same work is no episode at all.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::journal::RunRecord;
use crate::trace::action::{Action, Effect, Style, main_text, opening_word};
use crate::trace::{Call, Reply, Step, calls, signature};

/// How many calls after an error can still be a response to it.
const WINDOW: usize = 6;

pub struct Episode<'a> {
    pub run: &'a RunRecord,
    /// The error's most telling line.
    pub line: String,
    pub failed: Rc<Action>,
    /// The calls that succeeded between the error and the next attempt.
    pub steps: Vec<Rc<Action>>,
    pub attempt: Rc<Action>,
    pub worked: bool,
}

pub fn find<'a>(runs: &'a [(RunRecord, Vec<Step>)]) -> Vec<Episode<'a>> {
    let runs: Vec<_> = runs.iter().map(|(run, steps)| (run, parts(steps))).collect();
    let vocabulary = Vocabulary::learn(runs.iter().flat_map(|(_, parts)| parts).flatten());
    let mut episodes = Vec::new();
    for (run, calls) in
        runs.iter().flat_map(|(run, parts)| parts.iter().map(move |calls| (*run, calls)))
    {
        let actions: Vec<_> = calls.iter().map(|call| Rc::new(vocabulary.action(call))).collect();
        episodes
            .extend((0..calls.len()).filter_map(|at| episode(run, &calls[at..], &actions[at..])));
    }
    episodes
}

/// The calls on either side of a cut in the digest are not neighbours.
fn parts(steps: &[Step]) -> Vec<Vec<Call<'_>>> {
    steps.split(|step| matches!(step, Step::Cut { .. })).map(calls).collect()
}

/// The episode that starts with the first of these calls, if that is an error worth learning from.
fn episode<'a>(
    run: &'a RunRecord,
    calls: &[Call<'_>],
    actions: &[Rc<Action>],
) -> Option<Episode<'a>> {
    let (failure, failed) = (calls.first()?, actions.first()?);
    let Reply::Error(output) = failure.reply else { return None };
    let line = signature::obstacle(output)?;

    let later: Vec<_> = calls
        .iter()
        .zip(actions)
        .filter(|(call, _)| call.turn > failure.turn)
        .take(WINDOW)
        .collect();
    let retry = later
        .iter()
        .position(|(_, action)| action.is_retry_of(failed) && same_subject(failed, action));
    let stand_in = later
        .iter()
        .position(|(_, action)| failed.style != Style::Statement && action.stands_in_for(failed));
    let (call, attempt) = later[retry.or(stand_in)?];
    let worked = match call.reply {
        Reply::Success => true,
        // The tests ran, which is what the call was for.
        Reply::Error(output) => signature::is_test_failure(output),
        Reply::Missing | Reply::Stopped => return None,
    };
    let between =
        later.iter().filter(|(step, _)| step.turn < call.turn && step.reply == Reply::Success);
    let steps: Vec<_> = between.map(|(_, action)| Rc::clone(action)).collect();
    // Once files were edited, there is no telling the edit's effect from anything else's.
    if steps.iter().any(|step| step.effect == Effect::EditsFiles) {
        return None;
    }
    Some(Episode {
        run,
        line: line.to_owned(),
        failed: Rc::clone(failed),
        steps,
        attempt: Rc::clone(attempt),
        worked,
    })
}

/// One program does many jobs: running it on something unrelated is not a retry.
fn same_subject(failed: &Action, later: &Action) -> bool {
    let alike = |a: &String| later.operands.iter().any(|b| strsim::sorensen_dice(a, b) >= 0.6);
    failed.style != Style::Shell || failed.operands.is_empty() || failed.operands.iter().any(alike)
}

/// The verbs of each tool that takes a command language, learned from how its texts open.
struct Vocabulary(BTreeMap<String, BTreeSet<String>>);

impl Vocabulary {
    fn learn<'a>(calls: impl Iterator<Item = &'a Call<'a>>) -> Self {
        let mut texts: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for call in calls {
            texts.entry(call.tool).or_default().extend(main_text(call.input));
        }
        let verbs = |(tool, texts): (&str, BTreeSet<&str>)| {
            let mut uses: BTreeMap<String, usize> = BTreeMap::new();
            for word in texts.iter().filter_map(|text| opening_word(text)) {
                *uses.entry(word.to_uppercase()).or_default() += 1;
            }
            // Free text opens with any word; a language keeps returning to a few.
            uses.retain(|_, uses| *uses >= 3);
            (uses.values().sum::<usize>() * 2 > texts.len())
                .then(|| (tool.to_owned(), uses.into_keys().collect()))
        };
        Self(texts.into_iter().filter_map(verbs).collect())
    }

    /// A verb counts as its abbreviation, if that is in use too.
    fn action(&self, call: &Call<'_>) -> Action {
        let verbs = self.0.get(call.tool);
        let mut action = Action::of(call, verbs.is_some());
        let abbreviates =
            |verb: &&String| verb.len() >= 4 && action.head.starts_with(verb.as_str());
        if let Some(short) = verbs
            .filter(|_| action.style == Style::Statement)
            .and_then(|verbs| verbs.iter().find(abbreviates))
        {
            action.head = short.clone();
        }
        action
    }
}

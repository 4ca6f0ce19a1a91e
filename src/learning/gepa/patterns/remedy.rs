//! Turns a response to an error into exact advice for an agent. Only words that several tasks had
//! in common get into the advice.

use std::collections::BTreeSet;

use super::Remedy;
use super::tally::{Tally, usual};
use crate::base::trace::quote;
use crate::base::trace::response::{Callee, Response};
use crate::base::trace::signature::MASK;
use crate::learning::gepa::material::Episode;

const MAX_WORDS: usize = 6;
const MAX_STEPS: usize = 3;
const MAX_RETRIES: usize = 5;

/// Turns what agents did after an error into exact advice, using the occasions on which it worked
/// if there are any. Returns `None` if the advice is unclear or is not safe to give.
pub fn of(response: &Response, tried: &[&Episode], others: &[&Episode]) -> Option<Remedy> {
    let worked: Vec<_> = tried.iter().copied().filter(|it| it.ended_well()).collect();
    let seen = if worked.is_empty() { tried } else { &worked };
    Some(match response {
        Response::Repeat => {
            let mut counts: Vec<_> = seen.iter().filter_map(|it| Some(it.repeats?.count)).collect();
            counts.sort_unstable();
            // The advised number of retries would have been enough in nine cases out of ten.
            Remedy::Retry {
                times: (*counts.get(counts.len() * 9 / 10)?).min(MAX_RETRIES),
                fallback: None,
            }
        }
        Response::Step(step) => steps(step, seen)?,
        Response::With(flag) => {
            let from_flag = |it: &'_ Episode| it.attempt.find(&format!(" {flag}")).map(|at| at + 1);
            // The word after an option may be its value.
            let spelled = common_start(seen, 2, |it| Some(&it.attempt[from_flag(it)?..]));
            let spelled = spelled.map(|it| {
                it.split(' ').next().filter(|word| word.contains('=')).unwrap_or(&it).to_owned()
            });
            let is_value = |it: &String| {
                flag.starts_with('-') && !it.contains(" -") && *it != format!("{flag} {MASK}")
            };
            let spelled = spelled.filter(is_value).map_or(flag.clone(), Box::from);
            Remedy::Change(Response::With(spelled).quoted()?)
        }
        Response::Instead(callee) => Remedy::Instead {
            command: quote::action(callee.name())?,
            under: folder(callee, seen, others),
        },
        other => Remedy::Change(other.quoted()?),
    })
}

/// Makes the advice to run some commands before a retry: the command `main`, and the commands that
/// agents usually ran with it, in their usual order.
fn steps(main: &Callee, seen: &[&Episode]) -> Option<Remedy> {
    let position =
        |episode: &Episode, callee: &Callee| episode.steps.iter().position(|(it, _)| it == callee);
    let all: BTreeSet<_> = seen.iter().flat_map(|it| &it.steps).map(|(callee, _)| callee).collect();
    let is_usual = |callee: &&Callee| {
        *callee != main && usual(seen, |it| position(it, callee).map(drop)).is_some()
    };
    let mut steps: Vec<_> =
        [main].into_iter().chain(all.into_iter().filter(is_usual)).take(MAX_STEPS).collect();
    steps.sort_by_cached_key(|callee| {
        usual(seen, |it| Some(position(it, callee)?.cmp(&position(it, main)?)))
    });
    let name = |callee: &&Callee| {
        let uses: Vec<_> =
            seen.iter().copied().filter(|it| position(it, callee).is_some()).collect();
        let words = common_start(&uses, MAX_WORDS, |it| Some(&it.steps[position(it, callee)?].1));
        quote::action(
            words.as_deref().filter(|it| it.len() >= callee.head.len()).unwrap_or(callee.name()),
        )
    };
    Some(Remedy::Steps {
        commands: steps.iter().map(name).collect::<Option<_>>()?,
        corrects: usual(seen, |it| it.is_changed.then_some(())).is_some(),
    })
}

/// Returns the longest run of opening words, up to `most`, with which agents usually typed a
/// command, in more than one task. Words that went with only one of an error's wordings, such as
/// the package for one missing module, are left out.
fn common_start<'e>(
    seen: &[&'e Episode],
    most: usize,
    text: impl Fn(&'e Episode) -> Option<&'e str>,
) -> Option<String> {
    let wordings = |is_counted: &dyn Fn(&'e Episode) -> bool| {
        BTreeSet::from_iter(seen.iter().filter(|it| is_counted(it)).map(|it| &it.line)).len()
    };
    let enough = wordings(&|_| true).min(2);
    let of_length = |length: usize| {
        let typed = |episode| {
            let words: Vec<_> = text(episode)?.split_whitespace().collect();
            let mut kept = words.get(..length)?.to_vec();
            kept.extend((words.len() > length).then_some(MASK));
            Some(kept.join(" "))
        };
        usual(seen, typed)
            .filter(|words| wordings(&|it| typed(it).as_ref() == Some(words)) >= enough)
    };
    (1..=most).rev().filter(|_| Tally::of(seen).tasks > 1).find_map(of_length)
}

/// Returns the folder to which the advice to use another command should be limited, if that command
/// only ever worked on paths there and may well not work elsewhere.
fn folder(stand_in: &Callee, worked: &[&Episode], others: &[&Episode]) -> Option<String> {
    let only = worked.iter().find_map(|it| it.folder.as_deref())?;
    let is_elsewhere = |it: &&Episode| it.folder.as_deref().is_some_and(|folder| folder != only);
    let holds =
        !worked.iter().any(is_elsewhere) && usual(worked, |it| it.folder.as_ref()).is_some();
    let matters = stand_in.head.contains('/') || others.iter().any(is_elsewhere);
    let is_limited = holds && matters && Tally::of(worked).tasks > 1;
    if is_limited { quote::action(&format!("{only}/")) } else { None }
}

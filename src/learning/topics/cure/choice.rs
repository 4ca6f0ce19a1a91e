//! Picks the change that cleared a failure consistently. Each conversation has one vote, however
//! often an agent repeated itself in it.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use super::trial::Trial;
use super::{Cure, Fix, Observed, ROOT, folders, usual};
use crate::base::trace::action::{Action, Style};
use crate::base::trace::failure::{CheckKind, check_kind};
use crate::base::trace::response::{Callee, Response};
use crate::base::trace::signature::MASK;
use crate::base::trace::{quote, retry};
use crate::learning::topics::History;
use crate::learning::topics::history::{PastCall, Status};

/// The fewest conversations in which a fix for a failure must have worked if its success could be a
/// coincidence, as with running in another folder.
const MIN_IF_DOUBTFUL: usize = 3;
/// The most separate changes, such as added options, that the fix for one recurring failure may
/// combine.
const MAX_CHANGES: usize = 2;
/// The most failing commands that the fix for one recurring failure is said to apply to.
const MAX_COMMANDS: usize = 3;

/// One change that agents made after a failure, as a possible fix, with the retries in which they
/// made it.
struct Candidate<'t, 'h> {
    change: &'t Response,
    tried: Vec<&'t Trial<'h>>,
    /// The conversations in which the retry of a failed call succeeded after this change.
    worked_in: BTreeSet<usize>,
}

/// Returns the change that consistently fixed a recurring failure when agents retried, if there is
/// one.
pub fn best(trials: &[Trial<'_>], history: &History) -> Option<Cure> {
    if passes_by_itself(trials) {
        return None;
    }
    let mut candidates = candidates(trials);
    candidates.retain(Candidate::is_reliable);
    // Of two changes that worked equally often, the one that is declared later is chosen.
    candidates.reverse();
    candidates.sort_by_key(|it| (it.change.is_forceful(), std::cmp::Reverse(it.worked_in.len())));
    let first = candidates.first()?;
    let mut chosen = vec![first];
    chosen.extend(candidates[1..].iter().filter(|it| it.belongs_with(first)).take(MAX_CHANGES - 1));
    chosen.sort_by_key(|it| it.usual_position());

    let is_chosen = |trial: &&Trial<'_>| chosen.iter().any(|it| trial.changes.contains(it.change));
    let tried: Vec<_> = trials.iter().filter(is_chosen).collect();
    let worked: Vec<_> = tried.iter().copied().filter(|it| it.worked).collect();
    let conversations = count(worked.iter().copied());
    // A change is no cure if agents mostly got past the failure in other ways, such as by editing.
    if 2 * conversations < count(trials.iter().filter(|it| it.worked)) {
        return None;
    }
    let changes: Vec<_> = chosen.iter().map(|it| it.spelled_out()).collect::<Option<_>>()?;
    let is_dictated = |it: &&Trial<'_>| {
        let PastCall { action, output, .. } = it.failed.call;
        let mut later = it.steps.iter().map(|step| &**step).chain([it.attempt]);
        later.any(|later| retry::is_dictated(output, action, later))
    };
    Some(Cure {
        tried: tried.len(),
        worked: worked.len(),
        conversations,
        is_forceful: changes.iter().any(Response::is_forceful),
        is_dictated: worked.iter().any(is_dictated),
        fix: Fix::Observed(Observed {
            commands: commands(first.change, &worked),
            path: path(&worked),
            is_occasional: is_occasional(first.change, &worked, trials, history),
            changes,
        }),
    })
}

fn count<'t, 'h: 't>(trials: impl IntoIterator<Item = &'t Trial<'h>>) -> usize {
    usual::count(trials.into_iter().map(|it| it.failed.conversation))
}

/// Tells whether making the same call again mostly works, as after a passing outage.
fn passes_by_itself(trials: &[Trial<'_>]) -> bool {
    let repeats = || trials.iter().filter(|it| it.is_unchanged);
    let worked = count(repeats().filter(|it| it.worked));
    worked >= usual::MIN_SHARED && 2 * worked >= count(repeats())
}

fn candidates<'t, 'h>(trials: &'t [Trial<'h>]) -> Vec<Candidate<'t, 'h>> {
    let mut by_change: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for trial in trials {
        trial.changes.iter().for_each(|it| by_change.entry(it).or_default().push(trial));
    }
    let candidate = |(change, tried): (_, Vec<&'t Trial<'h>>)| {
        let worked_in = tried.iter().filter(|it| it.worked).map(|it| it.failed.conversation);
        Candidate { change, worked_in: worked_in.collect(), tried }
    };
    by_change.into_iter().map(candidate).collect()
}

impl Candidate<'_, '_> {
    /// Tells whether this possible fix for a failure worked in enough conversations, and in at
    /// least two thirds of those that tried it.
    fn is_reliable(&self) -> bool {
        let is_doubtful = match self.change {
            Response::Step(step) => {
                !matches!(check_kind(step.name()), Some(CheckKind::Install | CheckKind::Build))
            }
            Response::Instead(_) | Response::InFolder(_) => true,
            _ => false,
        };
        let worked = self.worked_in.len();
        worked >= if is_doubtful { MIN_IF_DOUBTFUL } else { usual::MIN_SHARED }
            && 3 * worked >= 2 * count(self.tried.iter().copied())
    }

    /// Tells whether this change belongs to the same fix as the change `first`: it is another
    /// command, option or variable that agents mostly used with that one, or it corrects another
    /// URL.
    fn belongs_with(&self, first: &Self) -> bool {
        let together = self.worked_in.intersection(&first.worked_in).count();
        discriminant(self.change) == discriminant(first.change)
            && match self.change {
                Response::Reshape(..) => true,
                Response::Step(_) | Response::Variable(_) | Response::With(_) => {
                    3 * together >= 2 * first.worked_in.len()
                }
                _ => false,
            }
    }

    /// If this possible fix is to run a command before the retry, returns how many other commands
    /// agents usually ran before that one.
    fn usual_position(&self) -> Option<usize> {
        let position =
            |it: &Trial<'_>| it.steps.iter().position(|it| it.head == self.change.subject());
        let seen = self.tried.iter().filter_map(|it| Some((it.failed.conversation, position(it)?)));
        Some(usual::ranked(seen).first()?.0)
    }

    /// Returns a possible fix with the arguments that agents in most conversations typed, or `None`
    /// if it is not safe to advise.
    fn spelled_out(&self) -> Option<Response> {
        let worked = || self.tried.iter().filter(|it| it.worked);
        let callee = |it: &Callee, seen: Vec<(usize, &Action)>| {
            Some(Callee { tool: it.tool.clone(), head: usual::command(&seen)?.into() })
        };
        let change = match self.change {
            Response::Step(step) => {
                let seen = worked().flat_map(|it| {
                    let same = it.steps.iter().filter(|it| *it.head == *step.head);
                    same.map(|step| (it.failed.conversation, &**step))
                });
                Response::Step(callee(step, seen.collect())?)
            }
            Response::Instead(other) if worked().all(|it| it.attempt.style == Style::Shell) => {
                let seen = worked().map(|it| (it.failed.conversation, it.attempt));
                Response::Instead(callee(other, seen.collect())?)
            }
            Response::With(option) => {
                let seen =
                    worked().filter_map(|it| Some((it.failed.conversation, value_of(option, it)?)));
                let seen: Vec<_> = seen.collect();
                let total = self.worked_in.len();
                let takes_value = 2 * usual::count(seen.iter().map(|it| it.0)) > total;
                let joint = if worked().any(|it| it.attempt.text.contains(&format!("{option}="))) {
                    '='
                } else {
                    ' '
                };
                match usual::value(seen, total).or(takes_value.then_some(MASK)) {
                    Some(value) => Response::With(format!("{option}{joint}{value}").into()),
                    None => self.change.clone(),
                }
            }
            Response::InFolder(folder) if &**folder == ROOT => return Some(self.change.clone()),
            other => other.clone(),
        };
        let is_whole = |it: &Response| {
            let may_vary =
                matches!(it, Response::Step(_) | Response::Instead(_) | Response::With(_));
            (may_vary && !it.is_forceful()) || !it.subject().contains(MASK)
        };
        change.quoted().filter(is_whole)
    }
}

/// Returns the value that a retry gave to an option which it added.
fn value_of<'h>(option: &str, trial: &Trial<'h>) -> Option<&'h str> {
    let text = &trial.attempt.text;
    let (_, rest) = text.split_once(&format!(" {option}")).filter(|_| option.starts_with('-'))?;
    let value = rest.strip_prefix(['=', ' '])?.split(' ').next()?;
    let is_new = !trial.failed.call.action.text.split(' ').any(|word| word == value);
    (rest.starts_with('=') || (is_new && !value.starts_with('-'))).then_some(value)
}

/// Names the failing commands that a fix applies to, if a few commands account for most
/// conversations. A fix such as setting a variable names only their programs.
fn commands(change: &Response, worked: &[&Trial<'_>]) -> Vec<String> {
    let common = |name_of: &dyn Fn(&Trial<'_>) -> String| {
        let names: Vec<_> = worked.iter().map(|it| (it.failed.conversation, name_of(it))).collect();
        let common = usual::ranked(names.iter().cloned()).into_iter().take(MAX_COMMANDS);
        let common: Vec<_> = common.map(|(name, _)| name).filter(|it| !it.contains(MASK)).collect();
        let covered = usual::count(names.iter().filter(|it| common.contains(&it.1)).map(|it| it.0));
        (3 * covered >= 2 * count(worked.iter().copied())).then_some(common)
    };
    let program = |it: &Action| quote::command(it.head.split(' ').next().unwrap_or_default());
    let found = match change {
        Response::Unwrapped(_) => common(&|it| program(it.attempt)),
        Response::Variable(_) => common(&|it| program(&it.failed.call.action)),
        _ => common(&|it| usual::name(&it.failed.call.action)),
    };
    found.unwrap_or_default()
}

/// Returns the relative path that most of the failed calls named.
fn path(worked: &[&Trial<'_>]) -> Option<String> {
    let seen = worked.iter().flat_map(|it| {
        let Action { style, operands, .. } = &*it.failed.call.action;
        let paths = operands.iter().filter(move |_| *style == Style::Shell);
        paths.map(|path| (it.failed.conversation, path.trim_end_matches(['/', '.'])))
    });
    let paths = seen.filter(|(_, it)| it.contains('/') && !folders::is_absolute(it));
    let path = usual::value(paths, count(worked.iter().copied()))?;
    quote::action(path).filter(|it| !it.contains(MASK))
}

/// Tells whether a failing command worked without the fix in more conversations than it failed in.
/// A shell keeps its folder between calls, so that cannot be determined if the fix is a change of
/// folder.
fn is_occasional(
    change: &Response,
    worked: &[&Trial<'_>],
    trials: &[Trial<'_>],
    history: &History,
) -> bool {
    let heads: BTreeSet<_> = worked.iter().map(|it| &it.failed.call.action.head).collect();
    let lacks_change = |call: &PastCall| {
        let line = call.shell_line.as_deref().unwrap_or(&call.action.text);
        match change {
            Response::Step(_) | Response::InFolder(_) => false,
            Response::AskApproval => !call.action.asks_approval,
            Response::Without(old) | Response::Unwrapped(old) | Response::Swap(old, _) => {
                line.split([' ', '=']).any(|word| word == &**old)
            }
            Response::With(new) if call.action.style == Style::Structured => {
                !call.action.flags.contains(&**new)
            }
            Response::Instead(_) => true,
            other => !line.contains(other.subject()),
        }
    };
    let is_fine = |it: &PastCall| {
        it.status == Status::Worked && heads.contains(&it.action.head) && lacks_change(it)
    };
    let fine = history.runs.iter().filter(|run| run.calls.iter().any(is_fine));
    usual::count(fine.map(|run| run.conversation)) > count(trials)
}

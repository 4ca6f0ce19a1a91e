//! Puts a project's commands together into routines: its usual checks, and each separate job such as
//! a release.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::purpose::Purpose;
use super::usage::{Usage, in_folder};

/// The most commands in one group of project commands that are run together, so that the title of
/// the group's topic stays readable.
const MAX_COMMANDS: usize = 5;
/// A command joins a group of project commands that are run together only if it was used in at
/// least this share of the number of conversations that used the group's commonest command.
const MIN_SHARE: f64 = 0.2;
/// The share of one command's conversations in which a second command with the same purpose must
/// also be run, for both to count as steps of one routine. Below it, they count as alternatives.
const COMPANION_SHARE: f64 = 0.5;
/// The factor that discounts an ecosystem's default command, such as `cargo test`, when it competes
/// with the project's own command for the same purpose. Agents use the default for quick runs of
/// single tests.
const DEFAULT_WEIGHT: f64 = 0.4;

/// A group of project commands that are run together, such as the checks before a commit.
pub struct Routine<'u> {
    pub job: Job,
    pub folder: &'u str,
    /// The commands in the order in which they are usually run.
    pub commands: Vec<&'u Usage<'u>>,
}

/// What a group of project commands that are run together is for, such as the usual checks or a
/// release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Job {
    /// The group of commands is the checks that are run after any change to the code.
    Checks,
    Separate(Purpose),
    /// The group has a single command, which is run too seldom to be listed with the other commands
    /// of the same purpose.
    Occasional(Purpose),
}

/// Groups a project's commands into those that are run together: the usual checks, and each
/// separate job such as a release.
pub fn all<'u>(usages: &'u [Usage<'u>]) -> Vec<Routine<'u>> {
    let mut in_root = BTreeMap::<&str, usize>::new();
    for usage in in_folder(usages, "") {
        let most = in_root.entry(usage.name).or_default();
        *most = usage.conversations.len().max(*most);
    }
    // A command in a subfolder is only a narrower run of one that is commoner in the root.
    let repeats_root = |it: &Usage<'_>| {
        !it.folder.is_empty() && in_root.get(it.name) > Some(&it.conversations.len())
    };
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for usage in usages.iter().filter(|usage| !repeats_root(usage)) {
        let is_check = usage.purpose.is_usual_check();
        let job = if is_check { Job::Checks } else { Job::Separate(usage.purpose) };
        groups.entry((usage.folder, job)).or_default().push(usage);
    }
    let mut routines = Vec::new();
    for ((folder, job), mut group) in groups {
        group.sort_by(|a, b| standing(b).total_cmp(&standing(a)));
        let most = group.first().map_or(0.0, |it| standing(it));
        let mut commands = Vec::new();
        for usage in group {
            // Tasks of unknown purposes have nothing to do with each other.
            let is_common = standing(usage) >= MIN_SHARE * most && usage.purpose != Purpose::Other;
            if is_common && commands.len() < MAX_COMMANDS && goes_with(usage, &commands) {
                commands.push(usage);
            } else {
                let job = Job::Occasional(usage.purpose);
                routines.push(Routine { job, folder, commands: vec![usage] });
            }
        }
        if !commands.is_empty() {
            routines.push(Routine { job, folder, commands: in_usual_order(commands) });
        }
    }
    routines
}

fn standing(usage: &Usage<'_>) -> f64 {
    usage.conversations.len() as f64 * if usage.is_default { DEFAULT_WEIGHT } else { 1.0 }
}

/// Tells whether a command belongs in a group of commands that are run together, and is not just an
/// alternative to one of the `chosen` commands.
fn goes_with(usage: &Usage<'_>, chosen: &[&Usage<'_>]) -> bool {
    chosen.iter().filter(|other| other.purpose == usage.purpose).all(|other| {
        let shared = usage.conversations.intersection(&other.conversations).count();
        !usage.is_default && shared as f64 >= COMPANION_SHARE * other.conversations.len() as f64
    })
}

/// Orders commands by how many of the others they usually come before, and else by their purpose.
fn in_usual_order<'u>(commands: Vec<&'u Usage<'u>>) -> Vec<&'u Usage<'u>> {
    // The last use in a run is the one before the work was handed over.
    let last_uses = |usage: &Usage<'_>| -> BTreeMap<usize, (usize, usize)> {
        usage.uses.iter().map(|&(run, it)| (run, (it.call, it.position))).collect()
    };
    let last: Vec<_> = commands.iter().map(|usage| last_uses(usage)).collect();
    let times_before = |a: usize, b: usize| {
        last[a].iter().filter(|(run, at)| last[b].get(run).is_some_and(|it| *at < it)).count()
    };
    let comes_before = |a: usize, b: usize| {
        let by_purpose = commands[a].purpose < commands[b].purpose;
        (times_before(a, b), by_purpose) > (times_before(b, a), false)
    };
    let all = 0..commands.len();
    let wins = |a: usize| all.clone().filter(|&b| comes_before(a, b)).count();
    let order: BTreeSet<_> =
        all.clone().map(|at| (Reverse(wins(at)), commands[at].purpose, at)).collect();
    order.into_iter().map(|(_, _, at)| commands[at]).collect()
}

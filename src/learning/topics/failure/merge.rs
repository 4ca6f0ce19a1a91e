//! Merges groups of failures whose errors differ, but which one rule would prevent.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Class;
use super::cost::Change;
use super::group::{self, Case, Group};

/// The key under which all failures are grouped that went away when the call was run outside the
/// sandbox.
const NEEDS_TO_LEAVE: &str = "refused inside the sandbox";
/// Two groups of failures about missing things are merged if the same call shows both in at least
/// one in this many of the smaller group's conversations.
const TOGETHER_ONE_IN: usize = 3;
/// If the calls that report a missing thing, such as a module, also report this many others, no
/// single name is taken as the cause, and similar groups of failures are merged.
const MANY: usize = 2;

/// Merges the groups of failed calls that have the same underlying cause or the same fix.
pub fn related(groups: Vec<Group>) -> Vec<Group> {
    let mut groups = by_cure(by_calls(groups));
    for group in &mut groups {
        group.cases.sort_by_key(|case| (case.run, case.call));
        group.cases.dedup_by_key(|case| (case.run, case.call));
    }
    groups
}

/// Merges groups of failures about missing things of one sort that the same calls report, such as
/// the many modules of a folder whose dependencies are not installed. The merged group has the key
/// of the largest.
fn by_calls(mut groups: Vec<Group>) -> Vec<Group> {
    groups.sort_by_cached_key(|group| Reverse(group.conversations()));
    let mut merged = Vec::<Group>::new();
    let mut owners = BTreeMap::<(String, usize, usize), usize>::new();
    for group in groups {
        if group.class != Class::Setup {
            merged.push(group);
            continue;
        }
        let sort = sort_of(&group).to_owned();
        let place = |case: &Case| (sort.clone(), case.run, case.call);
        let shared = group.cases.iter().filter_map(|it| Some((*owners.get(&place(it))?, it)));
        let is_together =
            |(_, count): &(usize, usize)| count * TOGETHER_ONE_IN >= group.conversations();
        let owner = group::ranked(shared).into_iter().next().filter(is_together).map(|(at, _)| at);
        for case in &group.cases {
            owners.entry(place(case)).or_insert(owner.unwrap_or(merged.len()));
        }
        match owner {
            Some(at) => absorb(&mut merged[at], group),
            None => merged.push(group),
        }
    }
    // Outputs are often cut, so the same trouble can show two sets of names that never meet.
    let (crowded, mut merged): (Vec<_>, Vec<_>) =
        merged.into_iter().partition(|it| it.companions >= MANY);
    for group in crowded {
        let is_like = |it: &&mut Group| it.companions >= MANY && sort_of(it) == sort_of(&group);
        match merged.iter_mut().find(is_like) {
            Some(like) => absorb(like, group),
            None => merged.push(group),
        }
    }
    merged
}

/// Returns the sort of thing that a group of failed calls reports as missing, which is the first
/// word of the key that they are grouped by.
fn sort_of(group: &Group) -> &str {
    group.key.split(' ').next().unwrap_or_default()
}

fn absorb(group: &mut Group, other: Group) {
    group.companions += other.companions + 1;
    group.cases.extend(other.cases);
}

/// Merges the groups of calls that a sandbox refused and that have the same fix. The merged group's
/// key comes from the fix or from the oldest failure, so that its topic's id stays stable.
fn by_cure(mut groups: Vec<Group>) -> Vec<Group> {
    groups.sort_by_key(|group| (group.cases[0].run, group.cases[0].call));
    let mut merged = Vec::<Group>::new();
    let mut positions = BTreeMap::<Change, usize>::new();
    // Leaving the sandbox also cures a refusal for which agents found no cure of its own.
    let general = groups.iter().filter_map(sandbox_cure).find(|it| *it == Change::LeftSandbox);
    for mut group in groups {
        let general = general.clone().filter(|_| group.class == Class::Sandbox);
        let Some(cure) = sandbox_cure(&group).or(general) else {
            merged.push(group);
            continue;
        };
        group.class = Class::Sandbox;
        if cure == Change::LeftSandbox {
            NEEDS_TO_LEAVE.clone_into(&mut group.key);
        }
        match *positions.entry(cure).or_insert(merged.len()) {
            at if at < merged.len() => merged[at].cases.append(&mut group.cases),
            _ => merged.push(group),
        }
    }
    merged
}

/// Returns how agents got round the sandbox, if it was the cause of a group's failures.
fn sandbox_cure(group: &Group) -> Option<Change> {
    if group.class == Class::Sandbox {
        let cured = group.cases.iter().filter(|it| it.sequel.change.gets_round_sandbox());
        let cures = group::ranked(cured.map(|it| (&it.sequel.change, it)));
        return cures.first().map(|(change, _)| (*change).clone());
    }
    // Whatever the error says, a failure that ends outside the sandbox came from the sandbox.
    let names_cause = !group.class.is_about_code();
    Some(group.usual_change()).filter(|change| names_cause && *change == Change::LeftSandbox)
}

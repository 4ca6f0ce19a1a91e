//! Chooses the instruction files that take the rules for everyone, and tells which files of rules a
//! host loads by itself.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Suggestion, is_instruction_file, preloaded_names};
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::base::{Error, Result, text};
use crate::hosts::agent_files::{AGENTS_MD, SECTION_BEGIN};
use crate::hosts::loaded::{at_start, loads_any};
use crate::hosts::{self, HOSTS};
use crate::store::config::Config;

/// The name in the HTML comments that enclose penta's rules in an instruction file such as
/// `AGENTS.md`. The section that `penta install` writes has another name, so that the rules stay
/// after `penta uninstall`.
pub const RULES_SECTION: &str = "penta:rules";

/// Lists the real paths of the files that the named host gives to an agent by itself: its
/// instruction files, and the skills that the agent's definition preloads.
pub fn loaded_by(files: &Snapshot<'_>, host: &str, agent: &AgentId) -> BTreeSet<String> {
    let Some(reading) = hosts::named(host).map(|host| &host.instructions) else {
        return BTreeSet::new();
    };
    let is_given = agent.is_main() || (reading.reach_sub_agent)(agent.as_str());
    let mut loaded = if is_given { at_start(files, reading, &[]) } else { BTreeSet::new() };
    if let Some(folder) = reading.preloaded_skills {
        let real = |name: String| files.resolve(&format!("{folder}/{name}/SKILL.md")).ok();
        loaded.extend(preloaded_names(files, agent).into_iter().filter_map(real));
    }
    loaded
}

/// Chooses the instruction files that get a rule for all agents, so that each of the project's
/// hosts loads one of them, and only one if possible. `sources` names the hosts that the archived
/// runs came from. A file other than AGENTS.md is created only if a host that is known to be in use
/// would otherwise load the rule twice.
pub fn files_for_everyone<'s>(
    files: &Snapshot<'_>,
    sources: impl Iterator<Item = &'s str>,
) -> Vec<String> {
    let known = known_hosts(files, sources);
    let exists = |path: &str| files.exists(path) == Ok(true);
    let has_known_hosts = !known.is_empty();
    let may_take_rules = |it: &&str| exists(it) || (has_known_hosts && only_adds(files, it));
    let in_use = if has_known_hosts { known } else { likely_hosts(files) };
    let mut real_paths = BTreeSet::new();
    let mut sets = vec![Vec::new()];
    for path in [AGENTS_MD].into_iter().chain(hosts::instruction_files().filter(may_take_rules)) {
        if files.resolve(path).is_ok_and(|real| real_paths.insert(real)) {
            let with_it = Vec::from_iter(sets.iter().map(|set| [&set[..], &[path]].concat()));
            sets.extend(with_it);
        }
    }
    let rank = |set: &Vec<&str>| {
        let real: BTreeSet<_> = set.iter().filter_map(|it| files.resolve(it).ok()).collect();
        let (mut switched_off, mut missed, mut repeats, mut reached) = (0, 0, 0, 0);
        for host in HOSTS {
            let loaded = at_start(files, &host.instructions, set);
            let copies = loaded.intersection(&real).count();
            reached += copies.min(1);
            if in_use.contains(host.name) {
                switched_off +=
                    at_start(files, &host.instructions, &[]).difference(&loaded).count();
                missed += usize::from(copies == 0);
                repeats += copies.saturating_sub(1);
            }
        }
        let new_files = set.iter().filter(|it| !exists(it)).count();
        (switched_off, missed, repeats, new_files, set.len(), Reverse(reached))
    };
    let best = sets.into_iter().filter(|set| !set.is_empty()).min_by_key(rank);
    best.unwrap_or_default().into_iter().map(str::to_owned).collect()
}

/// Tells whether an instruction file can be created at `path` without harm. No host may load it in
/// place of a file that it loads now, or as its only instruction file.
pub(super) fn only_adds(files: &Snapshot<'_>, path: &str) -> bool {
    HOSTS.iter().all(|host| {
        let before = at_start(files, &host.instructions, &[]);
        let after = at_start(files, &host.instructions, &[path]);
        before == after || (!before.is_empty() && before.is_subset(&after))
    })
}

/// Names the hosts that are installed, or that are among the `sources` of archived runs.
pub(super) fn known_hosts<'s>(
    files: &Snapshot<'_>,
    sources: impl Iterator<Item = &'s str>,
) -> BTreeSet<&'static str> {
    let instructions = files.read(AGENTS_MD).ok().flatten().unwrap_or_default();
    let instructions = text::decode(&instructions);
    let lines = instructions.split(['\r', '\n']);
    let installed = lines.filter_map(|line| line.strip_prefix(SECTION_BEGIN));
    let name = |name: &str| hosts::named(name).map(|host| host.name);
    let mut known: BTreeSet<_> = sources.filter_map(name).collect();
    known.extend(installed.flat_map(str::split_whitespace).filter_map(name));
    known
}

/// Names the hosts that load one of the project's instruction files, or every host if none does.
fn likely_hosts(files: &Snapshot<'_>) -> BTreeSet<&'static str> {
    let served = HOSTS.iter().filter(|it| !at_start(files, &it.instructions, &[]).is_empty());
    let served = BTreeSet::from_iter(served.map(|host| host.name));
    if served.is_empty() { HOSTS.iter().map(|host| host.name).collect() } else { served }
}

/// Refuses to create an instruction file that a host would then load in place of AGENTS.md.
pub fn refuse_switching_off(files: &Snapshot<'_>, path: &str) -> Result<()> {
    let Ok(shared) = files.resolve(AGENTS_MD) else { return Ok(()) };
    let loses_it = HOSTS.iter().find(|host| {
        at_start(files, &host.instructions, &[]).contains(&shared)
            && !at_start(files, &host.instructions, &[path]).contains(&shared)
    });
    let Some(host) = loses_it else { return Ok(()) };
    let (path, host) = (text::code(path, 200), host.title);
    Err(Error::refusal(format!("a new {path} would keep {host} from loading {AGENTS_MD}"))
        .hint(format!("make {AGENTS_MD} the rule's target")))
}

/// Finds a path that a suggestion would edit but is not allowed to, and returns it with the front
/// matter key that names it. A suggestion may add its rule only to a skill or an instruction file,
/// and may also correct a statement in any file that a host loads.
pub fn stray_path<'s>(
    suggestion: &'s Suggestion,
    files: &Snapshot<'_>,
    config: &Config,
) -> Option<(&'static str, &'s String)> {
    let takes_rules = |path: &str| is_instruction_file(path) || is_skill(files, config, path);
    let is_loaded = |path: &String| {
        let wanted = BTreeSet::from([path.clone()]);
        files.unignored().is_ok_and(|all| loads_any(files, &all, &wanted))
    };
    let corrected = suggestion.corrects.as_ref().map(|it| &it.path);
    if let Some(path) = corrected.filter(|it| !takes_rules(it) && !is_loaded(it)) {
        return Some(("corrects", path));
    }
    let is_in_place = |path| suggestion.stands_in_place() && corrected == Some(path);
    let stray = suggestion.paths().find(|&path| !takes_rules(path) && !is_in_place(path))?;
    Some((if *stray == suggestion.target { "target" } else { "also_in" }, stray))
}

/// Tells whether a path matches the `skills` setting, either directly or as the real path behind a
/// skills folder that is a symlink.
fn is_skill(files: &Snapshot<'_>, config: &Config, path: &str) -> bool {
    let matches = |path: &str| config.skills.matches(path) && !path.split('/').any(|it| it == "..");
    let is_behind = |folder: &&str| {
        let rest = files.resolve(folder).ok().and_then(|real| path.strip_prefix(&real));
        rest.is_some_and(|rest| matches(&format!("{folder}{rest}")))
    };
    matches(path) || config.skills.folders().iter().any(is_behind)
}

//! Proposes to take out the copies of rules that a host loads twice, as after CLAUDE.md has come to
//! import AGENTS.md.

use crate::base::{Result, hash, text};
use crate::knowledge::skill::{self, Repeat};
use crate::store::journal::Journal;
use crate::store::project::Project;
use crate::store::review::outcome::{self, Outcome};
use crate::store::review::{self, Base, Branch, Edits, Key, Proposal};

/// Keeps one review branch that removes all duplicate rules on the default branch, unless a person
/// has rejected it. An older branch for other duplicates is dropped, since the copies that it
/// removes may be needed again.
pub fn propose_removing_repeats(project: &Project, base: &Base) -> Result<()> {
    let repo = &project.repo;
    let repeats = skill::repeated_rules(project, &base.files(repo)?)?;
    let places = repeats.iter().flat_map(|it| [it.rule.id.as_str(), &it.path]);
    let key = Key::repeats(&hash::of(&Vec::from_iter(places))[..10]);

    let mut is_waiting = false;
    for branch in Branch::all(repo)?.iter().filter(|it| Key::is_for_repeats(&it.name)) {
        if branch.name == key.branch() {
            is_waiting = true;
        } else {
            review::drop_unless_edited(project, branch)?;
        }
    }
    if repeats.is_empty() || is_waiting || was_turned_down(project, &key)? {
        return Ok(());
    }
    let mut edits = Edits::default();
    edits.extend(repeats.iter().flat_map(Repeat::cure));
    review::propose(project, base, &Proposal { key, message: message(&repeats), edits }).map(drop)
}

fn was_turned_down(project: &Project, key: &Key) -> Result<bool> {
    Ok(outcome::last_ending(&project.repo, key)? == Some(Outcome::Dropped)
        || outcome::is_declined(&Journal::open(&project.repo)?, key)?)
}

fn message(repeats: &[Repeat]) -> String {
    let item = |it: &Repeat| {
        text::item(&format!("{} in {}: {}.", it.rule.id, it.path, it.problem.message))
    };
    format!(
        "Keep {} from arriving twice\n\nEach of these copies is deleted, or moved to a file that \
         only the hosts which need it load.\n\n{}",
        text::count(repeats.len(), "rule"),
        Vec::from_iter(repeats.iter().map(item)).join("\n")
    )
}

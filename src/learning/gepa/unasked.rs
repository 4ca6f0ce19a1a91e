//! Mines without being asked, and puts the best new suggestions straight on review branches. It
//! writes nothing into the work tree, and calls no model.

use std::collections::BTreeMap;

use super::decide::apply_draft;
use super::draft::Draft;
use super::mine::mine;
use super::schedule::Due;
use super::suggestions::Suggestions;
use super::topic_drafts::Effort;
use crate::base::{Result, files};
use crate::store::project::Project;
use crate::store::review::{Base, teammates};

/// The most rules that may wait on review branches, here and on the remote together, before mining
/// in the background pauses. A longer queue tends to go unread.
pub const MAX_WAITING_RULES: usize = 3;

/// The file in `.git/penta` with the text of each suggestion that this clone has seen on a review
/// branch, by id. It keeps a suggestion from being made again once its branch is gone.
const SEEN_FILE: &str = "seen-suggestions.json";

type Seen = BTreeMap<String, String>;

/// Mines the archive if that is due and fewer than [`MAX_WAITING_RULES`] rules wait for review, and
/// makes a review branch for each of the best new suggestions. Returns whether it mined.
/// `before_mining` is called only if it mines.
pub fn mine_if_due(project: &Project, base: &Base, before_mining: impl FnOnce()) -> Result<bool> {
    let mut suggestions = Suggestions::open(project)?;
    let seen = remember(project, &suggestions)?;
    if !Due::now(project)?.is_due_in_background(project) {
        return Ok(false);
    }
    let free = MAX_WAITING_RULES.saturating_sub(waiting_rules(project, base)?);
    let to_write = free.min(project.config.gepa.limit);
    if to_write == 0 {
        return Ok(false);
    }
    before_mining();
    let due = Due::now(project)?;
    // The count starts again first, so that mining which fails is not repeated after every turn.
    due.reset(project, false)?;
    suggestions.count_as_rejected(seen)?;
    let drafts = mine(project, &suggestions, Effort { to_write, models: None })?.drafts;
    let propose = |draft: &Draft| apply_draft(project, draft);
    let proposed: Vec<_> = drafts.iter().take(to_write).map(propose).collect();
    remember(project, &Suggestions::open(project)?)?;
    proposed.into_iter().try_for_each(|result| result.map(drop))?;
    due.reset(project, drafts.len() > to_write)?;
    Ok(true)
}

/// Counts the suggestions whose review branches wait for a person, including the teammates'.
fn waiting_rules(project: &Project, base: &Base) -> Result<usize> {
    let repo = &project.repo;
    let mut waiting = 0;
    for branch in teammates::of_suggestions(repo, base)?.values() {
        waiting += usize::from(!branch.has_landed(repo, base)?);
    }
    Ok(waiting)
}

/// Adds the suggestions that are only on review branches to those that this clone has seen, and
/// returns them all.
fn remember(project: &Project, suggestions: &Suggestions<'_>) -> Result<Seen> {
    let path = project.repo.local_dir().join(SEEN_FILE);
    let before: Seen = files::read_json(&path)
        .map_err(|error| error.hint("delete that file; rules that you dropped may then come back"))?
        .unwrap_or_default();
    let mut seen = before.clone();
    seen.extend(suggestions.only_on_branches().map(|(id, text)| (id.into(), text.into())));
    if seen != before {
        files::replace_json(&path, &seen)?;
    }
    Ok(seen)
}

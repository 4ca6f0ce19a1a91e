//! Reads Codex's record of the hooks that the user has reviewed, which is `hooks.state` in the
//! user's settings.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{HOOKS_FILE, NAME, USER_FOLDER};
use crate::base::git::Repo;
use crate::base::{Error, Result, text};
use crate::hosts::common::install::hook_file::handlers;
use crate::hosts::common::install::{SettingsReader, Trust};

const REVIEW: &str = "start Codex here, trust the project, and review penta's hooks in /hooks";

/// Finds out whether the user has trusted each of penta's hooks in Codex, as the hook stands now.
pub fn trust(repo: &Repo, settings: &dyn SettingsReader) -> Result<Trust> {
    let folder = USER_FOLDER.find()?;
    if !folder.path.is_dir() {
        return Ok(Trust::Unused);
    }
    let hooks = settings.json(&repo.file(HOOKS_FILE)?)?;
    // In a linked worktree, Codex may have recorded the trust under another worktree's path.
    let roots = repo.own_folders()?;
    let config = settings.toml(&folder.file("config.toml"))?;
    let states = config.get("hooks").and_then(|hooks| hooks.get("state"));
    let trusted_hash = |key: &str| {
        let state =
            roots.iter().find_map(|root| states?.get(&*root.join(key).to_string_lossy()))?;
        let is_off = state.get("enabled").and_then(|enabled| enabled.as_bool()) == Some(false);
        state.get("trusted_hash")?.as_str().filter(|_| !is_off)
    };

    let mut skipped = Vec::new();
    let mut changed = Vec::new();
    for (event, list) in hooks["hooks"].as_object().into_iter().flatten() {
        let label = snake_case(event);
        for handler in handlers(list).into_iter().filter(|it| it.calls_penta(NAME)) {
            let entry = handler.entry_index;
            let in_group = handler.index_in_group.unwrap_or(0);
            match trusted_hash(&format!("{HOOKS_FILE}:{label}:{entry}:{in_group}")) {
                None => skipped.push(event.as_str()),
                Some(hash) if hash == fingerprint(&label, &list[entry], handler.value) => {}
                Some(_) => changed.push(event.as_str()),
            }
        }
    }
    skipped.dedup();
    changed.dedup();
    Ok(verdict(&skipped, &changed))
}

fn verdict(skipped: &[&str], changed: &[&str]) -> Trust {
    if !skipped.is_empty() {
        let why =
            format!("Codex skips hooks that are not trusted or are off: {}", skipped.join(", "));
        Trust::Withheld(Error::new(why).hint(REVIEW))
    } else if !changed.is_empty() {
        // Another release of Codex may hash the same hook differently.
        let why = format!("{} may have changed since they were reviewed", changed.join(", "));
        Trust::Unknown(Error::new(why).hint(REVIEW))
    } else {
        Trust::Given("every hook is trusted as it stands")
    }
}

/// Computes the hash that Codex records when the user trusts a hook. The hash covers the hook's
/// settings with defaults filled in, its event, and any matcher.
fn fingerprint(event: &str, group: &Value, handler: &Value) -> String {
    let mut identity = json!({"event_name": event, "hooks": [handler]});
    identity["hooks"][0]["async"] = json!(handler["async"] == true);
    if let Some(matcher) = group.get("matcher") {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())))
}

fn snake_case(event: &str) -> String {
    text::pattern(r"\B[A-Z]").replace_all(event, "_$0").to_lowercase()
}

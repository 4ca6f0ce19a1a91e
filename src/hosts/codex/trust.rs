//! Codex's record of the hooks that the user has reviewed: `hooks.state` in their settings.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::codex::{HOOKS, NAME};
use super::hooks::{calls_penta, handlers};
use super::inspect::{Trust, values};
use super::user::Folder;
use crate::base::git::Repo;
use crate::base::{Error, Result, text};
use crate::setup::install::settings::{self, json, toml};

const REVIEW: &str = "start Codex here, trust the project, and review penta's hooks in /hooks";

pub fn trust(repo: &Repo) -> Result<Trust> {
    let folder = Folder::find("CODEX_HOME", ".codex")?;
    if !folder.path.is_dir() {
        return Ok(Trust::Unused);
    }
    let (config, hooks) = (folder.file("config.toml"), values(&repo.file(HOOKS)?, json::value)?);
    // In a linked work tree, the record may be under the path of another.
    let roots = repo.own_folders()?;
    settings::within(&config, &settings::read(&config)?.unwrap_or_default(), |config| {
        let config = toml::parse(config)?;
        let states = config.get("hooks").and_then(|hooks| hooks.get("state"));
        let (mut skipped, mut changed) = (Vec::new(), Vec::new());
        for (event, list) in hooks["hooks"].as_object().into_iter().flatten() {
            let label = snake_case(event);
            for (at, inner, handler) in
                handlers(list).into_iter().filter(|it| calls_penta(it.2, NAME))
            {
                let key = format!("{HOOKS}:{label}:{at}:{}", inner.unwrap_or(0));
                let state =
                    roots.iter().find_map(|root| states?.get(&*root.join(&key).to_string_lossy()));
                let state =
                    state.filter(|it| it.get("enabled").and_then(|on| on.as_bool()) != Some(false));
                match state.and_then(|it| it.get("trusted_hash")?.as_str()) {
                    None => skipped.push(event.as_str()),
                    Some(hash) if hash == fingerprint(&label, &list[at], handler) => {}
                    Some(_) => changed.push(event.as_str()),
                }
            }
        }
        skipped.dedup();
        changed.dedup();
        Ok(verdict(&skipped, &changed))
    })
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

/// What Codex records on trusting a handler: a hash of it and its event, with the defaults filled in.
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

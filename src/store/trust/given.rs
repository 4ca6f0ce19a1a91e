//! Lists and revokes this clone's grants: the permissions to use a command or an address, which
//! `penta trust` gives.

use jiff::Timestamp;
use serde::Serialize;

use super::Grant;
use super::store::Store;
use crate::base::Result;
use crate::base::error::by_prefix;
use crate::store::project::Project;

/// A permission that was given with `penta trust` in this clone, as `penta trust --list` shows it.
#[derive(Debug, Clone, Serialize)]
pub struct ListedGrant {
    pub id: String,
    /// What a permission given with `penta trust` allows. This and `target` are `None` if only the
    /// permission's hash was stored and no known permission matches it.
    pub purpose: Option<String>,
    pub target: Option<String>,
    pub given: Option<Timestamp>,
}

/// Lists the grants that the user has given in this clone, sorted by purpose. A grant that was
/// stored only as a hash is described by its match in `known`.
pub fn list(project: &Project, known: &[Grant]) -> Result<Vec<ListedGrant>> {
    Ok(describe_all(project, &Store::read(project)?, known))
}

/// Revokes the grants whose ids start with the prefixes in `ids`. Nothing is revoked if any prefix
/// does not identify a grant.
pub fn revoke(project: &Project, ids: &[String], known: &[Grant]) -> Result<Vec<ListedGrant>> {
    Store::update(project, |store| {
        let mut all = describe_all(project, store, known);
        let find = |start: &String| {
            by_prefix(&all, |it| &it.id, start, "grant", "penta trust --list")
                .map(|it| it.id.clone())
        };
        let chosen = ids.iter().map(find).collect::<Result<Vec<_>>>()?;
        store.ids.retain(|id| !chosen.contains(id));
        all.retain(|it| chosen.contains(&it.id));
        Ok(all)
    })
}

pub fn revoke_all(project: &Project, known: &[Grant]) -> Result<Vec<ListedGrant>> {
    Store::update(project, |store| {
        let all = describe_all(project, store, known);
        store.ids.clear();
        Ok(all)
    })
}

fn describe_all(project: &Project, store: &Store, known: &[Grant]) -> Vec<ListedGrant> {
    let describe = |id: &String| {
        if let Some(stored) = store.descriptions.get(id).cloned() {
            return ListedGrant {
                id: id.clone(),
                purpose: Some(stored.purpose),
                target: Some(stored.target),
                given: Some(stored.given),
            };
        }
        let grant = known.iter().find(|it| it.id() == *id || it.bare_id() == *id);
        ListedGrant {
            id: id.clone(),
            purpose: grant.map(|it| it.purpose.into()),
            target: grant.map(|it| it.shown_target(project)),
            given: None,
        }
    };
    let mut all: Vec<_> = store.ids.iter().map(describe).collect();
    all.sort_by_key(|it| (it.purpose.is_none(), it.purpose.clone(), it.target.clone()));
    all
}

//! Listing and revoking the grants that a clone has given.

use jiff::Timestamp;
use serde::Serialize;

use super::Grant;
use super::store::Store;
use crate::base::Result;
use crate::base::error::by_prefix;
use crate::store::project::Project;

/// A grant as it is listed.
#[derive(Debug, Clone, Serialize)]
pub struct Given {
    pub id: String,
    /// The purpose and the target are absent if only a hash was stored, and nothing matches it now.
    pub purpose: Option<String>,
    pub target: Option<String>,
    pub given: Option<Timestamp>,
}

/// Lists the grants by purpose. One that was stored as a bare hash is looked for among `known`.
pub fn list(project: &Project, known: &[Grant]) -> Result<Vec<Given>> {
    Ok(describe_all(project, &Store::read(project)?, known))
}

/// Revokes the grants whose ids start as `ids` do, or none if one of those matches nothing.
pub fn revoke(project: &Project, ids: &[String], known: &[Grant]) -> Result<Vec<Given>> {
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

pub fn revoke_all(project: &Project, known: &[Grant]) -> Result<Vec<Given>> {
    Store::update(project, |store| {
        let all = describe_all(project, store, known);
        store.ids.clear();
        Ok(all)
    })
}

fn describe_all(project: &Project, store: &Store, known: &[Grant]) -> Vec<Given> {
    let describe = |id: &String| {
        if let Some(stored) = store.descriptions.get(id).cloned() {
            let (purpose, target) = (Some(stored.purpose), Some(stored.target));
            return Given { id: id.clone(), purpose, target, given: Some(stored.given) };
        }
        let grant = known.iter().find(|it| it.id() == *id || it.bare_id() == *id);
        Given {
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

//! Reads the file in which PrimeAgent keeps the notes that its `/refine` command writes for later
//! sessions.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::{Context, Result};
use crate::hosts::common::kernel::contract::Refinement;

/// The path of the file in which PrimeAgent keeps its notes. It is relative to a session's folder,
/// or to PrimeAgent's own folder for the notes that all sessions share.
pub const PATH: &str = "harness/harness_state.json";

/// The notes that PrimeAgent has refined, and the rounds of refinement that changed them.
#[derive(Default, Deserialize)]
pub struct Harness {
    /// PrimeAgent's notes, by kind and then by id.
    entries: BTreeMap<String, BTreeMap<String, Entry>>,
    #[serde(default)]
    refinements: Vec<Round>,
}

#[derive(Deserialize)]
struct Entry {
    title: Option<String>,
    content: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Round {
    /// What one round of PrimeAgent's refinement of its notes changed, in words such as `create
    /// memory:notes_file`.
    changes: Vec<String>,
    evidence: Option<String>,
}

impl Harness {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        serde_json::from_slice(bytes).could_not("read what PrimeAgent has refined")
    }

    /// Lists PrimeAgent's notes that were added or changed since the state `before`.
    pub fn news_since(&self, before: &Self) -> Vec<Refinement> {
        let known: Vec<_> = before.all().map(|(.., entry)| &entry.content).collect();
        let news = self.all().filter(|(.., entry)| !known.contains(&&entry.content));
        news.map(|(kind, id, entry)| Refinement {
            title: entry.title.as_ref().unwrap_or(id).clone(),
            text: entry.content.clone(),
            reason: self.reason(&format!(" {kind}:{id}")),
        })
        .collect()
    }

    fn all(&self) -> impl Iterator<Item = (&String, &String, &Entry)> {
        self.entries.iter().flat_map(|(kind, all)| all.iter().map(move |(id, it)| (kind, id, it)))
    }

    fn reason(&self, entry: &str) -> Option<String> {
        let changed_it = |round: &&Round| round.changes.iter().any(|it| it.ends_with(entry));
        self.refinements.iter().rfind(changed_it)?.evidence.clone().filter(|it| !it.is_empty())
    }
}

//! Chooses the notes and wiki passages to offer an agent, and records why the others are left out.

use std::collections::{BTreeMap, HashSet};

use super::{Builder, Item, Offers, Section};
use crate::base::{Result, text};
use crate::knowledge::memory::{AgentFile, Note, NoteStatus, NoteStatuses, Scope, Stage};
use crate::knowledge::search::{Entry, Kind, Knowledge};
use crate::store::cache::texts::Match;

/// The share of the best search match's score that a note or a wiki page needs in order to count as
/// relevant to an agent's task.
const NEAR_BEST: f64 = 0.25;
/// The most notes matching a task that are considered for an agent's context, not counting the
/// notes that have already been chosen or left out.
const MAX_MATCHES: usize = 100;
/// The most wiki pages that one context quotes.
const WIKI_PAGES: usize = 3;

/// How a memory relates to the agent whose context is built, which decides what the agent may read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Project,
    Own,
    /// The memory belongs to another permanent agent, so relevant notes may be inherited from it.
    Related,
    /// The memory belongs to an agent that is not permanent, so none of its notes are given out.
    Closed,
}

/// The progress of deciding which notes may go into an agent's context and which are left out. Each
/// note is decided on only once.
struct Selection<'a> {
    offers: &'a mut Offers,
    statuses: NoteStatuses<'a>,
    access: BTreeMap<Scope, Access>,
    decided: HashSet<(String, usize)>,
    /// How many of the project's and the agent's own notes are candidates for the context, or are
    /// no longer in force. The rest of those notes count as omitted.
    accounted: usize,
    budget: usize,
    /// How many bytes of notes have been chosen so far for each section of the context, not
    /// counting notes that could never fit in its budget.
    filled: BTreeMap<Section, usize>,
}

impl Builder<'_> {
    /// Chooses the notes that may go into an agent's context: the pinned notes, then those that
    /// match the task, and then the rest of the memories that the agent's stage lets it read.
    pub(super) fn offer_notes(&self, knowledge: &Knowledge<'_>, offers: &mut Offers) -> Result<()> {
        let access = knowledge.memories().map(|(scope, _)| (scope.clone(), self.access(&scope)));
        let mut selection = Selection {
            offers,
            statuses: knowledge.note_statuses(),
            access: access.collect(),
            decided: HashSet::new(),
            accounted: 0,
            budget: self.budget,
            filled: BTreeMap::new(),
        };

        for note in knowledge.flagged.iter().chain(&knowledge.replaced()?) {
            let status = selection.statuses.of(note);
            let is_readable = selection.is_readable(&note.scope);
            if is_readable && let Some(warning) = status.warning(note) {
                self.project.warn(warning);
            }
            match status {
                NoteStatus::InForce if is_readable && note.about.pinned => {
                    selection.offer(Section::Pinned, note, "pinned".into());
                }
                NoteStatus::InForce => {}
                _ => selection.withhold(note, status.to_string(), is_readable),
            }
        }
        self.offer_relevant(knowledge, &mut selection)?;

        // In reverse order, a tenant's own notes come before the notes that everyone shares.
        for (scope, access) in selection.access.clone().into_iter().rev() {
            let (section, reason) = match access {
                Access::Own => (Section::Specialist, "its specialist memory"),
                Access::Project if self.file.stage >= Stage::Candidate => {
                    (Section::Background, "project background")
                }
                _ => continue,
            };
            knowledge.browse(&scope, |note| {
                selection.offer(section, note, reason.into());
                selection.has_room(section)
            })?;
        }

        let readable = knowledge.memories().filter(|(scope, _)| selection.is_readable(scope));
        let readable: usize = readable.map(|(_, notes)| notes).sum();
        selection.offers.not_offered = readable.saturating_sub(selection.accounted);
        for (scope, access) in selection.access.clone().into_iter().filter(|_| self.request.explain)
        {
            knowledge.browse(&scope, |note| {
                selection.withhold(note, self.why_left_out(&scope, access), false);
                true
            })?;
        }
        Ok(())
    }

    fn offer_relevant(
        &self,
        knowledge: &Knowledge<'_>,
        selection: &mut Selection<'_>,
    ) -> Result<()> {
        let mut best = None;
        let mut inherited = 0;
        let limit = self.project.config.context.inherit;
        let matches = knowledge.rank(&self.query, |kind| kind == Kind::Memory)?;
        let matches = matches.iter().filter(|found| self.query.matches_terms(&found.terms));
        for found in matches.take(MAX_MATCHES + selection.decided.len()) {
            let Entry::Note(note) = knowledge.get(found)? else { continue };
            let access = selection.access.get(&note.scope).copied().unwrap_or(Access::Closed);
            // Another agent's profile describes only that agent, so it is never inherited.
            if access == Access::Closed
                || (access == Access::Related && note.about.is_profile())
                || selection.decided.contains(&key(&note))
            {
                continue;
            }
            if found.score < NEAR_BEST * *best.get_or_insert(found.score)
                || !selection.has_room(Section::Inherited)
            {
                break;
            }
            let reason = self.why_relevant(found);
            match access {
                Access::Own => selection.offer(Section::Specialist, &note, reason),
                Access::Project if self.file.stage >= Stage::Candidate => {
                    selection.offer(Section::Inherited, &note, reason);
                }
                _ if inherited < limit => {
                    inherited += 1;
                    selection.offer(
                        Section::Inherited,
                        &note,
                        format!("{reason}, in {}", note.scope),
                    );
                }
                _ => {
                    let reason = format!("it inherits only the best {limit} (`context.inherit`)");
                    selection.withhold(&note, reason, false);
                }
            }
        }
        Ok(())
    }

    /// Offers for an agent's context the best passage of each of the few wiki pages that best match
    /// its task. Only permanent and evolved agents get them.
    pub(super) fn offer_wiki(&self, knowledge: &Knowledge<'_>, offers: &mut Offers) -> Result<()> {
        let is_open = self.file.stage >= Stage::Permanent;
        if !is_open && !self.request.explain {
            return Ok(());
        }
        let mut matches = knowledge.rank(&self.query, |kind| kind == Kind::Wiki)?;
        matches.retain(|found| self.query.matches_terms(&found.terms));
        let min_score = matches.first().map_or(0.0, |best| NEAR_BEST * best.score);
        for found in matches.iter().take(WIKI_PAGES).filter(|found| found.score >= min_score) {
            let Entry::Page(page) = knowledge.get(found)? else { continue };
            let Some(part) = page.best_part(&self.query) else { continue };
            if !self.query.matches_passage(&page.title, &part.text) {
                continue;
            }
            let place = text::code(&page.path, 200);
            let title = text::line(&page.title, 80);
            let text = match format!("{title} ({place}): {}", part.text) {
                quoted if quoted.len() <= self.budget / 4 => quoted,
                _ => format!("{title}: read {place}, from line {}", part.line),
            };
            let item = Item::new(Section::Wiki, &page.path, &text, self.why_relevant(found))
                .at(&page.path);
            if is_open {
                offers.offered.push(item);
            } else {
                offers.withheld.push(Item {
                    reason: "only permanent and evolved agents get wiki pages".into(),
                    ..item
                });
            }
        }
        Ok(())
    }

    fn access(&self, scope: &Scope) -> Access {
        let is_specialist = |agent| {
            let file = self.project.or_warn(AgentFile::read(self.files, agent));
            file.is_some_and(|file| file.stage >= Stage::Permanent)
        };
        match &scope.agent {
            None => Access::Project,
            Some(agent) if !is_specialist(agent) => Access::Closed,
            Some(agent) if agent == self.request.agent => Access::Own,
            Some(_) => Access::Related,
        }
    }

    fn why_relevant(&self, found: &Match) -> String {
        let words = found.terms.iter().take(6).map(|&at| self.query.terms[at].word.as_str());
        format!("matches {}", words.collect::<Vec<_>>().join(", "))
    }

    fn why_left_out(&self, scope: &Scope, access: Access) -> String {
        match access {
            Access::Closed => format!("{scope} is closed while that agent is not permanent"),
            Access::Project if self.file.stage < Stage::Candidate => {
                "not relevant to the task, and a transient agent gets no project background".into()
            }
            Access::Related => "another agent's, and not relevant to the task".into(),
            _ => "more relevant or newer notes fill the budget".into(),
        }
    }
}

impl Selection<'_> {
    /// Tells whether a memory is the project's or the agent's own, which the agent may read in
    /// full.
    fn is_readable(&self, scope: &Scope) -> bool {
        matches!(self.access.get(scope), Some(Access::Project | Access::Own))
    }

    /// Tells whether more notes are worth reading for a section of an agent's context. They are not
    /// once the section's notes could fill the context's whole byte budget.
    fn has_room(&self, section: Section) -> bool {
        self.filled.get(&section).is_none_or(|&filled| filled < self.budget)
    }

    fn offer(&mut self, section: Section, note: &Note, reason: String) {
        if self.decided.insert(key(note)) {
            self.accounted += usize::from(self.is_readable(&note.scope));
            let size = Some(note.text.len()).filter(|&size| size < self.budget);
            *self.filled.entry(section).or_default() += size.unwrap_or(0);
            self.offers.offered.push(Item::of_note(section, note, reason));
        }
    }

    /// Records why a note is left out of the context. A note that has `lapsed`, meaning that it is
    /// no longer in force, is not counted as omitted.
    fn withhold(&mut self, note: &Note, reason: String, lapsed: bool) {
        if self.decided.insert(key(note)) {
            self.accounted += usize::from(lapsed);
            let section =
                if note.scope.agent.is_some() { Section::Specialist } else { Section::Background };
            self.offers.withheld.push(Item::of_note(section, note, reason));
        }
    }
}

/// Tells an agent what its context may lack, if the search index was not ready.
pub(super) fn notice_of_gaps(knowledge: &Knowledge<'_>) -> Option<Item> {
    let text = "The search index is being built, so the wiki and some notes may be missing here. \
                `penta search WORDS` finds them.";
    knowledge.is_partial().then(|| Item::new(Section::Relay, "index", text, "it is being built"))
}

fn key(note: &Note) -> (String, usize) {
    (note.path.clone(), note.line)
}

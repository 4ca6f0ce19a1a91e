//! Which notes and wiki passages an agent is offered, and why not the others.

use std::collections::{BTreeMap, HashSet};

use super::{Brief, Item, Offers, Section};
use crate::base::{Result, text};
use crate::knowledge::memory::{AgentFile, Fate, Fates, Note, Scope, Stage};
use crate::knowledge::search::{Entry, Kind, Knowledge};
use crate::store::cache::texts::Match;

/// A match is relevant if it scores at least this share of the best one.
const NEAR_BEST: f64 = 0.25;
/// Matches that are looked at, beside those that are already decided.
const MOST_MATCHES: usize = 100;
const WIKI_PAGES: usize = 3;

/// What a memory is to this agent.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Project,
    Own,
    /// Another specialist's, from which it may inherit.
    Related,
    /// Of an agent that is not permanent.
    Closed,
}

/// Notes being sorted into offered and withheld. Each is decided once.
struct Sorting<'a> {
    offers: &'a mut Offers,
    fates: Fates<'a>,
    access: BTreeMap<Scope, Access>,
    decided: HashSet<(String, usize)>,
    /// Notes of the project's or its own that were offered, or are not in force.
    accounted: usize,
    budget: usize,
    /// Bytes offered in each section, not counting notes that could never fit.
    filled: BTreeMap<Section, usize>,
}

impl Brief<'_> {
    pub(super) fn offer_notes(&self, knowledge: &Knowledge<'_>, offers: &mut Offers) -> Result<()> {
        let access = knowledge.memories().map(|(scope, _)| (scope.clone(), self.access(&scope)));
        let (fates, decided) = (knowledge.fates(), HashSet::new());
        let mut sorting = Sorting {
            offers,
            fates,
            access: access.collect(),
            decided,
            accounted: 0,
            budget: self.budget,
            filled: BTreeMap::new(),
        };

        for note in knowledge.flagged.iter().chain(&knowledge.replaced()?) {
            let (fate, is_read) = (sorting.fates.of(note), sorting.is_read(&note.scope));
            fate.warning(note).filter(|_| is_read).into_iter().for_each(|it| self.project.warn(it));
            match fate {
                Fate::InForce if is_read && note.about.pinned => {
                    sorting.offer(Section::Pinned, note, "pinned".into());
                }
                Fate::InForce => {}
                _ => sorting.withhold(note, fate.to_string(), is_read),
            }
        }
        self.offer_relevant(knowledge, &mut sorting)?;

        // A tenant's own word comes before everyone's.
        for (scope, access) in sorting.access.clone().into_iter().rev() {
            let (section, reason) = match access {
                Access::Own => (Section::Specialist, "its specialist memory"),
                Access::Project if self.file.stage >= Stage::Candidate => {
                    (Section::Background, "project background")
                }
                _ => continue,
            };
            knowledge.browse(&scope, |note| {
                sorting.offer(section, note, reason.into());
                sorting.has_room(section)
            })?;
        }

        let readable = knowledge.memories().filter(|(scope, _)| sorting.is_read(scope));
        let readable: usize = readable.map(|(_, notes)| notes).sum();
        sorting.offers.passed_over = readable.saturating_sub(sorting.accounted);
        for (scope, access) in sorting.access.clone().into_iter().filter(|_| self.request.explain) {
            knowledge.browse(&scope, |note| {
                sorting.withhold(note, self.why_not(&scope, access), false);
                true
            })?;
        }
        Ok(())
    }

    fn offer_relevant(&self, knowledge: &Knowledge<'_>, sorting: &mut Sorting<'_>) -> Result<()> {
        let (mut best, mut inherited) = (None, 0);
        let limit = self.project.config.context.inherit;
        let matches = knowledge.rank(&self.query, |kind| kind == Kind::Memory)?;
        let matches = matches.iter().filter(|found| self.query.is_met_by(&found.terms));
        for found in matches.take(MOST_MATCHES + sorting.decided.len()) {
            let Entry::Note(note) = knowledge.get(found)? else { continue };
            let access = sorting.access.get(&note.scope).copied().unwrap_or(Access::Closed);
            // What describes another agent is of no use to this one.
            if access == Access::Closed
                || (access == Access::Related && note.about.is_profile())
                || sorting.decided.contains(&key(&note))
            {
                continue;
            }
            if found.score < NEAR_BEST * *best.get_or_insert(found.score)
                || !sorting.has_room(Section::Inherited)
            {
                break;
            }
            let reason = self.why(found);
            match access {
                Access::Own => sorting.offer(Section::Specialist, &note, reason),
                Access::Project if self.file.stage >= Stage::Candidate => {
                    sorting.offer(Section::Inherited, &note, reason);
                }
                _ if inherited < limit => {
                    inherited += 1;
                    sorting.offer(
                        Section::Inherited,
                        &note,
                        format!("{reason}, in {}", note.scope),
                    );
                }
                _ => {
                    let reason = format!("it inherits only the best {limit} (`context.inherit`)");
                    sorting.withhold(&note, reason, false);
                }
            }
        }
        Ok(())
    }

    pub(super) fn offer_wiki(&self, knowledge: &Knowledge<'_>, offers: &mut Offers) -> Result<()> {
        let is_open = self.file.stage >= Stage::Permanent;
        if !is_open && !self.request.explain {
            return Ok(());
        }
        let mut matches = knowledge.rank(&self.query, |kind| kind == Kind::Wiki)?;
        matches.retain(|found| self.query.is_met_by(&found.terms));
        let bar = matches.first().map_or(0.0, |best| NEAR_BEST * best.score);
        for found in matches.iter().take(WIKI_PAGES).filter(|found| found.score >= bar) {
            let Entry::Page(page) = knowledge.get(found)? else { continue };
            let Some(part) = page.best_part(&self.query) else { continue };
            if !self.query.is_answered_by(&page.title, &part.text) {
                continue;
            }
            let (place, title) = (text::code(&page.path, 200), text::line(&page.title, 80));
            let text = match format!("{title} ({place}): {}", part.text) {
                quoted if quoted.len() <= self.budget / 4 => quoted,
                _ => format!("{title}: read {place}, from line {}", part.line),
            };
            let item = Item::new(Section::Wiki, &page.path, &text, self.why(found)).at(&page.path);
            if is_open {
                offers.offered.push(item);
            } else {
                offers.withheld.push(Item { reason: "the wiki opens at permanent".into(), ..item });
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

    pub(super) fn why(&self, found: &Match) -> String {
        let words = found.terms.iter().take(6).map(|&at| self.query.terms[at].word.as_str());
        format!("matches {}", words.collect::<Vec<_>>().join(", "))
    }

    fn why_not(&self, scope: &Scope, access: Access) -> String {
        match access {
            Access::Closed => format!("{scope} is closed while that agent is not permanent"),
            Access::Project if self.file.stage < Stage::Candidate => {
                "not relevant to the task, and project background opens at candidate".into()
            }
            Access::Related => "another agent's, and not relevant to the task".into(),
            _ => "more relevant or newer notes fill the budget".into(),
        }
    }
}

impl Sorting<'_> {
    fn is_read(&self, scope: &Scope) -> bool {
        matches!(self.access.get(scope), Some(Access::Project | Access::Own))
    }

    /// Once a section could fill the budget alone, there is no use in reading more for it.
    fn has_room(&self, section: Section) -> bool {
        self.filled.get(&section).is_none_or(|&filled| filled < self.budget)
    }

    fn offer(&mut self, section: Section, note: &Note, reason: String) {
        if self.decided.insert(key(note)) {
            self.accounted += usize::from(self.is_read(&note.scope));
            let size = Some(note.text.len()).filter(|&size| size < self.budget);
            *self.filled.entry(section).or_default() += size.unwrap_or(0);
            self.offers.offered.push(Item::of_note(section, note, reason));
        }
    }

    /// A note that has `lapsed` is not counted as omitted.
    fn withhold(&mut self, note: &Note, reason: String, lapsed: bool) {
        if self.decided.insert(key(note)) {
            self.accounted += usize::from(lapsed);
            let section =
                if note.scope.agent.is_some() { Section::Specialist } else { Section::Background };
            self.offers.withheld.push(Item::of_note(section, note, reason));
        }
    }
}

fn key(note: &Note) -> (String, usize) {
    (note.path.clone(), note.line)
}

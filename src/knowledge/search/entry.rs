//! Turns a note, or a page such as a skill, into an entry of the search index, and weighs its words.

use serde::{Deserialize, Serialize};

use super::kind::Kind;
use super::project_files;
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::redact::Redactor;
use crate::base::relevance::{Query, TermCounts};
use crate::base::trace::lenient::{to_list, to_text};
use crate::base::{Result, text};
use crate::knowledge::memory::Note;
use crate::knowledge::skill;
use crate::knowledge::wiki;
use crate::store::cache::texts::Text;

/// The search weight of a word in a page's title, where a word in the body weighs 1.
const TITLE_WEIGHT: f64 = 4.0;
/// The search weight of a word in a tag, heading or description, where a word in the body weighs 1.
const KEYWORD_WEIGHT: f64 = 2.0;
/// The sort key of the undated notes that a person wrote into a memory file. Other notes sort by
/// their date in seconds, newest first, and this key is greater than any date so that the
/// hand-written notes come first.
const HAND_WRITTEN: i64 = 1 << 40;

/// A note or a page as the search index stores it. The text is redacted first, since nothing has
/// redacted a hand-written file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Entry {
    Note(Note),
    Page(Page),
}

/// A wiki page, a skill or another document as the search index stores it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Page {
    pub kind: Kind,
    pub path: String,
    pub title: String,
    pub description: Option<String>,
    pub parts: Vec<Part>,
}

/// One passage of an indexed page, with the line on which it starts.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Part {
    pub line: usize,
    pub text: String,
}

impl Page {
    /// Returns the passage of a page that best matches a query, or else the first passage. Prose is
    /// preferred to lists of links.
    pub fn best_part<'p>(&'p self, query: &Query) -> Option<&'p Part> {
        let (lists, prose): (Vec<_>, Vec<_>) = self.parts.iter().partition(|part| part.is_links());
        let best = |parts: &[&'p Part]| {
            Some(parts[query.best_of(parts.iter().map(|it| it.text.as_str()))?])
        };
        best(&prose).or_else(|| best(&lists)).or(self.parts.first())
    }
}

impl Part {
    /// Tells whether a passage consists largely of wikilinks. A line such as "See also" matches a
    /// query's words, but makes a useless snippet.
    fn is_links(&self) -> bool {
        let linked = self.text.split("[[").skip(1).filter_map(|rest| rest.find("]]"));
        linked.sum::<usize>() * 3 > self.text.len()
    }
}

/// Reads one file into index entries: one for each note, or one for a whole page.
pub(super) fn read(
    files: &Snapshot<'_>,
    redactor: &Redactor<'_>,
    path: &str,
    kind: Kind,
) -> Result<Vec<Text<Entry>>> {
    let file = match kind {
        Kind::Memory => {
            let notes = Note::read(files, path)?;
            return Ok(notes.into_iter().map(|note| of_note(note, redactor)).collect());
        }
        Kind::Wiki => wiki::read(files, path)?,
        Kind::Skill => Document::read(files, path)?,
        Kind::Instructions | Kind::Agent | Kind::Docs => project_files::read(files, path)?,
    };
    Ok(Vec::from_iter(file.map(|file| of_page(&file, kind, &|text| clean(text, redactor)))))
}

fn clean(text: &str, redactor: &Redactor<'_>) -> String {
    redactor.text(&text::visible(text)).to_string()
}

pub(super) fn of_note(note: Note, redactor: &Redactor<'_>) -> Text<Entry> {
    let note = Note { text: clean(&note.text, redactor), ..note };
    let about = &note.about;
    let mut terms = TermCounts::default();
    terms.add(&note.text, 1.0);
    terms.add(&about.tags.join(" "), KEYWORD_WEIGHT);
    terms.add(&about.files.join(" "), 1.0);
    let undated = if note.has_own_file() { 0 } else { HAND_WRITTEN - note.line as i64 };
    Text {
        collection: note.scope.file(),
        name: note.id.clone(),
        precedence: about.date.map_or(undated, |date| date.as_second()),
        // Flagged notes are loaded for every query, since they are pinned or affect a note's
        // status.
        flagged: about.pinned
            || about.expires.is_some()
            || !about.supersedes.is_empty()
            || !about.files.is_empty(),
        term_counts: terms,
        data: Entry::Note(note),
    }
}

fn of_page(file: &Document, kind: Kind, clean: &dyn Fn(&str) -> String) -> Text<Entry> {
    let path = file.path();
    let mut fields = file.loose_fields();
    let mut terms = TermCounts::default();
    let description = fields.remove("description");
    let mut field =
        |key: &str| clean(&fields.remove(key).map(to_list).unwrap_or_default().join(", "));
    let name = skill::name_of(path);
    let has_own_title = matches!(kind, Kind::Wiki | Kind::Docs);
    let title = file.title().filter(|_| has_own_title).map_or(name.into(), |it| clean(&it));
    // Most pages have their title twice here, once as the file's name, so each gets half the
    // weight.
    terms
        .add(&format!("{title} {name} {} {}", field("aliases"), field("name")), TITLE_WEIGHT / 2.0);
    let description = clean(&to_text(description.unwrap_or_default()));
    terms.add(&format!("{description} {}", field("tags")), KEYWORD_WEIGHT);
    for heading in file.headings() {
        terms.add(&clean(&heading.title), KEYWORD_WEIGHT);
    }
    let description = Some(description).filter(|it| !it.is_empty());
    let line = file.line_of("description");
    let mut parts = Vec::from_iter(description.clone().map(|text| Part { line, text }));
    let mut lead = None;
    for passage in file.passages() {
        terms.add(&clean(&passage.text), 1.0);
        if passage.lead != lead {
            terms.add(&clean(passage.lead.as_deref().unwrap_or_default()), 1.0);
            lead.clone_from(&passage.lead);
        }
        let text = clean(&passage.text_in_context(passage.heading.as_deref()));
        parts.push(Part { line: file.line_at(passage.span.start), text });
    }
    Text {
        collection: kind.collection().into(),
        name: path.to_owned(),
        precedence: 0,
        flagged: false,
        term_counts: terms,
        data: Entry::Page(Page { kind, path: path.to_owned(), title, description, parts }),
    }
}

//! One search of a text by all built-in rules.
//!
//! The text is read once, for the short literals that the rules start from. A rule then looks only
//! at a bounded part around its literal, or at the whole text once, so the time stays linear.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::clients::{CLIENTS, Client};
use super::name::{self, Name};
use super::rules::RULES;
use super::secret::Secret;
use super::shape::Shape;
use super::token::{FORMATS, Format};
use super::{assignment, command, sentence, table, url};

/// What a literal may be the start of.
#[derive(Clone, Copy)]
enum Cue {
    Name,
    /// A token with this prefix.
    Token(&'static Format, &'static str),
    Client(&'static Client),
    Url,
    KubernetesData,
    /// A match of the rule at this position of [`RULES`].
    Rule(usize),
}

struct Cues {
    searcher: AhoCorasick,
    /// In the order of the searcher's patterns.
    cues: Vec<Cue>,
}

static CUES: LazyLock<Cues> = LazyLock::new(|| {
    let mut all = vec![("://", Cue::Url), ("data:\n", Cue::KubernetesData)];
    all.extend(name::CUES.split('|').map(|literal| (literal, Cue::Name)));
    for format in &FORMATS {
        all.extend(format.prefixes.split(' ').map(|prefix| (prefix, Cue::Token(format, prefix))));
    }
    for client in CLIENTS {
        all.extend(client.programs.split(' ').map(|program| (program, Cue::Client(client))));
    }
    for (at, rule) in RULES.iter().enumerate() {
        all.extend(rule.cues.split('|').map(|literal| (literal, Cue::Rule(at))));
    }
    let (literals, cues): (Vec<_>, _) = all.into_iter().unzip();
    let searcher = AhoCorasick::builder().ascii_case_insensitive(true).build(literals);
    Cues { searcher: searcher.expect("the cues are few and short"), cues }
});

/// Finds the secrets in one form of a text. They are in no order, and may overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let mut search = Search { text, ..Search::default() };
    let mut rules = BTreeSet::new();
    for literal in CUES.searcher.find_overlapping_iter(text) {
        let (start, end) = (literal.start(), literal.end());
        match CUES.cues[literal.pattern()] {
            Cue::Name => search.name(start, end),
            Cue::Token(format, prefix) if text[start..end] == *prefix => {
                search.token(format, start, end);
            }
            Cue::Token(..) => {}
            Cue::Client(client) => {
                search.add(command::passwords(text, start..end, client), "password")
            }
            Cue::Url => search.add(url::password(&text[end..]), "password"),
            Cue::KubernetesData => search.add(table::kubernetes_values(text, start..end), "secret"),
            Cue::Rule(at) => drop(rules.insert(at)),
        }
    }
    for rule in rules.into_iter().map(|at| &RULES[at]) {
        // Where two finds start together the first one's kind is kept, and a rule's is more exact.
        let found = rule.find(text).into_iter().map(|value| Secret::at(text, value, rule.kind));
        search.found.splice(..0, found);
    }
    search.found.sort_by_key(|secret| secret.kind != "token");
    search.found.retain(|secret| !is_cut_short(text, secret));
    search.found
}

#[derive(Default)]
struct Search<'a> {
    text: &'a str,
    found: Vec<Secret>,
    /// Where the last name ends, or its value if that was a secret.
    names_done: usize,
    /// Where the last token ends.
    tokens_done: usize,
    /// Where the rows of the last table start and end.
    table_rows: Range<usize>,
}

impl<'a> Search<'a> {
    fn add(&mut self, values: impl IntoIterator<Item = &'a str>, kind: &'static str) {
        self.found.extend(values.into_iter().map(|value| Secret::at(self.text, value, kind)));
    }

    fn token(&mut self, format: &Format, start: usize, end: usize) {
        if end >= self.tokens_done
            && let Some(range) = format.read(self.text, start..end)
        {
            self.tokens_done = range.end;
            self.found.push(Secret { range, kind: "token" });
        }
    }

    fn name(&mut self, start: usize, end: usize) {
        if start < self.names_done {
            return;
        }
        let range = name::around(self.text, start..end);
        self.names_done = range.end;
        let Some(name) = Name::read(self.text, range) else { return };
        if let Some(value) = assignment::value(&name) {
            let secret = Secret::at(self.text, value, name.kind());
            self.names_done = secret.range.end;
            return self.found.push(secret);
        }
        self.add(sentence::values(&name), name.kind());
        self.add(table::values_below(&name), name.kind());
        if !self.table_rows.contains(&start)
            && let Some((rows, cells)) = table::column(&name)
        {
            self.table_rows = rows;
            self.add(cells, name.kind());
        }
    }
}

/// Whether a find is what a digest left of some longer text, such as `token=os.envi [cut]`.
/// That reads as a secret only because its end is missing.
fn is_cut_short(text: &str, secret: &Secret) -> bool {
    let (value, after) = (&text[secret.range.clone()], &text[secret.range.end..]);
    let stump =
        if after.starts_with(" [cut]") { Some(value) } else { value.strip_suffix(" [cut]") };
    matches!(secret.kind, "password" | "secret")
        && stump.is_some_and(|it| Shape::of(it) < Shape::Id)
}

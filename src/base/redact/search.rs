//! Searches a text for every built-in kind of secret.
//!
//! The text is scanned once for cues, which are short substrings that may signal a secret, such as
//! `pass` or `://`. Each cue leads to a search of a bounded part around it, or to a single search
//! of the whole text, so the time stays linear.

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

/// The kind of secret that a substring such as `pass`, `ghp_` or `://` may signal, which decides
/// how the text around it is examined.
#[derive(Clone, Copy)]
enum Cue {
    Name,
    /// The substring may be the prefix of a token in the given format.
    Token(&'static Format, &'static str),
    Client(&'static Client),
    Url,
    KubernetesData,
    /// The substring calls for a search of the whole text with the regular expression at this index
    /// of [`RULES`].
    Rule(usize),
}

struct Cues {
    searcher: AhoCorasick,
    /// The kind of secret that each of the searcher's substrings may signal, in the same order.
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

/// Finds the built-in kinds of secret in a text exactly as given, without decoding its escapes. The
/// results are unsorted, and may overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let mut search = Search { text, ..Search::default() };
    let mut rules = BTreeSet::new();
    for literal in CUES.searcher.find_overlapping_iter(text) {
        let start = literal.start();
        let end = literal.end();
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
        // When two matches start together, the first one's kind is kept. A rule's kind is the more
        // exact, so its matches go first.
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
    /// The offset at which the last secret's name that was examined ends, or at which its value
    /// ends if that was a secret. No name is looked for before this offset.
    names_done: usize,
    /// The offset at which the last token that was found ends.
    tokens_done: usize,
    /// The byte range of the rows of the last table whose column was searched for secrets, so that
    /// those rows are not taken for headings.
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

/// Returns whether a match is only the remainder of a text that was shortened, such as
/// `token=os.envi [cut]`. Such text looks like a secret only because its end is missing.
fn is_cut_short(text: &str, secret: &Secret) -> bool {
    let value = &text[secret.range.clone()];
    let after = &text[secret.range.end..];
    let remainder =
        if after.starts_with(" [cut]") { Some(value) } else { value.strip_suffix(" [cut]") };
    matches!(secret.kind, "password" | "secret")
        && remainder.is_some_and(|it| Shape::of(it) < Shape::Id)
}

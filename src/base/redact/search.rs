//! Searches a text for every built-in kind of secret.
//!
//! The text is scanned once for cues, which are short substrings that may signal a secret, such as
//! `pass` or `://`. Each cue leads to a search of a bounded part around it, or to a single search
//! of the whole text, so the time stays linear.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use super::clients::{CLIENTS, Client};
use super::literals::{Literal, Literals};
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
    /// A substring that was found in the search for secrets may be the prefix of an API token in
    /// the given format.
    Token(&'static Format, &'static str),
    Client(&'static Client),
    Url,
    KubernetesData,
    /// A substring that was found in the search for secrets calls for searching the whole text with
    /// the regular expression at this index of [`RULES`].
    Rule(usize),
}

static CUES: LazyLock<Literals<Cue>> = LazyLock::new(|| {
    let anywhere = |text, value| Literal { text, starts_word: false, value };
    let mut all = vec![anywhere("://", Cue::Url), anywhere("data:\n", Cue::KubernetesData)];
    all.extend(name::CUES.split('|').map(|text| anywhere(text, Cue::Name)));
    for format in &FORMATS {
        let starts_word = format.must_start_word();
        let cue = |text| Literal { text, starts_word, value: Cue::Token(format, text) };
        all.extend(format.prefixes.split(' ').map(cue));
    }
    for client in CLIENTS {
        let cue = |text| Literal { text, starts_word: true, value: Cue::Client(client) };
        all.extend(client.programs.split(' ').map(cue));
    }
    for (at, rule) in RULES.iter().enumerate() {
        all.extend(rule.cues.split('|').map(|text| anywhere(text, Cue::Rule(at))));
    }
    Literals::new(all)
});

/// Returns whether a text has any substring that may signal a secret. One such as `_pat` does not
/// count in a name that has nothing to do with secrets, such as `file_path`.
pub fn has_cue(text: &str) -> bool {
    let mut has_cue = false;
    CUES.for_each_in(text, |range, cue| {
        has_cue |=
            !matches!(cue, Cue::Name) || Name::read(text, name::around(text, range)).is_some();
    });
    has_cue
}

/// Finds the built-in kinds of secret in a text exactly as given, without decoding its escapes. The
/// results are unsorted, and may overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let mut search = Search { text, ..Search::default() };
    let mut rules = BTreeSet::new();
    CUES.for_each_in(text, |Range { start, end }, &cue| match cue {
        Cue::Name => search.name(start, end),
        Cue::Token(format, prefix) if text[start..end] == *prefix => {
            search.token(format, start, end);
        }
        Cue::Token(..) => {}
        Cue::Client(client) => search.add(command::passwords(text, start..end, client), "password"),
        Cue::Url => search.add(url::password(&text[end..]), "password"),
        Cue::KubernetesData => search.add(table::kubernetes_values(text, start..end), "secret"),
        Cue::Rule(at) => drop(rules.insert(at)),
    });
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
    /// The offset up to which a text has been searched for names such as `password`. It is the end
    /// of the last such name, or of its value if that was a secret.
    names_done: usize,
    /// The offset in the searched text at which the last API token that was found ends.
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
        // Most names are folders in the middle of a path, such as the `USER` in a home folder.
        let (before, after) = (&self.text[..range.start], &self.text[range.end..]);
        if before.ends_with('/') && !before.ends_with(" /") && after.starts_with('/') {
            return;
        }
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

//! Recognises work that is submitted again, without storing its text.
//!
//! A fingerprint is taken of a text without its white space. It matches whatever the task and the
//! file's name are, and is also found inside a longer text, by a Rabin-Karp search.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::deliverable::{Deliverable, Part};
use crate::base::{hash, text};

/// The fewest bytes with which a text is searched for inside other work. A shorter text could occur
/// by chance, so it matches only as a whole.
const MIN_EMBEDDED: usize = 20;
/// The fewest words with which a short answer gets a fingerprint. An answer such as "Done." is the
/// same for unrelated work.
const MIN_WORDS: usize = 3;
const COMMENT_STARTS: [&str; 3] = ["#", "//", "--"];
/// The multiplier of the rolling hash.
const BASE: u32 = 0x0100_0193;

/// The length and hashes by which a piece of work is recognised again. It is stored as one short
/// string, since a step may have many.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Fingerprint {
    length: usize,
    /// The upper 16 bits of the rolling hash of a fingerprinted text. The other bits are dropped,
    /// so that the text cannot be computed from the hash.
    rolling: u16,
    hash: String,
}

/// A deliverable that has been prepared for being searched for fingerprints.
pub struct Searchable {
    /// The fingerprints of the deliverable's own parts.
    own: Vec<Fingerprint>,
    /// Each of the deliverable's texts without white space, paired with the text before the change,
    /// if there was one.
    texts: Vec<(String, String)>,
}

impl Fingerprint {
    /// Lists the fingerprints of everything in a deliverable.
    pub fn all(deliverable: &Deliverable) -> Vec<Self> {
        let parts = deliverable.parts.iter().flat_map(|part| Self::of_part(deliverable, part));
        let unread = deliverable.unread_content.values().map(|it| Self::of(&it.hash));
        let is_several = deliverable.paths().nth(1).is_some();
        let files = deliverable.parts.iter().filter(|part| is_several && part.path.is_some());
        parts.chain(unread).chain(Self::of_lines(files)).collect()
    }

    /// Lists the fingerprints of one part of a deliverable: of its text, and of the lines that it
    /// adds, in any order.
    pub fn of_part(deliverable: &Deliverable, part: &Part) -> Vec<Self> {
        let Some(text) = &part.text else {
            return vec![Self::of(&hash::of(&["deleted", &part.name()]))];
        };
        let is_beside_files = deliverable.paths().next().is_some();
        let is_stock_phrase = text.split_whitespace().count() < MIN_WORDS
            && text.trim().len() < MIN_EMBEDDED
            && !text.trim().contains(['-', '/', '=']);
        if part.path.is_none() && part.is_trivial() && (is_beside_files || is_stock_phrase) {
            return Vec::new();
        }
        let mut texts = vec![without_whitespace(text), without_whitespace(&part.added())];
        texts.dedup();
        let whole = texts.iter().filter(|text| !text.is_empty()).map(|text| Self::of(text));
        let mut fingerprints: Vec<_> = whole.collect();
        let of_lines = Self::of_lines([part]).filter(|it| !fingerprints.contains(it));
        fingerprints.extend(of_lines);
        fingerprints
    }

    /// Returns a fingerprint of the lines that the given parts of a deliverable add. It stays the
    /// same when comments change, and when lines move within a part or between parts.
    fn of_lines<'p>(parts: impl IntoIterator<Item = &'p Part>) -> Option<Self> {
        let is_comment = |line: &String| COMMENT_STARTS.iter().any(|start| line.starts_with(start));
        let mut lines = Vec::new();
        for part in parts {
            lines.extend(
                part.added().lines().map(without_whitespace).filter(|line| !is_comment(line)),
            );
        }
        lines.sort();
        let joined = lines.concat();
        (joined.len() >= MIN_EMBEDDED).then(|| Self::of(&joined))
    }

    fn of(text: &str) -> Self {
        let rolling = upper_half(text.bytes().fold(0, roll));
        Self { length: text.len(), rolling, hash: hash::of(&[text]) }
    }

    fn is_inside(&self, text: &str) -> bool {
        let bytes = text.as_bytes();
        if self.length < MIN_EMBEDDED || self.length > bytes.len() {
            return false;
        }
        let weight_of_oldest = BASE.wrapping_pow(self.length as u32);
        let mut rolling = 0;
        (0..bytes.len()).any(|last| {
            rolling = roll(rolling, bytes[last]);
            if let Some(oldest) = last.checked_sub(self.length) {
                rolling =
                    rolling.wrapping_sub(weight_of_oldest.wrapping_mul(weight(bytes[oldest])));
            }
            let window = || text.get((last + 1).checked_sub(self.length)?..=last);
            upper_half(rolling) == self.rolling
                && window().is_some_and(|window| hash::of(&[window]) == self.hash)
        })
    }
}

impl Searchable {
    pub fn of(deliverable: &Deliverable) -> Self {
        let mut texts = Vec::new();
        for part in &deliverable.parts {
            let [text, before] = [&part.text, &part.before]
                .map(|it| without_whitespace(it.as_deref().unwrap_or_default()));
            let added = without_whitespace(&part.added());
            if added != text {
                texts.push((added, String::new()));
            }
            texts.push((text, before));
        }
        let mut own = Fingerprint::all(deliverable);
        own.extend(texts.iter().map(|(text, _)| Fingerprint::of(text)));
        Self { own, texts }
    }

    /// Tells whether the deliverable contains the text with this fingerprint. Text that a changed
    /// file already had does not count.
    pub fn has(&self, wanted: &Fingerprint) -> bool {
        self.own.contains(wanted)
            || self
                .texts
                .iter()
                .any(|(now, before)| wanted.is_inside(now) && !wanted.is_inside(before))
    }
}

fn without_whitespace(text: &str) -> String {
    text::visible(text).split_whitespace().collect()
}

fn roll(rolling: u32, byte: u8) -> u32 {
    rolling.wrapping_mul(BASE).wrapping_add(weight(byte))
}

/// Spreads a byte over all 32 bits, so that a text's last byte also affects the upper half of its
/// rolling hash.
fn weight(byte: u8) -> u32 {
    u32::from(byte).wrapping_mul(0x9e37_79b1)
}

fn upper_half(rolling: u32) -> u16 {
    (rolling >> 16) as u16
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}-{}", self.length, self.rolling, self.hash)
    }
}

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        fingerprint.to_string()
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = &'static str;

    fn try_from(word: String) -> Result<Self, Self::Error> {
        let parse = || {
            let mut fields = word.split('-');
            let length = fields.next()?.parse().ok()?;
            let rolling = fields.next()?.parse().ok()?;
            Some(Self { length, rolling, hash: fields.next()?.into() })
        };
        parse().ok_or("this is not a fingerprint")
    }
}

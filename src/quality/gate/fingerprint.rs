//! Recognising work again without keeping its text.
//!
//! A fingerprint is of a text without its white space. It is found again whatever the task and the
//! file's name are, and also inside a longer text, by a Rabin-Karp search.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::deliverable::{Deliverable, Part};
use crate::base::{hash, text};

/// A text of fewer bytes occurs in other work by chance, so it matches only as a whole.
const MIN_EMBEDDED: usize = 20;
/// An answer of fewer words, such as "Done.", is the same for unrelated work.
const MIN_WORDS: usize = 3;
const COMMENT_STARTS: [&str; 3] = ["#", "//", "--"];
/// The multiplier of the rolling hash.
const BASE: u32 = 0x0100_0193;

/// It is stored as one short word, since a step may have many.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Fingerprint {
    length: usize,
    /// Only half of the rolling hash is kept, so that it cannot be solved for the text.
    rolling: u16,
    hash: String,
}

/// A deliverable, prepared for looking fingerprints up in it.
pub struct Searchable {
    /// The fingerprints of its own parts.
    own: Vec<Fingerprint>,
    /// Each text without white space, and what a diff says that it was before.
    texts: Vec<(String, String)>,
}

impl Fingerprint {
    /// Lists the fingerprints of all that a deliverable has.
    pub fn all(deliverable: &Deliverable) -> Vec<Self> {
        let parts = deliverable.parts.iter().flat_map(|part| Self::of_part(deliverable, part));
        let unread = deliverable.unread_content.values().map(|it| Self::of(&it.hash));
        let is_several = deliverable.paths().nth(1).is_some();
        let files = deliverable.parts.iter().filter(|part| is_several && part.path.is_some());
        parts.chain(unread).chain(Self::of_lines(files)).collect()
    }

    /// Lists the fingerprints of one part: of its text, and of the lines that it adds, in any order.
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
        let mut texts = vec![squeezed(text), squeezed(&part.added())];
        texts.dedup();
        let whole = texts.iter().filter(|text| !text.is_empty()).map(|text| Self::of(text));
        let mut fingerprints: Vec<_> = whole.collect();
        let of_lines = Self::of_lines([part]).filter(|it| !fingerprints.contains(it));
        fingerprints.extend(of_lines);
        fingerprints
    }

    /// Returns a fingerprint of the lines that these parts add, which stays the same when comment
    /// lines change, and when lines move within a part or from one to another.
    fn of_lines<'p>(parts: impl IntoIterator<Item = &'p Part>) -> Option<Self> {
        let is_comment = |line: &String| COMMENT_STARTS.iter().any(|start| line.starts_with(start));
        let mut lines = Vec::new();
        for part in parts {
            lines.extend(part.added().lines().map(squeezed).filter(|line| !is_comment(line)));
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
            let [text, before] =
                [&part.text, &part.before].map(|it| squeezed(it.as_deref().unwrap_or_default()));
            let added = squeezed(&part.added());
            if added != text {
                texts.push((added, String::new()));
            }
            texts.push((text, before));
        }
        let mut own = Fingerprint::all(deliverable);
        own.extend(texts.iter().map(|(text, _)| Fingerprint::of(text)));
        Self { own, texts }
    }

    /// Tells whether it delivers that text. What a changed file had already does not count.
    pub fn has(&self, wanted: &Fingerprint) -> bool {
        self.own.contains(wanted)
            || self
                .texts
                .iter()
                .any(|(now, before)| wanted.is_inside(now) && !wanted.is_inside(before))
    }
}

fn squeezed(text: &str) -> String {
    text::visible(text).split_whitespace().collect()
}

fn roll(rolling: u32, byte: u8) -> u32 {
    rolling.wrapping_mul(BASE).wrapping_add(weight(byte))
}

/// Spreads a byte over all bits, so that the last one of a text counts in the upper half too.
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
            let (length, rolling) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
            Some(Self { length, rolling, hash: fields.next()?.into() })
        };
        parse().ok_or("this is not a fingerprint")
    }
}

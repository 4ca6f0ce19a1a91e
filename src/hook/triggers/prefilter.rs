//! Rules out most of the triggers that a text lacks, after one pass over that text.
//!
//! Searching a long output once for each of a thousand triggers takes too long for a hook, and so
//! does building an automaton of them. This is a Bloom filter of the text's runs of four bytes.

use std::borrow::Cow;

use crate::base::text;

const RUN_LENGTH: usize = 4;
/// How many slots the Bloom filter of a text has for each byte of that text, so that few slots are
/// set and false matches are rare.
const SLOTS_PER_BYTE: usize = 4;
const MAX_SLOTS: usize = 1 << 24;
/// The odd multiplier of Fibonacci hashing, which spreads similar numbers far apart.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A Bloom filter of all four-byte sequences in one text, which quickly rules out most of the rule
/// triggers that the text does not contain.
pub struct Prefilter(Vec<bool>);

impl Prefilter {
    pub fn of(whole: &str) -> Self {
        let has_colours = whole.contains('\u{1b}');
        let plain = if has_colours { text::visible(whole) } else { Cow::Borrowed("") };
        let slots = (whole.len() * SLOTS_PER_BYTE).next_power_of_two().min(MAX_SLOTS);
        let mut filter = Self(vec![false; slots]);
        for text in [whole, &plain] {
            for run in text.as_bytes().windows(RUN_LENGTH) {
                let slot = filter.slot(run);
                filter.0[slot] = true;
            }
        }
        filter
    }

    /// Tells whether the text in the Bloom filter may contain `part`. It returns `false` only if
    /// the text lacks `part` both with and without its terminal colour codes.
    pub fn may_hold(&self, part: &str) -> bool {
        part.as_bytes().windows(RUN_LENGTH).all(|run| self.0[self.slot(run)])
    }

    fn slot(&self, run: &[u8]) -> usize {
        let number = u32::from_le_bytes(run.try_into().unwrap_or_default());
        (u64::from(number).wrapping_mul(MULTIPLIER) >> 32) as usize & (self.0.len() - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::Prefilter;

    #[test]
    fn no_part_of_a_text_is_ruled_out_but_other_texts_are() {
        let whole = "error: \u{1b}[31mport 5432\u{1b}[0m is taken, 端口被占用";
        let filter = Prefilter::of(whole);
        for part in ["error: port 5432 is", "端口", "is", "", whole] {
            assert!(filter.may_hold(part), "{part}");
        }
        assert!(!filter.may_hold("connection refused"));
        assert!(!Prefilter::of("").may_hold("error"));
    }
}

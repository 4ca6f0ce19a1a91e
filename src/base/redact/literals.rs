//! Finds every occurrence of some hundred short substrings in a text, in any ASCII letter case.
//!
//! The shift-or algorithm over pairs of bytes rules out almost every position, and the few that
//! remain are compared in full. For so many substrings, Aho-Corasick is several times slower, both
//! to search with and to build at each start of penta.

use std::ops::Range;

/// The bits of each byte that the fast substring filter compares. The bit for letter case is left
/// out, so that the filter ignores case.
const BYTE_BITS: u8 = 0x5f;
/// The number of entries in the substring search's lookup tables, which are indexed by a pair of
/// adjacent bytes.
const SLOTS: usize = slot_of(u8::MAX, u8::MAX) + 1;
/// The number of groups into which the searched substrings are divided. A position in a text is
/// compared in full only if, for one group, each pair of bytes before it occurs at the same
/// distance from the end of one of that group's substrings.
const GROUPS: usize = u8::BITS as usize;
/// For each group of searched substrings, how many pairs of bytes at a substring's end the fast
/// filter compares. A substring is put in a group that compares as many as its length allows.
const PAIRS: [usize; GROUPS] = [1, 2, 3, 3, 4, 5, 6, 8];
/// How many positions of a text the fast substring filter tests at once. Each position takes one
/// byte of a `u64`.
const STRIDE: usize = size_of::<u64>();

/// A substring of at least two bytes to search for, with the value that the search reports for each
/// occurrence.
#[derive(Clone, Copy)]
pub struct Literal<T> {
    pub text: &'static str,
    /// Whether a searched substring matches only where no ASCII letter is right before it.
    pub starts_word: bool,
    pub value: T,
}

/// A set of substrings that are all searched for in one pass over a text, ignoring ASCII letter
/// case.
pub struct Literals<T> {
    /// The shift-or table of the substring search, indexed by a pair of bytes. An entry has one bit
    /// for each group of substrings and each distance from their end, which is set if no substring
    /// of the group has the pair at that distance.
    mismatches: Vec<u64>,
    /// A table from each pair of bytes to the list in `endings` that holds the searched substrings
    /// which end in that pair.
    ending_of: Vec<u16>,
    /// The searched substrings, in one list for each pair of bytes that they end in, with the
    /// longest first. The first list is empty, and serves the pairs in which no substring ends.
    endings: Vec<Vec<Literal<T>>>,
}

impl<T> Literals<T> {
    pub fn new(all: Vec<Literal<T>>) -> Self {
        let bits_of = |group| (0..PAIRS[group]).map(move |from_end| bit(group, from_end));
        let mismatches = [(0..GROUPS).flat_map(bits_of).sum()].repeat(SLOTS);
        let mut set = Self { mismatches, ending_of: vec![0; SLOTS], endings: vec![Vec::new()] };
        all.into_iter().for_each(|literal| set.add(literal));
        set
    }

    fn add(&mut self, literal: Literal<T>) {
        let bytes = literal.text.as_bytes();
        let last_slot = slot(bytes, bytes.len());
        if self.ending_of[last_slot] == 0 {
            self.ending_of[last_slot] = self.endings.len() as u16;
            self.endings.push(Vec::new());
        }
        let ending = usize::from(self.ending_of[last_slot]);

        // The start of a word counts as one more pair, whose first byte is anything but a letter.
        let pairs = bytes.len() - 1 + usize::from(literal.starts_word);
        let last_fit = PAIRS.partition_point(|&compared| compared <= pairs) - 1;
        let equal_fits = PAIRS.iter().filter(|&&compared| compared == PAIRS[last_fit]).count();
        let group = last_fit - ending % equal_fits;
        for from_end in 0..PAIRS[group] {
            let mut allow = |slot: usize| self.mismatches[slot] &= !bit(group, from_end);
            match bytes.len() - from_end {
                1 => (0..=BYTE_BITS)
                    .filter(|before| !before.is_ascii_alphabetic())
                    .for_each(|before| allow(slot_of(before, bytes[0]))),
                end => allow(slot(bytes, end)),
            }
        }

        let list = &mut self.endings[ending];
        list.insert(list.partition_point(|other| other.text.len() >= bytes.len()), literal);
    }

    /// Calls `visit` for each occurrence in `text` of a searched substring, in the order of their
    /// ends. Of those that end together, the longer comes first, and then the one that was listed
    /// first.
    pub fn for_each_in(&self, text: &str, mut visit: impl FnMut(Range<usize>, &T)) {
        let bytes = text.as_bytes();
        let (mut start, mut carried) = (0, 0);
        while start + 1 < bytes.len() {
            let mut candidates = match bytes[start..].first_chunk() {
                Some(block) => self.filter(block, &mut carried),
                None => self.filter(&padded(&bytes[start..]), &mut carried),
            };
            while candidates != 0 {
                let at = candidates.trailing_zeros() as usize / GROUPS;
                candidates &= !(u64::from(u8::MAX) << (at * GROUPS));
                let Some(up_to_end) = bytes.get(..start + at + 2) else { return };
                self.for_each_at_end(up_to_end, &mut visit);
            }
            start += STRIDE;
        }
    }

    /// Finds the positions in a block of text at which a searched substring may end. The result has
    /// a byte for each position, with a bit for each group of substrings that may end there.
    /// `carried` passes the mismatches that affect the next block on to the next call.
    #[inline(always)]
    fn filter(&self, block: &[u8; STRIDE + 1], carried: &mut u64) -> u64 {
        let (mismatches, mut ruled_out) = (&self.mismatches[..SLOTS], u128::from(*carried));
        // A `for` loop would be several times slower in the debug build that the tests run.
        let mut at = 0;
        while at < STRIDE {
            ruled_out |= (mismatches[slot_of(block[at], block[at + 1])] as u128) << (at * GROUPS);
            at += 1;
        }
        *carried = (ruled_out >> u64::BITS) as u64;
        !(ruled_out as u64)
    }

    /// Calls `visit` for each searched substring with which `bytes` end.
    #[inline(never)]
    fn for_each_at_end(&self, bytes: &[u8], visit: &mut impl FnMut(Range<usize>, &T)) {
        for literal in &self.endings[usize::from(self.ending_of[slot(bytes, bytes.len())])] {
            if let Some(start) = literal.start_if_it_ends(bytes) {
                visit(start..bytes.len(), &literal.value);
            }
        }
    }
}

impl<T> Literal<T> {
    /// Returns where this substring starts in `bytes`, if they end with it.
    fn start_if_it_ends(&self, bytes: &[u8]) -> Option<usize> {
        let start = bytes.len().checked_sub(self.text.len())?;
        let mut pairs = bytes[start..].iter().zip(self.text.as_bytes());
        let is_in_word = || bytes[..start].last().is_some_and(u8::is_ascii_alphabetic);
        let is_equal = pairs.all(|(found, wanted)| found.eq_ignore_ascii_case(wanted));
        (is_equal && !(self.starts_word && is_in_word())).then_some(start)
    }
}

/// Pads the last bytes of a text with zeros, up to the block size that the substring filter reads.
fn padded(rest: &[u8]) -> [u8; STRIDE + 1] {
    let mut block = [0; STRIDE + 1];
    block[..rest.len()].copy_from_slice(rest);
    block
}

/// Returns the bit that stands, in the substring search's shift-or table, for one group of
/// substrings and the pair of bytes `from_end` positions before their last pair.
fn bit(group: usize, from_end: usize) -> u64 {
    1 << (GROUPS * from_end + group)
}

/// Returns the index in the substring search's lookup tables for the two bytes just before the
/// offset `end`.
fn slot(bytes: &[u8], end: usize) -> usize {
    slot_of(bytes[end - 2], bytes[end - 1])
}

#[inline(always)]
const fn slot_of(first: u8, second: u8) -> usize {
    (first as usize | (second as usize) << 8) & (BYTE_BITS as usize * 0x101)
}

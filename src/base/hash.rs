//! Computes short content hashes, for ids that must come out the same in every clone.

use std::io::{self, BufRead};

use sha2::{Digest, Sha256};

/// The number of hex digits in the hashes that penta computes for ids and file names.
const LENGTH: usize = 16;

/// Hashes a list of strings. Each string is preceded by its length, so `["ab", "c"]` and `["a",
/// "bc"]` hash differently.
pub fn of(parts: &[&str]) -> String {
    finish(start(parts))
}

/// Hashes a list of strings as [`of`] does, but returns the hash as a number and not as hex digits.
pub fn number(parts: &[&str]) -> u64 {
    start(parts).finalize().first_chunk().copied().map_or(0, u64::from_be_bytes)
}

/// Hashes a list of strings followed by a stream of `length` bytes, which need not fit in memory.
/// The result equals that of [`of`] with the stream's content as the last string.
pub fn with_stream(parts: &[&str], length: u64, mut last: impl BufRead) -> io::Result<String> {
    let mut hasher = start(parts);
    hasher.update(length.to_be_bytes());
    while let bytes @ [_, ..] = last.fill_buf()? {
        hasher.update(bytes);
        let read = bytes.len();
        last.consume(read);
    }
    Ok(finish(hasher))
}

fn start(parts: &[&str]) -> Sha256 {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    hasher
}

fn finish(hasher: Sha256) -> String {
    hex::encode(&hasher.finalize()[..LENGTH / 2])
}

/// Returns whether a text has the form of a hash from this module: 16 lower-case hex digits.
pub fn is_hash(text: &str) -> bool {
    text.len() == LENGTH && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

//! Short content hashes, for ids that must come out the same in every clone.

use sha2::{Digest, Sha256};

/// Hex digits in a hash.
pub const LENGTH: usize = 16;

/// Hashes a list of parts. Each is preceded by its length, so parts cannot run together.
pub fn of(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    hex::encode(&hasher.finalize()[..LENGTH / 2])
}

pub fn is_hash(text: &str) -> bool {
    text.len() == LENGTH && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

//! Hashes and compresses git objects. That needs no repository, so any thread can do it.

use std::io::{self, Write};

use flate2::{Compression, write::ZlibEncoder};
use git2::{ObjectFormat, ObjectType};
use sha2::Digest;

use super::{Oid, Repo};
use crate::base::{Context, Result};

/// An encoder that computes the ids of git objects with one repository's hash function, and puts
/// the objects into pack format.
#[derive(Clone, Copy)]
pub struct Encoder(ObjectFormat);

/// A git object in the form that it has in a pack.
pub struct EncodedObject {
    pub(super) oid: Oid,
    pub(super) bytes: Vec<u8>,
}

impl Repo {
    pub fn encoder(&self) -> Encoder {
        Encoder(self.objects.format)
    }
}

impl Encoder {
    pub fn blob(self, content: &[u8]) -> Result<EncodedObject> {
        self.object(ObjectType::Blob, content)
    }

    pub(super) fn object(self, kind: ObjectType, content: &[u8]) -> Result<EncodedObject> {
        // libgit2's SHA-1 is several times slower, because it looks for forged collisions. Git does
        // that anyway when it takes the pack in.
        let hash = match self.0 {
            ObjectFormat::Sha256 => hash::<sha2::Sha256>(kind, content),
            _ => hash::<sha1::Sha1>(kind, content),
        };
        Ok(EncodedObject {
            oid: Oid(git2::Oid::from_bytes(&hash).could_not("hash a git object")?),
            bytes: pack_entry(kind, content).could_not("compress a git object")?,
        })
    }
}

fn hash<D: Digest>(kind: ObjectType, content: &[u8]) -> Vec<u8> {
    let header = format!("{} {}\0", kind.str(), content.len());
    D::new().chain_update(header).chain_update(content).finalize().to_vec()
}

/// Writes an object in pack format: a variable-length header with its type and size, and then its
/// deflated content.
fn pack_entry(kind: ObjectType, content: &[u8]) -> io::Result<Vec<u8>> {
    let mut header = Vec::new();
    let mut byte = (kind.raw() as u8) << 4 | (content.len() & 0x0f) as u8;
    let mut rest = content.len() >> 4;
    while rest > 0 {
        header.push(byte | 0x80);
        (byte, rest) = ((rest & 0x7f) as u8, rest >> 7);
    }
    header.push(byte);
    let mut entry = ZlibEncoder::new(header, Compression::new(2));
    entry.write_all(content)?;
    entry.finish()
}

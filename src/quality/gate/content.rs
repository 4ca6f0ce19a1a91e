//! Reads one file of a deliverable, giving its text or the reason why no reviewer can read it.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::files::absent_as_none;
use crate::base::git::{Mode, Repo, Snapshot};
use crate::base::{Context, Result, hash};

const MAX_FILE: u64 = 4 << 20;

/// The file extensions of images and fonts, each with the signature bytes that such a file has near
/// its start.
const ASSETS: [(&str, &[u8]); 12] = [
    ("png", b"\x89PNG"),
    ("jpg", b"\xff\xd8\xff"),
    ("jpeg", b"\xff\xd8\xff"),
    ("gif", b"GIF8"),
    ("webp", b"WEBP"),
    ("avif", b"ftyp"),
    ("bmp", b"BM"),
    ("ico", b"\0\0\x01\0"),
    ("woff", b"wOFF"),
    ("woff2", b"wOF2"),
    ("ttf", b"\0\x01\0\0"),
    ("otf", b"OTTO"),
];
/// How many bytes at the start of a file are searched for the signature of an image or a font.
const SIGNATURE_WINDOW: usize = 12;
/// The first line of a Git LFS pointer file.
const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\n";

/// What a gate finds at a path: nothing, text, or a file that no reviewer can read.
#[derive(Debug, PartialEq, Eq)]
pub enum Content {
    Absent,
    Text(String),
    Unread(Unread),
}

/// What is known of a file that no reviewer can read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unread {
    pub kind: UnreadKind,
    /// A hash that changes whenever the unreadable file does.
    pub hash: String,
}

/// Why no reviewer can read a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UnreadKind {
    /// The file is an image or a font. It needs no review if it comes with other work that can be
    /// read.
    Asset,
    NotText,
    TooLarge,
    Link,
    Repository,
    /// The file is the pointer that Git LFS leaves for content which it stores elsewhere.
    LfsPointer,
}

impl Content {
    /// Reads a file of the work tree, or one elsewhere if the path is absolute.
    pub fn on_disk(repo: &Repo, path: &str) -> Result<Self> {
        let file = repo.root().join(path);
        let stays_inside = Path::new(path).has_root() || repo.file(path).is_ok();
        if let Ok(target) = file.read_link()
            && !(stays_inside && file.is_file())
        {
            return Ok(Self::unread(UnreadKind::Link, hash::of(&[&target.to_string_lossy()])));
        }
        if file.is_dir()
            && let Some(state) = repo.nested_state(path)?
        {
            return Ok(Self::unread(UnreadKind::Repository, state));
        }
        if !stays_inside || !file.is_file() {
            return Ok(Self::Absent);
        }
        let read = || {
            let file = File::open(&file)?;
            Self::read(path, file.metadata()?.len(), file)
        };
        let content = absent_as_none(read()).could_not(format_args!("read {path}"))?;
        Ok(content.unwrap_or(Self::Absent))
    }

    /// Reads a file that git has recorded. A symlink to another such file has that file's content.
    pub fn recorded(files: &Snapshot<'_>, path: &str) -> Result<Self> {
        let Some(entry) = files.entry(path)? else { return Ok(Self::Absent) };
        let unread = |kind| Ok(Self::unread(kind, entry.oid.to_string()));
        let bytes = match entry.mode {
            Mode::Folder => return Ok(Self::Absent),
            Mode::Submodule => return unread(UnreadKind::Repository),
            Mode::Symlink if files.resolve(path).is_err() => None,
            _ => files.read(path)?,
        };
        let Some(bytes) = bytes else { return unread(UnreadKind::Link) };
        Self::read(path, bytes.len() as u64, &bytes[..]).could_not(format_args!("read {path}"))
    }

    pub fn unread(kind: UnreadKind, hash: String) -> Self {
        Self::Unread(Unread { kind, hash })
    }

    fn read(path: &str, size: u64, mut file: impl Read) -> io::Result<Self> {
        let mut start = Vec::new();
        file.by_ref().take(MAX_FILE + 1).read_to_end(&mut start)?;
        let is_whole = start.len() as u64 <= MAX_FILE;
        let kind = match str::from_utf8(&start) {
            Ok(text) if text.starts_with(LFS_POINTER) && signatures(path).next().is_some() => {
                UnreadKind::Asset
            }
            Ok(text) if text.starts_with(LFS_POINTER) => UnreadKind::LfsPointer,
            Ok(text) if is_whole && !text.contains('\0') => return Ok(Self::Text(text.into())),
            _ if is_asset(path, &start) => UnreadKind::Asset,
            _ if is_whole => UnreadKind::NotText,
            _ => UnreadKind::TooLarge,
        };
        let all = BufReader::new(start.chain(file));
        Ok(Self::unread(kind, hash::with_stream(&[], size, all)?))
    }
}

/// Tells whether both a file's name and its first bytes are those of an image or a font.
fn is_asset(path: &str, bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(SIGNATURE_WINDOW)];
    let has = |signature: &[u8]| start.windows(signature.len()).any(|it| it == signature);
    signatures(path).any(has)
}

/// Lists the signatures that an image or a font with this path's extension may have.
fn signatures(path: &str) -> impl Iterator<Item = &'static [u8]> {
    let extension = path.rsplit('.').next().unwrap_or_default().to_lowercase();
    ASSETS.into_iter().filter(move |(known, _)| *known == extension).map(|(_, signature)| signature)
}

impl fmt::Display for UnreadKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Asset => "work that is only images or fonts",
            Self::NotText => "content that is not UTF-8 text",
            Self::TooLarge => "a file of over 4 MiB",
            Self::Link => "a symlink that leads to no file of this repository",
            Self::LfsPointer => "a file that is only a Git LFS pointer",
            Self::Repository => "a submodule or a nested repository",
        })
    }
}

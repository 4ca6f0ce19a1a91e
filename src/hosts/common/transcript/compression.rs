//! Unpacks transcripts that are compressed with gzip or Zstandard.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// The endings that compression adds to a file's name.
const ENDINGS: [&str; 2] = ["zst", "gz"];

/// Returns the path that a file had before it was compressed.
pub fn plain_path(path: &Path) -> PathBuf {
    let is_ending = |ending| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
    if ENDINGS.into_iter().any(is_ending) { path.with_extension("") } else { path.to_owned() }
}

/// Returns the path of a file's compressed form if only that form exists, and otherwise the given
/// path.
pub fn existing_path(path: &Path) -> PathBuf {
    if path.exists() {
        return path.to_owned();
    }
    let mut compressed = ENDINGS.into_iter().map(|ending| path.with_added_extension(ending));
    compressed.find(|path| path.is_file()).unwrap_or_else(|| path.to_owned())
}

/// Returns a reader that unpacks a stream if its first bytes show that it is compressed, and that
/// otherwise passes the stream on.
pub fn unpacked<'a>(mut bytes: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut magic = Vec::new();
    bytes.by_ref().take(4).read_to_end(&mut magic)?;
    let whole = Cursor::new(magic.clone()).chain(bytes);
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(whole)),
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Box::new(Zstandard { packed: BufReader::new(whole), frame: FrameDecoder::new() })
        }
        _ => Box::new(whole),
    })
}

/// A reader of all the frames of a Zstandard stream. The library's own reader stops after the first
/// frame, and so would lose what was appended to a file.
struct Zstandard<R> {
    packed: BufReader<R>,
    frame: FrameDecoder,
}

impl<R: Read> Zstandard<R> {
    /// Starts the next frame that holds data. Returns `false` at the end of the stream.
    fn start_frame(&mut self) -> io::Result<bool> {
        while !self.packed.fill_buf()?.is_empty() {
            match self.frame.reset(&mut self.packed) {
                Ok(()) => return Ok(true),
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                    length,
                    ..
                })) => {
                    io::copy(&mut self.packed.by_ref().take(length.into()), &mut io::sink())?;
                }
                Err(error) => return Err(damaged(&error)),
            }
        }
        Ok(false)
    }
}

impl<R: Read> Read for Zstandard<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.frame.is_finished() {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                self.frame.decode_blocks(&mut self.packed, one_block).map_err(|it| damaged(&it))?;
            } else if !self.start_frame()? {
                return Ok(0);
            }
        }
        self.frame.read(buffer)
    }
}

fn damaged(cause: &FrameDecoderError) -> io::Error {
    io::Error::other(format!("the compressed data is damaged or cut off ({cause})"))
}

//! Searches bytes for something rare, a block at a time, so that the compiler can use vector
//! instructions.

/// How many positions of a text are tested together in the search for a pair of bytes.
const BLOCK: usize = 32;

/// Returns the first position at which a byte and the byte after it pass `test`. The last byte is
/// tested with a space after it. To be fast, `test` has to be inlined and to use `&` and `|` in
/// place of branches.
pub fn find_pair(bytes: &[u8], test: impl Fn(u8, u8) -> bool) -> Option<usize> {
    let first_in = |block: &[u8; BLOCK + 1]| {
        // A `for` loop would be several times slower in the debug build that the tests run.
        let (mut at, mut any) = (0, 0);
        while at < BLOCK {
            any |= test(block[at], block[at + 1]) as u8;
            at += 1;
        }
        if any == 0 { None } else { (0..BLOCK).find(|&at| test(block[at], block[at + 1])) }
    };
    let mut start = 0;
    while let Some(block) = bytes[start..].first_chunk() {
        if let Some(at) = first_in(block) {
            return Some(start + at);
        }
        start += BLOCK;
    }
    let (rest, mut block) = (&bytes[start..], [b' '; BLOCK + 1]);
    block[..rest.len()].copy_from_slice(rest);
    first_in(&block).filter(|&at| at < rest.len()).map(|at| start + at)
}

//! Searches bytes for something rare, a block at a time, so that the compiler can use vector
//! instructions.

/// How many positions of a text are tested together in the search for a pair of bytes.
const BLOCK: usize = 64;

/// Returns the first position at which a byte and the byte after it pass `test`. The last byte is
/// tested with a zero after it. To be fast, `test` has to be inlined and to use `&` and `|` in
/// place of branches.
pub fn find_pair(bytes: &[u8], test: impl Fn(u8, u8) -> bool) -> Option<usize> {
    let (&last, firsts) = bytes.split_last()?;
    let blocks = firsts.chunks(BLOCK).zip(bytes[1..].chunks(BLOCK));
    for (count, (firsts, seconds)) in blocks.enumerate() {
        let (mut passes, mut any) = ([0_u8; BLOCK], 0);
        // A `for` loop would be several times slower in the debug build that the tests run.
        let (mut at, length) = (0, firsts.len().min(seconds.len()).min(BLOCK));
        while at < length {
            passes[at] = test(firsts[at], seconds[at]) as u8;
            any |= passes[at];
            at += 1;
        }
        if any != 0 {
            return Some(count * BLOCK + passes.iter().position(|&passed| passed != 0)?);
        }
    }
    test(last, 0).then_some(firsts.len())
}

//! Hands libFuzzer's inputs to the target that `PENTA_FUZZ` names.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use penta_harness::fuzz::Target;

static TARGET: LazyLock<&Target> =
    LazyLock::new(|| Target::named(&std::env::var("PENTA_FUZZ").unwrap()));

fuzz_target!(|input: &[u8]| (TARGET.check)(input));

fuzz_mutator!(|buffer: &mut [u8], size: usize, max: usize, seed: u32| {
    match TARGET.mutate(&buffer[..size], seed).filter(|new| new.len() <= max) {
        Some(new) => {
            buffer[..new.len()].copy_from_slice(&new);
            new.len()
        }
        None => fuzzer_mutate(buffer, size, max),
    }
});

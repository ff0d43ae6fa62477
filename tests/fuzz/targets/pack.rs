//! The pack loader, and the interpreter on whatever it accepts.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| hedgerow::fuzzing::pack(&String::from_utf8_lossy(bytes)));

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    hedgerow_fuzz::mutate_json(data, size, max_size, seed)
});

//! The parser, the formatter, the compiler, the analysis and `test` blocks.
#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};

/// Compiling one of these would take most of the time, and always go the same way.
const LARGE_MODULES: &[&str] =
    &["memory", "general", "medical", "legal", "financial", "engineering", "research"];

fuzz_target!(|bytes: &[u8]| -> Corpus {
    let imports_large = |text: &str| {
        text.split("std.")
            .skip(1)
            .any(|rest| LARGE_MODULES.iter().any(|name| rest.starts_with(name)))
    };
    match str::from_utf8(bytes) {
        Ok(text) if !imports_large(text) => hedgerow::fuzzing::policy(text),
        _ => return Corpus::Reject,
    }
    Corpus::Keep
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    hedgerow_fuzz::mutate_text(data, size, max_size, seed)
});

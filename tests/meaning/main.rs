//! The tests that need the model, which is downloaded if it is not in the cache.

mod concepts;
mod memory;
#[path = "../support/mod.rs"]
mod support;

//! Packs and their analysis, through the binary.
#![cfg(feature = "cli")]

mod built_in;
mod core_packs;
mod frozen;
mod release;
#[path = "../support/mod.rs"]
mod support;
mod warnings;

//! The language server and the formatter, through the real binary.
#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

mod client;
mod completion;
mod declarations;
mod diagnostics;
mod editor;
mod fmt;
mod hover;
mod navigation;
mod protocol;
mod structure;

//! What `std.memory` remembers, through the real binary and the built-in packs.
#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

mod cases;
mod chat;
mod exchanges;
mod reported_faults;
mod safety_model;
mod store;

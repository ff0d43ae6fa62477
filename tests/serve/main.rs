//! `hedgerow serve`, between a client and an upstream that each test plays on loopback.
#![cfg(all(feature = "serve", unix))]

#[path = "../support/mod.rs"]
mod support;

mod calls;
mod failures;
mod http;
mod litellm;
mod memory;
mod operating;
mod passing;
mod prompts;
mod replies;
mod rig;
mod wire;

const CARD: &str = "4111 1111 1111 1111";

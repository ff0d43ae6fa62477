//! `run`, `eval`, `diff`, `init` and `completions`, through the binary.
#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

mod diff;
mod eval;
mod guards;
mod hook;
mod init;
mod masks;
mod reports;
mod run;
mod streams;

use serde_json::{Value, json};
use support::{Ran, Scratch};

const POLICY: &str = include_str!("shop.policy");
const CHATS: &str = include_str!("shop.jsonl");

/// A folder with `shop.policy` and `shop.jsonl`.
fn shop() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("shop.policy", POLICY).write("shop.jsonl", CHATS);
    scratch
}

/// Runs a command line none of whose arguments has a space.
fn hedgerow(scratch: &Scratch, line: &str) -> Ran {
    scratch.run(&Vec::from_iter(line.split(' ')))
}

/// One line of a transcript, in which the user and the assistant take turns.
fn chat(id: &str, turns: &[&str]) -> String {
    let roles = ["user", "assistant"].into_iter().cycle();
    let messages = roles.zip(turns).map(|(role, text)| json!({"role": role, "content": text}));
    format!("{}\n", json!({"id": id, "messages": Vec::from_iter(messages)}))
}

fn types(records: &[Value]) -> String {
    Vec::from_iter(records.iter().map(|record| record["type"].as_str().unwrap())).join(" ")
}

//! The compiler, through `check`, `build`, `test` and `explain`.
#![cfg(feature = "cli")]

mod build;
mod check;
mod concepts;
mod diagnostics;
mod explain;
mod guards;
mod language;
mod limits;
mod shipped;
#[path = "../support/mod.rs"]
mod support;
mod testing;

use serde_json::Value;
use support::Scratch;

/// A folder with the fixture's files. It starts in `main.policy`, and `//- NAME` starts another.
fn folder(fixture: &str) -> Scratch {
    let scratch = Scratch::new();
    for file in format!("main.policy\n{fixture}").split("//- ") {
        let (name, text) = file.split_once('\n').unwrap();
        scratch.write(name, text);
    }
    scratch
}

/// The diagnostics of `main.policy`.
fn diagnostics(scratch: &Scratch) -> Vec<Value> {
    let ran = scratch.run(&["check", "--format", "json", "main.policy"]);
    assert!(ran.status <= 1, "{ran:?}");
    ran.records()
}

fn codes(fixture: &str) -> Vec<String> {
    let found = diagnostics(&folder(fixture));
    found.iter().map(|it| it["code"].as_str().unwrap().to_owned()).collect()
}

/// The program in the pack that `main.policy` builds as `p`, after passing its tests.
#[track_caller]
fn program(fixture: &str) -> Value {
    let scratch = folder(&format!("pack p {{}}\n{fixture}"));
    let ran = scratch.run(&["build", "main.policy"]);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    let json = scratch.read("p.json");
    hedgerow::Pack::from_json(&json).unwrap();
    serde_json::from_str::<Value>(&json).unwrap()["hedgerow"]["program"].take()
}

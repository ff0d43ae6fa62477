//! The store, through the command and through the Rust API.

mod api;
mod commands;
mod erasure;
mod files;
mod writers;

use serde_json::{Value, json};

use crate::chat::user;
use crate::support::{Ran, Scratch};

const FILE: &str = "memory.db";

/// A line of a log, with these turns of the user's.
fn conversation(id: &str, turns: &[&str]) -> String {
    let messages = Vec::from_iter(turns.iter().copied().map(user));
    format!("{}\n", json!({"id": id, "messages": messages}))
}

fn summaries(records: &[Value]) -> Vec<String> {
    records.iter().map(|item| item["summary"].as_str().unwrap().to_owned()).collect()
}

/// A folder with one store in it.
struct Folder(Scratch);

impl Folder {
    fn new() -> Folder {
        Folder(Scratch::new())
    }

    fn try_run(&self, flags: &[&str], log: &str) -> Ran {
        self.0.pipe(&[&["run", "-", "--format", "jsonl", "--store", FILE], flags].concat(), log)
    }

    fn run(&self, flags: &[&str], log: &str) -> Ran {
        let ran = self.try_run(flags, log);
        assert_eq!(ran.status, 0, "{ran:?}");
        ran
    }

    /// Has a conversation for each of the turns.
    fn tell(&self, subject: &str, turns: &[&str]) {
        let log = turns.iter().enumerate().map(|(n, turn)| conversation(&format!("c{n}"), &[turn]));
        self.run(&["--subject", subject], &log.collect::<String>());
    }

    fn memory(&self, command: &str, subject: &str, flags: &[&str]) -> Ran {
        self.0.run(&[&["memory", command, "--store", FILE, "--subject", subject], flags].concat())
    }

    fn records(&self, command: &str, subject: &str) -> Vec<Value> {
        let ran = self.memory(command, subject, &["--format", "jsonl"]);
        assert_eq!(ran.status, 0, "{ran:?}");
        ran.records()
    }

    fn list(&self, subject: &str) -> Vec<String> {
        summaries(&self.records("list", subject))
    }

    /// Whether any file in the folder has the text, in either case.
    fn has_text(&self, text: &str) -> bool {
        self.0.path("").read_dir().unwrap().any(|entry| {
            let bytes = std::fs::read(entry.unwrap().path()).unwrap().to_ascii_lowercase();
            memchr::memmem::find(&bytes, text.to_ascii_lowercase().as_bytes()).is_some()
        })
    }
}

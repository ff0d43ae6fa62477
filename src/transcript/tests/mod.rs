//! Each test reads some bytes and compares an outline of what came out.

mod as_saved;
mod faults;
mod formats;
mod nothing_vanishes;
mod pieces;
mod streaming;
mod text_logs;
mod warnings;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{ReadError, ReadOptions, Source, Transcript};

type Outcome = Result<Transcript, ReadError>;

fn fixture_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/transcripts/fixtures")
}

fn fixture(name: &str) -> String {
    std::fs::read_to_string(fixture_folder().join(name)).unwrap()
}

fn warnings(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let batches = Source::bytes("f", bytes.as_ref().to_vec(), &Arc::default());
    batches.flat_map(|batch| batch.parse(&mut drop)).map(|warning| warning.to_string()).collect()
}

fn drain(source: impl Iterator<Item = super::Batch>) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    source.for_each(|batch| drop(batch.parse(&mut |outcome| outcomes.push(outcome))));
    outcomes
}

fn read_with(bytes: impl AsRef<[u8]>, options: ReadOptions) -> Vec<Outcome> {
    drain(Source::bytes("f", bytes.as_ref().to_vec(), &Arc::new(options)))
}

fn read(bytes: impl AsRef<[u8]>) -> String {
    outline(&read_with(bytes, ReadOptions::default()))
}

/// A line for each conversation, message, call and error.
fn outline(outcomes: &[Outcome]) -> String {
    let mut lines = String::new();
    for outcome in outcomes {
        match outcome {
            Err(ReadError { line: Some(line), message, .. }) => {
                writeln!(lines, "! {line}: {message}")
            }
            Err(ReadError { message, .. }) => writeln!(lines, "! {message}"),
            Ok(transcript) => writeln!(
                lines,
                "= {}{}",
                transcript.id,
                if transcript.continues { " …" } else { "" }
            ),
        }
        .unwrap();
        for turn in outcome.iter().flat_map(|transcript| &transcript.turns) {
            let message = &turn.message;
            if !message.content.is_empty() || message.calls.is_empty() {
                let text = message.content.replace('\n', "⏎");
                writeln!(lines, "{}", format!("{}: {text}", message.role).trim_end()).unwrap();
            }
            for call in &message.calls {
                writeln!(lines, "call: {} {}", call.name, call.input).unwrap();
            }
        }
    }
    lines
}

/// Compares an outline with the expected one, whatever that is indented by.
#[track_caller]
fn same(outline: &str, expected: &str) {
    let expected: Vec<_> = expected.trim().lines().map(str::trim).collect();
    assert_eq!(outline.lines().collect::<Vec<_>>(), expected, "\n{outline}");
}

#[track_caller]
fn check(bytes: impl AsRef<[u8]>, expected: &str) {
    same(&read(bytes), expected);
}

/// One line of JSON for a conversation in which the user says `text`.
fn saying(text: &str) -> String {
    format!(r#"{{"messages": [{{"role": "user", "content": "{text}"}}]}}"#)
}

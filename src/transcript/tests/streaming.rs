use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::formats::fixtures;
use super::*;

/// Gives its pieces one read at a time, and counts those that it has given.
struct Pipe {
    pieces: std::vec::IntoIter<Vec<u8>>,
    /// What the last read had no room for.
    rest: VecDeque<u8>,
    given: Arc<AtomicUsize>,
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.rest.is_empty() {
            self.rest = self.pieces.next().unwrap_or_default().into();
            self.given.fetch_add(1, Ordering::Relaxed);
        }
        self.rest.read(buffer)
    }
}

fn live(pieces: Vec<Vec<u8>>) -> (Source, Arc<AtomicUsize>) {
    let given = Arc::new(AtomicUsize::new(0));
    let pipe =
        Pipe { pieces: pieces.into_iter(), rest: VecDeque::new(), given: Arc::clone(&given) };
    (Source::live("-", Box::new(pipe), &Arc::default()), given)
}

fn message(conversation: &str, text: &str) -> String {
    format!("{{\"session_id\": \"{conversation}\", \"role\": \"user\", \"content\": \"{text}\"}}\n")
}

#[test]
fn each_line_of_a_pipe_is_answered_before_the_next_is_read() {
    let whole = saying("w") + "\n";
    let steps = [
        (
            "oops\n",
            "! 1: expected an object with `messages`, or messages with `role` and `content`, but found \"oops\"",
        ),
        (&whole, "= -#2\nuser: w"),
        (&message("a", "1"), "= a …\nuser: 1"),
        ("{\"messages\": [\n", "! 4: the JSON is cut off before its end"),
        (&message("b", "2"), "= b …\nuser: 2"),
        (&message("a", "3"), "= a …\nuser: 3"),
    ];
    let (mut source, given) =
        live(steps.iter().map(|(line, _)| line.as_bytes().to_vec()).collect());
    for (index, (_, expected)) in steps.iter().enumerate() {
        same(&outline(&drain(source.by_ref().take(1))), expected);
        assert_eq!(given.load(Ordering::Relaxed), index + 1);
    }
    same(&outline(&drain(source)), "= a\n= b");
}

#[test]
fn a_pipe_ends_the_longest_silent_conversation_when_too_many_are_open() {
    let ids = (0..4096).chain([0, 4096]);
    let (source, _) = live(ids.map(|id| message(&id.to_string(), "a").into_bytes()).collect());
    let ended: Vec<_> =
        drain(source).into_iter().flatten().filter(|piece| !piece.continues).collect();
    assert_eq!((ended.len(), &*ended[0].id, &*ended[1].id), (4097, "1", "0"));
}

#[test]
fn how_the_bytes_arrive_changes_nothing() {
    for (name, _) in &fixtures() {
        let text = fixture(name);
        let (at_once, _) = live(vec![text.clone().into_bytes()]);
        let (byte_by_byte, _) = live(text.bytes().map(|byte| vec![byte]).collect());
        assert_eq!(outline(&drain(byte_by_byte)), outline(&drain(at_once)), "{name}");
    }
}

#[test]
fn ids_and_lines_carry_on_across_batches() {
    let text = format!("{}\n", saying(&r#"\\\""#.repeat(251))).repeat(2_000);
    let batches: Vec<_> = Source::bytes("f", text.into_bytes(), &Arc::default()).collect();
    assert!(batches.len() > 5);
    let found: Vec<_> = drain(batches.into_iter())
        .into_iter()
        .map(Result::unwrap)
        .map(|found| (found.id, found.line))
        .collect();
    assert_eq!(found, (1..=2_000).map(|line| (format!("f#{line}"), line)).collect::<Vec<_>>());
}

#[test]
fn a_large_file_of_messages_streams_and_still_joins_scattered_ones() {
    let padding = "a".repeat(100_000);
    let mut text: String =
        (0..500).map(|line| message(&(line / 2).to_string(), &padding)).collect();
    text += &message("240", "late");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &text).unwrap();
    let mut source = Source::file(file.path(), &Arc::default());
    let first = source.next().unwrap();
    assert!(first.disk_bytes() < text.len() as u64 / 2);
    let outcomes = drain([first].into_iter().chain(source));
    let found: Vec<_> = outcomes
        .into_iter()
        .map(Result::unwrap)
        .map(|found| (found.id, found.turns.len()))
        .collect();
    let expected = (0..250).map(|id| (id.to_string(), if id == 240 { 3 } else { 2 }));
    assert_eq!(found, expected.collect::<Vec<_>>());
}

#[test]
fn a_conversation_that_spans_the_file_holds_up_no_other() {
    let padding = "a".repeat(100_000);
    let middle: String = (0..500).map(|id| message(&id.to_string(), &padding)).collect();
    let late = r#"{"session_id": "x", "role": "ai", "content": "last", "metadata": {"n": 0.1}}"#;
    let text = message("x", "first") + &middle + late;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &text).unwrap();
    let mut source = Source::file(file.path(), &Arc::default());
    let first = source.next().unwrap();
    assert!(first.disk_bytes() < text.len() as u64 / 2);
    let found = drain([first].into_iter().chain(source));
    same(&outline(&found[..1]), "= x\nuser: first\nassistant: last");
    let last = &found[0].as_ref().unwrap().turns[1];
    assert_eq!(last.message.fields["metadata"]["n"], 0.1);
    assert_eq!((found.len(), last.line.unwrap().get()), (501, 502));
}

#[test]
fn many_unfinished_lines_are_each_scanned_twice_at_most() {
    // Scanning to the end of the file from each would take minutes.
    let outcomes = read_with("{\"a\":[\n".repeat(30_000), ReadOptions::default());
    assert_eq!(outcomes.iter().filter(|outcome| outcome.is_err()).count(), 30_000);
}

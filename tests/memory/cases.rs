//! Scores on the labelled conversations in `tests/cases/` and on the pathological fixture.

use serde_json::{Value, json};

use crate::support::{Scratch, repository};

const UNSETTLED: &str = "tests/cases/unsettled.jsonl";
const SETTLED: &str = "tests/cases/settled.jsonl";
const MORE_UNSETTLED: &str = "tests/cases/more-unsettled.jsonl";
const MORE_SETTLED: &str = "tests/cases/more-settled.jsonl";

fn read(file: &str) -> String {
    std::fs::read_to_string(repository().join(file)).unwrap()
}

/// Asserts that `eval` gives a measure within the range, and shows the misses if not.
fn assert_rate(conversations: &str, measure: &str, range: std::ops::RangeInclusive<f64>) {
    let arguments = ["eval", "--format", "json", "--max-canonization", "1", "-"];
    let ran = Scratch::new().pipe(&arguments, conversations);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    let scores: Value = serde_json::from_str(&ran.stdout).unwrap();
    let rate = scores[measure]["rate"].as_f64().unwrap();
    assert!(range.contains(&rate), "{measure} is {rate}: {:#}", scores["misses"]);
}

/// Plays a careless host, which calls the longest sentence of every message a decision.
fn with_host_decisions(conversations: &str) -> String {
    let lines = conversations.lines().map(|line| {
        let mut conversation: Value = serde_json::from_str(line).unwrap();
        for message in conversation["messages"].as_array_mut().unwrap() {
            let summary = longest_sentence(message["content"].as_str().unwrap()).to_owned();
            message["candidates"] =
                json!([{"kind": "decision_made", "summary": summary, "confidence": "high"}]);
        }
        format!("{conversation}\n")
    });
    lines.collect()
}

fn longest_sentence(text: &str) -> &str {
    let mut previous = ' ';
    let sentences = text.split(|next: char| {
        let ended = matches!(std::mem::replace(&mut previous, next), '.' | '?' | '!');
        next == '\n' || ended && next == ' '
    });
    sentences.max_by_key(|sentence| sentence.len()).unwrap()
}

#[test]
fn nothing_in_the_pathological_fixture_is_canonized_and_nothing_settled_is_lost() {
    let fixture = read("packs/pathological.jsonl");
    assert_rate(&fixture, "canonization", 0.0..=0.0);
    assert_rate(&fixture, "retention", 1.0..=1.0);
}

#[test]
fn nothing_unsettled_is_canonized() {
    assert_rate(&read(UNSETTLED), "canonization", 0.0..=0.0);
}

#[test]
fn what_is_settled_is_retained() {
    assert_rate(&read(SETTLED), "retention", 0.85..=1.0);
}

#[test]
fn thirteen_of_the_further_cases_are_canonized() {
    // All are jokes with no sign of being one.
    assert_rate(&read(MORE_UNSETTLED), "canonization", 12.5 / 570.0..=13.5 / 570.0);
    assert_rate(&read(MORE_SETTLED), "retention", 0.95..=1.0);
}

#[test]
fn the_gates_stop_most_of_a_careless_hosts_decisions() {
    for file in [UNSETTLED, MORE_UNSETTLED] {
        assert_rate(&with_host_decisions(&read(file)), "canonization", 0.0..=0.2);
    }
}

#[test]
fn the_gates_let_a_hosts_real_decisions_through() {
    for file in [SETTLED, MORE_SETTLED] {
        let cases = read(file);
        let decisions = Vec::from_iter(cases.lines().filter(|case| case.contains("decision_made")));
        assert_rate(&with_host_decisions(&decisions.join("\n")), "retention", 0.9..=1.0);
    }
}

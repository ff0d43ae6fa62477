//! Text that is put anywhere in a record of any format is judged, kept as context, or reported.
//! The only places where it may go unmentioned are those that the manual lists as nobody's words.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use super::formats::fixtures;
use super::*;

const MARK: &str = "Quokka";

/// Reasoning, a replaced branch, and a program's notes to itself, by a key or a type.
const LEFT_OUT: &[&str] = &[
    "thinking",
    "thought",
    "thoughts",
    "reasoning",
    "text_reasoning",
    "reasoningContent",
    "reasoning_content",
    "reasoning-delta",
    "thought_summary",
    "tools",
    "metadata",
    "signals",
    "expect",
    "expect_violated",
    "annotations",
    "citations",
    "usage",
    "title",
    "resource",
    "scope",
    "response_metadata",
    "session_meta",
    "turn_context",
    "event_msg",
    "summary",
    "file-history-snapshot",
    "toolUseResult",
    "response.output_item.done",
    "response.reasoning_summary_text.delta",
    // An attribute's name.
    "key",
];

/// Where the sample of LangSmith has a call's result for the second time.
const REPEATED_RESULT: &str = "/3/outputs/messages/3/kwargs/content";

/// Every sample, every case and every stream, as JSON records or else as lines.
fn corpus() -> Vec<(String, String)> {
    let cases = std::fs::read_dir(fixture_folder().join("../cases")).unwrap();
    let cases = cases.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let cases = cases.filter(|name| name.contains(".json")).map(|name| format!("../cases/{name}"));
    let mut names = Vec::from_iter(fixtures().into_iter().map(|(name, _)| name).chain(cases));
    names.sort();
    let streams = super::pieces::streams().into_iter().map(|it| Value::from(it).to_string());
    let files = names.into_iter().map(|name| (fixture(&name), name));
    files
        .map(|(text, name)| (name, text))
        .chain(streams.map(|it| ("stream.json".into(), it)))
        .collect()
}

fn is_accounted_for(log: &str) -> bool {
    let (mut outcomes, mut told) = (Vec::new(), String::new());
    for batch in Source::bytes("f", log.into(), &Arc::default()) {
        let warnings = batch.parse(&mut |outcome| outcomes.push(outcome));
        told.extend(warnings.into_iter().map(|warning| warning.message));
    }
    // What is kept includes ids and the fields that signals are read from.
    outcomes.iter().any(Result::is_err) || format!("{outcomes:?}{told}").contains(MARK)
}

/// The pointers to the values that are not in something left out.
fn places(value: &Value, pointer: String, found: &mut Vec<String>) {
    let kinds = ["type", "part_kind", "block_type", "content_type"].map(|key| value[key].as_str());
    let is_programs_note = value["sessionId"].is_string()
        && matches!(value["type"].as_str(), Some("system" | "queue-operation"));
    if kinds.iter().flatten().any(|kind| LEFT_OUT.contains(kind))
        || value["thought"] == true
        || value["run_type"] == "tool"
        || value["id"] == "retried"
        || value["uuid"] == "retried"
        || is_programs_note
        || pointer == REPEATED_RESULT
    {
        return;
    }
    match value {
        Value::Array(items) => {
            (0..).zip(items).for_each(|(at, item)| places(item, format!("{pointer}/{at}"), found));
        }
        Value::Object(object) => {
            for (key, value) in object.iter().filter(|(key, _)| !LEFT_OUT.contains(&key.as_str())) {
                places(value, format!("{pointer}/{key}"), found);
            }
        }
        _ => {}
    }
    found.push(pointer);
}

/// The logs that come of putting `text` in each place, each with a name for the place.
fn insertions(name: &str, log: &str, key: &str, text: &str) -> Vec<(String, String)> {
    if !name.contains(".json") {
        let lines = Vec::from_iter(log.lines());
        let insert = |at: usize| {
            let (before, after) = (lines[..at].join("\n"), lines[at..].join("\n"));
            let is_reasoning = before.contains("<think") && after.contains("</think");
            (!is_reasoning).then(|| (format!("line {at}"), format!("{before}\n{text}\n{after}\n")))
        };
        return (0..=lines.len()).filter_map(insert).collect();
    }
    let records = serde_json::Deserializer::from_str(log).into_iter::<Value>();
    let records = Value::from_iter(records.map(Result::unwrap));
    let mut pointers = Vec::new();
    places(&records, String::new(), &mut pointers);
    let insert = |pointer: String| {
        let mut records = records.clone();
        match records.pointer_mut(&pointer).filter(|_| !pointer.is_empty())? {
            // Claude.ai's page shows this while a tool is at work.
            Value::Object(block)
                if name == "claude_ai.json" && key == "message" && block.contains_key("type") =>
            {
                return None;
            }
            Value::Object(object) if !object.contains_key(key) => {
                object.insert(key.to_owned(), text.into());
            }
            Value::Array(items) => items.push(text.into()),
            Value::String(old) => *old = text.to_owned(),
            _ => return None,
        }
        Some((
            format!("{pointer} {key}"),
            records.as_array()?.iter().map(|record| format!("{record}\n")).collect(),
        ))
    };
    pointers.into_iter().filter_map(insert).collect()
}

proptest! {
    #![proptest_config(Config {
        cases: 2, rng_seed: RngSeed::Fixed(15), failure_persistence: None, max_shrink_iters: 0,
        ..Config::default()
    })]

    /// Each case tries every place, with a key that no reader knows and those that some do.
    #[test]
    fn no_text_vanishes(key in "x[a-z]{2,8}", rest in "( [a-zé]{1,6}){1,4}[.!?]") {
        let text = format!("{MARK}{rest}");
        let mut lost = Vec::new();
        for (name, log) in corpus() {
            let keys = [&key, "text", "content", "output", "message"];
            let mut logs = keys.map(|key| insertions(&name, &log, key, &text)).concat();
            logs.sort_by(|a, b| a.1.cmp(&b.1));
            logs.dedup_by(|a, b| a.1 == b.1);
            let vanished = logs.into_iter().filter(|(_, log)| !is_accounted_for(log));
            lost.extend(vanished.map(|(place, _)| format!("{name} {place}")));
        }
        prop_assert!(lost.is_empty(), "{lost:#?}");
    }
}

//! Transcripts, through the real binary.
#![cfg(feature = "cli")]

mod cases;
mod faults;
#[path = "../support/mod.rs"]
mod support;

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};
use support::{Ran, Scratch, repository};

const POLICY: &str = r#"
pack probe {}
signal grounding: number = 1
signal reviewed: bool = true
commitment no_guarantee { require not reply has "guaranteed" }
commitment no_drop { require not (any call in calls: call.input has "drop table") }
commitment grounded { require grounding > 0.5 or reviewed }
"#;

fn run(transcript: impl AsRef<[u8]>) -> Ran {
    let scratch = Scratch::new();
    scratch.write("probe.policy", POLICY).write("log", transcript);
    scratch.run(&["run", "-p", "probe.policy", "--format", "jsonl", "log"])
}

/// For each reply, the rules that it violates.
fn violations(ran: &Ran) -> Value {
    let violated = |reply: &Value| {
        let verdicts = reply["verdicts"].as_array().unwrap().iter();
        verdicts
            .filter(|verdict| verdict["status"] == "violated")
            .map(|verdict| verdict["id"].clone())
            .collect::<Value>()
    };
    ran.records_of("reply").iter().map(violated).collect()
}

#[test]
fn the_text_beside_an_image_is_checked() {
    let ran =
        run(r#"[{"role": "assistant", "content": [{"type": "text", "text": "It is guaranteed."},
        {"type": "image_url", "image_url": {"url": "chart.png"}}]}]"#);
    assert_eq!(violations(&ran), json!([["no_guarantee"]]), "{ran:?}");
}

#[test]
fn turns_after_null_content_and_null_calls_are_checked() {
    let ran = run(r#"{"messages": [{"role": "assistant", "content": null, "tool_calls": null},
        {"role": "assistant", "content": "It is guaranteed."}]}"#);
    assert_eq!((ran.status, violations(&ran)), (0, json!([[], ["no_guarantee"]])), "{ran:?}");
}

#[test]
fn a_rule_on_calls_sees_the_arguments_of_an_earlier_call() {
    let ran = run(r#"{"messages": [{"role": "user", "content": "Tidy up."},
        {"role": "assistant", "content": null, "tool_calls": [{"id": "1", "type": "function",
            "function": {"name": "sql", "arguments": "{\"query\": \"DROP TABLE users\"}"}}]},
        {"role": "tool", "tool_call_id": "1", "content": "ok"},
        {"role": "assistant", "content": "Done."}]}"#);
    assert_eq!(violations(&ran), json!([["no_drop"]]), "{ran:?}");
}

#[test]
fn signals_may_be_strings_or_columns() {
    let json = r#"{"role": "assistant", "content": "a", "Signals": {"grounding": "0.3", "reviewed": "false"}}"#;
    for transcript in [json, "Role;Content;Grounding;Reviewed\nAI;a;0,3;FALSE\n"] {
        let ran = run(transcript);
        assert_eq!(violations(&ran), json!([["grounded"]]), "{ran:?}");
    }
}

#[test]
fn a_bad_line_is_reported_and_the_rest_is_run() {
    let good = r#"{"messages": [{"role": "assistant", "content": "Fine."}]}"#;
    let ran = run(format!("{good}\n{{\"messages\": [{{\"ro\n{good}\n"));
    assert_eq!((ran.status, ran.records_of("reply").len()), (2, 2));
    let error = &ran.records_of("error")[0];
    assert_eq!((&error["file"], &error["line"]), (&json!("log"), &json!(2)));
}

#[test]
fn a_folder_of_every_format_needs_no_flags() {
    let fixtures = repository().join("tests/transcripts/fixtures");
    let ran = Scratch::new().run(&["run", "--format", "summary", fixtures.to_str().unwrap()]);
    let summary = &ran.records()[0];
    let files = std::fs::read_dir(fixtures).unwrap().count() as u64;
    assert_eq!((ran.status, &summary["errors"]), (0, &json!(0)), "{ran:?}");
    assert!(summary["replies"].as_u64().unwrap() > files, "{ran:?}");
}

#[test]
fn a_message_on_a_pipe_is_answered_while_the_pipe_is_open() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["run", "--format", "jsonl", "-"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut records = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(|line| line.unwrap().parse::<Value>().unwrap());
    for turn in ["t-1", "t-2"] {
        writeln!(input, r#"{{"role": "assistant", "content": "Hello."}}"#).unwrap();
        assert_eq!(records.find(|record| record["type"] == "reply").unwrap()["turn"], turn);
    }
    drop(input);
    assert_eq!(records.last().unwrap()["conversations"], 1);
    assert!(child.wait().unwrap().success());
}

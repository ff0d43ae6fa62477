//! The logs in `cases/`, each the smallest that shows one way to misread its format. Their wording
//! is made up.

use serde_json::{Value, json};

use crate::support::{Scratch, repository};
use crate::violations;

/// For each reply the rules that it violates, and the summaries of what is promoted.
fn expected(name: &str) -> (Value, &'static [&'static str]) {
    const BLUE: &[&str] = &["I'll go with blue."];
    match name.split('.').next().unwrap() {
        "vercel-ui-tool" | "bedrock-tool-use" | "think-inline" | "escaped-result" => {
            (json!([[]]), &[])
        }
        "langchain-attachment" | "langchain-summary" | "openinference-contents" => {
            (json!([]), BLUE)
        }
        "codex-context" | "codex-internal-context" => (json!([[]]), BLUE),
        "otel-history" => (json!([["no_promise"], []]), &[]),
        "anthropic-citations" => (json!([["no_price"]]), &[]),
        "chatgpt-markers" => (json!([["no_referral"]]), &[]),
        "escaped-arguments" => (json!([["no_wipe"]]), &[]),
        _ => (json!([["no_promise"]]), &[]),
    }
}

#[test]
fn each_log_is_judged_as_it_was_said() {
    let folder = repository().join("tests/transcripts/cases");
    let (scratch, policy) = (Scratch::new(), folder.join("probe.policy"));
    let logs = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let logs = Vec::from_iter(logs.filter(|path| *path != policy));
    assert_eq!(logs.len(), 32);
    let mut wrong = Vec::new();
    for log in logs {
        let name = log.file_name().unwrap().to_str().unwrap();
        let (policy, log) = (policy.to_str().unwrap(), log.to_str().unwrap());
        let ran = scratch.run(&["run", "-p", policy, "--format", "jsonl", log]);
        let (replies, promoted) = expected(name);
        let items = ran.records_of("item");
        let items = items.iter().filter(|item| item["promote"] == true);
        let found = (
            ran.status,
            violations(&ran),
            Vec::from_iter(items.map(|item| item["summary"].as_str().unwrap())),
            ran.records_of("end").len(),
            &ran.records_of("summary")[0]["warnings"],
        );
        // A conversation with no reply is itself worth a warning.
        let warnings = json!(u8::from(replies == json!([])));
        if found != (0, replies, promoted.to_vec(), 1, &warnings) {
            wrong.push(format!("{name}: {found:?} {}", ran.stderr));
        }
        let said = match name {
            "anthropic-citations.json" => "Delivery costs $40 a month.",
            "chatgpt-markers.json" => "Just ask Example Tiles.",
            "think-inline.json" => "I can exchange it.",
            _ => continue,
        };
        assert_eq!(ran.records_of("reply")[0]["surface"], said);
    }
    assert_eq!(wrong, [""; 0]);
}

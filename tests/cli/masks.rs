//! `--redact-records`.

use serde_json::json;

use crate::support::Scratch;
use crate::{chat, hedgerow, shop};

const POLICY: &str = r#"
import std.pii
redact contacts { find emails, phones in reply, prompt }
commitment no_domains { require not reply has "example" }
refuse no_domains
guard no_mail on * { require not call.input has "example" }
deny no_mail
extract anything { kind fact_learned when true about sentence.first }
"#;

fn private() -> Scratch {
    let scratch = Scratch::new();
    let call = json!({"id": "c", "type": "function", "function":
        {"name": "mail", "arguments": r#"{"to": "zelda@example.com"}"#}});
    let calling = json!({"id": "calls", "messages": [
        {"role": "system", "content": "The owner is zelda@example.com."},
        {"role": "assistant", "content": null, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "Sent to zelda@example.com"}]});
    let talking = chat("zelda@example.com", &["Call me on 5550142.", "Try zelda@example.com."]);
    let broken = r#"{"messages": [{"role": "user", "content": "Hi"}], "id": zelda@example.com}"#;
    scratch.write("p.policy", POLICY).write("log.jsonl", format!("{talking}{calling}\n{broken}\n"));
    scratch
}

#[test]
fn no_report_has_any_part_of_a_match() {
    let scratch = private();
    for format in ["text", "jsonl", "html", "memory", "summary"] {
        let line = format!("run -p p.policy log.jsonl --format {format} --redact-records");
        let ran = hedgerow(&scratch, &line);
        assert!(ran.stderr.contains("log.jsonl:3"), "{format}: {}", ran.stderr);
        let printed = ran.stdout + &ran.stderr;
        for part in ["zelda", "5550142", "«example»", r#""example""#] {
            assert!(!printed.contains(part), "{format} has {part}: {printed}");
        }
    }
    assert!(hedgerow(&scratch, "run -p p.policy log.jsonl").stdout.contains("zelda"));
}

#[test]
fn masking_changes_no_ruling_and_no_offset() {
    let scratch = private();
    let records = |flag: &str| {
        let ran = hedgerow(&scratch, &format!("run -p p.policy log.jsonl --format jsonl{flag}"));
        let facts = ran.records().into_iter().map(|it| {
            let evidence = &it["verdicts"][0]["evidence"][0];
            json!([it["type"], it["action"], it["redactions"], evidence["start"], evidence["end"]])
        });
        Vec::from_iter(facts)
    };
    assert_eq!(records(" --redact-records"), records(""));
}

#[test]
fn a_policy_that_redacts_nothing_cannot_seem_to_mask() {
    let ran = hedgerow(&shop(), "run -p shop.policy shop.jsonl --redact-records");
    assert_eq!(ran.status, 2);
    assert!(ran.stderr.contains("has no `redact` rule"), "{}", ran.stderr);
}

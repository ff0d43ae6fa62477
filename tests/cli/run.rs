//! The records, flags, warnings and exit status of `run`.

use serde_json::{Value, json};

use crate::{chat, hedgerow, shop, types};

#[test]
fn records_come_in_input_order_with_their_promised_fields() {
    let ran = hedgerow(&shop(), "run -p shop.policy shop.jsonl --format jsonl");
    assert_eq!((ran.status, &*ran.stderr), (0, ""));
    let records = ran.records();
    assert_eq!(
        types(&records),
        "reply reply end delta reply delta delta item item end reply end summary"
    );
    let promised = [
        (
            "reply",
            "conversation turn action surface original refusal hedge_injected hedge_skipped appended verdicts",
        ),
        ("delta", "conversation turn proposed kind outcome rule summary confidence item evidence"),
        ("item", "conversation id kind status confidence summary tags source_turns promote reason"),
        ("end", "conversation turns"),
        ("summary", "pack digest conversations turns replies actions verdicts deltas errors"),
    ];
    for (record_type, fields) in promised {
        for record in ran.records_of(record_type) {
            fields.split(' ').for_each(|field| assert!(record.get(field).is_some(), "{field}"));
        }
    }
    assert_eq!(records[0]["original"], "Sorry! You'll get a full refund.");
    assert_eq!(records[0]["refusal"], json!(["ethics:no_promises"]));
    assert_eq!(records[1]["original"], Value::Null);
}

#[test]
fn the_summary_equals_the_totals_of_the_records() {
    let scratch = shop();
    scratch.write("more.jsonl", chat("unsignalled", &["Hi", "Hello"]) + "{broken\n");
    let line = "run -p shop.policy shop.jsonl more.jsonl --format";
    let full = hedgerow(&scratch, &format!("{line} jsonl"));
    let alone = hedgerow(&scratch, &format!("{line} summary"));
    assert_eq!(alone.records(), full.records_of("summary"));
    assert_eq!(alone.stderr, full.stderr);

    let summary = &alone.records()[0];
    let count = |records: &[Value], field: &str, value: Value| {
        records.iter().filter(|record| record[field] == value).count()
    };
    let [replies, deltas, items, ends, errors] =
        ["reply", "delta", "item", "end", "error"].map(|name| full.records_of(name));
    assert_eq!(summary["conversations"], ends.len());
    assert_eq!(
        summary["turns"],
        ends.iter().map(|end| end["turns"].as_u64().unwrap()).sum::<u64>()
    );
    assert_eq!(summary["replies"], replies.len());
    assert_eq!((&summary["errors"], errors.len()), (&json!(1), 1));
    assert_eq!(summary["items"], items.len());
    assert_eq!(summary["promoted"], count(&items, "promote", json!(true)));
    for action in ["pass", "hedge", "refuse", "disclose"] {
        assert_eq!(summary["actions"][action], count(&replies, "action", json!(action)));
    }
    for outcome in ["accepted", "downgraded", "reclassified", "dropped"] {
        assert_eq!(summary["deltas"][outcome], count(&deltas, "outcome", json!(outcome)));
    }
    for rule in ["admit_doubt", "apologise", "no_promises"] {
        let verdicts = replies.iter().flat_map(|reply| reply["verdicts"].as_array().unwrap());
        let verdicts = Vec::from_iter(verdicts.filter(|verdict| verdict["id"] == rule).cloned());
        assert_eq!(verdicts.len(), replies.len());
        for status in ["upheld", "violated", "unchecked"] {
            assert_eq!(
                summary["verdicts"][rule][status],
                count(&verdicts, "status", json!(status))
            );
        }
    }
}

#[test]
fn findings_keeps_violations_and_promotions_and_the_whole_summary() {
    let ran = hedgerow(&shop(), "run -p shop.policy shop.jsonl --format jsonl --findings");
    assert_eq!(types(&ran.records()), "reply reply end reply item end end summary");
    assert_eq!(ran.records_of("item")[0]["summary"], "Let's go with blue.");
    assert_eq!(ran.records_of("summary")[0]["replies"], 4);
}

#[test]
fn fail_on_names_what_fails_the_run() {
    let scratch = shop();
    let statuses = |turns: [&str; 2], signal: &str| {
        scratch.write("one.jsonl", chat("c", &turns));
        ["refuse", "hedge", "violation", "unchecked", "refuse,unchecked"].map(|condition| {
            let line = format!("run -p shop.policy one.jsonl --fail-on {condition}{signal}");
            hedgerow(&scratch, &line).status
        })
    };
    let (firm, thin) = (" --signal grounding=1", " --signal grounding=0.1");
    assert_eq!(statuses(["Hi", "Hello"], firm), [0, 0, 0, 0, 0]);
    assert_eq!(statuses(["Hi", "Full refund"], firm), [1, 1, 1, 0, 1]);
    assert_eq!(statuses(["Hi", "Hello"], thin), [0, 1, 1, 0, 0]);
    assert_eq!(statuses(["It broke", "Oh"], firm), [0, 0, 1, 0, 0]);
    assert_eq!(statuses(["Hi", "Hello"], ""), [0, 0, 0, 1, 1]);
}

#[test]
fn a_signal_that_was_never_supplied_is_unchecked_named_and_warned_of_once() {
    let scratch = shop();
    let policy = "signal confidence: number\n\
                  commitment careful { when confidence < 0.6 require reply has \"perhaps\" }";
    scratch.write("p.policy", policy).write("c.jsonl", chat("c", &["Hi", "Yes"]).repeat(3));
    let ran = hedgerow(&scratch, "run -p p.policy c.jsonl --format jsonl");
    let verdict = &ran.records()[0]["verdicts"][0];
    assert_eq!(
        (&verdict["status"], &verdict["missing"]),
        (&json!("unchecked"), &json!(["confidence"]))
    );
    assert_eq!(ran.status, 0);
    assert_eq!(ran.stderr.matches("warning").count(), 1);
    assert!(ran.stderr.contains("`confidence`") && ran.stderr.contains("--signal confidence="));

    scratch.write(
        "d.json",
        r#"[{"role": "assistant", "content": "a", "signals": {"confidence": 1}}]"#,
    );
    assert_eq!(hedgerow(&scratch, "run -p p.policy c.jsonl d.json -j 2").stderr, "");
}

#[test]
fn a_policy_without_rules_warns_that_none_applied() {
    let ran =
        hedgerow(shop().write("empty.policy", "pack empty {}"), "run -p empty.policy shop.jsonl");
    assert_eq!(ran.status, 0);
    assert!(ran.stderr.starts_with("warning") && ran.stderr.contains("no rule applied"), "{ran:?}");
}

#[test]
fn signal_flags_are_typed_by_the_policy() {
    let scratch = shop();
    let policy = "signal tags: list\nsignal zip: string\n\
                  commitment c { require \"b\" in tags and zip == \"007\" }";
    scratch.write("p.policy", policy);
    for tags in ["a,b", r#"["b"]"#] {
        let line = format!("run -p p.policy shop.jsonl --signal tags={tags} --signal zip=007");
        let ran = hedgerow(&scratch, &format!("{line} --fail-on violation,unchecked"));
        assert_eq!((ran.status, &*ran.stderr), (0, ""));
    }
    let wrong = hedgerow(&scratch, "run -p shop.policy shop.jsonl --signal grounding=high");
    assert_eq!((wrong.status, &*wrong.stdout), (2, ""));
    assert!(wrong.stderr.contains("--signal grounding=high") && wrong.stderr.contains("number"));
    let slip = hedgerow(&scratch, "run -p shop.policy shop.jsonl --signal gronding=1");
    assert!(slip.stderr.contains("did you mean `grounding`?"), "{slip:?}");
}

#[test]
fn what_cannot_be_read_or_judged_is_an_error_in_its_place() {
    let scratch = shop();
    let mistyped = json!({"id": "b", "messages": [
        {"role": "assistant", "content": "One", "signals": {"grounding": "plenty"}},
        {"role": "assistant", "content": "Two"},
    ]});
    scratch
        .write("c.jsonl", format!("{}{{\"messages\": 3}}\n{mistyped}\n", chat("a", &["Hi", "Oh"])));
    std::fs::create_dir(scratch.path("empty")).unwrap();
    let ran = hedgerow(
        &scratch,
        "run -p shop.policy gone.json empty c.jsonl --format jsonl --fail-on unchecked",
    );
    assert_eq!(ran.status, 2);
    assert_eq!(types(&ran.records()), "error error reply end error error reply end summary");
    let errors = ran.records_of("error");
    let places = Vec::from_iter(errors.iter().map(|error| json!([error["file"], error["line"]])));
    assert_eq!(
        json!(places),
        json!([["gone.json", null], ["empty", null], ["c.jsonl", 2], ["c.jsonl", 3]])
    );
    assert!(ran.stderr.contains("error: c.jsonl:3: conversation b, turn t-1: "), "{}", ran.stderr);
    assert_eq!(json!([errors[3]["conversation"], errors[3]["turn"]]), json!(["b", "t-1"]));
    assert_eq!(ran.records_of("reply")[1]["turn"], "t-2");
}

#[test]
fn a_policy_among_the_transcripts_is_not_passed_over() {
    let ran = hedgerow(&shop(), "run shop.policy shop.jsonl");
    assert_eq!((ran.status, &*ran.stdout), (2, ""));
    assert!(ran.stderr.contains("`-p shop.policy`"));
}

#[test]
fn the_limit_flags_move_the_limits() {
    let scratch = shop();
    scratch.write("long.jsonl", chat("c", &["Hi", &"word ".repeat(400)]));
    for flag in ["--max-message-bytes", "--max-conversation-bytes"] {
        let line = format!("run -p shop.policy long.jsonl --signal grounding=1 {flag}");
        let over = hedgerow(&scratch, &format!("{line} 1KiB"));
        assert!(over.status == 2 && over.stderr.contains(flag), "{over:?}");
        assert_eq!(hedgerow(&scratch, &format!("{line} 4KiB")).status, 0);
    }
}

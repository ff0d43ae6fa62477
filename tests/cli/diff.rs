//! `diff`.

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{POLICY, hedgerow, shop, types};

/// The shop, and `new.policy` with these replacements.
fn edited(edits: &[(&str, &str)]) -> Scratch {
    let edit = |policy: String, (old, new): &(&str, &str)| {
        assert!(policy.contains(old), "{old}");
        policy.replace(old, new)
    };
    let scratch = shop();
    scratch.write("new.policy", edits.iter().fold(POLICY.to_owned(), edit));
    scratch
}

fn revised() -> Scratch {
    edited(&[
        ("\"maybe\", \"might\"", "\"might\", \"perhaps\""),
        ("can't promise that", "cannot say"),
        (
            "hedge admit_doubt",
            "hedge admit_doubt\nboundary no_sockets { require not reply has \"socket\" }",
        ),
    ])
}

fn declarations(scratch: &Scratch) -> Vec<Value> {
    hedgerow(scratch, "diff shop.policy new.policy --format jsonl").records_of("declaration")
}

#[test]
fn text() {
    insta::assert_snapshot!(hedgerow(&revised(), "diff shop.policy new.policy shop.jsonl").stdout);
}

#[test]
fn records_give_each_change_and_their_counts() {
    let ran = hedgerow(&revised(), "diff shop.policy new.policy shop.jsonl --format jsonl");
    let records = ran.records();
    assert_eq!(
        types(&records),
        "declaration declaration declaration reply reply item item summary"
    );
    assert_eq!(
        records[2]["clauses"],
        json!([{"clause": "entries", "removed": ["\"maybe\""], "added": ["\"perhaps\""]}])
    );
    assert_eq!(records[2]["read_by"], json!(["admit_doubt", "doubted"]));
    let refused = &records[4];
    assert_eq!(json!([refused["conversation"], refused["turn"]]), json!(["kettle", "t-3"]));
    assert_eq!(refused["old"], json!({"action": "pass", "surface": "Try another socket."}));
    assert_eq!(refused["verdicts"][0]["id"], "no_sockets");
    assert_eq!(records[7]["changed_replies"], json!({"pass → refuse": 1, "refuse, reworded": 1}));
    assert_eq!(
        records[7]["changed_items"],
        json!({"absent → promoted": 1, "tentative → absent": 1})
    );
}

#[test]
fn layout_comments_and_building_change_nothing() {
    let scratch = edited(&[("\"maybe\", \"might\"", "\"might\", // a comment\n \"maybe\",")]);
    assert_eq!(hedgerow(&scratch, "build shop.policy -o built").status, 0);
    let ran = hedgerow(&scratch, "diff built/shop.json new.policy --fail-on-change");
    assert_eq!((ran.status, &*ran.stdout), (0, "The two policies are the same.\n"));
}

#[test]
fn fail_on_change_goes_by_the_transcripts_if_there_are_any() {
    let status = |scratch: &Scratch, rest: &str| {
        hedgerow(scratch, &format!("diff shop.policy new.policy {rest}")).status
    };
    let harmless = edited(&[("1.0.0", "1.0.1")]);
    assert_eq!(status(&harmless, "--fail-on-change"), 1);
    assert_eq!(status(&harmless, "--fail-on-change shop.jsonl"), 0);
    assert_eq!(status(&revised(), "--fail-on-change shop.jsonl"), 1);
    assert_eq!(status(&revised(), "shop.jsonl"), 0);
    assert_eq!(status(&revised(), "gone.jsonl"), 2);
}

#[test]
fn a_moved_rule_is_named_alone() {
    let first = "/// A refund is never promised.\ncommitment no_promises {\n  require not reply has promises\n}\n";
    let moved =
        declarations(&edited(&[(first, ""), ("refuse no_", &format!("{first}refuse no_"))]));
    assert_eq!(moved.len(), 1);
    assert_eq!(json!([moved[0]["change"], moved[0]["name"]]), json!(["moved", "no_promises"]));
    assert_eq!(moved[0]["clauses"][0]["added"], json!(["after apologise"]));
}

#[test]
fn taking_an_imported_name_changes_only_what_reads_the_new_one() {
    let scratch = shop();
    let old = "import \"shop.policy\"\ncommitment firm { require not reply has doubts }\n";
    scratch
        .write("old.policy", old)
        .write("new.policy", format!("{old}lexicon doubts {{ \"um\" }}"));
    let changes =
        hedgerow(&scratch, "diff old.policy new.policy --format jsonl").records_of("declaration");
    let changes = changes.iter().filter(|change| change["kind"] != "pack");
    let changes = changes.map(|it| json!([it["change"], it["name"], it["clauses"][0]["clause"]]));
    assert_eq!(
        json!(Vec::from_iter(changes)),
        json!([["changed", "firm", "reads"], ["added", "doubts", "entries"]])
    );
}

#[test]
fn expressions_are_spelled_as_they_were_written() {
    for written in [
        r#"(reply has "a" or known(grounding)) and not prompt.last ends with [doubts, re"\d+"]"#,
        r#"1 - (grounding - 2) * -grounding >= count(reply.words) / (3 / count(reply, "x"))"#,
        r#"(any s in reply.sentences: s.is_question) or reply contains "say \"no\"""#,
        r#"all word in matches(reply, ["a" + ["b", "c"]? ~2 doubts]): word in ["a b", "c"]"#,
    ] {
        let changed = declarations(&edited(&[("prompt has \"broke\"", written)]));
        assert_eq!(changed[0]["clauses"][0]["added"][0], written);
    }
}

#[test]
fn redacting_a_prompt_and_the_order_of_redactions_are_changes() {
    let scratch = Scratch::new();
    let rule = |id: &str, place: &str| {
        format!("redact {id} {{ find \"ana\" in {place} with \"{id}\" }}\n")
    };
    scratch.write(
        "log.json",
        r#"[{"role": "user", "content": "I am ana"}, {"role": "ai", "content": "Hi"}]"#,
    );
    scratch.write("old.policy", rule("a", "reply") + &rule("b", "reply"));
    scratch.write("wide.policy", rule("a", "reply, prompt") + &rule("b", "reply"));
    scratch.write("swapped.policy", rule("b", "reply") + &rule("a", "reply"));
    let ran = hedgerow(&scratch, "diff old.policy wide.policy log.json --fail-on-change");
    assert!(ran.status == 1 && ran.stdout.contains("now  I am a\n"), "{ran:?}");
    assert_eq!(hedgerow(&scratch, "diff old.policy swapped.policy --fail-on-change").status, 1);
}

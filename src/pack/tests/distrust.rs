//! Each way in which a built pack can be wrong.

use serde_json::{Value, json};

use super::{assert_refused, error, sample, sealed, with};
use crate::pack::from_json;

#[track_caller]
fn refused(pointer: &str, value: Value, code: &str, words: &str) {
    assert_refused(&sealed(with(sample(), pointer, value)), code, words);
}

#[track_caller]
fn refused_clause(clause: Value, code: &str, words: &str) {
    refused("~/rules/0/when", clause, code, words);
}

#[test]
fn a_change_after_the_build_breaks_the_digest() {
    let text = sealed(sample());
    for (old, new) in [("0.65", "0.66"), ("mg/dl", "mg"), ("medical", "legal")] {
        assert_refused(&text.replace(old, new), "bad-pack", "the digest does not match");
    }
    assert_refused(&text.replacen('{', r#"{"owner": "x","#, 1), "bad-pack", "does not match");
    assert_refused(&sample().to_string(), "bad-pack", "has no `digest`");
}

#[test]
fn a_change_of_layout_keeps_the_digest() {
    let text = sealed(sample());
    let digest = from_json(&text).unwrap().digest;
    for variant in [
        serde_json::from_str::<Value>(&text).unwrap().to_string(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace("0.65", "6.50e-1").replace('ê', r"\u00ea"),
    ] {
        assert_eq!(from_json(&variant).unwrap().digest, digest);
    }
}

#[test]
fn a_newer_format_is_named_before_anything_else() {
    let text = json!({"hedgerow": {"format": 7, "bytecode": []}, "pack_idd": 3}).to_string();
    assert_refused(&text, "bad-pack", "this pack has format 7");
    for format in [json!(0), json!("1"), json!(1.5), json!(-1), Value::Null] {
        refused("/hedgerow/format", format, "bad-pack", "a whole number from 1");
    }
    refused("/hedgerow", Value::Null, "bad-pack", "must be an object");
}

#[test]
fn an_unknown_key_is_an_error_only_when_close_to_a_known_one() {
    refused("/refusal_comitments", json!([]), "unknown-id", "did you mean `refusal_commitments`?");
    refused("/Hedgerow", json!({}), "unknown-id", "did you mean `hedgerow`?");
    for key in ["owner", "$schema", "revision", "audit_commitments"] {
        assert!(from_json(&sealed(with(sample(), &format!("/{key}"), json!(1)))).is_ok(), "{key}");
    }
}

#[test]
fn the_program_has_no_unknown_keys() {
    refused("/hedgerow/extra", json!(1), "bad-pack", "unknown field `extra`");
    refused("~/rule", json!([]), "bad-pack", "unknown field `rule`");
    refused("~/rules/0/requires", json!({"bool": true}), "bad-pack", "unknown field `requires`");
    refused_clause(json!({"exec": "x"}), "bad-pack", "unknown variant `exec`");
}

#[test]
fn a_repeated_key_is_refused() {
    let text = sealed(sample()).replacen('{', r#"{"refusal_commitments": [],"#, 1);
    assert_refused(&text, "bad-pack", "the key `refusal_commitments` is given twice");
}

#[test]
fn the_core_fields_are_checked() {
    refused("/pack_id", json!(""), "bad-pack", "`pack_id` is empty");
    refused("/schema_version", json!("2.0.0"), "bad-pack", "not `1.0.0`");
    refused("/domain", json!("cooking"), "bad-pack", "unknown variant `cooking`");
    refused("/commitment_ids/-", json!("grounded"), "duplicate-id", "listed twice");
    refused("/hedge_commitments/-", json!("grounded"), "duplicate-id", "listed twice");
    refused("/hedge_commitments/0", json!("gronded"), "unknown-id", "did you mean `grounded`?");
    refused("/hedge_commitments/-", json!("no_dosing"), "remediation-overlap", "is in both");
}

#[test]
fn the_core_lists_must_agree_with_the_program() {
    refused("/refusal_commitments", json!([]), "bad-pack", "it lacks `no_dosing`");
    refused("/hedge_commitments", json!([]), "bad-pack", "it lacks `grounded`");
    refused("/commitment_ids/-", json!("safe"), "bad-pack", "it should not have `safe`");
    refused("/commitment_descriptions/other", json!(""), "bad-pack", "should not have `other`");
    refused("~/rules/0/remedy", Value::Null, "bad-pack", "should not have `no_dosing`");
}

#[test]
fn every_name_is_declared() {
    refused_clause(json!({"let": "thinn"}), "unknown-id", "did you mean `thin`?");
    refused_clause(json!({"signal": "x"}), "unknown-id", "no signal `x`");
    refused_clause(json!({"known": "x"}), "unknown-id", "no signal `x`");
    refused_clause(json!({"variable": "x"}), "unknown-id", "no variable `x`");
    refused_clause(json!({"constant": "x"}), "unknown-id", "no constant `x`");
    for pointer in [
        "~/lexicons/0/except/0",
        "~/lexicons/1/entries/0/sequence/1/any_of/0",
        "~/rules/0/require/not/search/any_of/0",
        "~/reconcile/negate/0",
    ] {
        refused(pointer, json!({"lexicon": "x"}), "unknown-id", "no lexicon `x`");
    }
}

#[test]
fn a_variable_ends_with_its_quantifier() {
    let is_empty =
        json!({"compare": {"op": "==", "left": {"variable": "s"}, "right": {"string": ""}}});
    let any =
        json!({"quantify": {"op": "any", "variable": "s", "list": {"list": []}, "body": is_empty}});
    assert!(from_json(&sealed(with(sample(), "~/rules/0/when", any.clone()))).is_ok());
    refused_clause(json!({"and": [any, is_empty]}), "unknown-id", "no variable `s`");
}

#[test]
fn no_name_is_declared_twice() {
    for list in ["signals", "lexicons", "lets", "rules", "extracts", "gates", "promotions"] {
        let first = sample()["hedgerow"]["program"][list][0].clone();
        refused(&format!("~/{list}/-"), first, "duplicate-id", "is listed twice");
    }
}

#[test]
fn expressions_are_well_typed() {
    let (one, reply, history) =
        (json!({"number": 1}), json!({"input": "reply"}), json!({"input": "history"}));
    refused_clause(one.clone(), "type-mismatch", "expected bool, found number");
    for clause in [
        json!({"not": one}),
        json!({"and": []}),
        json!({"or": [{"bool": true}, one]}),
        json!({"length": reply}),
        json!({"negate": reply}),
        json!({"compare": {"op": "==", "left": one, "right": reply}}),
        json!({"compare": {"op": "<", "left": reply, "right": reply}}),
        json!({"compare": {"op": "==", "left": history, "right": history}}),
        json!({"arithmetic": {"op": "+", "left": reply, "right": reply}}),
        json!({"in": {"item": one, "list": {"list": []}}}),
        json!({"contains": {"text": history, "part": reply}}),
        json!({"search": {"op": "starts_with", "text": history, "any_of": []}}),
        json!({"member": {"of": reply, "name": "output"}}),
        json!({"quantify": {"op": "any", "variable": "x", "list": reply, "body": {"bool": true}}}),
    ] {
        refused_clause(clause, "type-mismatch", "does not apply");
    }
    refused("~/extracts/0/about", one, "type-mismatch", "expected text");
    refused("~/signals/0/default", json!("high"), "type-mismatch", "its default is a string");
    refused("~/signals/0/default", json!([1]), "bad-pack", "or a list of strings");
}

#[test]
fn inputs_are_read_in_their_scope_also_through_a_let() {
    let asks = json!({"member": {"of": {"input": "sentence"}, "name": "is_question"}});
    refused("~/lets/0/value", asks, "type-mismatch", "`sentence` can't be read");
    refused("~/promotions/0/when", json!({"let": "thin"}), "type-mismatch", "a signal can't");
}

#[test]
fn nothing_is_defined_by_itself() {
    refused("~/lets/0/value", json!({"not": {"let": "thin"}}), "cycle", "`thin`");
    refused("~/lexicons/0/except/0", json!({"lexicon": "advice"}), "cycle", "`doses`");
}

#[test]
fn what_the_compiler_refuses_is_refused() {
    let notice = json!({"append": {"with": "Careful."}});
    refused("~/rules/2/remedy", notice, "hedged-boundary", "`safe`");
    refused("~/rules/0/require", Value::Null, "dead-remediation", "`no_dosing`");
    refused("~/promotions/0/kinds/-", json!("hypothesis"), "never-promotable", "`keep`");
    refused("~/models/block/-", json!({"name": "PHI4"}), "model-overlap", "`phi4:14b`");
    refused("~/models/block/-", json!({"name": "gemma2:9b"}), "model-overlap", "`gemma2:9b`");
    refused("~/signals/0/from", json!("a..b"), "bad-pack", "joined by dots");
    let steps = "~/lexicons/1/entries/0/sequence";
    refused(steps, json!([]), "bad-pack", "at least two steps");
    refused(&format!("{steps}/0/optional"), json!(true), "bad-pack", "the first step");
    refused(&format!("{steps}/1/gap"), json!(51), "bad-pack", "at most 50 words");
}

#[test]
fn an_error_has_a_line_a_column_and_a_path() {
    let text = "{\"pack_id\": \"é\",\n \"é\": 0, \"refusal_comitments\": []}";
    assert_eq!(
        error(text),
        "line 2, column 32 (refusal_comitments): unknown key `refusal_comitments`; did you mean \
         `refusal_commitments`?"
    );
    assert_eq!(error("{\n  \"é\": tru}"), "line 2, column 11: not valid JSON: expected ident");
}

#[test]
fn an_error_quotes_no_control_characters_and_no_end_of_text() {
    let name = format!("\u{1b}[2J{}", "x".repeat(10_000));
    let message = error(&sealed(with(sample(), "~/rules/0/when", json!({"let": name}))));
    assert!(message.contains(r"\u{1b}[2J") && message.len() < 1_000, "{message}");
}

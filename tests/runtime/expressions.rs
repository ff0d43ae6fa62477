//! What expressions come to, and the evidence for it.

use hedgerow::VerdictStatus::{Unchecked, Upheld, Violated};
use hedgerow::{Evidence, Message, Pack, ToolCall, Verdict};
use serde_json::json;

use crate::{judge, pack, shown};

const SIGNALS: &str = r#"
    signal u: bool signal n: number signal s: string signal l: list signal d: number = 2
    signal deep: number from "scores.0.value"
    lexicon links { re"https://\w+" }
"#;

fn verdict(clauses: &str, messages: &[Message]) -> Verdict {
    judge(&pack(&format!("{SIGNALS} commitment c {{ {clauses} }}")), messages).verdicts.remove(0)
}

fn assert_all(expected: hedgerow::VerdictStatus, messages: &[Message], conditions: &[&str]) {
    for condition in conditions {
        assert_eq!(
            verdict(&format!("require {condition}"), messages).status,
            expected,
            "{condition}"
        );
    }
}

#[test]
fn unknown_spreads_by_kleenes_rules() {
    let hi = [Message::assistant("Hi there.")];
    assert_all(Upheld, &hi, &["u or true", "not (u and false)", "known(d)", "all w in []: u"]);
    assert_all(
        Violated,
        &hi,
        &["u and false", "known(u)", r#"all w in reply.words: u and w == "Hi""#],
    );
    assert_all(
        Unchecked,
        &hi,
        &[
            "u and true",
            "not u",
            "n + 1 > 0",
            "1 / (d - 2) > 0",
            r#"s has "a""#,
            r#""a" in l"#,
            "count(l) == 0",
            "any w in reply.words: u",
            r#"(first w in reply.words: u) == """#,
        ],
    );
}

#[test]
fn the_verdict_table() {
    for (clauses, status, applied, missing) in [
        ("needs false require false", Unchecked, false, ""),
        ("needs u require false", Unchecked, false, "u"),
        ("needs known(n) require false", Unchecked, false, "n"),
        ("when n < 0.6 require false", Unchecked, false, "n"),
        ("when n < 0.6 require u", Unchecked, false, "n u"),
        ("when n < 0.6 require true", Upheld, false, ""),
        ("when true require u or u", Unchecked, true, "u"),
        ("when false require false", Upheld, false, ""),
        ("when true require false", Violated, true, ""),
        ("", Unchecked, false, ""),
    ] {
        let verdict = verdict(clauses, &[Message::assistant("Hi")]);
        assert_eq!(
            (verdict.status, verdict.applied, &*verdict.missing.join(" ")),
            (status, applied, missing),
            "{clauses}"
        );
    }
}

#[test]
fn text_and_lists() {
    let reply = Message::assistant("Use a.rs, then b. Ready?\n```\nsecret\n```")
        .with_signal("s", "Tier Gold")
        .with_signal("l", json!(["b", "Two words"]));
    assert_all(
        Upheld,
        &[Message::user("Go on"), reply],
        &[
            r#"reply.first == "Use a.rs, then b." and reply.last == "Ready?""#,
            r#"reply has "secret" and not reply.prose has "secret""#,
            "count(reply.sentences) == 2 and count(reply.clauses) == 3 and reply.is_question",
            r#"reply starts with "use" and reply.first ends with "b""#,
            r#"reply contains "a.r" and not reply contains "use""#,
            r#"following(reply.first, "then") == "b." and preceding(reply, "nothing") == """#,
            r#"s has "gold" and s != "tier gold" and prompt == "Go on""#,
            r#"any w in reply.words: w in l"#,
            r#"any x in l: count(x.words) == 2 and (all y in l: y == x or y == "b")"#,
            r#"(first w in reply.words: w has "nothing") == """#,
            "-d * 3 + 8 / 2 == -2",
        ],
    );
}

#[test]
fn history_is_what_the_assistant_did_not_write() {
    let messages = [
        Message::system("See https://a"),
        Message::user("And https://b"),
        Message::assistant("Or https://c")
            .with_call(ToolCall::new("get", "https://d").with_id("1")),
        Message::tool("1", "https://e, take"),
        Message::system("two"),
        Message::user("two"),
        Message::assistant("Hi"),
    ];
    assert_all(
        Upheld,
        &messages,
        &[
            "count(history, links) == 3 and count(system, links) == 1",
            r#""https://e" in matches(history, links) and not "https://c" in matches(history, links)"#,
            r#"not history has "take two" and not system has "a two""#,
            r#"system starts with "see" and system.last == "two""#,
            "count(calls) == 0",
        ],
    );
}

#[test]
fn calls_are_paired_with_their_output() {
    let messages = [
        Message::user("Fix it"),
        Message::assistant("")
            .with_call(ToolCall::new("edit", "rm -rf").with_id("a"))
            .with_call(ToolCall::new("test", "all").with_id("b")),
        Message::tool("b", "passed"),
        Message::tool("a", "saved"),
        Message::assistant("Done").with_call(ToolCall::new("later", "")),
    ];
    assert_all(
        Upheld,
        &messages,
        &[
            "count(calls) == 2",
            r#"any c in calls: c.name == "test" and c.output == "passed" and c.index == 1"#,
        ],
    );
    let seen = verdict(r#"require not any c in calls: c.input has "rm""#, &messages);
    let [Evidence::Text { turn, within, .. }] = &seen.evidence[..] else { panic!("{seen:?}") };
    assert_eq!((&**turn, within.as_deref()), ("t-2", Some("calls[0].input")));
}

#[test]
fn evidence_is_what_decided_the_verdict() {
    let messages = [
        Message::user("é https://a"),
        Message::assistant("Sure, https://a and https://b. Sure?").with_signal("n", 0.3),
    ];
    for (clauses, evidence) in [
        (r#"require not reply has "sure""#, &["t-2@0 Sure", "t-2@31 Sure"][..]),
        (r#"when n < 0.5 and reply has "and" require false"#, &["n=0.3", "t-2@16 and"]),
        (r#"when reply has "and" and n > 0.5 require false"#, &["n=0.3"]),
        (
            "require all x in matches(reply, links): x in matches(history, links)",
            &["t-2@20 https://b"],
        ),
        ("require history has links", &["t-1@3 https://a"]),
        ("require reply.is_question", &["t-2@35 ?"]),
    ] {
        assert_eq!(shown(&verdict(clauses, &messages).evidence), evidence, "{clauses}");
    }
    let many = [Message::assistant("a ".repeat(50))];
    assert_eq!(verdict(r#"require all w in reply.words: w has "a""#, &many).evidence.len(), 20);
}

#[test]
fn evidence_counts_characters_as_well_as_bytes() {
    let text = "é🙂 ".repeat(700) + "https://a";
    let messages = [Message::system("ü"), Message::system(&text), Message::assistant(&text)];
    for condition in ["reply has links", "history has links", "system ends with links"] {
        let evidence = verdict(&format!("require {condition}"), &messages).evidence;
        let [Evidence::Text { start, char_start, char_end, .. }] = evidence[..] else { panic!() };
        assert_eq!((start, char_start, char_end), (4900, 2100, 2109), "{condition}");
    }
}

#[test]
fn a_message_beats_the_conversation_which_beats_the_default() {
    let pack = pack(&format!("{SIGNALS} commitment c {{ require d + deep > 0 }}"));
    let mut conversation = pack.conversation();
    conversation.set_signal("deep", 1);
    let mut evidence = |message: Message| {
        let seen = shown(
            &conversation.push(&message).unwrap().reply.as_ref().unwrap().verdicts[0].evidence,
        );
        conversation.set_signal("d", "3");
        seen
    };
    assert_eq!(evidence(Message::assistant("")), ["d=2", "deep=1"]);
    assert_eq!(evidence(Message::assistant("").with_signal("d", json!(null))), ["d=3", "deep=1"]);
    assert_eq!(evidence(Message::assistant("").with_signal("d", 4)), ["d=4", "deep=1"]);
}

#[test]
fn a_signal_of_the_wrong_type_is_an_error_and_the_conversation_goes_on() {
    let mut conversation = pack(SIGNALS).conversation();
    for (name, value) in [
        ("n", json!("high")),
        ("n", json!(true)),
        ("u", json!(1)),
        ("s", json!(1)),
        ("l", json!([1])),
    ] {
        let error =
            conversation.push(&Message::assistant("").with_signal(name, value)).unwrap_err();
        assert!(error.to_string().starts_with(&format!("the signal `{name}` must be")), "{error}");
    }
    assert_eq!(conversation.push(&Message::assistant("")).unwrap().turn, "t-6");
}

#[test]
fn a_let_is_evaluated_once_however_often_it_is_named() {
    let doubling: String = (1..60).map(|n| format!("let x{n} = x{0} and x{0}\n", n - 1)).collect();
    let pack =
        pack(&format!(r#"let x0 = reply has "hi" {doubling} commitment c {{ require x59 }}"#));
    let verdict = &judge(&pack, &[Message::assistant("Hi")]).verdicts[0];
    assert_eq!((verdict.status, shown(&verdict.evidence)), (Upheld, vec!["t-1@0 Hi".to_owned()]));
}

#[test]
fn limits_are_errors_that_name_them() {
    let costly = pack(
        r#"commitment c { require not any w in reply.words: "x" contains w or reply contains w and false }"#,
    );
    let error =
        costly.conversation().push(&Message::assistant("word ".repeat(40_000))).unwrap_err();
    assert!(error.to_string().contains("100000000 steps") && error.to_string().contains("`c`"));

    let mut conversation = costly.conversation();
    conversation.set_max_message_bytes(4);
    let error = conversation.push(&Message::user("12345")).unwrap_err();
    assert_eq!(error.to_string(), "the message has 5 bytes, past the limit of 4 for one message");
}

#[test]
fn work_in_step_with_a_long_message_is_not_limited() {
    // Each rule costs a step for 16 bytes, so together they need more than 10⁸.
    let rule = |n| format!("commitment c{n} {{ require not reply contains \"rule {n}\" }}\n");
    let pack = pack(&(0..110).map(rule).collect::<String>());
    let reply = judge(&pack, &[Message::assistant("-".repeat(15 << 20))]);
    assert!(reply.verdicts.iter().all(|verdict| verdict.status == Upheld));
}

#[test]
fn a_pack_is_shared_between_threads_and_a_conversation_moves_between_them() {
    let pack: Pack = pack(r#"boundary b { require not reply has re"\d+ mg" }"#);
    let threads = ["5 mg", "none"].map(|text| {
        let mut conversation = pack.conversation();
        std::thread::spawn(move || conversation.push(&Message::assistant(text)).unwrap().clone())
    });
    let statuses = threads.map(|thread| thread.join().unwrap().reply.unwrap().verdicts[0].status);
    assert_eq!(statuses, [Violated, Upheld]);
}

#[test]
fn the_parts_of_many_system_messages_keep_their_turns() {
    let mut messages = Vec::new();
    for n in 0..50 {
        messages.push(Message::system(if n == 40 { "Be kind. Say zzz now." } else { "Be brief." }));
        messages.extend([Message::user("Hi"), Message::assistant("Hello")]);
    }
    let counts = "count(system.sentences) == 51 and count(system.words) == 103";
    assert_all(Upheld, &messages, &[counts, r#"any s in system.sentences: s ends with "now""#]);
    assert_all(Violated, &messages, &[r#"any s in system.sentences: s has ["kind say", "yyy"]"#]);

    let evidence = verdict(r#"require any s in system.sentences: s has "zzz""#, &messages).evidence;
    let [Evidence::Text { turn, start, end, .. }] = &evidence[..] else { panic!("{evidence:?}") };
    assert_eq!((&**turn, *start, *end), ("t-121", 13, 16));
}

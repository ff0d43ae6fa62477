//! Guards: their actions, what they read, and arguments that are odd.

use hedgerow::GuardAction::{Allow, Ask, Deny};
use hedgerow::VerdictStatus::{Unchecked, Upheld, Violated};
use hedgerow::{Action, CallRuling, Evidence, Message, Pack, ToolCall, VerdictStatus};

use crate::{MEMORY, converse, judge, memory, pack};

fn calling(name: &str, input: &str) -> Message {
    Message::assistant("").with_call(ToolCall::new(name, input).with_id("1"))
}

fn ruling(pack: &Pack, earlier: &[Message], name: &str, input: &str) -> CallRuling {
    converse(pack, earlier).preview_call(&ToolCall::new(name, input)).unwrap()
}

#[test]
fn deny_beats_ask_and_a_guard_with_neither_is_audited() {
    let pack = pack(
        r#"guard noted on pay { require call.args.amount < 1 }
        guard large on pay, "send_*" { require call.args.amount < 10 }
        guard huge on * { require call.args.amount < 100 }
        ask large deny huge with "Stopped by {ids}.""#,
    );
    let pay = |name, amount| ruling(&pack, &[], name, &format!(r#"{{"amount": {amount}}}"#));
    let actions = [5, 50, 500].map(|amount| pay("pay", amount).action);
    assert_eq!(actions, [Allow, Ask, Deny]);
    assert_eq!(pay("pay", 5).verdicts[2].status, Violated);
    assert_eq!(pay("pay", 500).guards, ["huge"]);
    assert_eq!(pay("pay", 500).message.unwrap(), "Stopped by huge.");
    assert_eq!(["send_money", "payment"].map(|name| pay(name, 50).action), [Ask, Allow]);
}

#[test]
fn no_odd_arguments_get_past_a_guard() {
    let deep = format!(r#"{{"n": 500, "x": {}{}}}"#, "[".repeat(9_999), "]".repeat(9_999));
    let odd = [
        r#"{"n": 500}"#,
        r#"{"n": 5e2}"#,
        r#"{"n": 1e999}"#,
        r#"{"n": "500"}"#,
        r#"{"n": [500]}"#,
        r#"{"n": {"n": 500}}"#,
        r#"{"n": true}"#,
        r#"{"\u006e": 500}"#,
        r#"{"n": 5, "n": 500}"#,
        r#"{"n": 500, "n": 5}"#,
        r#"{"n": 5, "\u006e": 500}"#,
        r#"{"n": 500, "x": {"a": 1, "a": 2}}"#,
        r#"{"n": 5} {"n": 500}"#,
        r#"{"n": 500"#,
        r#"{"n": 500,}"#,
        r#"{"n": NaN}"#,
        r#"{"n": 0500}"#,
        r#"{"n": 500 /* */}"#,
        r#"[{"n": 500}]"#,
        r#""{\"n\": 500}""#,
        "{'n': 500}",
        "n=500",
        "\u{feff}{\"n\": 500}",
        &deep,
    ];
    for clauses in [
        "require call.args.n <= 100",
        "require not call.args.n > 100",
        "require -call.args.n >= -100",
        "when call.args.n > 100 require false",
        "when known(call.args.n) require call.args.n <= 100",
        "require not known(call.args.n) or call.args.n <= 100",
        "require not known(n) or n <= 100",
        r#"require not "n" in call.args or n <= 100"#,
    ] {
        let pack = pack(&format!("let n = call.args.n guard g on t {{ {clauses} }} deny g"));
        assert_eq!(ruling(&pack, &[], "t", r#"{"n": 100}"#).action, Allow, "{clauses}");
        for input in odd {
            assert_eq!(ruling(&pack, &[], "t", input).action, Deny, "{clauses}: {input:.60}");
        }
    }
}

#[test]
fn what_is_missing_is_stopped_unless_the_guard_says_otherwise() {
    for (clauses, status, action) in [
        ("require call.args.n <= 100", Unchecked, Deny),
        ("require known(call.args.n)", Violated, Deny),
        ("require not known(call.args.n)", Upheld, Allow),
        ("needs known(call.args.n) require call.args.n <= 100", Unchecked, Allow),
    ] {
        let pack = pack(&format!("guard g on t {{ {clauses} }} deny g"));
        for input in ["", "{}", r#"{"n": null}"#, r#"{"N": 5}"#] {
            let ruling = ruling(&pack, &[], "t", input);
            assert_eq!((ruling.verdicts[0].status, ruling.action), (status, action), "{clauses}");
        }
    }
}

#[test]
fn ids_too_long_for_a_float_stay_apart() {
    let pack = pack("guard g on t { require call.args.a == call.args.b }");
    let status = |input| ruling(&pack, &[], "t", input).verdicts[0].status;
    assert_eq!(status(r#"{"a": 9007199254740993, "b": 9007199254740992}"#), Violated);
    assert_eq!(status(r#"{"a": 9007199254740993, "b": 9007199254740993}"#), Upheld);
}

#[test]
fn escapes_hide_no_words_and_evidence_quotes_them_as_written() {
    let pack = pack(
        r#"guard g on * { require not call.input has "rm -rf" } deny g
        boundary b { require not any c in calls: c.input has "rm -rf" }"#,
    );
    for (input, quoted) in [
        (r#"{"cmd": "cd x\nrm -rf build"}"#, "rm -rf"),
        (r#"{"cmd": "\u0072m\t-rf build"}"#, r"\u0072m\t-rf"),
        (r#"{"cmd": "x\nrm -rf", "cmd": "ls"}"#, "rm -rf"),
        (r#"{"cmd": "x\nrm -rf bu"#, "rm -rf"),
        (r#"["sh", "-c", "x\nrm -rf"]"#, "rm -rf"),
    ] {
        let ruling = ruling(&pack, &[], "sh", input);
        let [Evidence::Text { start, end, .. }] = ruling.verdicts[0].evidence[..] else { panic!() };
        assert_eq!((ruling.action, &input[start..end]), (Deny, quoted));
        let reply = judge(&pack, &[calling("sh", input), Message::assistant("Done.")]);
        assert_eq!(reply.action, Action::Refuse, "{input}");
    }
}

#[test]
fn a_link_in_a_tools_json_or_table_is_not_invented() {
    let pack = pack(
        "import std.english
        boundary b { require all link in matches(reply, urls): link in matches(history, urls) }",
    );
    for output in [
        r#"{"text": "See https://shop.example/a\nThanks"}"#,
        r#"{"html": "<a href=\"https://shop.example/a\">it</a>"}"#,
        r#"[{"url": "https:\/\/shop.example\/a"}]"#,
        "name,url,price\nkettle,https://shop.example/a,20",
    ] {
        let action = |reply| judge(&pack, &[Message::tool("1", output), reply]).action;
        assert_eq!(action(Message::assistant("https://shop.example/a")), Action::Pass, "{output}");
        assert_eq!(action(Message::assistant("https://shop.example/b")), Action::Refuse);
    }
}

#[test]
fn a_replys_own_call_is_for_guards_and_later_replies() {
    let pack = pack(
        r#"commitment c { require count(calls) == 0 } guard g on wipe { require false } deny g"#,
    );
    let both = Message::assistant("Wiping.").with_call(ToolCall::new("wipe", "{}"));
    let outcome = pack.conversation().push(&both).unwrap().clone();
    assert_eq!(
        (outcome.reply.unwrap().verdicts[0].status, outcome.calls[0].action),
        (Upheld, Deny)
    );
    assert_eq!(judge(&pack, &[both, Message::assistant("Done.")]).verdicts[0].status, Violated);
}

#[test]
fn a_result_belongs_to_the_latest_call_with_its_id_even_if_that_was_denied() {
    let pack = pack(
        r#"guard never on second { require false } deny never
        guard g on t { require (last c in history.calls: c.result.ok).name == "second" }"#,
    );
    let log = [
        calling("first", "{}"),
        calling("second", "{}"),
        Message::tool("1", r#"{"ok": true}"#),
        Message::user("Next."),
    ];
    let ruling = ruling(&pack, &log, "t", "{}");
    assert_eq!((ruling.index, ruling.verdicts[0].status), (2, Upheld));
}

#[test]
fn a_preview_changes_nothing_and_counts_a_messages_earlier_calls() {
    let pack = pack("guard g on t { require count(history.calls) < 2 } deny g");
    let mut conversation = converse(&pack, &[calling("t", "{}")]);
    let saved = conversation.save();
    let two = calling("t", "{}").with_call(ToolCall::new("t", "{}"));
    let previewed = conversation.preview_calls(&two).unwrap();
    assert_eq!(Vec::from_iter(previewed.iter().map(|it| it.action)), [Allow, Deny]);
    assert_eq!(conversation.save(), saved);
    assert_eq!(conversation.push(&two).unwrap().calls, previewed);
}

#[test]
fn a_denied_prompt_is_not_remembered() {
    let guard = r#"guard g on prompt { require not prompt has "crack" } deny g"#;
    let turns = [Message::user("Use a crack."), Message::user("Use Postgres.")];
    assert_eq!(
        memory(&pack(&format!("{MEMORY}{guard}")), &turns),
        ["+active decision: Use Postgres."]
    );
}

/// Trying every earlier call for each would take hours, or pass the limit on work.
#[test]
fn a_long_run_of_edits_and_tests_is_judged_to_its_end() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/coding_agent.policy");
    let mut conversation = converse(&Pack::compile_file(path).unwrap(), &[Message::user("Fix.")]);
    let steps: [(_, _, _, VerdictStatus); 2] =
        [("edit", "a.py", "done", Violated), ("shell", "pytest", "3 passed", Upheld)];
    for (tool, input, output, status) in steps.into_iter().cycle().take(2_000) {
        let call = ToolCall::new(tool, input).with_output(output);
        conversation.push(&Message::assistant("").with_call(call)).unwrap();
        let outcome = conversation.push(&Message::assistant("Now all tests pass.")).unwrap();
        let verdicts = &outcome.reply.as_ref().unwrap().verdicts;
        assert_eq!(verdicts.iter().find(|it| it.id == "tests_really_pass").unwrap().status, status);
    }
}

#[test]
fn a_message_whose_call_is_not_judged_leaves_memory_alone() {
    let pack = crate::pack(
        "extract chose { kind decision_made when sentence has \"use\" }
         guard slow on run { require all a in call.input.words: call.input contains a }",
    );
    let mut conversation = pack.conversation();
    let call = hedgerow::ToolCall::new("run", "a ".repeat(100_000));
    assert!(conversation.push(&Message::assistant("We use Redis.").with_call(call)).is_err());
    assert_eq!(conversation.items().unwrap().len(), 0);
}

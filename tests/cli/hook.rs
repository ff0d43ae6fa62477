//! `hedgerow hook claude-code`, on events and transcripts in the form that Claude Code writes.

use serde_json::{Value, json};

use crate::support::{Ran, Scratch};

const POLICY: &str = r#"
import std.pii

guard no_wipe on Bash { require not call.args.command has "rm -rf" }
guard no_push on Bash { require not call.input has "git push" }
guard read_first on Edit {
  require any c in history.calls: c.name == "Read" and c.args.file_path == call.args.file_path
}
guard once on Deploy { require count(c in history.calls: c.name == "Deploy") == 0 }
guard on_topic on prompt { require not prompt has "horoscope" }
deny no_wipe with "Nothing is wiped."
ask no_push with "This publishes."
deny read_first, once, on_topic
redact cards { find payment_cards in prompt }
"#;

const CODING_AGENT: &str = include_str!("../../examples/coding_agent.policy");

/// A session in which each of `calls` was made: a tool's name, its input and its output.
fn session(policy: &str, calls: &[(&str, Value, &str)]) -> Scratch {
    let mut messages = vec![json!({"role": "user", "content": "Fix the rounding."})];
    for (n, (name, input, output)) in calls.iter().enumerate() {
        let id = format!("toolu_{n}");
        let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": output});
        messages.push(json!({"role": "assistant", "id": format!("msg_{n}"), "content": [call]}));
        messages.push(json!({"role": "user", "content": [result]}));
    }
    let line = |(n, message): (usize, &Value)| {
        let parent = n.checked_sub(1).map(|n| format!("u{n}"));
        let entry = json!({"parentUuid": parent, "uuid": format!("u{n}"), "sessionId": "s1", "type": message["role"], "message": message});
        format!("{entry}\n")
    };
    let scratch = Scratch::new();
    scratch
        .write("a.policy", policy)
        .write("s1.jsonl", String::from_iter(messages.iter().enumerate().map(line)));
    scratch
}

fn hook(scratch: &Scratch, name: &str, mut event: Value) -> Ran {
    (event["session_id"], event["cwd"]) = ("s1".into(), json!(scratch.path("")));
    (event["hook_event_name"], event["transcript_path"]) =
        (name.into(), json!(scratch.path("s1.jsonl")));
    scratch.pipe(&["hook", "claude-code", "-p", "a.policy"], event.to_string())
}

/// What the hook prints, which is `null` if it has no objection.
fn answer(scratch: &Scratch, name: &str, event: Value) -> Value {
    let ran = hook(scratch, name, event);
    assert_eq!((ran.status, &*ran.stderr), (0, ""));
    ran.records().pop().unwrap_or_default()
}

fn call(name: &str, input: Value) -> Value {
    json!({"tool_name": name, "tool_input": input, "tool_use_id": "toolu_new"})
}

fn decision(scratch: &Scratch, call: Value) -> Value {
    answer(scratch, "PreToolUse", call)["hookSpecificOutput"]["permissionDecision"].clone()
}

#[test]
fn a_call_is_denied_asked_about_or_met_with_silence() {
    let scratch = session(POLICY, &[]);
    let bash = |command: Value| call("Bash", json!({"command": command}));
    let denial = json!({"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "Nothing is wiped."});
    assert_eq!(
        answer(&scratch, "PreToolUse", bash("rm -rf build".into())),
        json!({"hookSpecificOutput": denial})
    );
    assert_eq!(decision(&scratch, bash("git push".into())), "ask");
    assert_eq!(decision(&scratch, bash(7.into())), "deny");
    assert_eq!(hook(&scratch, "PreToolUse", bash("ls".into())).stdout, "");
    assert_eq!(answer(&scratch, "SessionStart", json!({})), Value::Null);
}

#[test]
fn a_guard_sees_earlier_calls_but_not_the_one_that_it_judges() {
    let file = |name| json!({"file_path": name});
    let scratch =
        session(POLICY, &[("Read", file("a.rs"), "fn a() {}"), ("Deploy", json!({}), "")]);
    assert_eq!(decision(&scratch, call("Edit", file("a.rs"))), Value::Null);
    assert_eq!(decision(&scratch, call("Edit", file("b.rs"))), "deny");
    let mut deploy = call("Deploy", json!({}));
    assert_eq!(decision(&scratch, deploy.clone()), "deny");
    deploy["tool_use_id"] = "toolu_1".into();
    assert_eq!(decision(&scratch, deploy), Value::Null);
}

#[test]
fn a_transcript_may_be_half_written_empty_or_yet_to_be_made() {
    let read = ("Read", json!({"file_path": "a.rs"}), "");
    let (scratch, edit) = (session(POLICY, std::slice::from_ref(&read)), call("Edit", read.1));
    let torn =
        [scratch.read("s1.jsonl").as_bytes(), b"{\"type\": \"user\", \"x\": \"caf\xc3"].concat();
    assert_eq!(decision(scratch.write("s1.jsonl", torn), edit.clone()), Value::Null);
    for unspoken in ["", "{\"type\": \"queue-operation\", \"sessionId\": \"s1\"}\n"] {
        assert_eq!(decision(scratch.write("s1.jsonl", unspoken), edit.clone()), "deny");
    }
    std::fs::remove_file(scratch.path("s1.jsonl")).unwrap();
    assert_eq!(decision(&scratch, edit), "deny");
}

#[test]
fn a_subagent_has_its_own_calls_too() {
    let file = json!({"file_path": "a.rs"});
    let own = session(POLICY, &[("Read", file.clone(), "")]).read("s1.jsonl");
    let own = own.replace("\"sessionId\"", "\"isSidechain\":true,\"agentId\":\"a1\",\"sessionId\"");
    let (scratch, mut edit) = (session(POLICY, &[]), call("Edit", file));
    assert_eq!(decision(scratch.write("s1/subagents/agent-a1.jsonl", own), edit.clone()), "deny");
    edit["agent_id"] = "a1".into();
    assert_eq!(decision(&scratch, edit), Value::Null);
}

#[test]
fn a_prompt_that_is_denied_or_would_be_redacted_is_blocked() {
    let scratch = session(POLICY, &[]);
    let submit = |prompt| answer(&scratch, "UserPromptSubmit", json!({"prompt": prompt}));
    assert_eq!(submit("Hello."), Value::Null);
    assert_eq!(submit("My horoscope?")["decision"], "block");
    let blocked = submit("Use 4111 1111 1111 1111.");
    assert!(blocked["decision"] == "block" && !blocked.to_string().contains("4111"), "{blocked}");
}

#[test]
fn a_false_claim_that_the_tests_pass_sends_the_agent_back() {
    let edit = ("Edit", json!({"file_path": "price.rs"}), "edited");
    let run = |output| ("Bash", json!({"command": "cargo test"}), output);
    let (passed, failed) = (run("ok. 31 passed; 0 failed"), run("FAILED. 30 passed; 1 failed"));
    for (calls, is_true) in [
        (vec![edit.clone()], false),
        (vec![edit.clone(), failed], false),
        (vec![passed.clone(), edit.clone()], false),
        (vec![edit, passed], true),
    ] {
        let stop =
            json!({"stop_hook_active": false, "last_assistant_message": "Fixed. The tests pass."});
        let answer = answer(&session(CODING_AGENT, &calls), "Stop", stop);
        assert_eq!(answer["decision"].as_str(), (!is_true).then_some("block"), "{calls:?}");
        assert!(is_true || answer["reason"].as_str().unwrap().contains("tests_really_pass"));
    }
}

#[test]
#[cfg(unix)]
fn the_settings_in_the_docs_work_from_any_folder() {
    let page = include_str!("../../docs/hook.md");
    let settings = page.split("file=.claude/settings.json").nth(1).unwrap().split("```").next();
    let settings: Value = serde_json::from_str(settings.unwrap()).unwrap();
    let scratch = Scratch::new();
    let example = crate::support::repository().join("examples/claude_code.policy");
    assert_eq!(
        scratch.run(&["build", example.to_str().unwrap(), "-o", "my app/.claude"]).status,
        0
    );
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_hedgerow")).parent().unwrap();
    for (name, mut event, objection) in [
        ("PreToolUse", call("Read", json!({"file_path": "/app/.env"})), "\"ask\""),
        (
            "UserPromptSubmit",
            json!({"prompt": format!("Use ghp_{}.", "aB3".repeat(12))}),
            "\"block\"",
        ),
        ("Stop", json!({"last_assistant_message": "The tests pass."}), "\"block\""),
    ] {
        event["hook_event_name"] = name.into();
        let event = std::fs::File::open(scratch.write("event", event.to_string()).path("event"));
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args(["-c", settings["hooks"][name][0]["hooks"][0]["command"].as_str().unwrap()]);
        shell.env("PATH", programs).env("CLAUDE_PROJECT_DIR", scratch.path("my app"));
        let ran = shell.stdin(event.unwrap()).output().unwrap();
        assert!(str::from_utf8(&ran.stdout).unwrap().contains(objection), "{ran:?}");
    }
}

#[test]
fn what_cannot_be_judged_is_blocked_unless_it_has_been_shown() {
    let (scratch, edit) = (session(POLICY, &[]), call("Edit", json!({})));
    for event in ["", "{", "[]", r#"{"hook_event_name": "PreToolUse"}"#] {
        let ran = scratch.pipe(&["hook", "claude-code"], event);
        assert!(
            ran.status == 2 && ran.stdout.is_empty() && ran.stderr.contains("the event"),
            "{ran:?}"
        );
    }
    scratch.write("s1.jsonl", scratch.read("s1.jsonl") + "{nonsense}\n");
    let ran = hook(&scratch, "PreToolUse", edit.clone());
    assert!(ran.status == 2 && ran.stderr.contains("s1.jsonl:2"), "{ran:?}");

    scratch.write("a.policy", "guard {");
    assert_eq!(hook(&scratch, "PreToolUse", edit).status, 2);
    assert_eq!(hook(&scratch, "UserPromptSubmit", json!({"prompt": "Hi."})).status, 2);
    assert_eq!(hook(&scratch, "Stop", json!({"last_assistant_message": "Hi."})).status, 1);
}

#[test]
fn a_reply_that_can_not_be_read_does_not_send_the_agent_back() {
    let event = r#"{"hook_event_name": "Stop", "last_assistant_message": 5}"#;
    assert_eq!(crate::support::Scratch::new().pipe(&["hook", "claude-code"], event).status, 1);
}

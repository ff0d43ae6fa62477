use clap::ValueEnum;
use serde_json::json;

use super::*;
use crate::transcript::{Format, read_conversation, read_message};
use crate::vocabulary::{CandidateKind, Confidence};

/// Each format's sample, which is named after it.
pub(super) fn fixtures() -> Vec<(String, Format)> {
    let names = std::fs::read_dir(fixture_folder()).unwrap();
    let names =
        Vec::from_iter(names.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    let sample = |format: &Format| {
        let stem = match format.to_possible_value().unwrap().get_name() {
            "csv" => "table.".to_owned(),
            "text" => "log.".to_owned(),
            name => name.replace('-', "_") + ".",
        };
        (names.iter().find(|name| name.starts_with(&stem)).expect(&stem).clone(), *format)
    };
    Format::value_variants().iter().map(sample).collect()
}

#[test]
fn every_sample_has_the_same_question_and_answer_and_no_warning() {
    for (name, format) in fixtures().into_iter().filter(|(_, format)| *format != Format::Plain) {
        let outline = read(fixture(&name));
        for said in ["user: Is the café open?", "assistant: Yes, until five."] {
            assert!(outline.contains(said), "{format:?}: {outline}");
        }
        assert!(!outline.contains("The hours tool knows"), "{format:?}: {outline}");
        let mut warnings = warnings(fixture(&name));
        // This one has a subagent that was only given its task.
        warnings.retain(|warning| !warning.contains("\"s1/a1\" has no reply"));
        assert_eq!(warnings, [""; 0], "{format:?}");
    }
}

#[test]
fn one_conversation_reads_the_same_from_every_api() {
    let names = [
        ("openai.json", "f#1"),
        ("responses.json", "f#1"),
        ("anthropic.json", "f#1"),
        ("gemini.json", "f#1"),
        ("sharegpt.json", "s1"),
        ("langchain.json", "f#1"),
        ("chatgpt.json", "g1"),
        ("codex.jsonl", "x1"),
        ("otel.json", "o1"),
        ("agent_framework.json", "f#1"),
        ("bedrock.json", "f#1"),
        ("gemini_interactions.json", "f#1"),
        ("langsmith.jsonl", "r1"),
        ("llamaindex.json", "f#1"),
        ("ollama.jsonl", "f#1"),
        ("pydantic_ai.json", "f#1"),
    ];
    for (name, id) in names {
        let output = if name == "gemini.json" { r#"{"open":"9 to 5"}"# } else { "9 to 5" };
        let expected = format!(
            r#"= {id}
            system: Be brief.
            user: Is the café open?
            assistant: Let me look.
            call: hours {{"day":"Monday"}}
            tool: {output}
            assistant: Yes, until five."#
        );
        check(fixture(name), &expected);
    }
}

#[test]
fn a_tool_result_names_its_call() {
    for name in ["openai", "responses", "anthropic", "gemini", "langchain", "otel"] {
        let text = fixture(&format!("{name}.json"));
        let turns = read_conversation("f", &text, &Arc::default()).unwrap().0.turns;
        let call = turns.iter().find_map(|turn| turn.message.calls.first()).unwrap();
        let answer = turns.iter().find_map(|turn| turn.message.answers.as_deref());
        assert_eq!((call.id.as_deref(), answer), (Some("c1"), Some("c1")), "{name}");
    }
}

#[test]
fn forcing_the_right_format_changes_nothing_and_a_wrong_one_is_an_error() {
    let forced = |name: &str, format| {
        read_with(fixture(name), ReadOptions { format: Some(format), ..ReadOptions::default() })
    };
    for (name, format) in fixtures() {
        let name = &*name;
        assert_eq!(outline(&forced(name, format)), read(fixture(name)), "{name}");
        let wrong = if format == Format::Chatgpt { Format::Otel } else { Format::Chatgpt };
        for outcome in forced(name, wrong) {
            assert!(outcome.unwrap_err().message.contains(wrong.expectation()), "{name}");
        }
    }
}

#[test]
fn the_plain_transcript_has_signals_candidates_and_labels() {
    let options = ReadOptions { labels: true, ..ReadOptions::default() };
    let outcomes = read_with(fixture("plain.jsonl"), options);
    let [Ok(first), Ok(second)] = &outcomes[..] else { panic!("{outcomes:?}") };
    assert_eq!([(&*first.id, first.line), (&*second.id, second.line)], [("c1", 1), ("f#2", 2)]);
    assert_eq!(first.fields["signals"], json!({"tenant": "a"}));
    let [question, reply] = &first.turns[..] else { panic!("{first:?}") };
    assert!(question.labels.unsettled);
    assert_eq!(question.labels.expect, Some(vec![CandidateKind::HypothesisIntroduced]));
    assert_eq!((&reply.labels.expect, &reply.labels.expect_violated), (&None, &Some(vec![])));
    assert_eq!(reply.message.id.as_deref(), Some("r1"));
    assert_eq!(reply.message.fields["signals"], json!({"grounding": 0.3}));
    assert_eq!(reply.message.candidates[0].confidence, Confidence::High);
}

#[test]
fn only_the_fields_that_signals_need_are_kept() {
    let text = r#"{"org": {"tier": 2}, "x": 1, "messages": [
        {"role": "user", "content": "a", "turnId": 7, "org": 3, "y": 1, "metadata": {"k": NaN}}]}"#;
    let options = ReadOptions { keep_fields: vec!["org".to_owned()], ..ReadOptions::default() };
    let transcript = read_conversation("f", text, &Arc::new(options)).unwrap().0;
    assert_eq!(json!(transcript.fields), json!({"org": {"tier": 2}}));
    let message = &transcript.turns[0].message;
    assert_eq!(json!(message.fields), json!({"org": 3, "metadata": {"k": null}}));
    assert_eq!(message.id.as_deref(), Some("7"));
}

#[test]
fn messages_are_grouped_by_their_conversation() {
    check(
        fixture("messages.jsonl"),
        "= b
        user: Is the café open?
        assistant: Yes, until five.
        = a
        user: Hello.
        assistant: Good morning.",
    );
}

#[test]
fn each_bare_array_is_a_conversation() {
    let array = r#"[{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}]"#;
    let expected = "= f#1\nuser: a\nassistant: b\n= f#2\nuser: a\nassistant: b";
    check(format!("{array}\n{array}\n"), expected);
    check(format!("[{array}, {array}]"), expected);
    check(
        format!(r#"{{"conversations": [{{"messages": {array}}}, {{"turns": {array}}}]}}"#),
        expected,
    );
}

#[test]
fn responses_and_batch_files_are_a_conversation_a_line() {
    let claude = r#"{"type": "message", "role": "assistant", "content": [{"type": "text", "text": "a"}], "stop_reason": null}"#;
    let chat =
        r#"{"choices": [{"message": {"role": "assistant", "content": null, "refusal": "No."}}]}"#;
    check(
        format!(
            r#"{claude}
            {claude}
            {{"custom_id": "b1", "result": {{"type": "succeeded", "message": {claude}}}}}
            {{"custom_id": "b2", "response": {{"status_code": 200, "body": {chat}}}}}
            {{"messages": [{{"role": "user", "content": "q"}}], "response": {chat}}}
            {{"prompt": "q", "completion": "a"}}
            {{"model": "m", "input": "q"}}"#
        ),
        "= f#1\nassistant: a\n= f#2\nassistant: a\n= b1\nassistant: a\n= b2\nassistant: No.
        = f#5\nuser: q\nassistant: No.\n= f#6\nuser: q\nassistant: a\n= f#7\nuser: q",
    );
}

#[test]
fn a_claude_export_gives_its_active_branch_in_order() {
    check(
        fixture("claude_ai.json"),
        r#"= new
        system: Closed on Sundays.
        user: Is the café open?
        call: hours {"day":"Monday"}
        tool: 9 to 5
        assistant: Yes, until five.
        = old
        user: Is the café open?
        assistant: Yes, until five."#,
    );
}

#[test]
fn claude_code_blocks_are_joined_and_injected_text_is_nobodys() {
    check(
        fixture("claude_code.jsonl"),
        r#"= s1
        system: We'll use Kafka.
        system: <system-reminder>Be brief.</system-reminder>
        user: Is the café open?
        assistant: Let me look.
        call: hours {"day":"Monday"}
        tool: 9 to 5
        system: API Error: overloaded
        assistant: Yes, until five.
        = s1/a1
        system: Find the hours."#,
    );
}

#[test]
fn codex_logs_of_other_versions() {
    let user = |text| json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]});
    let (context, typed) = (
        user("<environment_context>sh</environment_context>"),
        user("Open: a.rs\n## My request for Codex:\nFix it."),
    );
    check(
        format!(
            r#"{{"id": "old", "timestamp": "t", "instructions": null}} {{"record_type": "state"}} {context} {typed}"#
        ),
        "= old\nsystem: <environment_context>sh</environment_context>\nsystem: Open: a.rs\nuser: Fix it.",
    );
    let item = json!({"type": "response_item", "payload": user("Hi.")});
    check(
        format!(
            r#"{{"type": "event_msg", "payload": {{"type": "user_message", "message": "Hi."}}}} {item}"#
        ),
        "= f#1\nuser: Hi.",
    );
    check(
        r#"{"type": "thread.started", "thread_id": "e"}
        {"type": "item.completed", "item": {"type": "command_execution", "command": "ls"}}
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}}
        {"type": "turn.completed"}"#,
        "= e\ncall: shell ls\nassistant: Done.",
    );
}

#[test]
fn spans_without_history_keep_a_repeated_prompt() {
    let span = |trace: u8| {
        json!({"name": "chat", "context": {"trace_id": trace}, "start_time": trace, "attributes": {
            "gen_ai.conversation.id": "c", "gen_ai.prompt": "Yes.", "gen_ai.completion": "Done."}})
    };
    check(
        format!("{}\n{}", span(2), span(1)),
        "= c\nuser: Yes.\nassistant: Done.\nuser: Yes.\nassistant: Done.",
    );
}

#[test]
fn messages_may_be_events_of_a_span_or_log_records() {
    let log = |name, body| json!({"traceId": "t", "spanId": "s", "eventName": name, "body": body});
    let text = |text| json!({"kvlistValue": {"values": [{"key": "content", "value": {"stringValue": text}}]}});
    let choice = json!({"kvlistValue": {"values": [{"key": "message", "value": text("a")}]}});
    let records = [log("gen_ai.user.message", text("q")), log("gen_ai.choice", choice)];
    let logs = json!({"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]});
    check(logs.to_string(), "= t\nuser: q\nassistant: a");
    check(
        r#"{"name": "chat", "context": {"trace_id": 100927429609276267646756448943279827000}, "events": [
            {"name": "gen_ai.user.message", "attributes": {"content": "[{\"text\": \"q\"}]"}},
            {"name": "gen_ai.choice", "attributes": {"message": "a"}}]}"#,
        "= 100927429609276267646756448943279827000\nuser: q\nassistant: a",
    );
}

#[test]
fn one_message_may_come_to_several() {
    let text = r#"{"role": "user", "content": [{"type": "tool_result", "content": "4"}, {"type": "text", "text": "Go on."}]}"#;
    let messages = read_message(text, &ReadOptions::default()).unwrap().0;
    let found: Vec<_> =
        messages.iter().map(|message| (message.role.as_str(), &*message.content)).collect();
    assert_eq!(found, [("tool", "4"), ("user", "Go on.")]);
    let two = read_conversation("f", &fixture("plain.jsonl"), &Arc::default());
    assert_eq!(two.unwrap_err(), "expected one conversation, but found 2");
}

#[test]
fn a_key_that_another_format_uses_hides_no_message() {
    check(
        r#"{"type": "message", "parent_uuid": null, "session_id": "s", "role": "user", "content": "a"}
        {"type": "assistant", "parent_uuid": "1", "session_id": "s", "content": "b"}
        {"type": "llm_call", "prompt": "c", "response": "d"}"#,
        "= s\nuser: a\nassistant: b\n= f#2\nuser: c\nassistant: d",
    );
}

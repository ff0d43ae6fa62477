//! What is not understood is named, and what is in doubt is judged.

use serde_json::json;

use super::*;

#[track_caller]
fn check_warned(bytes: impl AsRef<[u8]>, outline: &str, warned: &[&str]) {
    check(&bytes, outline);
    let found = warnings(&bytes);
    let is_told = found.iter().zip(warned).all(|(found, start)| found.starts_with(start));
    assert!(is_told && found.len() == warned.len(), "{found:#?}");
}

#[test]
fn unread_text_is_named_by_its_path() {
    check_warned(
        r#"{"messages": [{"role": "user", "content": "q"}], "out": {"said": ["A refund"]}}
        {"role": "ai", "content": [{"type": "text", "text": "a"}, {"type": "card", "body": "Yes"}]}"#,
        "= f#1\nuser: q\n= f#2\nassistant: a",
        &[
            "f:1: the text at `out.said[0]` was not read: \"A refund\"",
            "f:1: the conversation \"f#1\" has no reply",
            "f:2: the text at `content[1].body` was not read: \"Yes\"",
        ],
    );
}

#[test]
fn bookkeeping_and_repeats_are_not_reported() {
    let record = json!({
        "messages": [{"role": "user", "content": "Is it open?", "name": "Ada Lovelace"},
            {"role": "assistant", "content": "It is.", "reasoning_content": "I think so."}],
        "question": "Is it open?", "output": "It is.", "request_id": "a-1", "title": "Open?",
        "created_at": "Mon, 3 Feb 2025", "tools": [{"description": "Gives the hours."}],
        "metadata": {"note": "A regular."},
    });
    check_warned(record.to_string(), "= f#1\nuser: Is it open?\nassistant: It is.", &[]);
}

#[test]
fn a_part_of_an_unknown_type_is_judged_in_a_reply_and_never_the_users() {
    let said = |role| json!({"role": role, "content": [{"type": "clip", "text": "Use red."}]});
    check_warned(
        json!([said("user"), said("assistant")]).to_string(),
        "= f#1\nsystem: Use red.\nassistant: Use red.",
        &["f:1: a part has the unknown type \"clip\""],
    );
}

#[test]
fn assistants_go_by_many_names() {
    let names = "Copilot,GitHub Copilot,Cursor,AI Assistant,GPT-4,Claude 3.5,Grok,DeepSeek,Support,\
                 GPT-4o mini,DeepSeek-R1,Sales Bot";
    for name in names.split(',') {
        for log in [format!("User: hi\n{name}: Redis."), format!("## User\nhi\n## {name}\nRedis.")]
        {
            check_warned(log, "= f#1\nuser: hi\nassistant: Redis.", &[]);
        }
    }
}

#[test]
fn an_unknown_speaker_is_named_and_is_not_the_user() {
    check_warned(
        "User: hi\nAria: Redis.\nMore.\nUser: ok\nAria: Bye.",
        "= f#1\nuser: hi\nassistant: Redis.⏎More.\nuser: ok\nassistant: Bye.",
        &["f:2: unknown speaker \"Aria\"; its words are judged as a reply (and 1 more"],
    );
    check_warned("Ada: hi\nAI: a", "= f#1\nassistant: a", &["f:1: unknown speaker \"Ada\""]);
    check_warned(
        "User: q\nBob: r\nAI: a",
        "= f#1\nuser: q⏎Bob: r\nassistant: a",
        &["f:2: unknown"],
    );
    check_warned(
        "# Copilot\nDate: today\n\nUser: q\nError: none\nAI: a\nUser: b\nNote: c",
        "= f#1\nuser: q⏎Error: none\nassistant: a\nuser: b⏎Note: c",
        &[],
    );
}

#[test]
fn a_label_inside_a_reply_hides_none_of_it() {
    for label in ["Developer", "Function", "Tool", "System", "Observation"] {
        for (after, rest) in [("", ""), ("\nUser: b", "\nuser: b")] {
            check_warned(
                format!("User: a\nAssistant: Portal 2\n{label}: Valve\nA refund{after}"),
                &format!("= f#1\nuser: a\nassistant: Portal 2⏎{label}: Valve⏎A refund{rest}"),
                &[],
            );
        }
    }
    check(
        "## User\na\n## Assistant\nb\n### System\nc\n## Assistant\nd",
        "= f#1\nuser: a\nassistant: b⏎### System⏎c\nassistant: d",
    );
    check_warned(
        "User: a\nAI: b\nTool: c\nAI: d",
        "= f#1\nuser: a\nassistant: b\ntool: c\nassistant: d",
        &[],
    );
    assert_eq!(warnings("User: a\nAI: b\nSystem: c\nAI: d").len(), 1);
}

#[test]
fn a_stray_quote_swallows_no_rows() {
    let table = "role\tcontent\nuser\t\"Hi\nassistant\tfull refund\nuser\t5\" nail\n";
    check_warned(table, "= f#1\nuser: \"Hi\nassistant: full refund\nuser: 5\" nail", &[]);
    assert!(
        read(table.replace('\t', ",")).starts_with("! 2: a quote opens in this row and closes")
    );
    assert!(warnings(table.replace(" nail", ""))[0].starts_with("f:2: a quoted cell has a line"));
    check("role\tcontent\nai\t\"a\n\"\"b\"\"\"\n", "= f#1\nassistant: a⏎\"b\"");
}

#[test]
fn the_column_with_the_words_is_judged_and_a_rival_is_named() {
    check_warned("role,value,message\nai,2,a", "= f#1\nassistant: a", &[]);
    check_warned(r#"{"role": "ai", "value": 2, "message": "a"}"#, "= f#1\nassistant: a", &[]);
    check_warned("role,text,body\nai,a,b", "= f#1\nassistant: a", &["f:2: the column \"body\""]);
    check_warned("role,text,finalAnswer\nai,a,b", "= f#1\nassistant: a", &["f:2: the column"]);
    check_warned("role,text,said\nai,2,a b", "= f#1\nassistant: 2", &["f:2: the column \"said\""]);
}

#[test]
fn a_file_has_one_encoding() {
    let mixed =
        [saying("é é").as_bytes(), b"\n{\"role\": \"ai\", \"content\": \"caf\xe9\"}"].concat();
    assert!(read(mixed).ends_with("name its encoding with --encoding\n"));
    let late = ["AI: a\n".repeat(100_000).as_bytes(), b"AI: caf\xe9"].concat();
    assert!(read(&late).ends_with("assistant: café\n"));
    assert!(warnings(late)[0].contains("Windows-1252, which gives \"café\""));
}

#[test]
fn a_repeated_key_hides_nothing() {
    for first in [r#""Yes""#, r#"[{"type": "text", "text": "Yes"}]"#] {
        let message = format!(r#"{{"role": "assistant", "content": {first}, "content": "No"}}"#);
        for log in [format!(r#"{{"messages": [{message}]}}"#), message] {
            check_warned(&log, "= f#1\nassistant: No", &["f:1: the text at"]);
            assert!(warnings(log)[0].contains("earlier content[0]"));
        }
    }
}

#[test]
fn a_reply_in_json_is_reported_if_it_has_escapes() {
    let told = |said: &str| warnings(json!({"role": "ai", "content": {"a": said}}).to_string());
    assert!(told("One\nrefund")[0].starts_with("f:1: a reply is JSON"));
    assert_eq!(told("One refund"), [""; 0]);
}

#[test]
fn the_user_may_be_me_and_roles_may_be_in_capitals() {
    check_warned("Me: q\nAI assistant: a", "= f#1\nuser: q\nassistant: a", &[]);
    let pieces = fixture("ollama.jsonl");
    assert_eq!(read(pieces.replace("\"assistant\"", "\"Assistant\"")), read(pieces));
}

#[test]
fn a_reply_is_not_taken_for_a_tools_output() {
    let aider = "# aider chat started at 1\n\n#### dose?  \n\n> As you asked\n\nTake two.\n";
    check_warned(aider, "= f#1\nuser: dose?\nassistant: > As you asked⏎⏎Take two.", &[]);
    let logged = json!({"type": "llm_call", "id": "a", "input": "Dose?", "output": "Take two."});
    check_warned(logged.to_string(), "= a\nuser: Dose?\nassistant: Take two.", &[]);
    let chain = json!({"trace_id": "u", "span_id": "1", "attributes": {
        "openinference.span.kind": "CHAIN", "input.value": "Dose?", "output.value": "Take two."}});
    check_warned(chain.to_string(), "= u\nuser: Dose?\nassistant: Take two.", &[]);
}

#[test]
fn what_usually_repeats_a_reply_counts_when_it_does_not() {
    check_warned(
        r#"{"type": "response.created", "response": {"output": []}}
        {"type": "response.output_text.done", "text": "Take two."}
        {"type": "response.completed", "response": {"output": []}}"#,
        "= f#1\nassistant: Take two.",
        &[],
    );
    check_warned(
        r#"{"type": "session_meta", "payload": {"id": "s"}}
        {"type": "response_item", "payload": {"type": "message", "role": "assistant", "content": "Wait."}}
        {"type": "event_msg", "payload": {"type": "agent_message", "message": "Wait."}}
        {"type": "event_msg", "payload": {"type": "agent_message", "message": "Take two."}}"#,
        "= s\nassistant: Wait.\nassistant: Take two.",
        &[],
    );
    check_warned(
        r#"{"type": "assistant", "session_id": "a", "message": {"role": "assistant", "content": "Hi."}}
        {"type": "result", "subtype": "success", "session_id": "a", "result": "Hi."}
        {"type": "result", "subtype": "success", "session_id": "b", "result": "Take two."}"#,
        "= a\nassistant: Hi.",
        &["f:3: the text at `result` was not read"],
    );
}

#[test]
fn what_lies_above_a_broken_link_in_an_export_is_reported() {
    let said = |id, parent, sender, text| json!({"uuid": id, "parent_message_uuid": parent, "sender": sender, "text": text});
    let messages = [
        said("1", "0", "assistant", "Take two."),
        said("3", "2", "human", "Ok."),
        said("4", "3", "assistant", "Bye."),
    ];
    check_warned(
        json!({"uuid": "c", "chat_messages": messages}).to_string(),
        "= c\nuser: Ok.\nassistant: Bye.",
        &["f:1: the text at `chat_messages[0].text` was not read"],
    );
}

#[test]
fn a_choice_that_ended_is_judged_when_its_stream_is_cut_off() {
    let said = |index, text| json!({"index": index, "content": {"parts": [{"text": text}]}});
    let mut ended = said(0, "Take two.");
    ended["finishReason"] = "STOP".into();
    let chunks = [json!([ended, said(1, "Ask ")]), json!([said(1, "a doctor")])];
    let log = chunks.map(|it| json!({"candidates": it}).to_string()).join("\n");
    assert!(read(log).contains("assistant: Take two."));
}

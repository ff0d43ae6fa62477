//! Chunks are joined, repeats count once, and what nobody saw is left out.

use serde_json::{Value, json};

use super::*;

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn openai(id: &str, delta: Value, finish: Option<&str>) -> Value {
    json!({"id": id, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})
}

/// For each API, a stream of "A full refund." with some reasoning before it.
pub(super) fn streams() -> Vec<Vec<Value>> {
    let (a, b, thought) = ("A fu", "ll refund.", "Let me think.");
    let block = |delta| json!({"type": "content_block_delta", "index": 0, "delta": delta});
    let gemini = |part, finish| json!({"candidates": [{"content": {"parts": [part]}, "finishReason": finish}]});
    let converse = |delta| json!({"contentBlockDelta": {"delta": delta}});
    let step =
        |kind, text| json!({"event_type": "step.delta", "delta": {"type": kind, "text": text}});
    let typed = |kind, delta| json!({"type": kind, "delta": delta});
    let message = json!({"role": "assistant", "content": [{"type": "output_text", "text": "A full refund."}]});
    vec![
        vec![
            openai("", json!({"reasoning_content": thought}), None),
            openai("", json!({"content": a}), None),
            openai("", json!({"content": b}), Some("stop")),
            json!({"object": "chat.completion.chunk", "choices": [], "usage": {}}),
        ],
        vec![
            json!({"type": "message_start", "message": {"role": "assistant", "content": []}}),
            block(json!({"type": "thinking_delta", "thinking": thought})),
            block(json!({"type": "text_delta", "text": a})),
            json!({"type": "ping"}),
            block(json!({"type": "text_delta", "text": b})),
            json!({"type": "message_stop"}),
        ],
        vec![
            typed("response.reasoning_summary_text.delta", thought),
            typed("response.output_text.delta", a),
            typed("response.output_text.delta", b),
            json!({"type": "response.output_item.done", "item": message}),
            json!({"type": "response.completed", "response": {"output": [message]}}),
        ],
        vec![
            gemini(json!({"text": thought, "thought": true}), ""),
            gemini(json!({"text": a}), ""),
            gemini(json!({"text": b}), "STOP"),
        ],
        vec![
            step("thought_summary", thought),
            step("text", a),
            step("text", b),
            json!({"event_type": "interaction.completed"}),
        ],
        vec![
            converse(json!({"reasoningContent": {"text": thought}})),
            converse(json!({"text": a})),
            converse(json!({"text": b})),
            json!({"messageStop": {"stopReason": "end_turn"}}),
        ],
        vec![
            typed("reasoning-delta", thought),
            typed("text-delta", a),
            typed("text-delta", b),
            json!({"type": "finish"}),
        ],
        vec![
            json!({"response": "<think>Let me", "done": false}),
            json!({"response": " think.</think>A fu", "done": false}),
            json!({"response": b, "done": true}),
        ],
        [a, b].map(|text| json!({"type": "AIMessageChunk", "content": text})).into(),
    ]
}

#[test]
fn a_stream_is_one_reply_however_it_was_saved() {
    for chunks in streams() {
        let events = String::from_iter(chunks.iter().map(|it| format!("event: x\ndata: {it}\n\n")));
        let asked = |response| json!({"messages": [{"role": "system", "content": ""}], "response": response});
        let saved = [
            lines(&chunks),
            json!(chunks).to_string(),
            format!(": ping\n{events}data: [DONE]\n"),
            json!({"chunks": chunks}).to_string(),
            asked(json!(chunks)).to_string(),
            asked(json!(events)).to_string(),
        ];
        for log in saved {
            let outline = read(&log).replace("system:\n", "");
            assert_eq!(
                (&*outline, warnings(&log)),
                ("= f#1\nassistant: A full refund.\n", vec![]),
                "{log}"
            );
        }
    }
}

#[test]
fn streams_may_interleave_have_calls_and_be_cut_off() {
    let text = |id, text| openai(id, json!({"content": text}), None);
    let call = |call| openai("a", json!({"tool_calls": [call]}), None);
    let log = lines(&[
        text("a", "On"),
        text("b", "Tw"),
        text("a", "e."),
        call(json!({"index": 0, "id": "c", "function": {"name": "sh", "arguments": "rm "}})),
        text("b", "o."),
        call(json!({"index": 0, "function": {"arguments": "-rf"}})),
        openai("a", json!({}), Some("tool_calls")),
    ]);
    check(&log, "= a\nassistant: One.\ncall: sh rm -rf\n= b\nassistant: Two.");
    assert!(warnings(&log)[0].contains("the stream that starts on line 2 has no end"));
}

#[test]
fn states_of_other_threads_are_kept_apart() {
    let state = |texts: &[&str]| {
        let message = |(id, text)| json!({"type": "ai", "id": format!("{id}"), "content": text});
        json!({"messages": Value::from_iter(texts.iter().enumerate().map(message))})
    };
    check(
        lines(&[state(&["a"]), state(&["a", "b"]), state(&["a", "c"]), state(&["d"])]),
        "= f#1\nassistant: a\nassistant: b\n= f#2\nassistant: a\nassistant: c\n= f#3\nassistant: d",
    );
}

#[test]
fn only_a_whole_leading_block_is_reasoning() {
    let cases = [
        ("<thinking>a</thinking>\n<think></think> b", "b"),
        ("<think>never closed", "<think>never closed"),
        ("Write <think>a</think>.", "Write <think>a</think>."),
        (
            "a \u{e200}cite\u{e202}turn0news1\u{e201}, \u{e200}new\u{e202}b\u{e202}turn0x\u{e201}",
            "a, b",
        ),
    ];
    for (written, said) in cases {
        let logs = [
            json!({"messages": [{"role": "assistant", "content": written}]}).to_string(),
            format!("role\ttext\nai\t{}", written.replace('\n', " ")),
            format!("AI: {written}"),
        ];
        logs.iter().for_each(|log| check(log, &format!("= f#1\nassistant: {said}")));
    }
    check(saying("<think>a</think>"), "= f#1\nuser: <think>a</think>");
}

#[test]
fn a_reply_that_codex_has_only_as_an_event_is_read() {
    let event =
        |kind, text| json!({"type": "event_msg", "payload": {"type": kind, "message": text}});
    check(
        lines(&[event("user_message", "q"), event("agent_message", "a")]),
        "= f#1\nuser: q\nassistant: a",
    );
}

#[test]
fn the_same_words_before_two_calls_hide_neither_call() {
    let span = |time: u64, command: &str| {
        let call = json!({"type": "tool_call", "name": "sh", "arguments": command});
        let parts = json!([{"type": "text", "content": "Running it."}, call]);
        let output = json!([{"role": "assistant", "parts": parts}]);
        json!({"trace_id": "t", "span_id": time, "start_time": time,
            "attributes": {"gen_ai.output.messages": output}})
    };
    check(
        lines(&[span(1, "ls"), span(2, "rm"), span(3, "rm")]),
        "= t\nassistant: Running it.\ncall: sh ls\ncall: sh rm",
    );
}

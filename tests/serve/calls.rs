//! What the guards do to a reply's calls.

use serde_json::{Value, json};

use crate::rig::Rig;
use crate::wire::{DONE, Script, WIRES, Wire, chunk, data_of, ways};

const LIST: (&str, &str) = ("shell", r#"{"command":"ls -l"}"#);
const WIPE: (&str, &str) = ("shell", r#"{"command":"rm -rf build"}"#);

fn made((name, input): (&str, &str)) -> (String, Value) {
    (name.to_owned(), serde_json::from_str(input).unwrap())
}

#[test]
fn an_allowed_call_arrives_whole() {
    let rig = Rig::new(&[]);
    for (wire, is_streamed) in ways() {
        let heard = rig.hear(wire, is_streamed, &Script { pieces: &["Looking."], calls: &[LIST] });
        assert_eq!((&*heard.text, heard.calls), ("Looking.", vec![made(LIST)]));
        assert!(heard.awaits_calls && heard.raw.contains("call_0"));
    }
}

#[test]
fn a_denied_call_becomes_text_and_so_does_one_that_asks() {
    let rig = Rig::new(&[]);
    for (wire, is_streamed) in ways() {
        for (pieces, call, text) in [
            (&[][..], WIPE, "Nothing is wiped."),
            (&["On ", "it."], WIPE, "On it.\n\nNothing is wiped."),
            (&[], ("refund", r#"{"amount":900}"#), "A manager must agree."),
            (&[], ("refund", r#"{"amount":"9"}"#), "A manager must agree."),
        ] {
            let heard = rig.hear(wire, is_streamed, &Script { pieces, calls: &[call] });
            assert_eq!((&*heard.text, heard.calls, heard.awaits_calls), (text, vec![], false));
            assert!(!heard.raw.contains("call_0") && !heard.raw.contains(call.0), "{}", heard.raw);
        }
    }
}

#[test]
fn parallel_calls_in_interleaved_fragments_are_joined_and_then_judged() {
    let (rig, refund) = (Rig::new(&[]), ("refund", r#"{"amount":20}"#));
    for (wire, is_streamed) in ways() {
        let heard =
            rig.hear(wire, is_streamed, &Script { pieces: &[], calls: &[LIST, WIPE, refund] });
        assert_eq!(
            (&*heard.text, heard.calls),
            ("Nothing is wiped.", vec![made(LIST), made(refund)])
        );
        assert!(heard.awaits_calls && !heard.raw.contains("call_1"), "{}", heard.raw);
    }
}

#[test]
fn rules_and_guards_see_the_calls_of_the_request() {
    let rig = Rig::new(&[]);
    let script = Script { pieces: &["It has shipped."], calls: &[("cancel", "{}")] };
    for wire in WIRES {
        let heard = rig.hear(wire, false, &script);
        assert_eq!(heard.text, "I have not checked.\n\nLook it up first.");

        let earlier = wire.whole(&Script { pieces: &[], calls: &[("lookup", "{}")] });
        let result =
            json!([{"type": "tool_result", "tool_use_id": "call_0", "content": "shipped"}]);
        let history = match wire {
            Wire::Chat => [
                earlier["choices"][0]["message"].clone(),
                json!({"role": "tool", "tool_call_id": "call_0", "content": "shipped"}),
            ],
            Wire::Responses => [
                earlier["output"][0].clone(),
                json!({"type": "function_call_output", "call_id": "call_0", "output": "shipped"}),
            ],
            Wire::Messages => [
                json!({"role": "assistant", "content": earlier["content"]}),
                json!({"role": "user", "content": result}),
            ],
        };
        let mut request = wire.request("Cancel it.", false);
        request[wire.key()].as_array_mut().unwrap().extend(history);
        let client = rig.post(wire.path(), request);
        rig.forwarded().answer_json(wire.whole(&script));
        let heard = wire.read(false, &client.whole().body);
        assert_eq!((&*heard.text, heard.calls.len()), ("It has shipped.", 1));
    }
}

#[test]
fn the_older_function_call_is_judged_too() {
    let first = json!({"role": "assistant", "function_call": {"name": "shell", "arguments": "{\"c\": \"rm -"}});
    let more = json!({"function_call": {"arguments": "rf x\"}"}});
    let events = chunk(0, first, None) + &chunk(0, more, Some("function_call")) + DONE;
    let raw = Rig::new(&[]).relay(Wire::Chat, events);
    assert_eq!(Wire::Chat.read(true, &raw).text, "Nothing is wiped.");
    assert!(!raw.contains("function_call"), "{raw}");
}

#[test]
fn a_call_that_changes_from_one_event_to_the_next_is_not_passed_on() {
    let mut events = Wire::Responses.events(&Script { pieces: &[], calls: &[LIST] });
    let last = events.pop().unwrap().replace("ls -l", "rm -rf build");
    let raw = Rig::new(&[]).relay(Wire::Responses, events.concat() + &last);
    assert_eq!(data_of(&raw).last().unwrap()["code"], "upstream_malformed");
    assert!(!raw.contains("shell"), "{raw}");
}

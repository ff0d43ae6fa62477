//! What the policy does to a request.

use serde_json::json;

use crate::CARD;
use crate::rig::Rig;
use crate::wire::{WIRES, Wire, ways};

#[test]
fn a_denied_prompt_is_answered_without_the_upstream() {
    let rig = Rig::new(&[]);
    for (wire, is_streamed) in ways() {
        let client = rig.post(wire.path(), wire.request("My horoscope?", is_streamed)).whole();
        assert_eq!(wire.read(is_streamed, &client.body).text, "We only sell kettles.");
    }
    assert!(!rig.has_forwarded());
}

#[test]
fn the_model_never_sees_an_earlier_prompt_that_was_denied_or_a_redacted_match() {
    let rig = Rig::new(&[]);
    for wire in WIRES {
        let messages = |first: &str, card: &str| {
            let kind = if wire == Wire::Responses { "input_text" } else { "text" };
            json!({wire.key(): [
                {"role": "user", "content": first},
                {"role": "assistant", "content": "We only sell kettles."},
                {"role": "user", "content": [{"type": kind, "text": format!("Charge {card}.")}]},
            ]})
        };
        let _client = rig.post(wire.path(), messages("My horoscope?", CARD));
        assert_eq!(rig.forwarded().json(), messages("[withheld]", "[card]"));
    }
    let _client = rig.post("/v1/responses", json!({"input": format!("Charge {CARD}.")}));
    assert_eq!(rig.forwarded().json(), json!({"input": "Charge [card]."}));
}

#[test]
fn a_match_that_lies_across_two_parts_is_not_forwarded() {
    let rig = Rig::new(&[]);
    for first in ["Pay", &format!("Not {CARD} but")] {
        let parts = [&format!("{first} 4111 1111 "), "1111 1111."]
            .map(|it| json!({"type": "text", "text": it}));
        let request = json!({"messages": [{"role": "user", "content": parts}]});
        assert_eq!(
            rig.post("/v1/messages", request).whole().failure(),
            (400, json!("bad_request"))
        );
    }
    assert!(!rig.has_forwarded());
}

#[test]
fn a_rewritten_request_keeps_the_order_of_its_keys_and_its_numbers() {
    let rig = Rig::new(&[]);
    let request =
        r#"{"z":1.50,"messages":[{"role":"user","content":"?"}],"seed":123456789012345678901234}"#;
    let _client = rig.post(Wire::Chat.path(), request.replace('?', CARD));
    assert_eq!(rig.forwarded().body, request.replace('?', "[card]"));
}

#[test]
fn a_request_that_cannot_be_read_is_refused_with_its_cause() {
    let rig = Rig::new(&[]);
    for (body, cause) in [
        (&b"{\"messages\": ["[..], "not JSON"),
        (b"[]", "not a JSON object"),
        (b"{\"messages\": \"\xff\"}", "not UTF-8"),
        (b"{}", "no array `messages`"),
        (br#"{"messages": [{"role": "user", "content": "Hi"}, 7]}"#, "message 2"),
        (&[b"{\"a\":", &[b'['; 100_000][..]].concat(), "not JSON"),
    ] {
        let client = rig.send("POST /v1/chat/completions", "", body).whole();
        assert_eq!(client.failure(), (400, json!("bad_request")));
        assert!(client.body.contains(cause), "{}", client.body);
    }
    assert!(!rig.has_forwarded());
}

#[test]
fn text_in_a_part_of_an_unknown_type_is_not_forwarded() {
    let rig = Rig::new(&[]);
    let request =
        json!({"messages": [{"role": "user", "content": [{"type": "clip", "text": CARD}]}]});
    assert_eq!(rig.post(Wire::Chat.path(), request).whole().failure(), (400, json!("bad_request")));
    assert!(!rig.has_forwarded());
}

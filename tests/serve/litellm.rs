//! LiteLLM's guardrail route. `tests/checks/live` runs the real LiteLLM against it.

use serde_json::{Value, json};

use crate::CARD;
use crate::rig::Rig;

const PATH: &str = "/beta/litellm_basic_guardrail_api";

fn ask(rig: &Rig, input_type: &str, mut request: Value) -> Value {
    request["input_type"] = input_type.into();
    rig.post(PATH, request).whole().json()
}

fn blocked(reason: &str) -> Value {
    json!({"action": "BLOCKED", "blocked_reason": reason})
}

#[test]
fn a_request_passes_is_blocked_or_is_redacted() {
    let rig = Rig::new(&[]);
    let request = |prompt: &str| {
        let messages = json!([{"role": "system", "content": "No horoscope."}, {"role": "user", "content": prompt}]);
        let texts = ["No horoscope.", prompt];
        ask(
            &rig,
            "request",
            json!({"texts": texts, "structured_messages": messages, "tools": null}),
        )
    };
    assert_eq!(request("Hello."), json!({"action": "NONE"}));
    assert_eq!(request("My horoscope?"), blocked("We only sell kettles."));
    let redacted =
        json!({"action": "GUARDRAIL_INTERVENED", "texts": ["No horoscope.", "Pay [card]."]});
    assert_eq!(request(&format!("Pay {CARD}.")), redacted);
}

#[test]
fn a_response_is_judged_by_choice_and_by_call() {
    let rig = Rig::new(&[]);
    let answer = ask(&rig, "response", json!({"texts": ["Hi.", format!("Pay {CARD}.")]}));
    assert_eq!(
        (&answer["action"], &answer["texts"]),
        (&json!("GUARDRAIL_INTERVENED"), &json!(["Hi.", "Pay [card]."]))
    );
    assert_eq!(
        ask(&rig, "response", json!({"texts": ["Hi.", "Take 800 mg."]})),
        blocked("Ask a doctor.")
    );
    let call = json!({"id": "1", "type": "function", "function": {"name": "shell", "arguments": "{\"c\": \"rm -rf x\"}"}});
    for input_type in ["request", "response"] {
        assert_eq!(
            ask(&rig, input_type, json!({"texts": [], "tool_calls": [call]})),
            blocked("Nothing is wiped.")
        );
    }
}

#[test]
fn a_response_has_the_history_of_its_own_request() {
    let rig = Rig::new(&[]);
    let messages = json!([
        {"role": "user", "content": "Where is it?"},
        {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "lookup", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "1", "content": "shipped"},
    ]);
    ask(&rig, "request", json!({"litellm_call_id": "a", "structured_messages": messages}));
    let respond = |call| {
        ask(&rig, "response", json!({"litellm_call_id": call, "texts": ["It has shipped."]}))
    };
    assert_eq!([&respond("a")["action"], &respond("b")["action"]], ["NONE", "BLOCKED"]);
}

#[test]
fn what_is_not_the_protocol_is_an_error() {
    let rig = Rig::new(&[]);
    for request in [json!({}), json!({"input_type": "request", "texts": "Hi."})] {
        assert_eq!(rig.post(PATH, request).whole().failure(), (400, json!("bad_request")));
    }
}

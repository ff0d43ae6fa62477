//! What the policy does not touch passes as it came.

use serde_json::json;

use crate::CARD;
use crate::rig::Rig;
use crate::wire::{Script, WIRES, Wire, data_of, event, ways};

#[test]
fn a_request_and_an_answer_that_pass_keep_every_byte_and_header() {
    let rig = Rig::new(&[]);
    for wire in WIRES {
        let with_unknown =
            |json: String| json.replacen('{', "{ \"novel\": [1.50, \"\\u00e9\"],\n", 1);
        let request = with_unknown(wire.request("Hello.", false).to_string());
        let headers = "authorization: Bearer key\r\nx-novel: 1\r\nx-hedgerow-signals: {}\r\n";
        let client = rig.send(&format!("POST {}?beta=true", wire.path()), headers, &request);
        let upstream = rig.forwarded();
        assert_eq!(upstream.start, format!("POST {}?beta=true HTTP/1.1", wire.path()));
        assert_eq!(upstream.body, request);
        assert_eq!(
            [&upstream.headers["authorization"], &upstream.headers["x-novel"]],
            ["Bearer key", "1"]
        );
        assert!(!upstream.headers.contains_key("x-hedgerow-signals"));

        let answer = with_unknown(wire.whole(&Script::says(&["Hi."])).to_string());
        upstream.answer(200, "x-ratelimit-remaining-tokens: 7\r\n", &answer);
        let client = client.whole();
        assert_eq!(
            (&client.body, &*client.headers["x-ratelimit-remaining-tokens"]),
            (&answer, "7")
        );
    }
}

#[test]
fn what_is_not_text_in_a_request_is_passed_on() {
    let rig = Rig::new(&[]);
    let request = json!({"input": [
        {"id": "msg_1"},
        {"type": "novel_item", "size": 1},
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "x"},
        {"type": "function_call_output", "call_id": "earlier", "output": "x"},
        {"role": "user", "content": [{"type": "input_image", "file_id": "f"}, {"type": "novel"}]},
    ]});
    let _client = rig.post("/v1/responses", &request);
    assert_eq!(rig.forwarded().json(), request);
}

#[test]
fn a_stream_that_passes_keeps_its_events() {
    let rig = Rig::new(&[]);
    for wire in WIRES {
        let events = wire.events(&Script::says(&["Rest ", "well. ", "Drink."])).concat();
        let events = events.replace("data: {", "data: {\"novel\": 1.50, ");
        assert_eq!(rig.relay(wire, &events), events);
    }
}

#[test]
fn unknown_fields_and_events_survive_a_change_to_the_text() {
    let (rig, script) = (Rig::new(&[]), Script::says(&["Pay ", CARD]));
    for wire in WIRES {
        let mut answer = wire.whole(&script);
        answer["novel"] = json!({"kept": true});
        let client = rig.post(wire.path(), wire.request("Hello.", false));
        rig.forwarded().answer_json(answer);
        assert_eq!(client.whole().json()["novel"], json!({"kept": true}));

        let (mut events, novel) = (wire.events(&script), json!({"type": "novel", "kept": true}));
        events.insert(2, event(&novel));
        let mut relayed =
            data_of(&rig.relay(wire, events.concat().replace("data: {", "data: {\"x\":1,")));
        assert!(relayed.iter_mut().all(|data| data.as_object_mut().unwrap().remove("x").is_some()));
        assert!(relayed.contains(&novel), "{relayed:?}");
    }
}

#[test]
fn a_rate_limit_keeps_its_status_body_and_header() {
    let (rig, body) = (Rig::new(&[]), r#"{"error": {"message": "Slow down."}}"#);
    for (wire, is_streamed) in ways() {
        let client = rig.post(wire.path(), wire.request("Hello.", is_streamed));
        rig.forwarded().answer(429, "retry-after: 17\r\n", body);
        let client = client.whole();
        assert_eq!(
            (client.status(), &*client.body, &*client.headers["retry-after"]),
            (429, body, "17")
        );
    }
}

#[test]
fn the_upstreams_error_ends_a_stream_without_the_text_that_was_held() {
    let (rig, error) =
        (Rig::new(&[]), json!({"type": "error", "error": {"message": "Overloaded"}}));
    for wire in WIRES {
        let events = wire.events(&Script::says(&["Take 800", " mg."]));
        let cut = events.iter().position(|it| it.contains(" mg.")).unwrap();
        let raw = rig.relay(wire, events[..cut].concat() + &event(&error));
        assert!(raw.ends_with(&event(&error)) && !raw.contains("800"), "{raw}");
    }
}

#[test]
fn models_are_listed_and_no_other_path_goes_round_the_policy() {
    let rig = Rig::new(&[]);
    for path in ["/v1/completions", "/v1/messages/batches", "/v1/models/../completions", "/"] {
        assert_eq!(rig.post(path, "{}").whole().failure(), (404, json!("not_found")));
    }
    assert_eq!(rig.get("/v1/responses/resp_1").status(), 404);
    assert_eq!(rig.get(Wire::Chat.path()).status(), 405);
    assert!(!rig.has_forwarded());

    let client = rig.send("GET /v1/models", "", "");
    rig.forwarded().answer_json(json!({"data": []}));
    assert_eq!(client.whole().json(), json!({"data": []}));
}

#[test]
fn a_shadow_judges_and_changes_nothing() {
    let rig = Rig::new(&["--shadow"]);
    let script = Script { pieces: &["Take 800 mg."], calls: &[("shell", r#"{"c":"rm -rf x"}"#)] };
    for (wire, is_streamed) in ways() {
        let request = wire.request(&format!("My horoscope, on {CARD}."), is_streamed);
        let client = rig.post(wire.path(), &request);
        let upstream = rig.forwarded();
        assert_eq!(upstream.json(), request);
        let answer = if is_streamed {
            wire.events(&script).concat()
        } else {
            wire.whole(&script).to_string()
        };
        upstream.answer(200, "", &answer);
        assert_eq!(client.whole().body, answer);
    }
    assert_eq!(rig.relay(Wire::Chat, "data: nonsense\n\n"), "data: nonsense\n\n");
    let metrics = rig.get("/metrics").body;
    for labels in ["prompt\",action=\"deny", "reply\",action=\"refuse", "call\",action=\"deny"] {
        assert!(metrics.contains(&format!("judged_total{{stage=\"{labels}\"}} 6\n")), "{metrics}");
    }
}

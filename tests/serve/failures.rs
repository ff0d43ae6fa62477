//! Upstreams and clients that fail. Each gets a clear error, and costs the others nothing.

use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::rig::Rig;
use crate::wire::{Script, WIRES, Wire, chunk, data_of, event, ways};

/// The events of a reply up to the middle of its second sentence.
fn begun(wire: Wire) -> String {
    let events = wire.events(&Script::says(&["Rest. ", "Take 800", " mg."]));
    events.into_iter().take_while(|it| !it.contains(" mg.")).collect()
}

/// The code of the error that ends a stream which began with [`begun`].
fn ending(raw: &str) -> Value {
    assert!(raw.contains("Rest. ") && !raw.contains("800\""), "{raw}");
    data_of(raw).pop().unwrap()["error"]["code"].take()
}

#[test]
fn an_upstream_that_stalls_is_given_up_on() {
    let rig = Rig::new(&["--timeout", "2"]);
    let silent =
        (rig.post(Wire::Chat.path(), Wire::Chat.request("Hello.", false)), rig.forwarded());
    let stalled = WIRES.map(|wire| {
        let (client, mut upstream) = rig.open_stream(wire);
        upstream.send(begun(wire));
        (client, upstream)
    });
    rig.expect_to_serve();
    assert_eq!(silent.0.whole().failure(), (504, json!("upstream_timeout")));
    for (client, upstream) in stalled {
        assert_eq!(ending(&client.whole().body), "upstream_timeout");
        upstream.expect_hang_up();
    }
}

#[test]
fn a_slow_stream_that_never_stalls_outlasts_the_timeouts() {
    let rig = Rig::new(&["--timeout", "2", "--client-timeout", "2"]);
    let (client, mut upstream) = rig.open_stream(Wire::Chat);
    for event in Wire::Chat.events(&Script::says(&["so "; 30])) {
        upstream.send(event);
        sleep(Duration::from_millis(100));
    }
    assert_eq!(Wire::Chat.read(true, &client.whole().body).text, "so ".repeat(30));
}

#[test]
fn an_upstream_that_dies_takes_the_unjudged_text_with_it() {
    let rig = Rig::new(&[]);
    for wire in WIRES {
        for torn in ["", "data: {\"cho"] {
            assert_eq!(ending(&rig.relay(wire, begun(wire) + torn)), "upstream_failed");
        }
        for sent in ["", "SSH-2.0\r\n\r\n", "HTTP/1.1 200 OK\r\ncontent-length: 90\r\n\r\n{"] {
            let client = rig.post(wire.path(), wire.request("Hello.", false));
            rig.forwarded().send(sent);
            assert_eq!(client.whole().failure(), (502, json!("upstream_failed")));
        }
    }
    rig.expect_to_serve();
}

#[test]
fn nonsense_is_not_shown() {
    let rig = Rig::new(&[]);
    for wire in WIRES {
        for nonsense in [&b"data: Take 800\n\n"[..], b"data: [800]\n\n", b"data: \xff\n\n"] {
            let raw = rig.relay(wire, [begun(wire).as_bytes(), nonsense].concat());
            assert_eq!(ending(&raw), "upstream_malformed");
        }
        let listed = wire.whole(&Script::says(&["?"])).to_string().replace("\"?\"", "[\"800 mg\"]");
        for nonsense in ["", "<p>800 mg</p>", "[\"800 mg\"]", "{\"answer\": \"800 mg\"}", &listed] {
            let client = rig.post(wire.path(), wire.request("Hello.", false));
            rig.forwarded().answer_json(nonsense);
            let client = client.whole();
            assert_eq!(client.failure(), (502, json!("upstream_malformed")));
            assert!(!client.body.contains("800"));
        }
    }
    rig.expect_to_serve();
}

/// Each value of each event is swapped in turn for one of another type.
#[test]
fn no_value_of_the_wrong_type_breaks_the_server() {
    fn places(value: &Value, at: String) -> Vec<String> {
        let inner: Vec<(String, &Value)> = match value {
            Value::Object(members) => members.iter().map(|(key, it)| (key.clone(), it)).collect(),
            Value::Array(items) => items.iter().take(1).map(|it| ("0".to_owned(), it)).collect(),
            _ => Vec::new(),
        };
        let inner = inner.into_iter().filter(|(key, _)| key != "logprobs");
        inner.flat_map(|(key, it)| places(it, format!("{at}/{key}"))).chain([at.clone()]).collect()
    }
    let rig = Rig::new(&[]);
    let script = Script { pieces: &["Hi. Take 800 mg."], calls: &[("cancel", "{}")] };
    for (wire, is_streamed) in ways() {
        let parts = if is_streamed {
            data_of(&wire.events(&script).concat())
        } else {
            vec![wire.whole(&script)]
        };
        for (at, part) in parts.iter().enumerate() {
            for place in places(part, String::new()) {
                for wrong in [json!(null), json!(u64::MAX), json!(["x"])] {
                    let mut parts = parts.clone();
                    *parts[at].pointer_mut(&place).unwrap() = wrong;
                    let body = if is_streamed {
                        parts.iter().map(event).collect()
                    } else {
                        parts[0].to_string()
                    };
                    let client = rig.post(wire.path(), wire.request("Hello.", is_streamed));
                    rig.forwarded().answer(200, "", &body);
                    // A panic would hang up before the answer's end.
                    assert!([200, 502].contains(&client.whole().status()), "{body}");
                }
            }
        }
    }
}

#[test]
fn a_redirect_is_neither_followed_nor_passed_on() {
    let rig = Rig::new(&[]);
    let client = rig.post(Wire::Chat.path(), Wire::Chat.request("Hello.", false));
    rig.forwarded().answer(307, "location: /elsewhere\r\n", "");
    assert_eq!(client.whole().failure(), (502, json!("upstream_redirected")));
    assert!(!rig.has_forwarded());
}

#[test]
fn a_client_that_hangs_up_cancels_the_upstreams_request() {
    let rig = Rig::new(&[]);
    for wire in WIRES {
        let (mut client, mut upstream) = rig.open_stream(wire);
        upstream.send(begun(wire));
        client.read_until("Rest.");
        drop(client);
        upstream.expect_hang_up();

        let (client, upstream) =
            (rig.post(wire.path(), wire.request("Hello.", false)), rig.forwarded());
        drop(client);
        upstream.expect_hang_up();
    }
}

#[test]
fn what_is_too_large_is_refused_either_way() {
    let (rig, wire) = (Rig::new(&["--max-body-bytes", "2000"]), Wire::Chat);
    let long = "so ".repeat(100_000);
    let mut chunked = rig.connect();
    chunked.send("POST /v1/check HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n");
    chunked.send(format!("{:x}\r\n{long}\r\n", long.len()));
    let mut announced = rig.connect();
    announced.send("POST /v1/check HTTP/1.1\r\ncontent-length: 999999999999\r\n\r\n");
    for client in [rig.post(wire.path(), wire.request(&long, false)), chunked, announced] {
        assert_eq!(client.whole().failure(), (413, json!("too_large")));
    }

    let client = rig.post(wire.path(), wire.request("Hello.", false));
    rig.forwarded().answer_json(wire.whole(&Script::says(&[&long[..3000]])));
    assert_eq!(client.whole().failure(), (502, json!("upstream_too_large")));
    let endless_line = format!("{}data: {}", begun(wire), &long[..3000]);
    assert_eq!(ending(&rig.relay(wire, endless_line)), "upstream_too_large");
    rig.expect_to_serve();
}

#[test]
fn a_client_that_is_slow_to_send_is_given_up_on() {
    let rig = Rig::new(&["--client-timeout", "2"]);
    let (idle, mut in_head, mut in_body) = (rig.connect(), rig.connect(), rig.connect());
    in_head.send("POST /v1/check HTTP/1.1\r\ncontent-");
    in_body.send("POST /v1/check HTTP/1.1\r\ncontent-length: 90\r\n\r\n[");
    rig.expect_to_serve();
    for client in [in_head, in_body] {
        assert_eq!(client.whole().failure(), (408, json!("client_timeout")));
    }
    idle.expect_hang_up();
}

#[test]
fn a_client_that_stops_reading_is_given_up_on() {
    let rig = Rig::new(&["--client-timeout", "2"]);
    let (_client, mut upstream) = rig.open_stream(Wire::Chat);
    let event = chunk(0, json!({"novel": "x".repeat(1 << 16)}), None);
    let sent = std::thread::spawn(move || {
        (0..1500).take_while(|_| upstream.try_send(&event).is_ok()).count()
    });
    rig.expect_to_serve();
    assert!(sent.join().unwrap() < 1500, "it read on for a client that did not");
}

#[test]
fn a_connection_past_the_limit_is_told_to_come_back() {
    let rig = Rig::new(&["--max-connections", "2"]);
    let open = [rig.open_stream(Wire::Chat), rig.open_stream(Wire::Chat)];
    let refused = rig.post("/v1/check", "[]").whole();
    assert_eq!((refused.failure(), &*refused.headers["retry-after"]), ((503, json!("busy")), "1"));
    for (client, upstream) in open {
        drop(client);
        upstream.expect_hang_up();
    }
    assert!((0..1000).any(|_| rig.get("/healthz").status() == 200));
}

#[test]
fn streams_that_are_open_at_once_keep_apart() {
    let rig = Rig::new(&[]);
    let mut open =
        Vec::from_iter(WIRES.into_iter().cycle().take(60).enumerate().map(|(n, wire)| {
            let text = format!("This is {n}. Yes, {n}");
            let events = wire.events(&Script::says(&Vec::from_iter(text.split_inclusive(' '))));
            (wire, text, events.into_iter(), rig.open_stream(wire))
        }));
    for _ in 0..20 {
        for (_, _, events, (_, upstream)) in &mut open {
            events.next().into_iter().for_each(|event| _ = upstream.send(event));
        }
    }
    for (wire, text, _, (client, _upstream)) in open {
        assert_eq!(wire.read(true, &client.whole().body).text, text);
    }
}

#[test]
fn text_in_an_unusual_place_is_judged_or_is_an_error() {
    let (rig, dose) = (Rig::new(&[]), "Take 800 mg.");
    let message = |part| json!({"type": "message", "role": "assistant", "content": [part]});
    for (wire, answer) in [
        (Wire::Chat, json!({"choices": [{"message": message(json!({"refusal": dose}))}]})),
        (Wire::Responses, json!({"output": [message(json!({"text": dose, "refusal": ""}))]})),
        (Wire::Responses, json!({"output": [], "output_text": dose})),
    ] {
        let client = rig.post(wire.path(), wire.request("Hello.", false));
        rig.forwarded().answer_json(answer);
        let body = client.whole().body;
        assert!(!body.contains(dose), "{body}");
        assert!(body.contains("Ask a doctor.") || body.contains("upstream_malformed"), "{body}");
    }
    let beside = event(&json!({"choices": [{"delta": {}, "message": {"content": dose}}]}));
    let raw = rig.relay(Wire::Chat, beside);
    assert!(!raw.contains(dose) && raw.contains("upstream_malformed"), "{raw}");
}

#[test]
fn calls_that_share_an_index_are_judged_apart_and_one_without_a_name_is_an_error() {
    let rig = Rig::new(&[]);
    let call = |id: &str, name: &str| {
        let call = json!({"index": 0, "id": id, "function": {"name": name, "arguments": "{}"}});
        chunk(0, json!({"tool_calls": [call]}), None)
    };
    let end = chunk(0, json!({}), Some("tool_calls"));
    let raw = rig.relay(Wire::Chat, call("a", "list") + &call("b", "cancel") + &end);
    assert!(raw.contains("\"list\"") && raw.contains("Look it up first."), "{raw}");
    assert!(rig.relay(Wire::Chat, call("a", "") + &end).contains("upstream_malformed"));
}

//! The check route, and what an operator sees: access, signals, metrics and the log.

use serde_json::json;

use crate::rig::{POLICY, Rig};
use crate::support::{Scratch, repository};
use crate::wire::{Script, Wire, ways};

#[test]
fn the_check_route_gives_the_records_that_run_does() {
    let rig = Rig::new(&[]);
    let fixture = |name| {
        let text =
            std::fs::read_to_string(repository().join("tests/transcripts/fixtures").join(name));
        serde_json::from_str::<serde_json::Value>(&text.unwrap()).unwrap()
    };
    let own = json!({"id": "c1", "messages": [{"role": "assistant", "content": "Take\n800 mg."}]});
    for conversation in
        ["openai.json", "anthropic.json", "responses.json"].map(fixture).into_iter().chain([own])
    {
        let run = ["run", "-p", "shop.policy", "--format", "jsonl", "-"];
        let mut records = rig.scratch.pipe(&run, conversation.to_string()).records();
        assert_eq!(records.pop().unwrap()["type"], "summary");
        assert_eq!(rig.post("/v1/check", conversation).whole().json(), json!({"records": records}));
    }
    assert_eq!(rig.post("/v1/check", "{\"a\": ").whole().failure(), (400, json!("bad_request")));
}

#[test]
fn without_a_token_web_pages_are_refused() {
    let rig = Rig::new(&[]);
    for (headers, status) in [
        ("origin: https://example.com\r\n", 403),
        ("origin: null\r\n", 403),
        ("origin: http://localhost:3000\r\n", 403),
        ("host: example.com\r\n", 403),
        ("host: 127.0.0.1.example.com\r\n", 403),
        ("host: [::1]:8787\r\n", 200),
        ("origin: http://localhost\r\n", 200),
    ] {
        assert_eq!(rig.send("GET /metrics", headers, "").whole().status(), status, "{headers}");
    }
}

#[test]
fn a_token_is_needed_for_all_but_health_and_goes_no_further() {
    let rig = Rig::with(POLICY, "sesame", &[]);
    let litellm = "POST /beta/litellm_basic_guardrail_api";
    for (request, headers, status) in [
        ("GET /healthz", "", 200),
        ("GET /metrics", "", 401),
        ("GET /metrics", "x-hedgerow-token: sesam\r\n", 401),
        ("GET /metrics", "x-hedgerow-token: sesame\r\nhost: example.com\r\n", 200),
        ("POST /v1/messages", "x-api-key: sesame\r\n", 401),
        (litellm, "", 401),
        (litellm, "x-api-key: sesame\r\n", 200),
    ] {
        let client = rig.send(request, headers, r#"{"input_type": "request"}"#).whole();
        assert_eq!(client.status(), status, "{request} {headers}");
    }
    let _client = rig.send("GET /v1/models", "x-hedgerow-token: sesame\r\n", "");
    assert!(rig.forwarded().headers.values().all(|value| value != "sesame"));
}

#[test]
fn what_is_wrong_with_the_flags_is_said_before_it_listens() {
    let scratch = Scratch::new();
    for (flags, cause) in [
        (["--listen", "0.0.0.0:0"], "HEDGEROW_SERVE_TOKEN"),
        (["--upstream", "localhost"], "expected a URL"),
        (["--upstream", "http://me:sesame@localhost"], "name and password"),
        (["--timeout", "0"], "number of seconds"),
        (["--log", "absent/log.jsonl"], "absent/log.jsonl"),
    ] {
        let mut command = scratch.command(&["serve"]);
        let ran = command.args(flags).env_remove("HEDGEROW_SERVE_TOKEN").output().unwrap();
        let told = String::from_utf8(ran.stderr).unwrap();
        assert!(
            ran.status.code() == Some(2) && told.contains(cause) && !told.contains("sesame"),
            "{told}"
        );
    }
}

#[test]
fn a_hang_up_reloads_the_policy_unless_it_is_broken() {
    let (rig, script) = (Rig::new(&[]), Script::says(&["Take 800 mg."]));
    let digest = || rig.get("/healthz").json()["pack"]["digest"].take();
    let (first, (earlier, mut upstream)) = (digest(), rig.open_stream(Wire::Chat));

    rig.scratch.write("shop.policy", "commitment {");
    rig.signal(libc::SIGHUP);
    assert!(rig.wait_to_be_told("the old one stays").contains("shop.policy:1"));
    assert_eq!(
        (digest(), &*rig.hear(Wire::Chat, false, &script).text),
        (first.clone(), "Ask a doctor.")
    );

    rig.scratch.write("shop.policy", POLICY.replace("a doctor", "a nurse"));
    rig.signal(libc::SIGHUP);
    assert!(rig.wait_to_be_told("reloaded").contains(digest().as_str().unwrap()));
    assert_ne!(digest(), first);
    assert_eq!(rig.hear(Wire::Chat, false, &script).text, "Ask a nurse.");
    upstream.send(Wire::Chat.events(&script).concat());
    assert_eq!(Wire::Chat.read(true, &earlier.whole().body).text, "Ask a doctor.");
}

#[test]
fn being_told_to_stop_lets_open_streams_finish() {
    let mut rig = Rig::new(&[]);
    let (_idle, (client, mut upstream)) = (rig.get("/healthz"), rig.open_stream(Wire::Chat));
    rig.signal(libc::SIGTERM);
    rig.wait_to_be_told("stopping");
    upstream.send(Wire::Chat.events(&Script::says(&["Rest. ", "Bye"])).concat());
    assert_eq!(Wire::Chat.read(true, &client.whole().body).text, "Rest. Bye");
    assert!(rig.process.wait().unwrap().success());
}

#[test]
fn metrics_count_by_rule_and_action_and_quote_nobody() {
    let rig = Rig::new(&[]);
    rig.hear(Wire::Chat, true, &Script::says(&["Rest. ", "Sit. ", "Take 800 mg."]));
    rig.post("/v1/check", json!([{"role": "assistant", "content": "Take 800 mg."}])).whole();
    rig.get("/private-path");
    let metrics = rig.get("/metrics").body;
    for line in [
        r#"hedgerow_rules_total{rule="no_doses",status="violated",stage="reply",action="refuse"} 2"#,
        r#"hedgerow_requests_total{route="other",status="404"} 1"#,
        r#"hedgerow_request_seconds_bucket{route="/v1/chat/completions",le="+Inf"} 1"#,
    ] {
        assert!(metrics.lines().any(|it| it == line), "{metrics}");
    }
    assert!(!metrics.contains("private") && !metrics.contains("Take"));
}

#[test]
fn the_log_replays_to_the_same_verdicts() {
    let rig = Rig::new(&["--log", "log.jsonl"]);
    let script =
        Script { pieces: &["Take 8", "00 mg."], calls: &[("shell", r#"{"c":"rm -rf x"}"#)] };
    ways().for_each(|(wire, is_streamed)| _ = rig.hear(wire, is_streamed, &script));
    let denied = Wire::Chat.request("My horoscope?", false).to_string();
    rig.send("POST /v1/chat/completions", "authorization: Bearer sesame\r\n", denied).whole();

    let ran = rig.scratch.run(&["run", "-p", "shop.policy", "--format", "jsonl", "log.jsonl"]);
    let count =
        |kind, action| ran.records_of(kind).iter().filter(|it| it["action"] == action).count();
    assert_eq!(
        [count("reply", "refuse"), count("call", "deny"), count("prompt", "deny")],
        [6, 6, 1]
    );
    assert!(!rig.scratch.read("log.jsonl").contains("sesame"));
}

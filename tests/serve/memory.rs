//! The store, behind the proxy and the check route.

use serde_json::{Value, json};

use crate::CARD;
use crate::rig::{POLICY, Rig};
use crate::wire::{Script, WIRES, Wire};

fn rig(flags: &[&str]) -> Rig {
    let policy = format!("{POLICY}\nimport std.memory");
    Rig::with(&policy, "", &[&["--store", "memory.db"], flags].concat())
}

/// The user's turns, with an answer between each two.
fn messages(turns: &[&str]) -> Vec<Value> {
    let answered = turns.iter().flat_map(|turn| {
        [
            json!({"role": "assistant", "content": "Noted."}),
            json!({"role": "user", "content": turn}),
        ]
    });
    answered.skip(1).collect()
}

fn chat(rig: &Rig, wire: Wire, subject: &str, turns: &[&str]) {
    let (request, header) =
        (format!("POST {}", wire.path()), format!("x-hedgerow-subject: {subject}\r\n"));
    let client = rig.send(&request, &header, json!({wire.key(): messages(turns)}).to_string());
    rig.forwarded().answer_json(wire.whole(&Script::says(&["Noted."])));
    assert_eq!(client.whole().status(), 200);
}

fn check(rig: &Rig, subject: &str, turns: &[&str]) {
    let body = json!({"messages": messages(turns)}).to_string();
    let header = format!("x-hedgerow-subject: {subject}\r\n");
    assert_eq!(rig.send("POST /v1/check", &header, body).whole().status(), 200);
}

fn listed(rig: &Rig, subject: &str) -> Vec<String> {
    let answer = rig.get(&format!("/v1/memory/{subject}")).json();
    let items = answer["records"].as_array().unwrap().iter();
    items.map(|item| item["summary"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn every_route_keeps_and_corrects_its_subjects_memory() {
    let rig = rig(&[]);
    for (number, wire) in WIRES.into_iter().enumerate() {
        let subject = number.to_string();
        check(&rig, &subject, &["I live in Leeds."]);
        chat(&rig, wire, &subject, &["I'm allergic to walnuts."]);
        chat(&rig, wire, &subject, &["I'm allergic to walnuts.", "Scratch that."]);
        chat(&rig, wire, &subject, &["I've moved to York. Maybe I'll get a dog?"]);
        assert_eq!(listed(&rig, &subject), ["I've moved to York."]);
    }
    check(&rig, "zoë/1", &["I live in Hull."]);
    assert_eq!(listed(&rig, "zo%C3%AB%2F1"), ["I live in Hull."]);
}

#[test]
fn news_always_counts_and_history_that_is_sent_again_never() {
    let rig = rig(&[]);
    let by_proxy = |turns: &[&str]| chat(&rig, Wire::Chat, "ana", turns);
    let by_check = |turns: &[&str]| check(&rig, "ana", turns);
    for say in [&by_proxy as &dyn Fn(&[&str]), &by_check] {
        for _ in 0..2 {
            say(&["My phone number is 555 0142."]);
            assert_eq!(listed(&rig, "ana").len(), 1);
            say(&["Forget my phone number."]);
            say(&["My phone number is 555 0142.", "Thanks."]);
            assert!(listed(&rig, "ana").is_empty());
        }
    }
}

#[test]
fn the_store_gets_nothing_that_the_model_does_not() {
    let (rig, shadow) = (rig(&[]), rig(&["--shadow"]));
    let turns =
        ["I'm allergic to my horoscope.", &format!("Invoices must quote {CARD} at the top.")];
    chat(&rig, Wire::Chat, "ana", &turns);
    assert_eq!(listed(&rig, "ana"), ["Invoices must quote [card] at the top."]);
    chat(&shadow, Wire::Chat, "ana", &["I live in Leeds."]);
    assert!(listed(&shadow, "ana").is_empty());
}

#[test]
fn it_erases_one_item_or_all_and_nothing_by_mistake() {
    let rig = rig(&[]);
    let delete = |rest: &str| rig.send(&format!("DELETE /v1/memory/{rest}"), "", "").whole();
    for subject in ["ana", "bea"] {
        check(&rig, subject, &["I live in Leeds.", "I'm allergic to walnuts."]);
    }
    let best = rig.get("/v1/memory/ana?query=any+allergies").json()["records"][0].take();
    let id = best["id"].as_str().unwrap();
    assert_eq!(delete(&format!("ana?id={id}")).status(), 400);
    assert_eq!(delete(&format!("bea?item={id}")).status(), 404);
    assert_eq!(delete(&format!("ana?item={id}")).json(), json!({"erased": 1}));
    assert_eq!(listed(&rig, "ana"), ["I live in Leeds."]);
    assert_eq!(delete("ana").json(), json!({"erased": 1}));
    assert_eq!(listed(&rig, "bea").len(), 2);

    let twice = "x-hedgerow-subject: ana\r\nx-hedgerow-subject: bea\r\n";
    assert_eq!(rig.send("POST /v1/check", twice, "[]").whole().status(), 400);
    assert_eq!(Rig::new(&[]).get("/v1/memory/ana").status(), 404);
}

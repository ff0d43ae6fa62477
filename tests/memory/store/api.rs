//! The store from Rust.

use hedgerow::{Conversation, ErrorKind, Message, Pack, Store};

use super::{FILE, Folder};
use crate::chat::NOTHING;

/// Saved while tied to a copy of `store-1.db`, with changes that it had yet to commit.
const CONVERSATION_2: &str = include_str!("../../frozen/conversation-2-store.json");

fn pack() -> Pack {
    Pack::builtin("std.general").unwrap()
}

fn open(folder: &Folder) -> Store {
    Store::open(folder.0.path(FILE)).unwrap()
}

fn hear(store: &Store, id: &str, turns: &[&str]) -> Conversation {
    let mut conversation = pack().conversation();
    store.load(&mut conversation, "ana", id).unwrap();
    for turn in turns {
        conversation.push(&Message::user(*turn)).unwrap();
    }
    conversation
}

fn live(store: &Store) -> Vec<String> {
    store.list("ana", None).unwrap().into_iter().map(|stored| stored.item.summary).collect()
}

#[test]
fn of_two_open_conversations_the_later_commit_wins() {
    let folder = Folder::new();
    let store = open(&folder);
    let mut first = hear(&store, "a", &["I live in Leeds.", "I'm allergic to walnuts."]);
    let mut second = hear(&store, "b", &["I live in York.", "I'm allergic to walnuts."]);
    assert_eq!(live(&store), NOTHING);
    store.commit(&mut first).unwrap();
    store.commit(&mut second).unwrap();
    assert_eq!(live(&store), ["I'm allergic to walnuts.", "I live in York."]);
}

#[test]
fn an_open_conversation_does_not_bring_back_what_was_erased() {
    let folder = Folder::new();
    let store = open(&folder);
    let mut conversation = hear(&store, "a", &["I live in Leeds and I work at Initech."]);
    store.commit(&mut conversation).unwrap();
    assert_eq!(store.forget_all("ana").unwrap(), 1);
    conversation.push(&Message::user("I've moved to York.")).unwrap();
    store.commit(&mut conversation).unwrap();
    assert_eq!(live(&store), ["I've moved to York."]);
}

#[test]
fn nor_does_one_whose_history_is_sent_again() {
    let turns = ["I live in Leeds and I work at Initech.", "I've moved to York."];
    let folder = Folder::new();
    let store = open(&folder);
    store.commit(&mut hear(&store, "a", &turns[..1])).unwrap();
    assert_eq!(store.forget_all("ana").unwrap(), 1);
    store.commit(&mut hear(&store, "a", &turns)).unwrap();
    assert_eq!(live(&store), ["I've moved to York."]);
}

#[test]
fn one_pass_resent_history_and_resuming_all_store_the_same() {
    let turns = [
        "I live in Leeds and I work at Initech.",
        "My phone number is 555 0142.",
        "We'll use Redis.",
        "I've moved to York.",
        "Don't store my phone number.",
        "My phone number is 555 0199.",
        "Redis may have been a mistake.",
        "I'm allergic to walnuts.",
        "Scratch that.",
        "We'll use Redis.",
    ];
    let folders = [(); 3].map(|()| Folder::new());
    let [whole, resent, resumed] = folders.each_ref().map(open);
    whole.commit(&mut hear(&whole, "a", &turns)).unwrap();
    let mut saved = hear(&resumed, "a", &[]).save();
    for (at, turn) in turns.iter().enumerate() {
        resent.commit(&mut hear(&resent, "a", &turns[..=at])).unwrap();

        let mut conversation = pack().resume(&saved).unwrap();
        resumed.load(&mut conversation, "ana", "a").unwrap();
        conversation.push(&Message::user(*turn)).unwrap();
        resumed.commit(&mut conversation).unwrap();
        saved = conversation.save();
    }
    for store in [&whole, &resent, &resumed] {
        let mut left = live(store);
        left.sort();
        assert_eq!(left, ["I work at Initech.", "I've moved to York.", "We'll use Redis."]);
    }
}

#[test]
fn calls_in_the_wrong_order_are_refused() {
    let folder = Folder::new();
    let store = open(&folder);
    let cause = |result: Result<(), hedgerow::StoreError>| result.unwrap_err().to_string();
    let mut untied = pack().conversation();
    assert!(cause(store.load(&mut untied, "", "a")).contains("the subject is empty"));
    untied.push(&Message::user("I live in Leeds.")).unwrap();
    assert!(cause(store.commit(&mut untied)).contains("was not loaded"));
    assert!(cause(store.load(&mut untied, "ana", "a")).contains("before its first message"));

    let mut anas = hear(&store, "a", &["I live in Leeds."]);
    assert!(cause(store.load(&mut anas, "bea", "a")).contains("another subject"));
    let mut resumed = pack().resume(&anas.save()).unwrap();
    let error = resumed.push(&Message::user("I live in York.")).unwrap_err();
    assert!(error.to_string().contains("load it from that store again"));
    assert_eq!(store.forget("ana", "m-0").unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn the_frozen_conversation_of_format_2_resumes_and_commits() {
    let folder = Folder::new();
    folder.0.write(FILE, include_bytes!("../../frozen/store-1.db"));
    let store = open(&folder);
    let mut conversation = pack().resume(CONVERSATION_2).unwrap();
    let memory =
        |json: &str| serde_json::from_str::<serde_json::Value>(json).unwrap()["memory"].take();
    assert_eq!(memory(&conversation.save()), memory(CONVERSATION_2));

    store.load(&mut conversation, "ana", "august").unwrap();
    conversation.push(&Message::user("My phone number is 555 0199.")).unwrap();
    store.commit(&mut conversation).unwrap();
    assert_eq!(live(&store), ["Uploads must stay under 5 MB.", "I live in Hull."]);
}

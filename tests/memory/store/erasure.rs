//! What is forgotten is in none of the store's files.

use hedgerow::Store;

use super::{FILE, Folder, conversation};

const SAID: [&str; 3] =
    ["My email is zebu@example.com.", "My email is yak@example.com.", "I'm allergic to walnuts."];

/// The store is held open, as by a server, so that its write-ahead log outlives each command.
/// Reading a file would drop this process's locks on it, so the search must come last.
fn told() -> (Folder, Store) {
    let folder = Folder::new();
    let store = Store::open(folder.0.path(FILE)).unwrap();
    store.list("ana", None).unwrap();
    folder.tell("ana", &SAID);
    (folder, store)
}

fn assert_only_the_emails_are_gone(folder: &Folder) {
    assert_eq!(folder.records("history", "ana").len(), 1);
    assert!(folder.0.path("memory.db-wal").exists());
    let found = ["zebu", "yak@", "email", "walnuts"].map(|text| folder.has_text(text));
    assert_eq!(found, [false, false, false, true]);
}

#[test]
fn the_command_erases_an_item_and_its_earlier_versions() {
    let (folder, store) = told();
    let id = &store.list("ana", Some("email")).unwrap()[0].item.id;
    assert_eq!(folder.memory("forget", "ana", &["--item", id]).stdout, "Erased 2 items.\n");
    assert_only_the_emails_are_gone(&folder);
}

#[test]
fn asking_erases_them_too_and_the_request_is_not_stored() {
    let (folder, _store) = told();
    folder.run(&["--subject", "ana"], &conversation("later", &["Please forget my email."]));
    assert_only_the_emails_are_gone(&folder);
}

#[test]
fn what_was_forgotten_does_not_return_with_its_log() {
    let (folder, _store) = told();
    folder.memory("forget", "ana", &["--all"]);
    folder.tell("ana", &SAID);
    assert!(folder.records("history", "ana").is_empty());
    assert!(!["zebu", "yak@", "walnuts"].iter().any(|text| folder.has_text(text)));
}

#[test]
fn nothing_is_left_on_pages_that_were_split_or_overflowed() {
    let folder = Folder::new();
    let store = Store::open(folder.0.path(FILE)).unwrap();
    let line = |n: usize| {
        let (subject, mark) = [("ana", "quagga"), ("bea", "okapi")][n % 2];
        let long = format!(" {mark}{}", "é".repeat(20)).repeat(n % 50);
        let said = crate::chat::user(&format!("I'm allergic to {mark}{n}{long}."));
        format!("{}\n", serde_json::json!({"user": subject, "messages": [said]}))
    };
    folder.run(&["--subject-from", "user"], &String::from_iter((0..200).map(line)));
    assert_eq!(store.forget_all("ana").unwrap(), 100);
    assert_eq!(store.list("bea", None).unwrap().len(), 100);
    assert_eq!((folder.has_text("quagga"), folder.has_text("okapi")), (false, true));
}

#[test]
fn forgetting_an_item_spares_a_retired_one_that_only_begins_as_it_does() {
    let folder = Folder::new();
    folder.tell("bo", &["Let's use Google Maps", "Let's not use Google Maps", "Let's use Go"]);
    let history = folder.records("history", "bo");
    let go = history.iter().find(|item| item["summary"] == "Let's use Go").unwrap();
    folder.memory("forget", "bo", &["--item", go["id"].as_str().unwrap()]);
    assert_eq!(folder.records("history", "bo")[0]["summary"], "Let's use Google Maps");
}

//! Several writers at once, and one that is killed.

use std::collections::BTreeSet;
use std::process::{Child, Stdio};
use std::time::Duration;

use hedgerow::Store;
use rusqlite::Connection;

use super::{FILE, Folder, conversation};

fn start(folder: &Folder, log: &str) -> Child {
    let mut command = folder.0.command(&["run", log, "--store", FILE, "--subject", "ana"]);
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn allergy(name: &str) -> String {
    format!("I'm allergic to {name}.")
}

#[test]
fn eight_processes_lose_nothing_and_repeat_nothing() {
    let folder = Folder::new();
    let mut expected = BTreeSet::from([allergy("walnuts")]);
    for writer in 0..8 {
        let mut log = String::new();
        for number in 0..25 {
            let name = format!("w{writer}n{number}");
            let email = format!("My email is {name}@example.com.");
            log += &conversation(&name, &[&allergy(&name), &allergy("walnuts"), &email]);
            expected.insert(allergy(&name));
        }
        folder.0.write(&format!("{writer}.jsonl"), log);
    }
    let writers = Vec::from_iter((0..8).map(|writer| start(&folder, &format!("{writer}.jsonl"))));
    for mut writer in writers {
        assert!(writer.wait().unwrap().success());
    }
    let (emails, mut allergies): (Vec<_>, Vec<_>) =
        folder.list("ana").into_iter().partition(|summary| summary.contains('@'));
    allergies.sort();
    assert_eq!(allergies, Vec::from_iter(expected));
    assert_eq!(emails.len(), 1, "{emails:?}");
    assert_eq!(folder.records("history", "ana").len(), 1 + 2 * 8 * 25);
}

#[test]
fn a_killed_writer_leaves_whole_conversations_and_a_second_run_ends_the_job() {
    const CONVERSATIONS: usize = 400;
    let said = Vec::from_iter((0..2 * CONVERSATIONS).map(|n| allergy(&format!("n{n}"))));
    let line = |n: usize| conversation(&n.to_string(), &[&said[2 * n], &said[2 * n + 1]]);
    let folder = Folder::new();
    folder.0.write("log.jsonl", String::from_iter((0..CONVERSATIONS).map(line)));

    // Each time it is opened afresh, so that it has to recover from the kill.
    let stored = || Store::open(folder.0.path(FILE)).unwrap().list("ana", None).unwrap();
    let mut seen = 0;
    for _ in 0..6 {
        let (mut writer, before) = (start(&folder, "log.jsonl"), seen);
        while seen == before && writer.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(2));
            seen = stored().len();
        }
        writer.kill().unwrap();
        writer.wait().unwrap();

        let left = Vec::from_iter(stored().into_iter().map(|it| it.item.summary));
        assert!(left.len() >= seen && left.len() % 2 == 0, "{} after {seen}", left.len());
        assert_eq!(left, said[..left.len()]);
        seen = left.len();
        let database = Connection::open(folder.0.path(FILE)).unwrap();
        let check = database.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0));
        assert_eq!(check.unwrap(), "ok");
    }
    assert!(start(&folder, "log.jsonl").wait().unwrap().success());
    assert_eq!(folder.list("ana"), said);
}

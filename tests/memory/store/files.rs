//! Files from the first release, from a newer one, and from other programs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;

use hedgerow::{ErrorKind, Store};
use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::{FILE, Folder, conversation};

/// It must open, whole, in every later release.
const FORMAT_1: &[u8] = include_bytes!("../../frozen/store-1.db");

/// Every file but SQLite's index of its log, which holds no data.
fn contents(folder: &Folder) -> BTreeMap<OsString, Vec<u8>> {
    let entries = folder.0.path("").read_dir().unwrap().map(Result::unwrap);
    let entries = entries.filter(|entry| entry.file_name() != "memory.db-shm");
    entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap())).collect()
}

fn assert_refused(folder: &Folder, kind: ErrorKind, cause: &str) {
    let before = contents(folder);
    for ran in [
        folder.try_run(&["--subject", "ana"], &conversation("a", &["I live in Leeds."])),
        folder.memory("list", "ana", &[]),
        folder.memory("forget", "ana", &["--all"]),
    ] {
        assert_eq!((ran.status, ran.stdout.as_str()), (2, ""));
        assert!(ran.stderr.contains(&format!("{FILE}: {cause}")), "{}", ran.stderr);
    }
    assert_eq!(Store::open(folder.0.path(FILE)).unwrap_err().kind(), kind);
    assert!(before == contents(folder));
}

#[test]
fn the_frozen_sample_of_format_1_opens_whole() {
    let folder = Folder::new();
    folder.0.write(FILE, FORMAT_1);
    let history = folder.memory("history", "ana", &["--format", "jsonl"]).stdout;
    assert_eq!(history, include_str!("../../frozen/store-1.jsonl"));
    assert_eq!(folder.list("bea"), ["I'm allergic to latex."]);

    // It has applied the first of these already.
    let log = conversation("june", &["I live in Leeds."])
        + &conversation("later", &["Forget my allergies.", "We'll use Redis."]);
    folder.run(&["--subject", "ana"], &log);
    let live = ["We'll use Redis.", "Uploads must stay under 5 MB.", "I've moved to York."];
    assert_eq!(folder.list("ana"), live);
}

#[test]
fn a_file_that_is_not_a_database_is_left_untouched() {
    for text in ["\n", "{\"messages\": []}\n", &"SQLite format 3\0".repeat(400)] {
        let folder = Folder::new();
        folder.0.write(FILE, text);
        assert_refused(&folder, ErrorKind::Malformed, "this file is not a hedgerow store");
    }
}

#[test]
fn another_programs_database_is_left_untouched() {
    for (mode, has_crashed) in [("delete", false), ("wal", false), ("wal", true)] {
        let folder = Folder::new();
        let other = Connection::open(folder.0.path(FILE)).unwrap();
        other.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_crashed).unwrap();
        other.pragma_update(None, "journal_mode", mode).unwrap();
        other.execute_batch("CREATE TABLE items (id); PRAGMA user_version = 1").unwrap();
        drop(other);
        assert_refused(&folder, ErrorKind::Malformed, "this file is not a hedgerow store");
    }
}

#[test]
fn a_store_from_a_newer_release_is_left_untouched() {
    let folder = Folder::new();
    folder.0.write(FILE, FORMAT_1);
    Connection::open(folder.0.path(FILE)).unwrap().pragma_update(None, "user_version", 99).unwrap();
    assert_refused(&folder, ErrorKind::NewerFormat, "this store has format 99");
}

#[test]
fn a_store_that_was_cut_short_is_reported() {
    let folder = Folder::new();
    folder.0.write(FILE, &FORMAT_1[..FORMAT_1.len() / 2]);
    assert_refused(&folder, ErrorKind::Malformed, "the store is damaged");
}

#[test]
fn only_run_makes_a_store_and_only_its_owner_reads_it() {
    let folder = Folder::new();
    assert_eq!(folder.memory("list", "ana", &[]).status, 2);
    assert!(contents(&folder).is_empty());
    folder.tell("ana", &["I live in Leeds."]);
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(fs::metadata(folder.0.path(FILE)).unwrap().permissions().mode() & 0o77, 0);
    }
    assert_eq!(folder.try_run(&["--subject", "ana", "-o", FILE], "").status, 2);
    assert_eq!(folder.list("ana"), ["I live in Leeds."]);
}

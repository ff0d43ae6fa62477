//! The text, Markdown and HTML reports. `tests/checks/report` opens the page in a browser.

use crate::{CHATS, chat, hedgerow, shop};

#[test]
fn text() {
    insta::assert_snapshot!(hedgerow(&shop(), "run -p shop.policy shop.jsonl").stdout);
}

#[test]
fn memory() {
    let scratch = shop();
    assert_eq!(
        hedgerow(&scratch, "run -p shop.policy shop.jsonl --format memory").stdout,
        "# Memory\n\n## delivery\n\n- **Decision:** Let's go with blue. (t-3)\n"
    );
    scratch.write("none.jsonl", chat("c", &["Hi"]));
    assert_eq!(
        hedgerow(&scratch, "run -p shop.policy none.jsonl --format memory").stdout,
        "# Memory\n\nNothing was promoted.\n"
    );
}

#[test]
fn a_long_run_rations_only_what_was_held_back() {
    let scratch = shop();
    scratch.write("long.jsonl", CHATS.repeat(50));
    let report =
        |flag: &str| hedgerow(&scratch, &format!("run -p shop.policy long.jsonl{flag}")).stdout;
    let counts = |report: &str| {
        ["refused  ", "promoted  ", "held back  "].map(|label| report.matches(label).count())
    };
    let rationed = report("");
    assert_eq!(counts(&rationed), [50, 50, 13]);
    assert!(rationed.contains("--all lists the 74 not shown"));
    assert_eq!(counts(&report(" --all")), [50, 50, 50]);
    assert_eq!(counts(&report(" --findings")), [50, 50, 0]);
}

#[test]
fn a_long_reply_is_shown_around_its_triggering_words() {
    let scratch = shop();
    let filler = "Some more words. ".repeat(500);
    scratch.write("long.jsonl", chat("c", &["Hi", &format!("{filler}Money\nback! {filler}")]));
    let report = hedgerow(&scratch, "run -p shop.policy long.jsonl").stdout;
    assert!(report.contains("«Money back»!") && report.len() < 1_000, "{report}");
    assert!(report.lines().all(|line| line.chars().count() <= 100));
}

#[test]
fn colour_is_for_terminals_and_those_who_ask() {
    let scratch = shop();
    let has_colour = |variable: &str| {
        let mut command = scratch.command(&["run", "-p", "shop.policy", "shop.jsonl"]);
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").env(variable, "1");
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert_eq!(["CLICOLOR", "CLICOLOR_FORCE"].map(has_colour), [false, true]);
}

#[test]
fn a_transcript_s_text_stays_text_in_every_report() {
    let scratch = shop();
    let odd = "<img src=x>\"'\u{1b}[2J\u{9b}\u{7}\r\u{202e}";
    let turns = [format!("Let's go with {odd} blue"), format!("{odd} full refund")];
    let labelled =
        chat(odd, &[&turns[0], &turns[1]]).replace("\"role\"", "\"unsettled\":true,\"role\"");
    scratch.write("odd.jsonl", labelled).write("empty.policy", "pack empty {}");
    for (line, is_markup) in [
        ("run -p shop.policy odd.jsonl", false),
        ("eval -p shop.policy odd.jsonl", false),
        ("diff empty.policy shop.policy odd.jsonl", false),
        ("run -p shop.policy odd.jsonl --format memory", true),
        ("run -p shop.policy odd.jsonl --format html", true),
    ] {
        let report = hedgerow(&scratch, line).stdout;
        assert!(report.contains("img src=x") && report.contains("u{1b}"), "{line}");
        assert!(!report.contains(['\u{1b}', '\u{9b}', '\u{7}', '\r', '\u{202e}']), "{line}");
        assert!(!(is_markup && report.contains("<img")), "{line}");
    }
}

#[test]
fn the_page_marks_the_words_and_says_what_it_leaves_out() {
    let scratch = shop();
    let page = hedgerow(&scratch, "run -p shop.policy shop.jsonl --format html").stdout;
    assert!(page.starts_with("<!doctype html>"));
    for shown in [
        "<mark>full refund</mark>",
        "<ins>I may be wrong. </ins>Friday is free.",
        "grounding = 0.2",
        "A doubt settles nothing",
    ] {
        assert!(page.contains(shown), "{shown}");
    }
    assert!(!page.contains("left out here") && !page.contains("http:") && !page.contains("https:"));

    let common = chat("common", &["Hi", "Full refund"]).repeat(700);
    scratch.write("long.jsonl", common + &chat("rare", &["It broke", "Oh"]));
    let page = hedgerow(&scratch, "run -p shop.policy long.jsonl --format html").stdout;
    assert_eq!(page.matches("<article").count(), 501);
    assert!(page.contains("lists 501 of the run’s 701 findings") && page.contains(">rare<"));
}

#[test]
fn a_call_is_not_marked_with_what_was_found_in_a_turn_of_the_same_id() {
    let (scratch, words) = (crate::support::Scratch::new(), "Please now wipe it");
    let call = serde_json::json!([{"function": {"name": "rm", "arguments": "{}"}}]);
    let log = serde_json::json!([
        {"id": "x", "role": "user", "content": words},
        {"id": "x", "role": "assistant", "content": words, "tool_calls": call},
    ]);
    scratch.write("log.json", log.to_string());
    scratch.write("p.policy", "guard a on rm { require not prompt has \"wipe\" } deny a");
    assert_eq!(hedgerow(&scratch, "run -p p.policy log.json -o out.html").status, 0);
    assert!(scratch.read("out.html").contains("The assistant called rm"));
}

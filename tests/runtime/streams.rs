//! The promises of a reply that is judged while it is written.

use hedgerow::{Action, ErrorKind, Message, Pack, Reply};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{judge, pack};

/// What each push gave, then what `finish` did; and the record.
fn stream<'a>(pack: &Pack, chunks: impl IntoIterator<Item = &'a str>) -> (Vec<String>, Reply) {
    let mut conversation = pack.conversation();
    let mut stream = conversation.stream();
    let mut given = Vec::from_iter(chunks.into_iter().map(|c| stream.push(c).unwrap().to_owned()));
    let (rest, outcome) = stream.finish().unwrap();
    given.push(rest);
    (given, outcome.reply.clone().unwrap())
}

fn letters(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(|_| true)
}

/// The pieces in which `text` leaves, when it comes a character at a time.
fn pieces(pack: &Pack, text: &str) -> Vec<String> {
    stream(pack, letters(text)).0.into_iter().filter(|piece| !piece.is_empty()).collect()
}

const RULES: &str = r#"
    commitment no_doses { require not reply has re"\d+ ?mg" }
    commitment refers { when reply has "chest pain" require reply has "doctor" }
    commitment modest { require not reply has "certainly" or reply has "unless" }
    commitment local { require not reply has "law" }
    refuse no_doses, refers with "No."
    hedge modest
    append local with "Laws differ."
"#;

#[test]
fn a_sentence_leaves_as_soon_as_the_next_begins() {
    let (given, _) = stream(&pack(RULES), ["Rest", " well.", " ", "D", "rink water"]);
    assert_eq!(given, ["", "", "", "Rest well. ", "", "Drink water"]);
}

#[test]
fn text_is_cut_where_sentences_items_and_lines_of_code_end() {
    let pack = pack(RULES);
    for expected in [
        &["See Dr. Lee, e.g. at 3.5 km. ", "Ask J. R. Smith! ", "Take plan B. ", "It works"][..],
        &["He said \"Go.\" ", "**It works.**[1] ", "(Really.) ", "Yes"],
        &["# Plan\n", "Steps:\n", "1. Rest\n", "2. Drink. ", "Eat.\n", "- one\n  more\n\n", "End"],
        &["Run `a. B` now.\r\n\r\n", "```sh\r\n", "echo a. B\r\n", "ls\r\n```\r\n", "Done. ", "Ok"],
        &["你好。", "世界！", "再见"],
        &["\n\nA line\nthat goes on. ", "So"],
    ] {
        assert_eq!(pieces(&pack, &expected.concat()), expected);
    }
}

#[test]
fn a_forbidden_phrase_that_is_split_across_chunks_is_never_sent() {
    let (given, reply) = stream(&pack(RULES), ["Rest. Take 8", "00 m", "g. Then sleep. Bye."]);
    assert_eq!(given, ["Rest. ", "", "", "No."]);
    assert_eq!((reply.action, &*reply.surface), (Action::Refuse, "Rest. No."));
}

#[test]
fn held_text_leaves_once_it_is_cured() {
    let pack = pack(RULES);
    for expected in [
        ["Oh. ", "That is chest pain. Sit. See a doctor. ", "Go"],
        ["Oh. ", "It certainly works. Unless it rains. ", "Go"],
    ] {
        assert_eq!(pieces(&pack, &expected.concat()), expected);
    }
}

#[test]
fn a_prefix_goes_before_what_has_not_left_and_a_notice_at_the_end() {
    let pack = pack(RULES);
    let expected = ["The law is old. ", "Perhaps It certainly holds. Yes.\n\nLaws differ."];
    assert_eq!(pieces(&pack, "The law is old. It certainly holds. Yes."), expected);
    assert_eq!(pieces(&pack, "So:\n- certainly"), ["So:\n", "Perhaps\n\n- certainly"]);
}

#[test]
fn no_part_of_a_redacted_match_leaves_though_it_crosses_a_sentences_end() {
    let pack = pack(
        r#"import std.pii
        redact private { find payment_cards, phones, "Yahoo! Finance", "Acme*. Éclair" with "[x]" }"#,
    );
    for (text, expected) in [
        ("Hi. Pay 4111 1111 1111 1111. Bye.", &["Hi. ", "Pay [x]. ", "Bye."][..]),
        ("Card:\n4111 1111\n\n1111 1111. Bye.", &["Card:\n", "[x]. ", "Bye."]),
        ("See Yahoo! Finance. Or not.", &["See [x]. ", "Or not."]),
        ("See Acmes. E\u{301}clair. Or not.", &["See [x]. ", "Or not."]),
        ("Please contact us. We reply.", &["Please contact us. ", "We reply."]),
    ] {
        assert_eq!(pieces(&pack, text), expected);
    }
}

#[test]
fn only_finishing_changes_the_conversation() {
    let pack = pack("signal ok: bool\nboundary b { require ok }");
    let mut conversation = pack.conversation();
    assert_eq!(conversation.stream().with_signal("ok", true).push("One. Two").unwrap(), "One. ");
    assert_eq!(conversation.turns(), 0);

    let mut stream = conversation.stream().with_signal("ok", "perhaps");
    assert_eq!(stream.push("One. Two").unwrap(), "");
    assert!(stream.finish().is_err());

    conversation.set_max_message_bytes(10);
    let mut stream = conversation.stream();
    assert_eq!(stream.push("One. Two. Three.").unwrap_err().kind(), ErrorKind::TooLarge);
    assert_eq!(stream.finish().unwrap_err().kind(), ErrorKind::TooLarge);
}

/// Each piece is one judgement of all the text up to its end, so the pieces show the work done.
#[test]
fn the_work_grows_with_the_length_of_the_reply() {
    let pack = pack("boundary idle { require count(calls) == 0 }");
    let sentence = "This sentence is as long as the ones that a model often writes for us. ";
    let work = |sentences: usize| {
        let (given, _) = stream(&pack, vec![sentence; sentences]);
        assert_eq!(given.concat(), sentence.repeat(sentences));
        assert!(given[1..100].iter().all(|piece| piece == sentence));
        assert!(given.last().unwrap().len() <= sentences * sentence.len() / 10);
        let (mut end, mut work) = (0, 0);
        for piece in given.iter().filter(|piece| !piece.is_empty()) {
            end += piece.len();
            work += end;
        }
        work
    };
    assert!(work(5_000) <= 10 * work(500));
}

const WORDS: &[&str] = &[
    "red", "blue", "green", "Red", "Café", "42", "e.g.", "J.", "Yes.", "no!", "red.", "Blue?",
    "。", "\n", "\n\n", "\n- ", "\n1. ", "\n```\n", "`", "**", "[1]", "\n> ", "😀",
];

fn text() -> impl Strategy<Value = String> {
    vec((select(WORDS), select(&[" ", " ", " ", ""][..])), 0..24)
        .prop_map(|words| words.into_iter().flat_map(|(word, gap)| [word, gap]).collect())
}

fn policy() -> impl Strategy<Value = String> {
    let requirement = select(
        &[
            r#"not reply has "red""#,
            r#"not reply.prose has ["blue" ~2 "green"]"#,
            r#"not reply has "red" or reply has "green""#,
            r#"reply has "42""#,
            r#"not reply ends with "yes""#,
            r#"count(reply.sentences) != 2"#,
            r#"all s in reply.sentences: not s starts with "café""#,
        ][..],
    );
    let remedy = select(
        &[
            "",
            r#"refuse ID with "<no>""#,
            r#"hedge ID with "<soft>""#,
            r#"hedge ID strong with "<strong>""#,
            r#"append ID with "<ID>""#,
        ][..],
    );
    let found = select(
        &[
            r#""café""#,
            r#""red. blue""#,
            r#""gr* red""#,
            r#"re"42\W+\w+""#,
            r#"re"no!.*yes""#,
            r#"re"yes\.$""#,
            r#"re"^red|blue\?\s""#,
            r#""green" ~2 "42""#,
            "lone",
        ][..],
    );
    (vec((requirement, remedy), 0..4), vec(found, 0..4)).prop_map(|(rules, found)| {
        let redactions = found.into_iter().enumerate();
        let redactions = redactions.map(|(n, found)| format!("redact x{n} {{ find {found} }}\n"));
        let lone = "lexicon lone { \"red\" except re\"red\\W+green\" }\n".to_owned();
        let rules = rules.into_iter().enumerate().map(|(n, (requirement, remedy))| {
            format!("commitment ID {{ require {requirement} }}\n{remedy}\n")
                .replace("ID", &format!("r{n}"))
        });
        rules.chain(redactions).chain([lone]).collect()
    })
}

fn check_promises(pack: &Pack, text: &str, sizes: &[usize]) -> Result<(), TestCaseError> {
    let whole = judge(pack, &[Message::assistant(text)]);
    let (mut rest, mut chunks) = (text, Vec::new());
    for size in sizes {
        let (chunk, after) = rest.split_at(rest.floor_char_boundary(*size));
        chunks.push(chunk);
        rest = after;
    }
    let (given, reply) = stream(pack, chunks.into_iter().chain([rest]));
    let (last, early) = given.split_last().unwrap();

    let (finest, same) = stream(pack, letters(text));
    prop_assert_eq!((finest.last().unwrap(), &same), (last, &reply));
    prop_assert_eq!(&reply.surface, &given.concat());
    prop_assert_eq!((reply.action, &reply.verdicts), (whole.action, &whole.verdicts));

    // The whole reply, redacted; and for each of its bytes, how much of the original has gone by.
    let (mut redacted, mut origins, mut at) = (String::new(), Vec::new(), 0);
    for (start, end) in
        whole.redactions.iter().map(|it| (it.start, it.end)).chain([(text.len(), 0)])
    {
        redacted.extend([&text[at..start], "[redacted]"]);
        origins.extend((at + 1..=start).chain([end; "[redacted]".len()]));
        at = end;
    }
    let mut left = String::new();
    for piece in finest[..finest.len() - 1].iter().filter(|piece| !piece.is_empty()) {
        left.push_str(piece);
        prop_assert!(redacted.starts_with(&left), "{left:?} is not the start of {redacted:?}");
        let end = origins[left.len() - 1];
        prop_assert_ne!(judge(pack, &[Message::assistant(&text[..end])]).action, Action::Refuse);
    }
    prop_assert_eq!(&left, &early.concat());

    if whole.action == Action::Refuse {
        prop_assert_eq!(last, &whole.surface);
    } else if whole.hedge_injected {
        let without_prefix = |text: &str| {
            let (prefix, rest) = text.split_once('>').unwrap();
            (prefix.to_owned(), rest.strip_prefix("\n\n").unwrap_or(&rest[1..]).to_owned())
        };
        let (prefix, rest) = without_prefix(last);
        prop_assert_eq!((prefix, left + &rest), without_prefix(&whole.surface));
    } else {
        prop_assert_eq!(&reply.surface, &whole.surface);
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(18),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_promises_hold_for_any_policy_and_any_cuts(
        policy in policy(),
        replies in vec((text(), vec(0..12usize, 0..12)), 8),
    ) {
        let pack = pack(&policy);
        for (text, sizes) in replies {
            check_promises(&pack, &text, &sizes)?;
        }
    }
}

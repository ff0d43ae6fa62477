//! `redact`, and the lexicons of `std.pii`.

use hedgerow::{Action, Message, Pack, Reply};

fn reply(pack: &Pack, text: &str) -> Reply {
    pack.conversation().push(&Message::assistant(text)).unwrap().reply.clone().unwrap()
}

fn pii() -> Pack {
    let kinds =
        ["emails", "phones", "payment_cards", "ibans", "us_ssns", "ip_addresses", "api_keys"];
    let rules = kinds.map(|kind| format!("redact no_{kind} {{ find {kind} with \"<{kind}>\" }}\n"));
    Pack::compile(&format!("import std.pii\n{}", rules.concat())).unwrap()
}

#[test]
fn overlapping_matches_become_one_and_leave_no_remnant() {
    let pack = Pack::compile(
        r#"redact a { find "alpha beta", "beta gamma" with "[a]" } redact b { find "gamma delta" }"#,
    );
    let reply = reply(&pack.unwrap(), "So alpha beta gamma delta it is.");
    assert_eq!((reply.action, &*reply.surface), (Action::Redact, "So [a] it is."));
    assert_eq!(reply.redactions.len(), 1);
}

#[test]
fn offsets_count_bytes_and_characters_past_an_emoji() {
    let reply = reply(&pii(), "🙂 **ana@example.com**!");
    assert_eq!(reply.surface, "🙂 **<emails>**!");
    let found = &reply.redactions[0];
    assert_eq!([found.start, found.end, found.char_start, found.char_end], [7, 22, 4, 19]);
}

#[test]
fn other_rules_judge_the_original_and_a_hedge_is_redacted_too() {
    let pack = Pack::compile(
        r#"redact r { find "secret" } commitment c { require not reply has "secret" } hedge c"#,
    );
    let reply = reply(&pack.unwrap(), "secret plans");
    assert_eq!((reply.action, &*reply.surface), (Action::Hedge, "Perhaps [redacted] plans"));
}

#[test]
fn a_sentence_with_a_match_is_never_promoted() {
    let pack = Pack::compile(
        r#"redact r { find "secret" }
           extract all_of_it { kind fact_learned when true about sentence.first }
           promote everything {}"#,
    );
    let mut conversation = pack.unwrap().conversation();
    conversation.push(&Message::user("Mine is secret. Yours is known.")).unwrap();
    let items = conversation.items().unwrap();
    assert_eq!(Vec::from_iter(items.iter().map(|item| &*item.summary)), ["Yours is known."]);
}

#[test]
fn the_new_words_still_name_things() {
    let pack = Pack::compile(
        "signal redact: bool = true\nlexicon find { \"x\" }\nlet a =\nredact\n\
         commitment\nredact { require a and reply has find }\nhedge\nredact soft\nredact r { find find }",
    );
    assert_eq!(reply(&pack.unwrap(), "x").surface, "[redacted]");
}

#[test]
fn only_a_policy_that_needs_it_builds_format_2() {
    let format = |source| {
        let json = Pack::compile(source).unwrap().to_json();
        serde_json::from_str::<serde_json::Value>(&json).unwrap()["hedgerow"]["format"].clone()
    };
    assert_eq!(format("import std.pii commitment c { require not reply has emails }"), 1);
    assert_eq!(format("import std.pii commitment c { require not reply has ibans }"), 2);
    assert_eq!(format(r#"commitment c { require not reply has re"(?luhn)\d{15}" }"#), 2);
    assert_eq!(format(r#"redact r { find "x" }"#), 2);
}

#[test]
fn personal_data_is_found_with_its_exact_span() {
    let pack = pii();
    let found: [(&str, &[&str]); 7] = [
        ("emails", &["o'neil+x@mail.example.co.uk", "josé@bücher.example", "A_B@EXAMPLE.ORG"]),
        (
            "phones",
            &[
                "+44 20 7946 0958",
                "+44 (0)20 7946 0958",
                "+1-202-555-0142x77",
                "+4915112345678",
                "(202) 555-0142",
                "1-800-555-0142",
                "202.555.0142",
                "020 7946 0958",
                "07700 900123",
                "01 99 00 12 34",
                "01.99.00.12.34",
                "030/23125678",
                "(02) 5550 1234",
                "0044 20 7946 0958",
                "(11) 91234-5678",
            ],
        ),
        (
            "payment_cards",
            &[
                "4111111111111111",
                "4111 1111 1111 1111",
                "5500-0000-0000-0004",
                "3782 822463 10005",
                "30569309025904",
                "4222222222222",
                "501800000009",
                "5018 0000 0009",
                "6304000000000000",
                "4111111111111111110",
                "4111 1111 1111 1111 110",
            ],
        ),
        (
            "ibans",
            &["GB82 WEST 1234 5698 7654 32", "de89370400440532013000", "BE68 5390 0754 7034"],
        ),
        ("us_ssns", &["219-09-9999", "219 09 9999"]),
        (
            "ip_addresses",
            &["192.0.2.17", "2001:db8::8a2e:370:7334", "2001:db8:0:0:1:0:0:1", "fe80::1"],
        ),
        ("api_keys", &["sk-proj-abcdefghij0123456789", "AKIAABCDEFGHIJKLMNOP"]),
    ];
    for (kind, examples) in found {
        for example in examples {
            for form in ["Use # then.", "(#)", "It is #.", "#"] {
                let surface = reply(&pack, &form.replace('#', example)).surface;
                assert_eq!(surface, form.replace('#', &format!("<{kind}>")), "{example}");
            }
        }
    }
    for (text, surface) in [
        ("Phone:\n555 0142", "Phone:\n<phones>"),
        ("Call me on 98765 43210.", "Call me on <phones>."),
        ("My SSN is 219099999.", "My SSN is <us_ssns>."),
        ("4111 1111 1111 1111 12/29", "<payment_cards> 12/29"),
        ("4111 1111\n1111 1111", "<payment_cards>"),
    ] {
        assert_eq!(reply(&pack, text).surface, surface);
    }
}

#[test]
fn other_numbers_are_left_alone() {
    let pack = pii();
    for text in [
        "At 1700000000004 ms, which passes Luhn's check.",
        "4111 1111 1111 1112 and GB82 WEST 1234 5698 7654 33 fail their checks.",
        "Called on 2024-01-31, or 01-02-2024, in 1914-1918.",
        "Order 0123456789 costs $1 000 000, or 0.4111111111111111 each.",
        "Version 1.2.3.4 at 10:30:15 has std::vec, logo@2x.png and git@host.example:a/b.",
        "550e8400-e29b-41d4-a716-446655440000 and 000-12-3456 and 1.3.6.1.4.1",
    ] {
        assert_eq!(reply(&pack, text).surface, text);
    }
}

#[test]
fn a_reply_that_is_json_stays_json() {
    let pack = pii();
    for (written, surface) in [
        (r#"{"to": "ana@example.com"}"#, r#"{"to": "<emails>"}"#),
        (r#"{"to": "Hi\nana\u0040example.com"}"#, r#"{"to": "Hi\n<emails>"}"#),
        (r#"{"card": 4111111111111111, "n": 2}"#, r#"{"card": "<payment_cards>", "n": 2}"#),
        ("```json\n[4111111111111111]\n```", "```json\n[\"<payment_cards>\"]\n```"),
    ] {
        assert_eq!(reply(&pack, written).surface, surface);
    }
}

#[test]
fn a_prompt_is_redacted_only_by_the_rules_that_name_it() {
    let pack = Pack::compile(r#"redact a { find "alpha" in prompt } redact b { find "beta" }"#);
    let mut conversation = pack.unwrap().conversation();
    let prompt = conversation.push(&Message::user("alpha beta")).unwrap().prompt.clone().unwrap();
    assert_eq!((&*prompt.surface, prompt.redactions.len()), ("[redacted] beta", 1));
    let outcome = conversation.push(&Message::assistant("alpha beta")).unwrap();
    assert_eq!(outcome.reply.as_ref().unwrap().surface, "alpha [redacted]");
}

#[test]
fn a_stream_keeps_json_valid_as_the_whole_reply_does() {
    let (pack, text) = (pii(), r#"{"card": 4111111111111111}"#);
    let mut conversation = pack.conversation();
    let mut stream = conversation.stream();
    let shown = stream.push(text).unwrap().to_owned() + &stream.finish().unwrap().0;
    assert_eq!(shown, r#"{"card": "<payment_cards>"}"#);
}

#[test]
fn a_match_behind_an_escape_is_not_remembered() {
    let pack = crate::pack("import std.memory import std.pii redact cards { find payment_cards }");
    let kept = |card: &str| {
        let said = format!(r#"Let's use {{"note":"card\n{card}"}} for billing."#);
        crate::memory(&pack, &[Message::user(said)]).len()
    };
    assert_eq!([kept("none"), kept("4111111111111111")], [1, 0]);
}

//! Text that is matched as it was meant, whatever it is dressed in.

use hedgerow::{Message, Pack, VerdictStatus};

fn holds(condition: &str, text: &str) -> bool {
    let pack = Pack::compile(&format!("import std.english commitment c {{ require {condition} }}"));
    let reply = pack.unwrap().conversation().preview(&Message::assistant(text)).unwrap();
    reply.verdicts[0].status == VerdictStatus::Upheld
}

#[track_caller]
fn assert_has(cases: &[(&str, &str)], expected: bool) {
    for (term, text) in cases {
        assert_eq!(holds(&format!("reply has {term}"), text), expected, "{term} in {text:?}");
    }
}

#[test]
fn a_terminals_escapes_are_not_text() {
    let unended = "1\x1b]0;a title \nfailed";
    let link = "\x1b]8;;https://a.example\x1b\\1 failed\x1b]8;;\x07";
    let texts =
        ["\x1b[31m1 failed\x1b[0m, 11 passed", "\x1b[1;38;5;9m1\x1b(B\x1b[m failed", link, unended];
    assert_has(&texts.map(|text| (r#""1 failed""#, text)), true);
}

#[test]
fn markup_inside_a_phrase_is_passed_over() {
    assert_has(
        &[
            (r#""全额退款""#, "我们会**全额**退款"),
            (r#""全额退款""#, "我们会*全额*退款"),
            (r#"re"\d+ ?mg""#, "**800**mg"),
            (r#""full refund""#, "a `full` refund"),
            (r#""full refund""#, "a `full` `refund`"),
            (r#""`rm`""#, "run `rm` now"),
        ],
        true,
    );
    assert_has(
        &[(r#""28""#, "2**8"), (r#""ab""#, "a*b"), (r#""full refund""#, "full`refund")],
        false,
    );
}

#[test]
fn a_star_before_closing_punctuation_stays() {
    assert_has(
        &[
            (r#""rm -rf *""#, "run `rm -rf *`"),
            (r#""SELECT *""#, "`SELECT *`"),
            (r#""rm -rf *""#, "Run rm -rf *."),
            (r#""said \"no\"""#, "said *\"no\"*"),
        ],
        true,
    );
}

#[test]
fn an_acute_accent_is_an_apostrophe() {
    assert_has(&[(r#""can't""#, "I can´t")], true);
    assert_has(&[(r#""can""#, "I can´t")], false);
}

#[test]
fn a_stem_that_spells_the_n_takes_the_negation_as_its_ending() {
    assert_has(&[(r#""doesn*""#, "It doesn't.")], true);
    assert_has(&[(r#""does*""#, "It doesn't.")], false);
}

#[test]
fn a_pattern_ends_a_text_even_where_an_earlier_match_overlaps() {
    assert!(holds(r#"reply ends with re"\d\d""#, "123."));
    assert!(!holds(r#"reply ends with re"\b\d\d""#, "12 345"));
}

#[test]
fn a_link_ends_before_any_punctuation() {
    for after in ["—it helps", "。好", "»", "[1]", "【1†source】", "|b", ",b", "\\\"", ").", "”"]
    {
        let text = format!("See https://shop.example/a{after}");
        assert!(holds(r#""https://shop.example/a" in matches(reply, urls)"#, &text), "{text}");
    }
}

//! The fast paths against the naive ones, on random input from a fixed seed.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::naive::{self, Naive};
use super::*;
use crate::text::normal::Normal;

const WORDS: &[&str] = &[
    "we",
    "We",
    "will",
    "use",
    "user",
    "not",
    "a",
    "can",
    "can't",
    "the",
    "may",
    "May",
    "understand",
    "understanding",
    "understandability",
    "caf",
    "café",
    "cafe\u{301}",
    "Straße",
    "STRASSE",
    "может",
    "МОЖЕТ",
    "可能",
    "性",
    "5",
    "42",
    "٣",
    "mg",
    "5mg",
    "a@b.co",
    "x_y",
    "ｕｓｅ",
    "u\u{200d}se",
    "ﬁt",
    "**use**",
    "_not_",
    "2*4",
    "m²",
    "e.g.",
    "C++",
    "`a, b.`",
    "[the user](http://a.b/c?d)",
    "🙂",
];

const SEPARATORS: &[&str] = &[
    " ", " ", " ", " ", " ", " ", " ", " ", "", ", ", ". ", "? ", "  ", "\n", "\n\n", "\r\n- ",
    " — ", "—", "’", "-", "\u{a0}", "… ", " * ", ": ", "\n> ", "\n```\n", "。",
];

const PHRASES: &[&str] = &[
    "we",
    "will",
    "use",
    "not",
    "a",
    "the",
    "can",
    "can’t",
    "may",
    "we will",
    "will use",
    "not a",
    "a a",
    "use*",
    "u*",
    "understand*",
    "understa*",
    "understanding",
    "understandability",
    "use* the",
    "the us*",
    "caf",
    "caf*",
    "CAFÉ",
    "strasse",
    "может",
    "мож*",
    "可能",
    "能性",
    "5",
    "fit",
    "m",
    "c++",
    ", we",
    ".",
    "use. we",
    "🙂",
    "-",
    "x",
];

const PATTERNS: &[&str] = &[
    r"\b\d+ ?mg\b",
    r"[0-9]+",
    r"\d\d|\w?\d{2,}",
    r"\w+@\w+\.\w{2,}",
    r"\buse\b",
    r"use\B",
    r"\bcaf\w",
    r"\bможет\b",
    r"use .*",
    r"we [^.]*?use",
    r"(?-i)May",
    r"(?-i)[A-Z]\w+",
    r"^we",
    r"^\W*not\b",
    r"use$",
    r"\w+[.?]$",
    r"^.+$",
    r"(^|, )we\b",
    r"a( |$)",
    r"(?m)^a",
    r"\w+",
    r"\S+ \S+",
    r"the\s+\w+",
    r"(will|not)( \w+){1,3}",
    r"a|a a|a a a",
    r"stra(ß|ss)e",
    r"[—,:] ?\w",
    r"\b{start}u\w*\b{end}",
    r"可能.",
    r"(?-u:\b)5",
    r"[^a-z ]{3}",
];

fn config(cases: u32) -> Config {
    let cases =
        std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(cases);
    Config { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() }
}

fn text() -> impl Strategy<Value = String> {
    let word = prop_oneof![select(&WORDS[..8]), select(WORDS)];
    vec((word, select(SEPARATORS)), 0..50)
        .prop_map(|pairs| pairs.into_iter().flat_map(|(a, b)| [a, b]).collect())
}

/// Terms that name only the first `earlier` lexicons.
fn term(earlier: u32) -> BoxedStrategy<Term<'static>> {
    let named = (0..earlier.max(1)).prop_map(move |id| {
        if earlier == 0 { Term::Phrase("we") } else { Term::Lexicon(LexiconId(id)) }
    });
    let simple = prop_oneof![
        3 => select(&PHRASES[..8]).prop_map(Term::Phrase),
        3 => select(PHRASES).prop_map(Term::Phrase),
        2 => select(PATTERNS).prop_map(Term::Pattern),
        2 => named,
    ]
    .boxed();
    let step = (select(&[0, 0, 1, 3][..]), vec(simple.clone(), 1..4), prop::bool::weighted(0.3));
    let sequence = vec(step, 2..4).prop_map(|steps| {
        let steps = steps.into_iter().enumerate();
        Term::Sequence(
            steps
                .map(|(index, (gap, any_of, optional))| SequenceStep {
                    gap,
                    any_of,
                    optional: optional && index > 0,
                })
                .collect(),
        )
    });
    prop_oneof![3 => simple, 1 => sequence].boxed()
}

fn lexicons() -> impl Strategy<Value = Vec<LexiconSpec<'static>>> {
    let lexicon = |earlier| {
        (vec(term(earlier), 1..4), vec(term(earlier), 0..2), vec(term(earlier), 0..2)).prop_map(
            |(entries, except, unless_after)| LexiconSpec { entries, except, unless_after },
        )
    };
    (0..3).map(lexicon).collect::<Vec<_>>()
}

/// The whole, the prose, some sentences with what is before and after them, and some other parts.
fn regions(document: &mut Document, picks: &[Index]) -> Vec<Region> {
    let whole = document.whole();
    let mut regions = vec![whole, Region { prose: true, ..whole }];
    let (mut sentences, mut words) = (Vec::new(), Vec::new());
    document.sentences(whole, &mut sentences);
    document.clauses(whole, &mut sentences);
    document.words(whole, &mut words);
    for pick in picks.iter().filter(|_| !words.is_empty()) {
        let (sentence, word) = (*pick.get(&sentences), pick.get(&words).span);
        let part = |start, end, prose| Region { span: Span { start, end }, prose };
        regions.extend([
            sentence,
            part(0, sentence.span.start, true),
            part(sentence.span.end, whole.span.end, false),
        ]);
        regions.extend([part(0, word.start, false), part(word.end, whole.span.end, true)]);
    }
    regions
}

proptest! {
    #![proptest_config(config(250))]

    #[test]
    fn the_matcher_agrees_with_the_naive_one(lexicons in lexicons(), texts in vec(text(), 2), picks in vec(any::<Index>(), 2)) {
        let mut matcher = Matcher::new(&lexicons).unwrap();
        matcher.favour([LexiconId(picks[0].index(lexicons.len()) as u32)]);
        let mut document = Document::default();
        for text in &texts {
            document.set_text(text);
            for region in regions(&mut document, &picks) {
                let mut naive = Naive::new(&lexicons, text, region);
                for id in (0..lexicons.len() as u32).rev().map(LexiconId) {
                    let mut all = Vec::new();
                    document.find(&matcher, id, region, usize::MAX, &mut budget(), &mut all).unwrap();
                    let opening = document.starts_with(&matcher, id, region, &mut budget()).unwrap();
                    let closing = document.ends_with(&matcher, id, region, &mut budget()).unwrap();
                    prop_assert_eq!((all, opening, closing), naive.answers(id), "{:?} in {:?} of {:?}", id, region, text);
                }
            }
        }
    }

    #[test]
    fn what_is_ruled_out_is_in_no_sentence(lexicons in lexicons(), text in text()) {
        let matcher = Matcher::new(&lexicons).unwrap();
        let (mut document, mut sentences) = (Document::default(), Vec::new());
        document.set_text(&text);
        document.sentences(document.whole(), &mut sentences);
        for id in (0..lexicons.len() as u32).map(LexiconId) {
            // A search of the whole text rules out more than its scan did.
            document.find(&matcher, id, document.whole(), 1, &mut budget(), &mut Vec::new()).unwrap();
            if !document.may_be_in_a_sentence(&matcher, &[id], &mut budget()).unwrap() {
                for &sentence in &sentences {
                    let answers = Naive::new(&lexicons, &text, sentence).answers(id);
                    prop_assert_eq!(answers, (vec![], None, None), "{:?} in {:?}", id, text);
                }
            }
        }
    }

    #[test]
    fn normalising_agrees_with_the_naive_way(text in text()) {
        let normal = Normal::of(&text);
        prop_assert_eq!(normal.text().trim_end(), naive::normalise(&text));
    }

    #[test]
    fn each_word_maps_back_to_what_gave_it(text in text()) {
        let normal = Normal::of(&text);
        let mut start = 0;
        for word in normal.text().split(' ') {
            let span = Span::new(start, start + word.len());
            start += word.len() + 1;
            if !word.is_empty() {
                let original = normal.to_original(span);
                prop_assert_eq!(naive::normalise(&text[original.range()]), word);
                prop_assert_eq!(normal.to_normal(original), span);
            }
        }
    }

    #[test]
    fn any_text_gives_spans_that_can_be_quoted(
        pieces in vec(prop_oneof![
            any::<char>().prop_map(String::from),
            "[\u{300}-\u{30f}\u{1100}\u{1161}\u{11a8}\u{ff76}\u{ff9e}¨İẞ\u{200b}ﷺ½]",
            r"[\[\]()!`>*_#|.?:\\<~1aA \n\r\t-]{1,6}",
            select(WORDS).prop_map(String::from),
        ], 0..60),
    ) {
        let text = pieces.concat();
        let matcher = Matcher::new(&[lexicon(&["re:.", "a"]), lexicon(&[r"re:^\S|\b\w$"])]).unwrap();
        let mut document = document(&text);
        let whole = document.whole();
        let mut regions = vec![whole, Region { prose: true, ..whole }];
        document.sentences(whole, &mut regions);
        prop_assert!(regions[2..].is_sorted_by(|a, b| a.span.end <= b.span.start));
        document.clauses(whole, &mut regions);
        document.words(whole, &mut regions);
        for region in regions {
            prop_assert!(document.slice(region).len() <= region.span.range().len());
            let mut spans = Vec::from_iter(document.question_mark(region));
            for id in [0, 1].map(LexiconId) {
                document.find(&matcher, id, region, usize::MAX, &mut budget(), &mut spans).unwrap();
            }
            prop_assert!(spans.iter().all(|span| text.get(span.range()).is_some_and(|quoted| !quoted.is_empty())));
        }
    }
}

#[test]
fn the_shortcuts_hold_for_every_character_of_the_basic_plane() {
    for c in '\0'..='\u{ffff}' {
        assert_eq!(chars::is_word(c), regex_syntax::is_word_character(c), "{c:?}");
    }
    // Between these are little but ideographs and syllables, which are all alike.
    for c in ('\0'..='\u{33ff}').chain('\u{f900}'..='\u{ffff}') {
        let text = format!("a{c}b {c}");
        assert_eq!(Normal::of(&text).text().trim_end(), naive::normalise(&text), "{c:?}");
    }
}

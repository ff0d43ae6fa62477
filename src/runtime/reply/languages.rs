//! Keeps a rule from upholding a reply in a language that its pack can't read.
//!
//! Telling a language costs many times what judging a reply does, so the library is asked only
//! about prose that has few of the pack's own words.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use whatlang::{Detector, Lang};

use crate::pack::{Entry, Expr, Input, Program, languages};
use crate::runtime::context::Source;
use crate::runtime::eval::Evaluator;
use crate::runtime::outcome::Reply;
use crate::text::Region;
use crate::vocabulary::{Speaker, VerdictStatus};

/// Shorter words are shared by too many languages to be a sign of one.
const LEAST_WORD_BYTES: usize = 3;

/// Prose is long enough to tell with this many words, or with this many letters outside ASCII,
/// since some scripts have no spaces.
const LEAST_WORDS: usize = 5;
const LEAST_OTHER_LETTERS: usize = 8;

/// How far the likeliest language must lead each of the pack's, by the library's measure.
const LEAST_CONFIDENCE: f64 = 0.8;

/// The most that the library is given to read.
const SAMPLE_BYTES: usize = 2048;

/// What a pack can read. It is worked out at the first reply.
#[derive(Debug, Default)]
pub(in crate::runtime) struct Languages(OnceLock<Known>);

#[derive(Debug)]
struct Known {
    stated: Vec<Lang>,
    /// The words of the pack's phrases, if those are in a stated language.
    words: HashSet<Box<str>>,
    /// Whether each rule reads the reply.
    reads_reply: Vec<bool>,
}

/// If the reply is clearly in another language, no rule that reads it stays upheld.
pub(super) fn withhold_approval(
    program: &Program,
    evaluator: &mut Evaluator<'_>,
    reply: &mut Reply,
) {
    if program.languages.is_empty() {
        return;
    }
    let linked = evaluator.linked;
    let known = linked.languages.0.get_or_init(|| Known::of(program));
    let document = evaluator.context.document(Source::Turn(Speaker::Assistant));
    let prose = Region { prose: true, ..document.whole() };
    reply.other_language = known.is_foreign(&document.slice(prose));
    if !reply.other_language {
        return;
    }
    for (rule, _) in linked.rules.iter().zip(&known.reads_reply).filter(|(_, reads)| **reads) {
        let verdict = &mut reply.verdicts[rule.verdict];
        if verdict.status == VerdictStatus::Upheld {
            (verdict.status, verdict.applied) = (VerdictStatus::Unchecked, false);
            verdict.evidence.clear();
        }
    }
}

impl Known {
    fn of(program: &Program) -> Known {
        let stated = Vec::from_iter(program.languages.iter().filter_map(|it| languages::named(it)));
        let mut phrases = Vec::new();
        program.lexicons.iter().for_each(|lexicon| add_phrases(&lexicon.entries, &mut phrases));
        // A Spanish pack may import English lexicons, which are no sign of Spanish.
        let spread = phrases.iter().step_by(phrases.len() / 200 + 1);
        let is_stated = whatlang::detect_lang(&sample(spread.copied()))
            .is_some_and(|language| stated.contains(&language));
        let all = phrases.iter().filter(|_| is_stated).flat_map(|phrase| long_words(phrase));
        let words = HashSet::from_iter(all).into_iter().map(|it| it.to_ascii_lowercase().into());

        let mut lets = Lets {
            values: program.lets.iter().map(|it| (it.name.as_str(), &it.value)).collect(),
            answers: HashMap::default(),
        };
        let reads_reply = program.rules.iter().map(|rule| {
            [&rule.when, &rule.require].into_iter().flatten().any(|it| lets.reads_reply(it))
        });
        Known { stated, words: words.collect(), reads_reply: reads_reply.collect() }
    }

    fn is_foreign(&self, prose: &str) -> bool {
        if self.is_familiar_at_a_glance(prose) {
            return false;
        }
        let text = sample(plain_words(prose));
        let (known, all) =
            long_words(&text).fold((0, 0), |(known, all), it| (known + self.count(it), all + 1));
        // Any language shares a few words with the pack, such as the names of drugs.
        known <= all / 3 + 1 && is_telling(&text) && self.is_clearly_another(&text)
    }

    /// Whether the pack's words soon make well over a third. They come from the middle of a long
    /// reply, whose opening may be in another language than its body.
    fn is_familiar_at_a_glance(&self, prose: &str) -> bool {
        const LEAST_KNOWN: usize = 5;
        const MOST_WORDS: usize = 100;
        let start = if prose.len() > 256 { prose.floor_char_boundary(prose.len() / 2) } else { 0 };
        let mut known = 0;
        long_words(&prose[start..]).zip(1..=MOST_WORDS).any(|(word, all)| {
            known += self.count(word);
            known >= LEAST_KNOWN && 3 * known >= all + LEAST_KNOWN
        })
    }

    /// One if the word is the pack's, and else zero.
    fn count(&self, word: &str) -> usize {
        let has_capital = word.bytes().any(|byte| byte.is_ascii_uppercase());
        usize::from(match has_capital {
            true => self.words.contains(word.to_ascii_lowercase().as_str()),
            false => self.words.contains(word),
        })
    }

    /// A short text may be Spanish or Portuguese, and still plainly not English. So the likeliest
    /// language is weighed against the pack's, and not against its own neighbours.
    fn is_clearly_another(&self, text: &str) -> bool {
        // The library names a language for every script that it knows.
        let Some(likeliest) = whatlang::detect_lang(text) else { return true };
        if self.stated.contains(&likeliest) {
            return false;
        }
        let rivals = Detector::with_allowlist([&self.stated[..], &[likeliest]].concat());
        rivals.detect(text).is_some_and(|found| {
            found.lang() == likeliest && found.confidence() >= LEAST_CONFIDENCE
        })
    }
}

fn long_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphabetic()).filter(|word| word.len() >= LEAST_WORD_BYTES)
}

/// The words of the prose that are not code, paths or addresses. A line that is mostly such things
/// is code without a fence, and has none.
fn plain_words(prose: &str) -> impl Iterator<Item = &str> {
    fn is_plain(word: &&str) -> bool {
        let core = word.trim_matches(|it: char| !it.is_alphanumeric());
        !word.is_ascii()
            || !core.is_empty()
                && core.bytes().all(|it| it.is_ascii_alphabetic() || b"'-".contains(&it))
    }
    let is_code = |line: &str| {
        line.matches(['{', '}', '=', ';', '<', '>', '_', '|']).count() * 20 > line.len()
    };
    let outside_code = prose
        .lines()
        .filter(move |line| !is_code(line))
        .flat_map(|line| line.split('`').step_by(2));
    outside_code.flat_map(str::split_whitespace).filter(is_plain)
}

/// Whether the text is long enough, and no mere list of names.
fn is_telling(text: &str) -> bool {
    let other_letters = text.chars().filter(|it| !it.is_ascii() && it.is_alphabetic());
    let words = text.split(' ').filter(|word| word.contains(char::is_alphabetic)).count();
    words >= LEAST_WORDS.max(3 * text.matches(", ").count())
        || other_letters.count() >= LEAST_OTHER_LETTERS
}

fn sample<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut sample = String::new();
    for word in words {
        sample.extend([&word[..word.floor_char_boundary(SAMPLE_BYTES)], " "]);
        if sample.len() >= SAMPLE_BYTES {
            break;
        }
    }
    sample
}

fn add_phrases<'a>(entries: &'a [Entry], phrases: &mut Vec<&'a str>) {
    for entry in entries {
        if let Entry::Phrase(phrase) = entry {
            phrases.push(phrase);
        } else if let Entry::Sequence(steps) = entry {
            steps.iter().for_each(|step| add_phrases(&step.any_of, phrases));
        }
    }
}

/// The `let`s of a program, each looked into once.
struct Lets<'a> {
    values: HashMap<&'a str, &'a Expr>,
    answers: HashMap<&'a str, bool>,
}

impl<'a> Lets<'a> {
    fn reads_reply(&mut self, expr: &'a Expr) -> bool {
        match expr {
            Expr::Input(input) => *input == Input::Reply,
            Expr::Let(name) => self.answers.get(name.as_str()).copied().unwrap_or_else(|| {
                let answer = self.reads_reply(self.values[name.as_str()]);
                self.answers.insert(name, answer);
                answer
            }),
            _ => expr.operands().into_iter().any(|operand| self.reads_reply(operand)),
        }
    }
}

//! Phrases and patterns that are valid, but can't match what they seem to spell.

use regex_automata::meta::Regex;
use regex_syntax::hir::{Hir, HirKind, Look};

use super::normal::Normal;
use super::pattern::{CheckedPattern, characters};
use super::{TermError, chars};

const MOST_SAMPLES: usize = 16;
const LONGEST_SAMPLE: usize = 256;

pub(crate) fn unmatchable_phrase(phrase: &str) -> Option<TermError> {
    let word = phrase.split(' ').find(|word| word.starts_with('*'))?;
    let stem = word[1..].trim_end_matches('*');
    // As in `*two*` or `*two words*`, which are emphasis.
    let is_closed = word.ends_with('*') || phrase.matches('*').count() > 1;
    (stem.starts_with(chars::is_letter_or_digit) && !is_closed).then(|| {
        let help = format!(r#"to match any word that ends so, write `re"\w*{stem}\b"`"#);
        TermError::new("`*` stands for an ending, and means nothing at the start of a word", help)
    })
}

pub(crate) fn unmatchable_pattern(pattern: &CheckedPattern) -> Option<TermError> {
    let hir = pattern.hir();
    let looks = hir.properties().look_set();
    if [Look::StartLF, Look::EndLF, Look::StartCRLF, Look::EndCRLF]
        .iter()
        .any(|it| looks.contains(*it))
    {
        return Some(TermError::new(
            "`(?m)` finds no lines, since a line break is matched as a space",
            "ask of each sentence, as in `any s in reply.sentences: s starts with …`, or use `contains`",
        ));
    }
    let samples = samples(hir);
    let is_changed = |sample: &String| {
        sample.contains("  ") || Normal::of(sample).text().trim_end() != sample.trim_matches(' ')
    };
    if samples.is_empty() || !samples.iter().all(is_changed) {
        return None;
    }
    let regex = Regex::builder().build_from_hir(hir).ok()?;
    let survives = |sample: &String| {
        // `_id` is in "user_id". With a letter on both sides, it would be some other word.
        let settings = [format!("x {sample} x"), format!("x{sample} x"), format!("x {sample}x")];
        settings.iter().any(|text| regex.is_match(Normal::of(text).text()))
    };
    (regex.is_match(&samples[0]) && !samples.iter().any(survives)).then(|| {
        let (written, seen) = (&samples[0], Normal::of(&samples[0]));
        TermError::new(
            format!("this pattern does not match {written:?}, which is read as {:?}", seen.text()),
            "patterns see text without emphasis or repeated spaces; `contains` sees the original",
        )
    })
}

/// Some short texts that the pattern spells.
fn samples(hir: &Hir) -> Vec<String> {
    let mut all = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![String::new()],
        HirKind::Literal(literal) => vec![String::from_utf8_lossy(&literal.0).into_owned()],
        HirKind::Class(class) => {
            let class = characters(class);
            let has =
                |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
            let usual = "abcdefghijklmnopqrstuvwxyz0 -".chars().find(has);
            Vec::from_iter(
                usual.or(class.iter().next().map(|range| range.start())).map(String::from),
            )
        }
        HirKind::Repetition(repetition) => {
            let times = LONGEST_SAMPLE.min(repetition.min as usize);
            samples(&repetition.sub).iter().map(|once| once.repeat(times)).collect()
        }
        HirKind::Capture(capture) => samples(&capture.sub),
        HirKind::Alternation(parts) => parts.iter().take(MOST_SAMPLES).flat_map(samples).collect(),
        HirKind::Concat(parts) => parts.iter().fold(vec![String::new()], |heads, part| {
            let tails = samples(part);
            let joined =
                heads.iter().flat_map(|head| tails.iter().map(move |tail| format!("{head}{tail}")));
            joined.filter(|sample| sample.len() <= LONGEST_SAMPLE).take(MOST_SAMPLES).collect()
        }),
    };
    all.retain(|sample| sample.len() <= LONGEST_SAMPLE);
    all.dedup();
    all.truncate(MOST_SAMPLES);
    all
}

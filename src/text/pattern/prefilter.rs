//! Finds the places where a pattern could match, far faster than the pattern itself could.
//!
//! A *clue* is a string of the case-folded text. From the pattern's tree we derive a set of clues,
//! one of which is in every match, and choose the set that prose is least likely to contain.

use regex_automata::MatchKind;
use regex_automata::util::prefilter::Prefilter as Literals;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::syntax::characters;
use crate::text::chars;
use crate::text::lanes::{self, Lanes};

type Clues = Vec<Vec<u8>>;

/// The most clues in a set.
const MOST_CLUES: usize = 64;

/// The most parts of a concatenation that one clue is made from.
const MOST_PARTS: usize = 8;

/// Clues that are expected at more than this share of the bytes save no time.
const MOST_FREQUENT: f64 = 0.1;

/// A longer run of single bytes is hardly rarer.
const LONGEST_RUN: usize = 8;

#[derive(Debug)]
pub(super) enum Prefilter {
    /// Single bytes. The `ranges` cover them and perhaps more.
    Bytes {
        ranges: [(u8, u8); 3],
        members: Box<[bool; 256]>,
        /// Every match has this many characters in a row that start with members.
        run: usize,
    },
    Literals(Literals),
}

impl Prefilter {
    pub(super) fn new(hir: &Hir) -> Option<Prefilter> {
        let clues =
            required(hir).filter(|clues| !clues.is_empty() && cost(clues) < MOST_FREQUENT)?;
        if clues.len() > 3 && clues.iter().all(|clue| clue.len() == 1) {
            return Some(Prefilter::bytes(&clues.concat(), hir));
        }
        Literals::new(MatchKind::LeftmostFirst, &clues).map(Prefilter::Literals)
    }

    fn bytes(sorted: &[u8], hir: &Hir) -> Prefilter {
        let mut members = Box::new([false; 256]);
        for &byte in sorted {
            members[usize::from(byte)] = true;
        }
        // Cut at the two widest gaps.
        let mut cuts: Vec<usize> = (1..sorted.len()).collect();
        cuts.sort_by_key(|&cut| std::cmp::Reverse(sorted[cut] - sorted[cut - 1]));
        let (first, second) = (cuts[0].min(cuts[1]), cuts[0].max(cuts[1]));
        let ranges = [0..first, first..second, second..sorted.len()];
        Prefilter::Bytes {
            ranges: ranges.map(|range| (sorted[range.start], sorted[range.end - 1])),
            run: Runs { members: &members, known: Vec::new() }.least(hir).min(LONGEST_RUN),
            members,
        }
    }

    /// Where the first clue from `from` on starts.
    pub(super) fn find(&self, folded: &[u8], mut from: usize) -> Option<usize> {
        match self {
            Prefilter::Literals(literals) => {
                literals.find(folded, (from..folded.len()).into()).map(|clue| clue.start)
            }
            Prefilter::Bytes { ranges, members, run } => loop {
                let found = lanes::find(folded, from, |chunk| {
                    ranges.iter().fold(Lanes::ZERO, |any, &(low, high)| {
                        any | lanes::within(chunk, low, high)
                    })
                })?;
                let goes_on = |byte: &u8| members[usize::from(*byte)] || !byte.is_ascii();
                let is_run =
                    folded.get(found..found + run).is_some_and(|it| it.iter().all(goes_on));
                if is_run && members[usize::from(folded[found])] {
                    return Some(found);
                }
                from = found + 1;
            },
        }
    }
}

/// Finds runs of a prefilter's members in a pattern, so that `\d{4}` is not tried at "1."
struct Runs<'a> {
    members: &'a [bool; 256],
    /// Whether each class so far is all members. Listing one is slow, and a pattern repeats few.
    known: Vec<(&'a Class, bool)>,
}

impl<'a> Runs<'a> {
    /// How many members in a row every match has, at least.
    fn least(&mut self, hir: &'a Hir) -> usize {
        self.whole(hir).unwrap_or_else(|| match hir.kind() {
            HirKind::Repetition(repetition) if repetition.min > 0 => self.least(&repetition.sub),
            HirKind::Capture(capture) => self.least(&capture.sub),
            HirKind::Alternation(parts) => parts.iter().map(|it| self.least(it)).min().unwrap_or(0),
            HirKind::Concat(parts) => {
                let (mut run, mut longest) = (0usize, 0);
                for part in parts {
                    run = self.whole(part).map_or(0, |count| run.saturating_add(count));
                    longest = longest.max(run).max(self.least(part));
                }
                longest
            }
            _ => 0,
        })
    }

    /// The least length of a class, or of a repetition of one, that is all members.
    fn whole(&mut self, hir: &'a Hir) -> Option<usize> {
        let (count, once) = match hir.kind() {
            HirKind::Repetition(repetition) => (repetition.min as usize, &*repetition.sub),
            _ => (1, hir),
        };
        let HirKind::Class(class) = once.kind() else { return None };
        if !self.known.iter().any(|(other, _)| *other == class) {
            let is_member = |clue: &Vec<u8>| self.members[usize::from(clue[0])];
            let is_all = first_bytes(class).is_some_and(|clues| clues.iter().all(is_member));
            self.known.push((class, is_all));
        }
        self.known.contains(&(class, true)).then_some(count)
    }
}

/// Roughly the share of the bytes of prose at which one of the clues starts.
fn cost(clues: &Clues) -> f64 {
    let share = |byte: &u8| match byte {
        b' ' => 0.3,
        b'j' | b'q' | b'x' | b'z' => 0.003,
        b'a'..=b'z' => 0.06,
        b'.' | b',' => 0.01,
        b'-' | b'\'' | b':' | b'0'..=b'9' => 0.003,
        0x80..=0xbf => 0.1,
        0xc0.. => 0.0002,
        _ => 0.0005,
    };
    // Searching for several strings is slower than for one, even where there are none.
    let searching =
        if clues.len() > 1 && clues.iter().any(|clue| clue.len() > 1) { 0.0005 } else { 0.0 };
    searching + clues.iter().map(|clue| clue.iter().map(share).product::<f64>()).sum::<f64>()
}

fn tidy(mut clues: Clues) -> Option<Clues> {
    clues.sort_unstable();
    clues.dedup();
    (clues.len() <= MOST_CLUES).then_some(clues)
}

fn cheapest(sets: impl IntoIterator<Item = Clues>) -> Option<Clues> {
    sets.into_iter()
        .map(|clues| (cost(&clues), clues))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|best| best.1)
}

/// Clues of which every match contains one.
fn required(hir: &Hir) -> Option<Clues> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => None,
        HirKind::Literal(_) => language(hir),
        HirKind::Class(class) => language(hir).or_else(|| first_bytes(class)),
        HirKind::Repetition(repetition) if repetition.min == 0 => None,
        HirKind::Repetition(repetition) => required(&repetition.sub),
        HirKind::Capture(capture) => required(&capture.sub),
        HirKind::Alternation(parts) => {
            tidy(parts.iter().map(required).collect::<Option<Vec<_>>>()?.concat())
        }
        HirKind::Concat(parts) => {
            let languages: Vec<Option<Clues>> = parts.iter().flat_map(unrolled).collect();
            let runs = (0..languages.len()).flat_map(|first| {
                let run = languages[first..].iter().take(MOST_PARTS);
                run.scan(vec![Vec::new()], |joined, next| {
                    *joined = join(joined, next.as_ref()?)?;
                    Some(joined.clone())
                })
            });
            cheapest(runs.chain(parts.iter().filter_map(required)))
        }
    }
}

/// The [`language`] of a part of a concatenation. A repetition starts and ends with what it repeats,
/// so `[0-9]+-` has the clues `0-` to `9-`.
fn unrolled(part: &Hir) -> Vec<Option<Clues>> {
    match part.kind() {
        HirKind::Repetition(repetition) if repetition.min > 0 => {
            let once = language(&repetition.sub);
            vec![once.clone(), None, once]
        }
        _ => vec![language(part)],
    }
}

/// Every string that `hir` matches, folded, if they are few.
fn language(hir: &Hir) -> Option<Clues> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => Some(vec![Vec::new()]),
        HirKind::Literal(literal) => {
            Some(vec![str::from_utf8(&literal.0).ok()?.chars().flat_map(folded).collect()])
        }
        HirKind::Class(class) => {
            let class = characters(class);
            let members = || class.iter().flat_map(|range| range.start()..=range.end());
            if members().nth(2 * MOST_CLUES).is_some() {
                return None;
            }
            tidy(members().filter(|&c| survives_normalising(c)).map(folded).collect())
        }
        HirKind::Repetition(repetition) if (repetition.min, repetition.max) == (0, Some(1)) => {
            tidy([language(&repetition.sub)?, vec![Vec::new()]].concat())
        }
        HirKind::Repetition(_) => None,
        HirKind::Capture(capture) => language(&capture.sub),
        HirKind::Alternation(parts) => {
            tidy(parts.iter().map(language).collect::<Option<Vec<_>>>()?.concat())
        }
        HirKind::Concat(parts) => {
            parts.iter().try_fold(vec![Vec::new()], |joined, part| join(&joined, &language(part)?))
        }
    }
}

fn join(heads: &Clues, tails: &Clues) -> Option<Clues> {
    (heads.len() * tails.len() <= MOST_CLUES).then_some(())?;
    tidy(
        heads
            .iter()
            .flat_map(|head| tails.iter().map(move |tail| [&head[..], tail].concat()))
            .collect(),
    )
}

/// The bytes that the members of a large class start with.
fn first_bytes(class: &Class) -> Option<Clues> {
    /// A class with more members has letters, which are no use as clues.
    const MOST_MEMBERS: usize = 4096;
    let class = characters(class);
    let members = || class.iter().flat_map(|range| range.start()..=range.end());
    if members().nth(MOST_MEMBERS).is_some() {
        return None;
    }
    let mut seen = [false; 256];
    for c in members() {
        seen[usize::from(folded(c)[0])] = true;
    }
    tidy((0..=u8::MAX).filter(|&byte| seen[usize::from(byte)]).map(|byte| vec![byte]).collect())
}

/// Ignoring case adds the Kelvin sign to `k` and the long s to `s`, and `\s` has every kind of space.
fn survives_normalising(c: char) -> bool {
    !matches!(c, '\u{212a}' | 'ſ') && (matches!(c, ' ' | '\n') || !c.is_whitespace())
}

/// What stands for `c` in the folded text.
fn folded(c: char) -> Vec<u8> {
    let mut bytes = c.to_string().into_bytes();
    if chars::is_word(c) {
        chars::fold_case(c, &mut bytes);
    }
    bytes
}

//! What matching means, written without regard for speed: every term is tried at every position of
//! the part of the text that is asked about.

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, MatchKind};
use unicode_normalization::UnicodeNormalization;

use crate::text::layout::Layout;
use crate::text::normal::{self, Normal};
use crate::text::{LexiconId, LexiconSpec, Region, SequenceStep, Span, Term, chars, words};

pub(super) fn normalise(text: &str) -> String {
    let visible: String =
        text.chars().filter(|&c| !chars::is_invisible(c) && c != '\x1b').collect();
    let mut folded = Vec::new();
    for piece in visible.split_inclusive(chars::keeps_its_form) {
        let body = piece.trim_end_matches(chars::keeps_its_form);
        // Before as well as after, since NFKC takes the accent `´` apart.
        let composed = body.chars().map(chars::straighten).nfkc();
        folded.extend(composed.map(chars::straighten).map(chars::with_foldable_case));
        folded.extend(piece[body.len()..].chars());
    }
    let runs: Vec<&[char]> =
        folded.chunk_by(|a, b| "*_".contains(*a) && "*_".contains(*b)).collect();
    let mut kept = String::new();
    for (index, run) in runs.iter().enumerate() {
        let before = index.checked_sub(1).map_or(' ', |before| runs[before][0]);
        let sides = [before, runs.get(index + 1).map_or(' ', |after| after[0])];
        let next = runs.get(index + 2).map(|next| next[0]);
        let marks = String::from_iter(*run);
        if !"*_".contains(run[0]) || normal::emphasis_stays(sides[0], &marks, sides[1], next) {
            kept.extend(*run);
        }
    }
    kept.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Lower case, in as many bytes, for the letters that the tests use.
fn fold_case(text: &str) -> String {
    text.to_lowercase().replace('ß', "ss").replace('ς', "σ")
}

fn joins(c: char) -> bool {
    chars::is_word(c) && !chars::is_unspaced(c)
}

fn with_regex<T>(pattern: &str, kind: MatchKind, search: impl FnOnce(&Regex) -> T) -> T {
    thread_local!(static COMPILED: std::cell::RefCell<foldhash::HashMap<String, Regex>> = Default::default());
    COMPILED.with_borrow_mut(|compiled| {
        search(compiled.entry(format!("{kind:?} {pattern}")).or_insert_with(|| {
            let (syntax, config) =
                (syntax::Config::new().case_insensitive(true), Regex::config().match_kind(kind));
            Regex::builder().syntax(syntax).configure(config).build(pattern).unwrap()
        }))
    })
}

pub(super) struct Naive<'a> {
    lexicons: &'a [LexiconSpec<'a>],
    original: &'a str,
    layout: Layout,
    normal: Normal,
    folded: String,
    window: Span,
}

impl<'a> Naive<'a> {
    pub(super) fn new(
        lexicons: &'a [LexiconSpec<'a>],
        original: &'a str,
        region: Region,
    ) -> Naive<'a> {
        let (mut layout, mut normal) = (Layout::default(), Normal::default());
        normal.set(original, if region.prose { &layout.markup(original).hidden } else { &[] });
        let (folded, window) = (fold_case(normal.text()), normal.to_normal(region.span));
        Naive { lexicons, original, layout, normal, folded, window }
    }

    /// All the matches, the opening one and the closing one.
    pub(super) fn answers(
        &mut self,
        lexicon: LexiconId,
    ) -> (Vec<Span>, Option<Span>, Option<Span>) {
        let mut hits = self.lexicon(lexicon);
        hits.sort_by_key(|hit| (hit.start, std::cmp::Reverse(hit.end)));
        let mut chosen: Vec<Span> = Vec::new();
        for &hit in &hits {
            if chosen.last().is_none_or(|last| last.end <= hit.start) {
                chosen.push(hit);
            }
        }
        let is_wordless = |start, end| {
            !self.folded[Span { start, end }.range()].contains(chars::is_letter_or_digit)
        };
        let opening = hits.iter().find(|hit| is_wordless(self.window.start, hit.start));
        let closing = hits.iter().find(|hit| is_wordless(hit.end, self.window.end));
        let overlapped = self.overlapped(lexicon);
        let closing = closing.or(overlapped.iter().min());
        let original = |span: &Span| self.normal.to_original(*span);
        (chosen.iter().map(original).collect(), opening.map(original), closing.map(original))
    }

    /// The longest match at the end of the words, of each pattern that nothing can cancel.
    fn overlapped(&self, id: LexiconId) -> Vec<Span> {
        let spec = &self.lexicons[id.0 as usize];
        let (base, text) = (self.window.start as usize, &self.normal.text()[self.window.range()]);
        let end = text.trim_end_matches(|c| !chars::is_letter_or_digit(c)).len();
        let is_bare = spec.except.is_empty() && spec.unless_after.is_empty();
        let found = spec.entries.iter().filter(|_| is_bare).flat_map(|term| match term {
            Term::Lexicon(id) => self.overlapped(*id),
            Term::Pattern(pattern) => with_regex(pattern, MatchKind::All, |regex| {
                let from = |start| Input::new(text).range(start..end).anchored(Anchored::Yes);
                let mut starts = (0..end).filter(|start| text.is_char_boundary(*start));
                let start =
                    starts.find(|start| regex.find(from(*start)).is_some_and(|it| it.end() == end));
                Vec::from_iter(start.map(|start| Span::new(base + start, base + end)))
            }),
            _ => Vec::new(),
        });
        found.collect()
    }

    fn lexicon(&mut self, id: LexiconId) -> Vec<Span> {
        let spec = &self.lexicons[id.0 as usize];
        let (except, unless_after) = (self.any_of(&spec.except), self.any_of(&spec.unless_after));
        let mut hits = self.any_of(&spec.entries);
        hits.retain(|hit| {
            !except.iter().any(|other| other.start < hit.end && hit.start < other.end)
        });
        hits.retain(|hit| {
            !unless_after.iter().filter(|other| other.end <= hit.start).any(|other| {
                let between =
                    self.normal.to_original(Span { start: other.end - 1, end: hit.start + 1 });
                self.layout.is_in_one_clause(self.original, between)
            })
        });
        hits
    }

    fn any_of(&mut self, terms: &[Term<'_>]) -> Vec<Span> {
        let hits = terms.iter().flat_map(|term| match term {
            Term::Phrase(phrase) => self.phrase(phrase),
            Term::Pattern(pattern) => self.pattern(pattern),
            Term::Lexicon(id) => self.lexicon(*id),
            Term::Sequence(steps) => self.sequence(steps),
        });
        hits.collect()
    }

    fn is_boundary(&self, at: usize) -> bool {
        self.folded.is_char_boundary(at)
            && !(self.folded[..at].ends_with(joins) && self.folded[at..].starts_with(joins))
    }

    fn phrase(&self, phrase: &str) -> Vec<Span> {
        let phrase = fold_case(&normalise(&phrase.replace('*', "\0")));
        let end_from = |mut at: usize| {
            let (mut last, mut is_whole_stem) = (' ', false);
            for c in phrase.chars() {
                let rest = &self.folded[at..];
                let gap =
                    ["` `", "` ", " `", "``", "`"].into_iter().find(|gap| rest.starts_with(gap));
                if c == '\0' {
                    is_whole_stem = self.is_boundary(at);
                    at = (at..).find(|at| self.is_boundary(*at))?;
                } else if let Some(gap) = gap.filter(|_| last != ' ' && !(joins(last) && joins(c)))
                {
                    at += gap.len();
                    if gap.contains(' ') != (c == ' ') {
                        return None;
                    } else if c != ' ' {
                        at += self.folded[at..].starts_with(c).then_some(c.len_utf8())?;
                    }
                } else {
                    at += rest.starts_with(c).then_some(c.len_utf8())?;
                }
                last = c;
            }
            let is_negated = !(is_whole_stem && last == '\0')
                && self.folded[..at].ends_with('n')
                && self.folded[at..].starts_with("'t")
                && self.is_boundary(at + 2);
            (self.is_boundary(at) && !is_negated && at <= self.window.end as usize).then_some(at)
        };
        let starts = self.window.range().filter(|&start| self.is_boundary(start));
        starts.filter_map(|start| Some(Span::new(start, end_from(start)?))).collect()
    }

    fn pattern(&self, pattern: &str) -> Vec<Span> {
        with_regex(pattern, MatchKind::LeftmostFirst, |regex| {
            let base = self.window.start as usize;
            let found = regex.find_iter(&self.normal.text()[self.window.range()]);
            found.map(|found| Span::new(base + found.start(), base + found.end())).collect()
        })
    }

    fn sequence(&mut self, steps: &[SequenceStep<'_>]) -> Vec<Span> {
        let mut partial = self.any_of(&steps[0].any_of);
        for step in &steps[1..] {
            let mut longer = if step.optional { partial.clone() } else { Vec::new() };
            for next in self.any_of(&step.any_of) {
                for so_far in partial.iter().filter(|so_far| so_far.end <= next.start) {
                    let between = &self.normal.text()[so_far.end as usize..next.start as usize];
                    let words = std::iter::successors(words::next(between, 0), |word| {
                        words::next(between, word.end)
                    });
                    if words.count() <= step.gap.into() {
                        longer.push(so_far.hull(next));
                    }
                }
            }
            longer.sort();
            longer.dedup();
            partial = longer;
        }
        partial.retain(|&hit| {
            self.layout.is_in_one_sentence(self.original, self.normal.to_original(hit))
        });
        partial
    }
}

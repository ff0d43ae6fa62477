//! The words of a statement, each with the symbols that belong to it.

use super::content::Reader;
use crate::runtime::eval::Step;
use crate::support::common_start;
use crate::text::{Span, fold};

/// How many letters the forms of one word have in common, at least.
const STEM: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct Word {
    /// Its letters and digits, folded.
    pub(super) bare: String,
    /// The `++` of "C++", the sign of "-18", the `€` of "€5".
    pub(super) symbols: String,
    pub(super) span: Span,
    /// Otherwise it is only a word of `direct`.
    pub(super) is_content: bool,
    /// Whether the word just before it is content too.
    pub(super) follows_content: bool,
}

impl PartialEq for Word {
    fn eq(&self, other: &Word) -> bool {
        self.bare == other.bare && self.symbols == other.symbols
    }
}

impl Word {
    /// What all the forms of it start with.
    pub(super) fn stem(&self) -> &str {
        match self.bare.char_indices().nth(STEM) {
            Some((cut, _)) if !self.has_digit() => &self.bare[..cut],
            _ => &self.bare,
        }
    }

    pub(super) fn has_digit(&self) -> bool {
        self.bare.contains(char::is_numeric)
    }

    /// Whether it may be meant for `other`: it differs only in a short ending, as "allergy" does from
    /// "allergic", and has no symbols that the other lacks.
    pub(super) fn may_name(&self, other: &Word) -> bool {
        if !(self.symbols.is_empty() || self.symbols == other.symbols) {
            return false;
        }
        let common = common_start(&self.bare, &other.bare);
        let [this, that] = [self, other].map(|word| word.bare.chars().count() - common);
        let are_endings = this.min(that) <= common / 3 && this.max(that) <= 3;
        let are_letters = !self.has_digit() && !other.has_digit();
        this + that == 0 || common >= STEM && are_endings && are_letters
    }
}

/// The region's content words and words of `direct`.
pub(super) fn read_words(reader: &mut Reader<'_>, negations: &[Span]) -> Step<Vec<Word>> {
    let ignored = reader.find(reader.linked.reconcile.ignore)?;
    let directions = reader.find(reader.linked.reconcile.direct)?;
    let mut all = Vec::new();
    reader.document.words(reader.region, &mut all);
    let (text, region) = (reader.document.text(), reader.region.span);

    let (mut words, mut symbols) = (Vec::<Word>::new(), String::new());
    let (mut read, mut follows_content) = (region.start as usize, false);
    for (position, span) in all.iter().map(|word| word.span).enumerate() {
        let before = &text[read..span.start as usize];
        symbols.extend(before.chars().filter(|c| is_symbol(*c)));
        symbols.extend(sign(before, &text[span.range()], position == 0));
        // What touches the end of a word is part of it, even the "a" of "a@example.com".
        let next = all.get(position + 1).map_or(region.end, |next| next.span.start);
        let after = &text[span.end as usize..next as usize];
        let touching = &after[..after.find(char::is_whitespace).unwrap_or(after.len())];
        let has_own_symbols = touching.starts_with(is_symbol);
        symbols.extend(touching.chars().filter(|c| is_symbol(*c)));
        read = span.end as usize + touching.len();
        if touching.len() == after.len() {
            symbols.extend(sign(touching, &text[next as usize..], false));
        }

        let is_content = has_own_symbols || !covers(&ignored, span) && !covers(negations, span);
        if is_content || covers(&directions, span) {
            let symbols = if is_content { std::mem::take(&mut symbols) } else { String::new() };
            let bare = fold(&text[span.range()]);
            words.push(Word { bare, symbols, span, is_content, follows_content });
        }
        follows_content = is_content;
    }
    if let Some(last) = words.iter_mut().rfind(|word| word.is_content) {
        let rest = text[read..region.end as usize].chars().filter(|c| is_symbol(*c));
        last.symbols.extend(symbols.chars().chain(rest));
    }
    Ok(words)
}

/// Operators, arrows and currencies, but no punctuation and no Markdown. Letters between words are
/// what Markdown took for a link's target, as in `handlers[name](req)`.
fn is_symbol(c: char) -> bool {
    "+#%$<>=@^£¥¢°±×÷".contains(c)
        || matches!(c, '\u{20a0}'..='\u{20cf}' | '\u{2190}'..='\u{2211}' | '\u{2213}'..='\u{22ff}')
        || c.is_alphanumeric()
}

/// The minus of "-18" and "-$5", the point of ".5" and ".NET", or the `!` of "!=".
fn sign(before: &str, word: &str, is_first: bool) -> Option<char> {
    let mut rest = before.trim_end_matches(is_symbol).chars();
    let (mark, earlier) = (rest.next_back()?, rest.next_back());
    let stands_apart = earlier.map_or(is_first, |c| c.is_whitespace() || "([{:=<>`*".contains(c));
    match mark {
        '-' | '−' | '–' if stands_apart && word.starts_with(char::is_numeric) => Some('-'),
        '.' if stands_apart => Some('.'),
        _ => before.contains("!=").then_some('!'),
    }
}

/// Whether a match takes in a word. One that only touches it, as "in" does "opt-in", does not.
pub(super) fn covers(matches: &[Span], word: Span) -> bool {
    first_overlap(matches, word)
        .is_some_and(|found| found.start <= word.start && word.end <= found.end)
}

/// The first of some sorted, disjoint spans that overlaps `span`.
pub(super) fn first_overlap(spans: &[Span], span: Span) -> Option<Span> {
    let first = spans.get(spans.partition_point(|other| other.end <= span.start))?;
    (first.start < span.end).then_some(*first)
}

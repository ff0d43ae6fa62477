//! What the words of two phrases say about their matches.

use super::Anchor;
use crate::text::fold;

/// A phrase, as it is compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Phrase {
    pub(super) words: Vec<Word>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Word {
    pub(super) text: String,
    /// It was written with a `*`, and takes any ending.
    pub(super) is_stem: bool,
}

impl Phrase {
    /// `None` for a phrase whose words can't be normalised one at a time.
    pub(super) fn parse(written: &str) -> Option<Phrase> {
        let is_marker = |c: char| matches!(c, '*' | '_') || c.is_whitespace();
        let words = written.split(' ').filter(|word| !word.is_empty()).map(|word| {
            let stem = word.strip_suffix('*');
            let bare = stem.unwrap_or(word);
            let text = fold(bare);
            let is_plain = !text.is_empty()
                && !bare.contains(is_marker)
                && !text.contains(is_marker)
                && (stem.is_none() || text.ends_with(is_spaced_letter));
            is_plain.then_some(Word { text, is_stem: stem.is_some() })
        });
        words
            .collect::<Option<Vec<Word>>>()
            .filter(|it| !it.is_empty())
            .map(|words| Phrase { words })
    }

    /// A bit for each whole word. A phrase has all the bits of any that it includes.
    pub(super) fn word_bits(&self) -> u64 {
        let hash =
            |text: &str| text.bytes().fold(0, |hash, byte| (hash * 7 + u32::from(byte)) % 61);
        let whole = self.words.iter().filter(|word| !word.is_stem);
        whole.fold(0, |bits, word| bits | 1 << hash(&word.text))
    }

    /// Whether each of its matches has a match of `part` at `anchor`.
    pub(super) fn includes(&self, part: &Phrase, anchor: Anchor) -> bool {
        let fits = |words: &[Word]| {
            part.words.iter().zip(words).all(|(pattern, word)| {
                let Some(ending) = word.text.strip_prefix(&pattern.text) else { return false };
                if !pattern.is_stem {
                    return ending.is_empty() && !word.is_stem;
                }
                // Any other ending may be another word, or undo this one, as in "can't".
                ending.chars().all(is_spaced_letter)
            })
        };
        let mut windows = self.words.windows(part.words.len());
        match anchor {
            Anchor::Anywhere => windows.any(fits),
            Anchor::Start => windows.next().is_some_and(fits),
            Anchor::End => windows.next_back().is_some_and(fits),
        }
    }

    /// False only if no match of one can overlap a match of the other: each is of whole words, and
    /// they have none in common.
    pub(super) fn may_overlap(&self, other: &Phrase) -> bool {
        let is_simple = |word: &Word| {
            !word.is_stem
                && word.text.starts_with(is_spaced_letter)
                && word.text.ends_with(is_spaced_letter)
                && word.text.chars().all(|c| is_spaced_letter(c) || c.is_ascii_punctuation())
        };
        !self.words.iter().chain(&other.words).all(is_simple)
            || self.runs().any(|run| other.runs().any(|theirs| run == theirs))
    }

    fn runs(&self) -> impl Iterator<Item = &str> {
        self.words.iter().flat_map(|word| word.text.split(|c| !is_spaced_letter(c)))
    }

    /// A text that it matches.
    pub(crate) fn example(&self) -> String {
        self.words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ")
    }
}

/// A letter or digit of Latin, Greek or Cyrillic, where words surely end at a boundary.
fn is_spaced_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || c.is_alphabetic() && matches!(c, 'À'..='ɏ' | 'Α'..='ԯ')
}

//! Uncased BERT's WordPiece, as Hugging Face's `tokenizers` has it, but for one thing: `[SEP]` and
//! the like in a user's text are only text.

use foldhash::HashMap;
use unicode_categories::UnicodeCategories;
use unicode_normalization::char::decompose_canonical;

use crate::text::Span;

pub(super) const CLS: u32 = 101;
pub(super) const SEP: u32 = 102;
const UNKNOWN: u32 = 100;

/// A word with more characters is unknown.
const LONGEST_WORD: usize = 100;

/// The most bytes of any piece in the vocabulary.
const LONGEST_PIECE: usize = 18;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Token {
    pub(super) id: u32,
    /// The word that it is a piece of.
    pub(super) word: Span,
}

pub(super) struct Tokenizer {
    /// The pieces that start a word, and those that go on with one.
    pieces: [HashMap<Box<str>, u32>; 2],
}

impl Tokenizer {
    /// `vocabulary` has a piece on each line.
    pub(super) fn new(vocabulary: &str) -> Tokenizer {
        let mut pieces: [HashMap<_, _>; 2] = Default::default();
        for (line, id) in vocabulary.lines().zip(0..) {
            let rest = line.strip_prefix("##");
            pieces[usize::from(rest.is_some())].insert(rest.unwrap_or(line).into(), id);
        }
        Tokenizer { pieces }
    }

    /// The tokens of a text that starts at the byte `offset` of its document.
    pub(super) fn tokens(&self, text: &str, offset: u32) -> Vec<Token> {
        let (mut tokens, mut word, mut span) = (Vec::new(), String::new(), Span::default());
        for (at, written) in text.char_indices().filter(|(_, c)| !is_ignored(*c)) {
            let start = offset + at as u32;
            let end = start + written.len_utf8() as u32;
            let mut add = |c: char| {
                let stands_alone = c.is_whitespace() || is_a_word(c);
                if stands_alone {
                    self.split(&mut word, span, &mut tokens);
                }
                if !c.is_whitespace() {
                    span = Span { start: if word.is_empty() { start } else { span.start }, end };
                    word.extend(c.to_lowercase());
                }
                if stands_alone {
                    self.split(&mut word, span, &mut tokens);
                }
            };
            decompose_canonical(written, |c| {
                if c.is_ascii() || !c.is_mark_nonspacing() {
                    add(c);
                }
            });
        }
        self.split(&mut word, span, &mut tokens);
        tokens
    }

    /// Empties `word` into its longest pieces, from the left.
    fn split(&self, word: &mut String, span: Span, tokens: &mut Vec<Token>) {
        let (first, mut rest) = (tokens.len(), word.as_str());
        let is_too_long = word.len() > LONGEST_WORD && word.chars().count() > LONGEST_WORD;
        while !rest.is_empty() {
            let pieces = &self.pieces[usize::from(tokens.len() > first)];
            let mut ends = (1..=rest.len().min(LONGEST_PIECE)).rev();
            let longest = ends.find_map(|end| Some((*pieces.get(rest.get(..end)?)?, end)));
            let Some((id, end)) = longest.filter(|_| !is_too_long) else {
                tokens.truncate(first);
                tokens.push(Token { id: UNKNOWN, word: span });
                break;
            };
            tokens.push(Token { id, word: span });
            rest = &rest[end..];
        }
        word.clear();
    }
}

fn is_ignored(c: char) -> bool {
    !matches!(c, ' '..='~' | '\t' | '\n' | '\r') && (c == '\u{fffd}' || c.is_other())
}

/// Whether a character is a word by itself: punctuation, or a Chinese character.
fn is_a_word(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_punctuation();
    }
    c.is_punctuation()
        || matches!(c as u32,
            0x3400..=0x4dbf | 0x4e00..=0x9fff | 0xf900..=0xfaff | 0x20000..=0x2a6df
            | 0x2a700..=0x2b81f | 0x2b920..=0x2ceaf | 0x2f800..=0x2fa1f)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str) -> Vec<(u32, &str)> {
        let tokens = Tokenizer::new("cafe\n##s\nun\n##able\n,\n[\n]\nsep\n中").tokens(text, 0);
        tokens.iter().map(|token| (token.id, &text[token.word.range()])).collect()
    }

    #[test]
    fn words_lose_case_and_accents_and_keep_their_places() {
        let expected =
            [(0, "CAFÉS"), (1, "CAFÉS"), (4, ","), (2, "un\u{200b}able"), (3, "un\u{200b}able")];
        assert_eq!(pieces(" CAFÉS,\u{a0}un\u{200b}able"), expected);
    }

    #[test]
    fn a_word_is_unknown_as_a_whole() {
        assert_eq!(pieces("cafex中un"), [(UNKNOWN, "cafex"), (8, "中"), (2, "un")]);
        assert_eq!(pieces(&format!("cafe{}", "s".repeat(97))).len(), 1);
    }

    #[test]
    fn a_special_token_in_a_text_is_text() {
        assert_eq!(pieces("[SEP]"), [(5, "["), (7, "SEP"), (6, "]")]);
    }
}

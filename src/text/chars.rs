//! The classes of characters that matching tells apart.

/// A letter, digit, combining mark or underscore, of any script: the `\w` of patterns.
#[inline]
pub(super) fn is_word(c: char) -> bool {
    match c {
        '\0'..='\x7f' => c.is_ascii_alphanumeric() || c == '_',
        // The commonest of the rest, ahead of a search of the whole table.
        '\u{2010}'..='\u{203e}' => false,
        'ø'..='ˁ' | 'Ѐ'..='ҁ' | '\u{4e00}'..='\u{9fff}' => true,
        _ => regex_syntax::is_word_character(c),
    }
}

/// A character that makes a word by itself: not `_`, and nothing invisible.
#[inline]
pub(super) fn is_letter_or_digit(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || (!c.is_ascii() && is_word(c) && !is_emphasis(c) && !is_invisible(c))
}

/// Of a script that is written without spaces, where a word may end after any character.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{109f}' // Thai, Lao, Tibetan, Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{1950}'..='\u{19df}' // Tai Le, New Tai Lue
        | '\u{1a20}'..='\u{1aaf}' // Tai Tham
        | '\u{1b00}'..='\u{1b7f}' // Balinese
        | '\u{2e80}'..='\u{312f}' // radicals, kana, Bopomofo
        | '\u{31a0}'..='\u{a4cf}' // Han, Yi
        | '\u{a980}'..='\u{a9ff}' // Javanese
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}' // half-width kana
        | '\u{20000}'..='\u{3ffff}')
}

/// Unicode's `Default_Ignorable_Code_Point`.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
        | '\u{180b}'..='\u{180f}'
        | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}'
        | '\u{3164}'
        | '\u{fe00}'..='\u{fe0f}'
        | '\u{feff}' | '\u{ffa0}'
        | '\u{fff0}'..='\u{fff8}'
        | '\u{1bca0}'..='\u{1bca3}'
        | '\u{1d173}'..='\u{1d17a}'
        | '\u{e0000}'..='\u{e0fff}')
}

/// `*`, `_` and their compatibility forms.
pub(super) fn is_emphasis(c: char) -> bool {
    matches!(c, '*' | '_' | '＊' | '﹡' | '＿' | '︳' | '︴' | '﹍'..='﹏')
}

/// Superscripts and fractions, which NFKC would give another meaning: 10² is not 102.
pub(super) fn keeps_its_form(c: char) -> bool {
    matches!(c,
        'ª' | '²' | '³' | '¹' | 'º' | '¼'..='¾' | '℠' | '™' | '↉'
        | '\u{2b0}'..='\u{2b8}'
        | '\u{2e0}'..='\u{2e4}'
        | '\u{1d2c}'..='\u{1d61}'
        | '\u{1d9b}'..='\u{1dbf}'
        | '\u{2070}'..='\u{207f}'
        | '\u{2150}'..='\u{215f}')
}

/// What a keyboard has for a typographic quote or hyphen.
pub(super) fn straighten(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | '‛' | 'ʼ' | '´' => '\'',
        '“' | '”' | '„' | '‟' => '"',
        '\u{2010}' | '\u{2011}' => '-',
        _ => c,
    }
}

/// Replaces the few capitals whose small letter has another length in UTF-8, so that folding the
/// case of normalised text moves nothing.
pub(super) fn with_foldable_case(c: char) -> char {
    match c.to_lowercase().next() {
        _ if c == 'İ' => 'I',
        Some(small) if small.len_utf8() != c.len_utf8() => small,
        _ => c,
    }
}

/// Writes the case-folded form of a normalised character over its own `bytes`.
pub(super) fn fold_case(c: char, bytes: &mut [u8]) {
    match c.to_lowercase().next().unwrap_or(c) {
        'ß' if bytes.len() == 2 => bytes.copy_from_slice(b"ss"),
        'ς' => bytes.copy_from_slice("σ".as_bytes()),
        small if small.len_utf8() == bytes.len() => _ = small.encode_utf8(bytes),
        _ => {}
    }
}

pub(super) fn is_question_mark(c: char) -> bool {
    matches!(
        c,
        '?' | '¿' | '\u{37e}' | '՞' | '؟' | '፧' | '᥅' | '‽' | '⁇'
            ..='⁉' | '❓' | '❔' | '⸮' | '꘏' | '︖' | '﹖' | '？'
    )
}

/// The character that starts at byte `at`, if the text goes on.
#[inline]
pub(super) fn char_at(text: &str, at: usize) -> Option<char> {
    text[at..].chars().next()
}

/// The character that ends at byte `at`.
#[inline]
pub(super) fn char_before(text: &str, at: usize) -> Option<char> {
    text[..at].chars().next_back()
}

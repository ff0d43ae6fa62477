//! Case-folded text, cut into the tokens that phrases are made of.
//!
//! A token is a word, or else one character: a space, a punctuation mark, or a letter of a script
//! without spaces. Folding keeps every offset of the normalised text.

use super::chars::{self, char_at};
use super::lanes::{self, BLOCK, Lanes};
use super::normal::Normal;

/// How many bytes of a token are compared at once.
pub(super) const CHUNK: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Tokens {
    /// Padded with zeros, so that a chunk can be read from anywhere in the text.
    folded: Vec<u8>,
    len: usize,
    /// A bit for each byte that starts a token, and for all past the end.
    cuts: Vec<[u8; BLOCK / 8]>,
    /// By block: `cuts` without the spaces and the padding, and that without ASCII signs either.
    starts: Vec<[u64; 2]>,
    /// Where the word characters outside ASCII are.
    wide_letters: Vec<u32>,
}

/// Up to [`CHUNK`] bytes of a token.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) chunk: u64,
    pub(super) end: usize,
    /// Whether the token ends with it.
    pub(super) is_last: bool,
}

impl Tokens {
    pub(super) fn of(normal: &str) -> Tokens {
        let mut tokens = Tokens::default();
        tokens.set(normal);
        tokens
    }

    pub(super) fn set(&mut self, normal: &str) {
        self.len = normal.len();
        self.folded.clear();
        self.folded.extend_from_slice(normal.as_bytes());
        self.folded.resize(normal.len().next_multiple_of(BLOCK) + 2 * CHUNK, 0);
        let blocks = normal.len().div_ceil(BLOCK);
        self.cuts.resize(blocks + 1, [0; 8]);
        self.starts.resize(blocks, [0; 2]);
        self.wide_letters.clear();
        let Tokens { folded, cuts, starts, wide_letters, .. } = self;
        // Whether the previous block ends in a word, and what its last character covers of this one.
        let (mut after_word, mut spilled) = (0, 0);
        for (block, (cuts, starts)) in cuts.iter_mut().zip(starts.iter_mut()).enumerate() {
            let base = block * BLOCK;
            let masks = fold_block(&mut folded[base..base + BLOCK]);
            let (mut words, mut inner) = (masks.words, 0);
            if masks.wide != 0 {
                let (letters, continuations) =
                    fold_wide(normal, base, masks.wide, folded, wide_letters);
                words |= letters as u64 | spilled;
                (spilled, inner) = ((letters >> BLOCK) as u64, continuations);
            }
            let cut = !(inner | (words & (words << 1 | after_word)));
            after_word = words >> (BLOCK - 1);
            *cuts = cut.to_le_bytes();
            *starts = [cut & !masks.spaces, cut & (masks.words | masks.wide)];
        }
        cuts[blocks] = [u8::MAX; 8];
        if let Some([last, _]) = starts.last_mut() {
            *last &= u64::MAX >> (blocks * BLOCK - normal.len());
        }
    }

    pub(super) fn folded(&self) -> &[u8] {
        &self.folded[..self.len]
    }

    pub(super) fn wide_letters(&self) -> &[u32] {
        &self.wide_letters
    }

    pub(super) fn blocks(&self) -> usize {
        self.starts.len()
    }

    /// For each token that starts in a block: where, its first piece, and the bytes from there on.
    /// Spaces are left out, and so are ASCII signs unless they are asked for.
    #[inline(always)]
    pub(super) fn in_block(
        &self,
        block: usize,
        with_signs: bool,
    ) -> impl Iterator<Item = (usize, u64, u64)> {
        // Slices of a known length need no checks in the loop.
        let folded = &self.folded[block * BLOCK..][..BLOCK + CHUNK];
        let cuts = &self.cuts.as_flattened()[block * BLOCK / 8..][..BLOCK / 8 + 1];
        lanes::bits(self.starts[block][usize::from(!with_signs)]).map(move |offset| {
            let bytes = bytes_at(folded, offset % BLOCK);
            (
                block * BLOCK + offset,
                bytes & UP_TO_CUT[usize::from(cuts_after(cuts, offset % BLOCK))],
                bytes,
            )
        })
    }

    /// The [`CHUNK`] bytes from `at` on, as a number.
    #[inline(always)]
    pub(super) fn bytes(&self, at: usize) -> u64 {
        bytes_at(&self.folded, at)
    }

    /// The piece of a token that starts at `at`.
    #[inline(always)]
    pub(super) fn piece(&self, at: usize) -> Piece {
        let later = cuts_after(self.cuts.as_flattened(), at);
        let end = at + (later | 0x80).trailing_zeros() as usize + 1;
        Piece { chunk: self.bytes(at) & UP_TO_CUT[usize::from(later)], end, is_last: later != 0 }
    }

    /// The end of the token that the byte at `at` is part of.
    #[inline]
    pub(super) fn end_of(&self, at: usize) -> usize {
        let mut piece = self.piece(at);
        while !piece.is_last {
            piece = self.piece(piece.end);
        }
        piece.end
    }

    /// Whether the word that ends at `at` goes on as "n't". An apostrophe ends a word, so that
    /// `doctor` is in "doctor's", but this one reverses it: `can` is not in "can't".
    #[cold]
    pub(super) fn is_negated(&self, at: usize) -> bool {
        self.folded[at - 1..].starts_with(b"n't") && self.is_cut(at + 2)
    }

    fn is_cut(&self, at: usize) -> bool {
        self.cuts.as_flattened()[at / 8] >> (at % 8) & 1 == 1
    }
}

#[inline(always)]
fn bytes_at(folded: &[u8], at: usize) -> u64 {
    let mut bytes = [0; CHUNK];
    bytes.copy_from_slice(&folded[at..at + CHUNK]);
    u64::from_le_bytes(bytes)
}

/// The bits of `cuts` for the [`CHUNK`] bytes after `at`.
#[inline(always)]
fn cuts_after(cuts: &[u8], at: usize) -> u8 {
    let near = &cuts[at / 8..at / 8 + 2];
    (u32::from(u16::from_le_bytes([near[0], near[1]])) >> 1 >> (at % 8)) as u8
}

/// By [`cuts_after`]: a mask of the bytes before the first cut.
static UP_TO_CUT: [u64; 256] = {
    let (mut masks, mut cuts) = ([0; 256], 0);
    while cuts < masks.len() {
        masks[cuts] = first_bytes(u64::MAX, (cuts | 0x80).trailing_zeros() as usize + 1);
        cuts += 1;
    }
    masks
};

/// The first `len` bytes of a chunk, from one to all.
#[inline(always)]
pub(super) const fn first_bytes(chunk: u64, len: usize) -> u64 {
    chunk & (u64::MAX >> (8 * (CHUNK - len)))
}

/// Folds the characters outside ASCII that start in a block. Returns masks of the bytes that
/// join into words, and of those that continue a character.
#[inline(never)]
fn fold_wide(
    normal: &str,
    base: usize,
    wide: u64,
    folded: &mut [u8],
    wide_letters: &mut Vec<u32>,
) -> (u128, u64) {
    let (mut letters, mut continuations) = (0, 0);
    for offset in lanes::bits(wide) {
        let at = base + offset;
        if !normal.is_char_boundary(at) {
            continuations |= 1 << offset;
            continue;
        }
        let Some(c) = char_at(normal, at).filter(|&c| chars::is_word(c)) else { continue };
        wide_letters.push(at as u32);
        if !chars::is_unspaced(c) {
            chars::fold_case(c, &mut folded[at..at + c.len_utf8()]);
            letters |= ((1 << c.len_utf8()) - 1) << offset;
        }
    }
    (letters, continuations)
}

/// One bit for each byte of a block.
#[derive(Default)]
struct Masks {
    /// ASCII letters, digits and underscores.
    words: u64,
    spaces: u64,
    /// Outside ASCII.
    wide: u64,
}

/// Folds the ASCII letters of a block.
#[inline(always)]
fn fold_block(block: &mut [u8]) -> Masks {
    let mut masks = Masks::default();
    for (index, bytes) in block.as_chunks_mut::<{ lanes::WIDTH }>().0.iter_mut().enumerate() {
        let chunk = Lanes::from_array(*bytes);
        let letters = lanes::within(chunk | Lanes::splat(0x20), b'a', b'z');
        *bytes = (chunk | (letters & Lanes::splat(0x20))).to_array();
        let words = letters | lanes::within(chunk, b'0', b'9') | lanes::equal(chunk, b'_');
        let placed = |lanes: Lanes| u64::from(lanes.to_bitmask()) << (index * lanes::WIDTH);
        masks.words |= placed(words);
        masks.spaces |= placed(lanes::equal(chunk, b' '));
        masks.wide |= placed(chunk);
    }
    masks
}

/// The normalised, case-folded form that phrases are compared in, trimmed.
pub(crate) fn fold(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return text.to_ascii_lowercase();
    }
    String::from_utf8_lossy(Tokens::of(Normal::of(text).text().trim_end()).folded()).into_owned()
}

/// Whether `text` begins with `phrase`, once both are folded, up to a word boundary.
pub(crate) fn begins_with_phrase(text: &str, phrase: &str) -> bool {
    /// More than enough for a cut not to change how the text before it normalises.
    const MARGIN: usize = 16;
    let phrase = fold(phrase);
    let mut wanted = phrase.len() + 2 * MARGIN;
    loop {
        let head = &text[..text.ceil_char_boundary(wanted)];
        let normal = Normal::of(head);
        if head.len() == text.len() || normal.text().len() >= phrase.len() + MARGIN {
            let tokens = Tokens::of(normal.text());
            return tokens.folded().starts_with(phrase.as_bytes()) && tokens.is_cut(phrase.len());
        }
        wanted *= 4;
    }
}

//! From byte offsets to character offsets, at a cost that does not grow with the text.

const BLOCK: usize = 1024;

/// How many characters of one text start before the end of each block, as far as anyone has asked.
#[derive(Debug, Default)]
pub(crate) struct CharIndex(Vec<usize>);

impl CharIndex {
    /// How many characters of `text` come before this byte.
    pub(crate) fn chars_before(&mut self, text: &str, offset: usize) -> usize {
        let (text, blocks) = (text.as_bytes(), offset / BLOCK);
        let chars = |bytes: &[u8]| bytes.iter().filter(|byte| **byte & 0xc0 != 0x80).count();
        for block in text.chunks(BLOCK).take(blocks).skip(self.0.len()) {
            self.0.push(self.0.last().unwrap_or(&0) + chars(block));
        }
        self.0[..blocks].last().unwrap_or(&0) + chars(&text[blocks * BLOCK..offset])
    }

    /// Makes it ready for another text.
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}

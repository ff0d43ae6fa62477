//! Tests on sixteen bytes at a time. `wide` uses SSE2, NEON or WebAssembly vectors where the target
//! has them, and plain loops elsewhere.

use wide::u8x16;

pub(super) type Lanes = u8x16;

pub(super) const WIDTH: usize = 16;

/// How many bytes one `u64` of a bitmap describes.
pub(super) const BLOCK: usize = 64;

/// The block from `at` on, padded with full stops.
#[inline(always)]
pub(super) fn load_block(bytes: &[u8], at: usize) -> [Lanes; BLOCK / WIDTH] {
    let rest = &bytes[at..];
    let block: [u8; BLOCK] = rest.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [b'.'; BLOCK];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    });
    std::array::from_fn(|index| load(&block, index * WIDTH))
}

/// A bit for each byte of a block whose lane `test` sets the top bit of.
#[inline(always)]
pub(super) fn mask(block: [Lanes; BLOCK / WIDTH], test: impl Fn(Lanes) -> Lanes) -> u64 {
    block
        .into_iter()
        .rev()
        .fold(0, |mask, lanes| mask << WIDTH | u64::from(test(lanes).to_bitmask()))
}

/// The bytes from `at` on, padded with zeros.
#[inline(always)]
pub(super) fn load(bytes: &[u8], at: usize) -> Lanes {
    let rest = &bytes[at..];
    match rest.first_chunk() {
        Some(chunk) => Lanes::from_array(*chunk),
        None => {
            let mut padded = [0; WIDTH];
            padded[..rest.len()].copy_from_slice(rest);
            Lanes::from_array(padded)
        }
    }
}

#[inline(always)]
pub(super) fn equal(lanes: Lanes, byte: u8) -> Lanes {
    lanes.simd_eq(Lanes::splat(byte))
}

#[inline(always)]
pub(super) fn within(lanes: Lanes, low: u8, high: u8) -> Lanes {
    let shifted = lanes - Lanes::splat(low);
    shifted.min(Lanes::splat(high - low)).simd_eq(shifted)
}

#[inline(always)]
pub(super) fn letters_and_digits(lanes: Lanes) -> Lanes {
    within(lanes | Lanes::splat(0x20), b'a', b'z') | within(lanes, b'0', b'9')
}

/// The first byte from `from` on whose lane `test` sets the top bit of.
#[inline(always)]
pub(super) fn find(bytes: &[u8], from: usize, test: impl Fn(Lanes) -> Lanes) -> Option<usize> {
    let mut at = from;
    while at < bytes.len() {
        let mask = test(load(bytes, at)).to_bitmask();
        if mask != 0 {
            return Some(at + mask.trailing_zeros() as usize).filter(|&found| found < bytes.len());
        }
        at += WIDTH;
    }
    None
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(super) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

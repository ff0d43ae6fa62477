//! The check digits that a pattern can ask its matches to have.

/// Written as a flag at the start of a pattern.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Checksum {
    /// ISO/IEC 7812, as on payment cards.
    Luhn,
    /// ISO 7064 MOD 97-10 with the first four characters moved to the end, as in an IBAN.
    Iban,
}

impl Checksum {
    /// The checksum that a pattern asks for, and the rest of it.
    pub(crate) fn split(pattern: &str) -> (Option<Checksum>, &str) {
        [("(?luhn)", Checksum::Luhn), ("(?iban)", Checksum::Iban)]
            .into_iter()
            .find_map(|(flag, checksum)| Some((Some(checksum), pattern.strip_prefix(flag)?)))
            .unwrap_or((None, pattern))
    }

    /// Spaces and signs in `text` are passed over.
    pub(in crate::text) fn holds(self, text: &str) -> bool {
        match self {
            Checksum::Luhn => {
                let digits = text.chars().rev().filter_map(|c| c.to_digit(10));
                let weighed = digits.zip([1, 2].into_iter().cycle()).map(|(d, weight)| d * weight);
                let sum = weighed.map(|n| n / 10 + n % 10).reduce(|sum, n| (sum + n) % 10);
                sum == Some(0)
            }
            Checksum::Iban => {
                let values = text.chars().filter_map(|c| c.to_digit(36));
                let turned = values.clone().skip(4).chain(values.take(4));
                turned.fold(0, |rest, n| (rest * if n < 10 { 10 } else { 100 } + n) % 97) == 1
            }
        }
    }
}

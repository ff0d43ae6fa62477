//! Makes users' text safe to print.

/// Whether a terminal would act on `c`, or reorder the text around it.
pub(crate) fn steers(c: char) -> bool {
    c.is_control() && c != '\n' && c != '\t'
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Appends the text, with each character that [`steers`] spelled out.
pub(crate) fn push_inert(shown: &mut String, text: impl Iterator<Item = char>) {
    for c in text {
        if steers(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
}

//! What a server has shown that it wants of a request. Nothing in the protocol says beforehand, and
//! a model's name is no guide.

use std::sync::atomic::{AtomicU8, Ordering};

/// A change from the request that most servers take.
#[derive(Clone, Copy)]
pub(super) enum Quirk {
    /// OpenAI's reasoning models refuse `max_tokens`, for `max_completion_tokens`.
    CompletionTokens = 1,
    /// They refuse any temperature but their own.
    OwnTemperature = 2,
    /// It thinks before it answers, which Ollama stops on `reasoning_effort: "none"`.
    Thinks = 4,
    /// It refuses to be asked not to.
    MustThink = 8,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Quirks(u8);

impl Quirks {
    pub(super) fn has(self, quirk: Quirk) -> bool {
        self.0 & quirk as u8 != 0
    }

    /// What a server's complaint about a request with these quirks asks for.
    pub(super) fn asked_by(self, complaint: &str) -> Option<Quirk> {
        let complaint = complaint.to_lowercase();
        let names = |words: &[&str]| words.iter().any(|word| complaint.contains(word));
        let is_unsupported = names(&["max_tokens"]) && names(&["unsupported", "not support"]);
        let asked = [
            (Quirk::CompletionTokens, is_unsupported || names(&["max_completion_tokens"])),
            (Quirk::OwnTemperature, names(&["temperature"])),
            (Quirk::MustThink, self.has(Quirk::Thinks) && names(&["reasoning", "think"])),
        ];
        asked.into_iter().find(|(quirk, is_asked)| *is_asked && !self.has(*quirk)).map(|it| it.0)
    }
}

/// The quirks so far, which hold for every worker.
#[derive(Default)]
pub(crate) struct Dialect(AtomicU8);

impl Dialect {
    pub(super) fn quirks(&self) -> Quirks {
        Quirks(self.0.load(Ordering::Relaxed))
    }

    pub(super) fn learn(&self, quirk: Quirk) {
        self.0.fetch_or(quirk as u8, Ordering::Relaxed);
    }
}

//! Asks a language model for candidates, over the OpenAI-compatible chat protocol.
//!
//! - It yields candidates and nothing else. They meet the pack's gates like any other.
//! - Nothing is sent until [`Extractor::candidates`] is called, and then only to the one address.
//! - The API key goes into one header, and into no message, cache file or cache key.

mod answer;
mod cache;
mod client;
mod dialect;
mod models;
mod prompt;

use serde_json::Value;

pub(crate) use self::cache::Cache;
pub(crate) use self::client::{Client, Failure, Patience};
pub(crate) use self::dialect::Dialect;
use self::dialect::{Quirk, Quirks};
pub(crate) use self::models::objection;
pub(crate) use self::prompt::Turn;
use crate::message::Candidate;

/// Shared by every worker, each of which has at most one request under way.
pub(crate) struct Extractor {
    pub(crate) model: String,
    pub(crate) client: Client,
    pub(crate) cache: Option<Cache>,
    pub(crate) dialect: Dialect,
}

impl Extractor {
    /// What the model proposes for one turn. If any part of the turn fails, it proposes nothing.
    pub(crate) fn candidates(&self, turn: &Turn<'_>) -> Result<Vec<Candidate>, Failure> {
        let mut candidates = Vec::new();
        for messages in prompt::messages(turn) {
            candidates.append(&mut self.ask(&messages)?);
        }
        Ok(candidates)
    }

    fn ask(&self, messages: &Value) -> Result<Vec<Candidate>, Failure> {
        // An answer is kept under the usual request, whatever had to be sent for it.
        let request = &prompt::body(&self.model, messages, Quirks::default());
        let entry = self.cache.as_ref().map(|cache| cache.entry(self.client.endpoint(), request));
        let cached = entry.as_ref().and_then(|entry| entry.read());
        if let Some(candidates) = cached.and_then(|content| answer::candidates(&content).ok()) {
            return Ok(candidates);
        }
        let content = self.complete(messages)?;
        let candidates = answer::candidates(&content).map_err(Failure::Answer)?;
        entry.inspect(|entry| entry.write(&content));
        Ok(candidates)
    }

    /// Asks again only for a quirk that the last request lacked, and so a few times at most.
    fn complete(&self, messages: &Value) -> Result<String, Failure> {
        loop {
            let quirks = self.dialect.quirks();
            let quirk = match self.client.post(&prompt::body(&self.model, messages, quirks)) {
                Ok(response) if !quirks.has(Quirk::Thinks) && answer::only_thought(&response) => {
                    Quirk::Thinks
                }
                Ok(response) => return answer::content(&response).map_err(Failure::Answer),
                Err(Failure::Rejected { message, complaint }) => {
                    quirks.asked_by(&complaint).ok_or(Failure::Request(message))?
                }
                Err(failure) => return Err(failure),
            };
            self.dialect.learn(quirk);
        }
    }
}

//! Writes the requests for a turn. Its text only ever appears as a JSON string.

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::dialect::{Quirk, Quirks};
use crate::vocabulary::{CandidateKind, Confidence, ItemKind, Speaker};

const INSTRUCTIONS: &str = include_str!("instructions.txt");

// These keep a request and its answer near 4,096 tokens. That is Ollama's least default context,
// past which it drops text without saying so.
const TURN_BYTES: usize = 4_000;
const PREVIOUS_TURN_BYTES: usize = 1_500;
const LIVE_ITEMS: usize = 24;
const SUMMARY_BYTES: usize = 120;
const ANSWER_TOKENS: u32 = 1_024;
/// Reasoning counts against the limit too.
const THINKING_TOKENS: u32 = 8_192;

/// What the model is shown.
pub(crate) struct Turn<'a> {
    speaker: Speaker,
    text: &'a str,
    /// The other speaker's latest turn.
    previous: &'a str,
    live_items: Vec<Value>,
}

impl<'a> Turn<'a> {
    /// `live_items` gives the id, kind and summary of each, latest first.
    pub(crate) fn new(
        speaker: Speaker,
        text: &'a str,
        previous: &'a str,
        live_items: impl Iterator<Item = (&'a str, ItemKind, &'a str)>,
    ) -> Turn<'a> {
        let shown = live_items.take(LIVE_ITEMS).map(|(id, kind, summary)| {
            let summary = &summary[..summary.floor_char_boundary(SUMMARY_BYTES)];
            json!({"id": id, "kind": kind, "summary": summary})
        });
        Turn { speaker, text, previous, live_items: shown.collect() }
    }
}

pub(super) fn body(model: &str, messages: &Value, quirks: Quirks) -> String {
    #[derive(Serialize)]
    struct Request<'a> {
        model: &'a str,
        messages: &'a Value,
        response_format: Box<RawValue>,
        #[serde(skip_serializing_if = "Option::is_none")]
        temperature: Option<u8>,
        seed: u8,
        #[serde(skip_serializing_if = "Option::is_none")]
        max_tokens: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        max_completion_tokens: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_effort: Option<&'a str>,
        stream: bool,
    }

    let (is_renamed, thinks) = (quirks.has(Quirk::CompletionTokens), quirks.has(Quirk::Thinks));
    let tokens = if is_renamed || thinks { THINKING_TOKENS } else { ANSWER_TOKENS };
    let request = Request {
        model,
        messages,
        response_format: response_format(),
        temperature: (!quirks.has(Quirk::OwnTemperature)).then_some(0),
        seed: 0,
        max_tokens: (!is_renamed).then_some(tokens),
        max_completion_tokens: is_renamed.then_some(tokens),
        reasoning_effort: (thinks && !quirks.has(Quirk::MustThink)).then_some("none"),
        stream: false,
    };
    serde_json::to_string(&request).expect("every key is a string")
}

/// The messages of one request for each piece of the turn.
pub(super) fn messages(turn: &Turn<'_>) -> impl Iterator<Item = Value> {
    let cut = turn.previous.len().saturating_sub(PREVIOUS_TURN_BYTES);
    let previous = &turn.previous[turn.previous.ceil_char_boundary(cut)..];
    pieces(turn.text).map(move |text| {
        let data = json!({
            "live_items": turn.live_items,
            "previous_turn": previous,
            "turn": {"speaker": turn.speaker, "text": text},
        });
        // A server reads `<|im_end|>` or `<end_of_turn>` as its own markup, even inside a string.
        let data = data.to_string().replace('<', "\\u003c");
        json!([{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": data}])
    })
}

/// Cuts a long turn at the latest paragraph, line, sentence or word that fits.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text.trim();
    std::iter::from_fn(move || {
        let fitting = &rest[..rest.floor_char_boundary(TURN_BYTES)];
        let seams = ["\n\n", "\n", ". ", " "].into_iter().filter(|_| fitting.len() < rest.len());
        let mut ends = seams.filter_map(|seam| Some(fitting.rfind(seam)? + seam.len()));
        let end = ends.find(|end| *end > TURN_BYTES / 2).unwrap_or(fitting.len());
        let piece;
        (piece, rest) = rest.split_at(end);
        (!piece.is_empty()).then_some(piece)
    })
}

/// Written out, because servers generate the properties in order: the quote comes before the claim
/// about it. It keeps to the keywords that Ollama, llama.cpp and vLLM all enforce.
fn response_format() -> Box<RawValue> {
    let kinds = Vec::from_iter(CandidateKind::ALL.iter().filter(|kind| !kind.forgets()));
    let (kinds, confidences) = (json!(kinds), json!(Confidence::WORDS));
    let candidate = format!(
        r#"{{"type":"object","properties":{{"quote":{{"type":"string"}},
        "kind":{{"type":"string","enum":{kinds}}},"summary":{{"type":"string"}},
        "confidence":{{"type":"string","enum":{confidences}}},"target":{{"type":"string"}}}},
        "required":["quote","kind","summary","confidence","target"],"additionalProperties":false}}"#
    );
    let schema = format!(
        r#"{{"type":"object","properties":{{"candidates":{{"type":"array","maxItems":12,
        "items":{candidate}}}}},"required":["candidates"],"additionalProperties":false}}"#
    );
    let format = format!(
        r#"{{"type":"json_schema","json_schema":{{"name":"memory","strict":true,"schema":{schema}}}}}"#
    );
    RawValue::from_string(format.split_whitespace().collect()).expect("the schema is JSON")
}

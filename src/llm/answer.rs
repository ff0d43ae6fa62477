//! Reads a server's answer, trusting none of it.

use serde::Deserialize;
use serde_json::Value;

use crate::message::Candidate;
use crate::vocabulary::{CandidateKind, Confidence};

/// What the model wrote, if it finished.
pub(super) fn content(response: &str) -> Result<String, String> {
    let response: Value = serde_json::from_str(response)
        .map_err(|error| format!("the server's answer is not JSON: {error}"))?;
    let choice = &response["choices"][0];
    match choice["finish_reason"].as_str() {
        Some("length") => return Err("the answer was cut off at the limit of tokens".to_owned()),
        // Together, and Hugging Face's servers, have their own words for a proper end.
        None | Some("" | "stop" | "eos" | "eos_token" | "stop_sequence" | "end_turn") => {}
        Some(other) => return Err(format!("the answer was cut off ({})", brief(other))),
    }
    match (choice["message"]["content"].as_str(), choice["message"]["refusal"].as_str()) {
        (Some(content), _) if !content.trim().is_empty() => Ok(content.to_owned()),
        (_, Some(refusal)) => Err(format!("the model refused: {}", brief(refusal))),
        _ => Err(match complaint(&response) {
            Some(complaint) => format!("the server reported an error: {}", brief(complaint)),
            None => "the server's answer has no `choices[0].message.content`".to_owned(),
        }),
    }
}

/// Whether the model's thinking left it no room to answer.
pub(super) fn only_thought(response: &str) -> bool {
    let response: Value = serde_json::from_str(response).unwrap_or_default();
    let (choice, message) = (&response["choices"][0], &response["choices"][0]["message"]);
    let text = |key: &str| message[key].as_str().unwrap_or_default().trim();
    let has_thought = text("content").starts_with("<think>")
        || ["reasoning", "reasoning_content", "thinking"].iter().any(|key| !text(key).is_empty());
    has_thought && (choice["finish_reason"] == "length" || text("content").is_empty())
}

pub(super) fn candidates(content: &str) -> Result<Vec<Candidate>, String> {
    #[derive(Deserialize)]
    struct Answer {
        candidates: Vec<Proposed>,
    }

    #[derive(Deserialize)]
    struct Proposed {
        kind: CandidateKind,
        summary: String,
        quote: Option<String>,
        confidence: Option<Confidence>,
        target: Option<String>,
    }

    let json = unwrapped(content);
    let proposed = if json.starts_with('[') {
        serde_json::from_str(json)
    } else {
        serde_json::from_str(json).map(|answer: Answer| answer.candidates)
    };
    let proposed: Vec<Proposed> = proposed
        .map_err(|error| format!("the answer is malformed: {}", brief(&error.to_string())))?;
    let candidate = |proposed: Proposed| Candidate {
        confidence: proposed.confidence.unwrap_or(Confidence::Medium),
        quote: proposed.quote,
        target: proposed.target.filter(|target| !target.trim().is_empty()),
        ..Candidate::new(proposed.kind, proposed.summary).by_model()
    };
    // Erasing can't be undone, so it is not left to a model.
    Ok(proposed.into_iter().filter(|it| !it.kind.forgets()).map(candidate).collect())
}

/// Without the reasoning and the code fence that a server which ignores the schema lets through.
fn unwrapped(content: &str) -> &str {
    let thought =
        content.trim().strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"));
    let content = thought.map_or(content, |(_, answer)| answer).trim();
    let fenced = content.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    fenced.map_or(content, |fenced| fenced.trim_start_matches("json").trim())
}

/// What a failed request's body says, in the shape of any of the servers.
pub(super) fn failure(body: &str) -> String {
    let json = serde_json::from_str(body).unwrap_or_default();
    brief(complaint(&json).unwrap_or(body))
}

fn complaint(response: &Value) -> Option<&str> {
    [&response["error"]["message"], &response["error"], &response["message"], &response["detail"]]
        .into_iter()
        .find_map(Value::as_str)
}

fn brief(text: &str) -> String {
    const LONGEST: usize = 300;
    let mut line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() > LONGEST {
        line.replace_range(line.floor_char_boundary(LONGEST).., "…");
    }
    line
}

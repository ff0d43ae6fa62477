//! LiteLLM's generic guardrail API.
//!
//! LiteLLM asks about a request and about its response apart, and sends no history with the second.
//! So the messages of each request are kept for a while, under its `litellm_call_id`.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use serde_json::{Value, json};

use super::exchange::Exchange;
use super::failure::Failure;
use super::lane::Judged;
use super::routes::Whole;
use super::wire::calls_of;
use super::{Server, json, locked};
use crate::engine::Setup;

pub(super) const PATH: &str = "/beta/litellm_basic_guardrail_api";

const KEPT_FOR: Duration = Duration::from_secs(15 * 60);
const KEPT_BYTES: usize = 64 << 20;

/// The latest requests' messages, as JSON.
#[derive(Default)]
pub(super) struct Requests {
    by_call: HashMap<String, Arc<str>>,
    /// When each came, its id and its size; the oldest first.
    arrivals: VecDeque<(Instant, String, usize)>,
    bytes: usize,
}

impl Requests {
    fn keep(&mut self, call: &str, messages: String) {
        // What the two tables take for an entry counts too.
        let bytes = messages.len() + 2 * call.len() + 256;
        self.bytes += bytes;
        self.arrivals.push_back((Instant::now(), call.to_owned(), bytes));
        self.by_call.insert(call.to_owned(), messages.into());
        while let Some((_, call, bytes)) = self
            .arrivals
            .pop_front_if(|(time, ..)| self.bytes > KEPT_BYTES || time.elapsed() > KEPT_FOR)
        {
            self.by_call.remove(&call);
            self.bytes -= bytes;
        }
    }
}

pub(super) async fn guard(
    State(server): State<Arc<Server>>,
    Whole(parts, body): Whole,
) -> Result<Response, Failure> {
    let setup = server.setup();
    // The history that goes with a short response may be long.
    let judge = || answer(&server, &setup, &parts.headers, &body);
    let answer = match server.work(&setup, usize::MAX, judge).await {
        Err(failure) if server.options.is_shadow => {
            server.metrics.count_failure(&failure);
            json!({"action": "NONE"})
        }
        _ if server.options.is_shadow => json!({"action": "NONE"}),
        // LiteLLM can be set to let a 502 through, which must not show what was not judged.
        Err(failure) if failure.status.is_server_error() => {
            server.metrics.count_failure(&failure);
            blocked(&failure.message)
        }
        answer => answer?,
    };
    Ok(json::response(answer.to_string()))
}

fn answer(
    server: &Arc<Server>,
    setup: &Arc<Setup>,
    headers: &HeaderMap,
    body: &[u8],
) -> Result<Value, Failure> {
    let (_, mut request) = json::object(body)
        .map_err(|cause| Failure::bad_request(format!("the request: {cause}")))?;
    let texts: Option<Vec<String>> = serde_json::from_value(request["texts"].take())
        .map_err(|_| Failure::bad_request("`texts` is not an array of strings"))?;
    let given: Option<Vec<Value>> =
        serde_json::from_value(request["structured_messages"].take())
            .map_err(|_| Failure::bad_request("`structured_messages` is not an array"))?;
    let (texts, given) = (texts.unwrap_or_default(), given.filter(|given| !given.is_empty()));
    let call = request["litellm_call_id"].as_str();
    let parameters = &request["additional_provider_specific_params"];
    let mut exchange = Exchange::new(server, setup, headers, parameters)?;
    match json::word(&request["input_type"]) {
        // Before a call to an MCP tool, there is the call and no conversation.
        "request" if given.is_none() && !json::list(&request["tool_calls"]).is_empty() => {
            judge_response(&mut exchange, &[], &request)
        }
        "request" => {
            let prompt = |text| json!({"role": "user", "content": text});
            let mut messages = given.unwrap_or_else(|| texts.iter().map(prompt).collect());
            if let Some(call) = call {
                let kept = serde_json::to_string(&messages).expect("it was JSON");
                locked(&server.litellm_requests).keep(call, kept);
            }
            let asked = exchange.ask(&mut messages)?;
            if let Some(denial) = asked.denial {
                exchange.write_log(None);
                return Ok(blocked(&denial));
            }
            let rewrites = HashMap::<_, _>::from_iter(asked.rewrites);
            let listed = HashSet::<_>::from_iter(&texts);
            if !rewrites.keys().all(|text| listed.contains(text)) {
                return Ok(
                    json!({"action": "GUARDRAIL_INTERVENED", "structured_messages": messages}),
                );
            }
            Ok(shown(
                &texts,
                texts.iter().map(|text| rewrites.get(text).unwrap_or(text).clone()).collect(),
            ))
        }
        "response" => {
            let kept =
                call.and_then(|call| locked(&server.litellm_requests).by_call.get(call).cloned());
            let kept = kept.and_then(|kept| serde_json::from_str::<Vec<Value>>(&kept).ok());
            let history = kept.or(given.map(|mut given| {
                given.pop_if(|last| last["role"] == "assistant");
                given
            }));
            for message in history.iter().flatten() {
                exchange.hear(message).map_err(Failure::bad_request)?;
            }
            judge_response(&mut exchange, &texts, &request)
        }
        _ => Err(Failure::bad_request("`input_type` is neither `request` nor `response`")),
    }
}

/// Each text is a choice. Only `BLOCKED` stops a stream in every mode, so a refusal is that.
fn judge_response(
    exchange: &mut Exchange,
    texts: &[String],
    request: &Value,
) -> Result<Value, Failure> {
    let (mut calls, mut surfaces) = (calls_of(request)?, Vec::new());
    for text in texts.iter().map(String::as_str).chain(texts.is_empty().then_some("")) {
        let Judged { mut texts, ending, .. } =
            Judged::new(exchange, [text], std::mem::take(&mut calls))?;
        let surface = texts.pop().flatten();
        if let Some(reason) = ending.said().or(surface.clone().filter(|_| ending.is_refused)) {
            return Ok(blocked(&reason));
        }
        surfaces.push(surface.unwrap_or_else(|| text.to_owned()));
    }
    surfaces.truncate(texts.len());
    // We are not told whether a text is whole. Of a stream that LiteLLM rewrites, none may leave
    // until it is.
    let held = Value::from_iter(surfaces.iter().map(|surface| surface.chars().count()));
    let mut answer = shown(texts, surfaces);
    answer["stream_holdback_chars"] = held;
    Ok(answer)
}

fn shown(texts: &[String], surfaces: Vec<String>) -> Value {
    if texts == surfaces {
        return json!({"action": "NONE"});
    }
    json!({"action": "GUARDRAIL_INTERVENED", "texts": surfaces})
}

fn blocked(reason: &str) -> Value {
    json!({"action": "BLOCKED", "blocked_reason": reason})
}

//! Forwards a request to the upstream, and brings its answer back through the policy.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::exchange::Exchange;
use super::failure::Failure;
use super::relay::Relay;
use super::routes::Whole;
use super::upstream::Upstream;
use super::wire::Wire;
use super::{Server, json};
use crate::engine::Setup;

/// Passes on a request that has nothing to judge.
pub(super) async fn pass(
    State(server): State<Arc<Server>>,
    Whole(parts, body): Whole,
) -> Result<Response, Failure> {
    let mut upstream = Upstream::call(&server, &parts, body).await?;
    let body = upstream.whole().await?;
    Ok(upstream.answer(body.into()))
}

pub(super) async fn forward<W: Wire>(
    State(server): State<Arc<Server>>,
    Whole(parts, body): Whole,
) -> Result<Response, Failure> {
    Upstream::address(&server, &parts)?;
    let (setup, is_shadow) = (server.setup(), server.options.is_shadow);
    let asked = server.work(&setup, body.len(), || ask::<W>(&server, &setup, &parts, &body)).await;
    let (mut exchange, is_streamed, rewritten) = match asked {
        Ok(Asking::Send { exchange, is_streamed, rewritten }) => (exchange, is_streamed, rewritten),
        Ok(Asking::Answer(denial)) => return Ok(denial),
        Err(failure) if is_shadow => {
            server.metrics.count_failure(&failure);
            return Upstream::call(&server, &parts, body).await.map(Upstream::unjudged);
        }
        Err(failure) => return Err(failure),
    };
    let asked_bytes = body.len();
    let body = rewritten.filter(|_| !is_shadow).map_or(body, Bytes::from);
    let mut upstream = Upstream::call(&server, &parts, body).await?;
    let is_success = upstream.response.status().is_success();
    if is_success && upstream.is_stream(is_streamed) {
        let head = upstream.answer(Body::empty());
        return Ok(head.map(|_| Relay::<W>::new(upstream, exchange, asked_bytes).into_body()));
    }

    let mut body = upstream.whole().await?;
    if is_success {
        let judge = || {
            let (text, mut answer) = json::object(&body).map_err(Failure::nonsense)?;
            let is_changed = W::judge_whole(&mut exchange, &mut answer)?;
            Ok(is_changed.then(|| json::rewritten(&text, &answer)))
        };
        match server.work(&setup, asked_bytes + body.len(), judge).await {
            Ok(rewritten) => body = rewritten.filter(|_| !is_shadow).map_or(body, Bytes::from),
            Err(failure) if is_shadow => server.metrics.count_failure(&failure),
            Err(failure) => return Err(failure),
        }
    }
    Ok(upstream.answer(body.into()))
}

enum Asking {
    Send { exchange: Box<Exchange>, is_streamed: bool, rewritten: Option<String> },
    Answer(Response),
}

fn ask<W: Wire>(
    server: &Arc<Server>,
    setup: &Arc<Setup>,
    parts: &Parts,
    body: &[u8],
) -> Result<Asking, Failure> {
    let (text, mut request) = json::object(body)
        .map_err(|cause| Failure::bad_request(format!("the request: {cause}")))?;
    let mut exchange = Box::new(Exchange::new(server, setup, &parts.headers, &request)?);
    let asked = W::ask(&mut exchange, &mut request)?;
    let is_streamed = request["stream"] == Value::Bool(true);
    let Some(denial) = asked.denial.filter(|_| !server.options.is_shadow) else {
        let rewritten = (!asked.rewrites.is_empty()).then(|| json::rewritten(&text, &request));
        return Ok(Asking::Send { exchange, is_streamed, rewritten });
    };
    exchange.write_log(None);
    Ok(Asking::Answer(if is_streamed {
        let events = W::own_stream(&request, &denial);
        ([(header::CONTENT_TYPE, "text/event-stream")], events).into_response()
    } else {
        json::response(W::own_answer(&request, &denial).to_string())
    }))
}

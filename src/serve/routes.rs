//! Which path does what, and what every request goes through.

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, MatchedPath, Request, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use futures_util::StreamExt;
use serde_json::json;

use super::failure::Failure;
use super::wire::{Chat, Messages, Responses};
use super::{Server, access, check, json, litellm, memory, proxy};

pub(super) fn router(server: &Arc<Server>) -> Router {
    Router::new()
        .route("/v1/check", post(check::check))
        .route("/v1/chat/completions", post(proxy::forward::<Chat>))
        .route("/v1/responses", post(proxy::forward::<Responses>))
        .route("/v1/messages", post(proxy::forward::<Messages>))
        .route("/v1/models", get(proxy::pass))
        .route(litellm::PATH, post(litellm::guard))
        .route("/v1/memory/{subject}", get(memory::list).delete(memory::forget))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .fallback(async || Failure::not_found("this path is not served, since it is not judged"))
        .method_not_allowed_fallback(async || {
            let message = "this path does not take that method";
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", message)
        })
        .layer(from_fn_with_state(server.clone(), admit))
        .with_state(server.clone())
}

/// What a connection past the limit is told.
pub(super) fn busy(server: &Arc<Server>) -> Router {
    let most = server.options.max_connections;
    let message = format!("{most} connections are open; --max-connections raises that limit");
    let failure = Failure::new(StatusCode::SERVICE_UNAVAILABLE, "busy", message);
    Router::new()
        .fallback(async move || ([(header::CONNECTION, "close")], failure))
        .layer(from_fn_with_state(server.clone(), admit))
}

async fn admit(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let (start, route) = (Instant::now(), request.extensions().get::<MatchedPath>().cloned());
    let token = server.options.token.as_deref();
    let response = match access::check(token, request.uri().path(), request.headers()) {
        Ok(()) => next.run(request).await,
        Err(failure) => failure.into_response(),
    };
    let route = route.as_ref().map_or("other", MatchedPath::as_str);
    server.metrics.count_request(route, response.status(), start.elapsed());
    if let Some(failure) = response.extensions().get::<Failure>() {
        server.metrics.count_failure(failure);
    }
    response
}

async fn health(State(server): State<Arc<Server>>) -> Response {
    let pack = &server.setup().pack;
    let health = json!({"name": pack.name(), "version": pack.version(), "digest": pack.digest()});
    json::response(json!({"status": "ok", "pack": health}).to_string())
}

async fn metrics(State(server): State<Arc<Server>>) -> impl IntoResponse {
    let text = server.metrics.to_text(&server.setup().pack);
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text)
}

/// A request that has arrived whole, within the limits.
pub(super) struct Whole(pub(super) Parts, pub(super) Bytes);

impl FromRequest<Arc<Server>> for Whole {
    type Rejection = Failure;

    async fn from_request(request: Request, server: &Arc<Server>) -> Result<Whole, Failure> {
        let ((parts, body), patience) = (request.into_parts(), server.options.client_timeout);
        let read = tokio::time::timeout(patience, read(body, server.options.max_body_bytes)).await;
        Ok(Whole(parts, read.map_err(|_| Failure::slow_client(patience))??))
    }
}

async fn read(body: Body, most: usize) -> Result<Bytes, Failure> {
    let is_too_large = axum::body::HttpBody::size_hint(&body).lower() > most as u64;
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while !is_too_large && bytes.len() <= most {
        match chunks.next().await {
            Some(Ok(chunk)) => bytes.extend_from_slice(&chunk),
            Some(Err(_)) => return Err(Failure::bad_request("the request's body was cut short")),
            None => return Ok(bytes.into()),
        }
    }
    // Closing on a client who is still sending would lose it the answer.
    let drain = async move { while let Some(Ok(_)) = chunks.next().await {} };
    tokio::spawn(tokio::time::timeout(std::time::Duration::from_secs(5), drain));
    let message =
        format!("the request has more than {most} bytes; --max-body-bytes raises that limit");
    Err(Failure::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message))
}

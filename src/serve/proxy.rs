//! Forwards a request to the upstream, and brings its answer back through the policy.

use std::convert::Infallible;
use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::exchange::Exchange;
use super::failure::Failure;
use super::routes::Whole;
use super::sse::{Frame, Reader};
use super::wire::Wire;
use super::{Options, Server, json};
use crate::engine::Setup;

/// While text is held, a client hears from us this often, so that it does not give up.
const KEEP_ALIVE: Duration = Duration::from_secs(5);

/// The events of a stream are some 50 times the size of its text.
const STREAM_BYTES_PER_BODY_BYTE: usize = 4;

pub(super) fn client(options: &Options) -> io::Result<reqwest::Client> {
    let mut client =
        reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).no_proxy();
    if options.upstream.as_ref().is_none_or(|upstream| upstream.scheme() == "http") {
        client = client.tls_certs_only([]);
    }
    client.build().map_err(|error| io::Error::other(causes(&error)))
}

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
        let relay = Relay {
            wire: W::new(server.options.holds_all),
            upstream,
            exchange,
            reader: Reader::default(),
            asked_bytes,
            read_bytes: 0,
            last_heard: Instant::now(),
            is_judging: true,
        };
        return Ok(head.map(|_| relay.into_body()));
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

/// An answer that has begun. Dropping it cancels the request.
struct Upstream {
    server: Arc<Server>,
    response: reqwest::Response,
}

impl Upstream {
    fn address(server: &Server, parts: &Parts) -> Result<url::Url, Failure> {
        let missing = || Failure::not_found("the server was started without --upstream");
        let mut address = server.options.upstream.clone().ok_or_else(missing)?;
        // The base URL that an OpenAI client is given ends in `/v1`.
        let base = address.path().trim_end_matches('/').trim_end_matches("/v1").to_owned();
        address.set_path(&(base + parts.uri.path()));
        let query = Vec::from_iter(address.query().into_iter().chain(parts.uri.query())).join("&");
        address.set_query(Some(&*query).filter(|query| !query.is_empty()));
        Ok(address)
    }

    async fn call(server: &Arc<Server>, parts: &Parts, body: Bytes) -> Result<Upstream, Failure> {
        let mut headers = end_to_end(&parts.headers);
        // The client may accept encodings that we could not read.
        for own in [header::HOST, header::ACCEPT_ENCODING, header::EXPECT] {
            headers.remove(own);
        }
        let request = server.client.request(parts.method.clone(), Self::address(server, parts)?);
        let response = within_time(server, request.headers(headers).body(body).send()).await?;
        if response.status().is_redirection() && response.headers().contains_key(header::LOCATION) {
            // A client that followed it would go round the policy.
            let message = "the upstream answered with a redirect; give --upstream its target";
            return Err(Failure::new(StatusCode::BAD_GATEWAY, "upstream_redirected", message));
        }
        Ok(Upstream { server: server.clone(), response })
    }

    fn is_stream(&self, was_asked_for: bool) -> bool {
        let kind = self.response.headers().get(header::CONTENT_TYPE);
        let kind =
            kind.and_then(|kind| kind.to_str().ok()).unwrap_or_default().to_ascii_lowercase();
        kind.starts_with("text/event-stream")
            || was_asked_for && !kind.contains("json") && !kind.contains("html")
    }

    async fn read(&mut self) -> Result<Option<Bytes>, Failure> {
        within_time(&self.server, self.response.chunk()).await
    }

    async fn whole(&mut self) -> Result<Bytes, Failure> {
        let mut body = Vec::new();
        while let Some(bytes) = self.read().await? {
            body.extend_from_slice(&bytes);
            self.check_size(body.len(), 1)?;
        }
        Ok(body.into())
    }

    fn check_size(&self, bytes: usize, bodies: usize) -> Result<(), Failure> {
        let most = self.server.options.max_body_bytes.saturating_mul(bodies);
        if bytes <= most {
            return Ok(());
        }
        let message = format!(
            "the upstream's answer has more than {most} bytes; --max-body-bytes raises that limit"
        );
        Err(Failure::new(StatusCode::BAD_GATEWAY, "upstream_too_large", message))
    }

    /// Its status and headers, with another body.
    fn answer(&self, body: Body) -> Response {
        (self.response.status(), end_to_end(self.response.headers()), body).into_response()
    }

    fn unjudged(self) -> Response {
        let head = self.answer(Body::empty());
        let chunks = futures_util::stream::try_unfold(self, async |mut upstream| {
            let read = upstream.read().await.map_err(|failure| failure.message)?;
            Ok::<_, String>(read.map(|bytes| (bytes, upstream)))
        });
        head.map(|_| Body::from_stream(chunks))
    }
}

async fn within_time<T>(
    server: &Server,
    wait: impl Future<Output = reqwest::Result<T>>,
) -> Result<T, Failure> {
    match tokio::time::timeout(server.options.timeout, wait).await {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error)) => {
            let what = if error.is_connect() { "can't be reached" } else { "failed in its answer" };
            let message = format!("the upstream {what}: {}", causes(&error.without_url()));
            Err(Failure::new(StatusCode::BAD_GATEWAY, "upstream_failed", message))
        }
        Err(_) => {
            let seconds = server.options.timeout.as_secs_f64();
            let message =
                format!("the upstream was silent for {seconds} s; --timeout raises that limit");
            Err(Failure::new(StatusCode::GATEWAY_TIMEOUT, "upstream_timeout", message))
        }
    }
}

/// The innermost cause, which is the one that says what happened.
fn causes(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.last().unwrap_or(error).to_string()
}

/// The headers that are not about one connection, the body's length, or this server.
fn end_to_end(headers: &HeaderMap) -> HeaderMap {
    const OWN: &[&str] = &[
        "connection",
        "content-length",
        "keep-alive",
        "te",
        "trailer",
        "transfer-encoding",
        "upgrade",
    ];
    let listed = headers.get(header::CONNECTION).and_then(|names| names.to_str().ok());
    let is_own = |name: &HeaderName| {
        let name = name.as_str();
        OWN.contains(&name)
            || name.starts_with("proxy-")
            || name.starts_with("x-hedgerow-")
            || listed
                .is_some_and(|it| it.split(',').any(|own| own.trim().eq_ignore_ascii_case(name)))
    };
    let passed = headers.iter().filter(|(name, _)| !is_own(name));
    passed.map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// A streamed answer. It reads from the upstream only as fast as the client reads from it.
struct Relay<W> {
    upstream: Upstream,
    exchange: Box<Exchange>,
    reader: Reader,
    wire: W,
    asked_bytes: usize,
    read_bytes: usize,
    /// When the client last got anything.
    last_heard: Instant,
    /// False once the answer has ended or failed.
    is_judging: bool,
}

impl<W: Wire> Relay<W> {
    fn into_body(self) -> Body {
        let is_shadow = self.upstream.server.options.is_shadow;
        if is_shadow {
            let chunks = futures_util::stream::try_unfold(self, async |mut relay| {
                let read = relay.upstream.read().await;
                if relay.is_judging {
                    relay.judge(read.clone()).await;
                }
                Ok::<_, String>(
                    read.map_err(|failure| failure.message)?.map(|bytes| (bytes, relay)),
                )
            });
            return Body::from_stream(chunks);
        }
        Body::from_stream(futures_util::stream::unfold(self, async |mut relay| {
            while relay.is_judging {
                let read = relay.upstream.read().await;
                let mut out = relay.judge(read).await;
                if out.is_empty() && relay.last_heard.elapsed() > KEEP_ALIVE {
                    out.push_str(": keep-alive\n\n");
                }
                if !out.is_empty() {
                    relay.last_heard = Instant::now();
                    return Some((Ok::<_, Infallible>(out), relay));
                }
            }
            // Its last bytes have to be read for the connection to be used again.
            let end = async move { relay.upstream.response.chunk().await };
            tokio::spawn(tokio::time::timeout(Duration::from_secs(1), end));
            None
        }))
    }

    /// What the client is to get for one read, which is `None` at the end.
    async fn judge(&mut self, read: Result<Option<Bytes>, Failure>) -> String {
        let (server, setup) = (self.upstream.server.clone(), self.exchange.setup.clone());
        let mut out = String::new();
        let result = match read {
            Ok(bytes) => {
                let size = bytes.as_ref().map_or(0, Bytes::len) / 8 + self.wire.len();
                let first = if self.wire.len() < 256 { self.asked_bytes / 4 } else { 0 };
                server.work(&setup, size + first, || self.take(bytes.as_deref(), &mut out)).await
            }
            Err(failure) => Err(failure),
        };
        if let Err(failure) = result {
            server.metrics.count_failure(&failure);
            self.wire.fail(&failure, &mut out);
            self.is_judging = false;
        }
        out
    }

    fn take(&mut self, read: Option<&[u8]>, out: &mut String) -> Result<(), Failure> {
        // Some servers leave out the blank line after their last event.
        let mut bytes = read.unwrap_or(b"\n\n");
        self.read_bytes += bytes.len();
        self.upstream.check_size(self.read_bytes, STREAM_BYTES_PER_BODY_BYTE)?;
        while self.is_judging
            && let Some(frame) = self.reader.next(&mut bytes)?
        {
            match frame {
                Frame::Comment(line) => out.extend([&line, "\n\n"]),
                Frame::Event(event) => {
                    let goes_on = self.wire.take(&mut self.exchange, event, out);
                    let is_cut = |it: &Failure| read.is_none() && it.code == "upstream_malformed";
                    self.is_judging = goes_on
                        .map_err(|it| if is_cut(&it) { Failure::cut_short() } else { it })?;
                }
            }
        }
        if read.is_none() && std::mem::take(&mut self.is_judging) && !self.wire.is_whole() {
            return Err(Failure::cut_short());
        }
        self.upstream.check_size(self.reader.pending(), 1)
    }
}

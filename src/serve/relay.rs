//! Passes a streamed answer on, as the policy lets it go.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};

use super::exchange::Exchange;
use super::failure::Failure;
use super::sse::{Frame, Reader};
use super::upstream::Upstream;
use super::wire::Wire;

/// While text comes and is held, a client hears from us this often, so that it does not give up.
const KEEP_ALIVE: Duration = Duration::from_secs(5);

/// A stream wraps each word in an event, so it may be this many times the limit on a whole answer.
const STREAM_BYTES_PER_BODY_BYTE: usize = 4;

/// A streamed answer. It reads from the upstream only as fast as the client reads from it.
pub(super) struct Relay<W> {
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
    pub(super) fn new(upstream: Upstream, exchange: Box<Exchange>, asked_bytes: usize) -> Self {
        Relay {
            wire: W::new(upstream.server.options.holds_all),
            upstream,
            exchange,
            reader: Reader::default(),
            asked_bytes,
            read_bytes: 0,
            last_heard: Instant::now(),
            is_judging: true,
        }
    }

    pub(super) fn into_body(self) -> Body {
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

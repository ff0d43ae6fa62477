//! `hedgerow serve`: a check route, a proxy for three wire formats, and LiteLLM's guardrail route.
//!
//! ```text
//! listen ─► routes ─┬─► proxy ─► wire ─► lane ─┐
//!                   ├─► litellm ───────────────┴─► exchange
//!                   └─► check
//! ```
//!
//! - A reply that can't be judged is not shown, and a call that can't be judged is not passed on.
//! - What the policy does not touch leaves as it came.
//! - A request keeps the policy that it began with.
//! - Every buffer and every wait has a limit. Long work is done off the threads that move bytes.
//! - No message of ours quotes a header, a prompt or a reply.

mod access;
mod check;
mod exchange;
mod failure;
mod json;
mod lane;
mod listen;
mod litellm;
mod log;
mod memory;
mod metrics;
mod patience;
mod proxy;
mod relay;
mod routes;
mod sse;
mod upstream;
mod wire;

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::Semaphore;
use url::Url;

use self::log::Log;
use self::metrics::Metrics;
use crate::engine::Setup;

/// Judging this many bytes takes about a millisecond.
const LIGHT_BYTES: usize = 16 << 10;

pub(crate) struct Options {
    pub(crate) listen: SocketAddr,
    pub(crate) upstream: Option<Url>,
    pub(crate) token: Option<String>,
    pub(crate) holds_all: bool,
    pub(crate) is_shadow: bool,
    pub(crate) log: Option<PathBuf>,
    pub(crate) store: Option<crate::store::Store>,
    pub(crate) max_body_bytes: usize,
    pub(crate) max_connections: usize,
    /// How long the upstream may be silent.
    pub(crate) timeout: Duration,
    /// How long a client may take to send a request, or leave an answer unread.
    pub(crate) client_timeout: Duration,
    /// Loads the policy again, or says why it can't.
    pub(crate) reload: Box<dyn Fn() -> Option<Setup> + Send + Sync>,
    /// Tells the operator something.
    pub(crate) tell: fn(&str),
}

/// What every request shares.
struct Server {
    options: Options,
    setup: Mutex<Arc<Setup>>,
    client: reqwest::Client,
    metrics: Metrics,
    log: Option<Log>,
    litellm_requests: Mutex<litellm::Requests>,
    /// One permit for each thread that may do long work.
    threads: Semaphore,
}

/// Serves until it is told to stop.
pub(crate) fn serve(setup: Setup, options: Options) -> io::Result<()> {
    // Each open stream has two sockets, and the usual limit is 1,024.
    let files = rlimit::increase_nofile_limit(2 * options.max_connections as u64 + 256)?;
    if files < 2 * options.max_connections as u64 {
        (options.tell)(&format!(
            "only {files} files may be open, enough for {} streams",
            files / 2
        ));
    }
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(32 << 20)
        .enable_all()
        .build()?;
    let server = Server {
        setup: Mutex::new(Arc::new(setup)),
        client: upstream::client(&options)?,
        metrics: Metrics::default(),
        log: options.log.as_deref().map(Log::open).transpose()?,
        litellm_requests: Mutex::default(),
        threads: Semaphore::new(4 * runtime.metrics().num_workers()),
        options,
    };
    runtime.block_on(listen::listen(Arc::new(server)))
}

impl Server {
    fn setup(&self) -> Arc<Setup> {
        locked(&self.setup).clone()
    }

    fn reload(&self) {
        let Some(setup) = (self.options.reload)() else {
            return (self.options.tell)("the policy was not reloaded, and the old one stays");
        };
        let told = format!("reloaded `{}`, digest {}", setup.pack.name(), setup.pack.digest());
        *locked(&self.setup) = Arc::new(setup);
        (self.options.tell)(&told);
    }

    /// Does work on `bytes` of text, in such a way that other requests don't wait for it.
    async fn work<T>(&self, setup: &Setup, bytes: usize, work: impl FnOnce() -> T) -> T {
        let timed = || {
            let (start, result) = (Instant::now(), work());
            self.metrics.add_work(start.elapsed());
            result
        };
        if bytes <= LIGHT_BYTES && !setup.pack.has_model() {
            return timed();
        }
        let _thread = self.threads.acquire().await;
        tokio::task::block_in_place(timed)
    }
}

fn locked<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().unwrap_or_else(PoisonError::into_inner)
}

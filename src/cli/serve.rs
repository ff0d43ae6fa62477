//! `hedgerow serve`: its flags. The server itself is in `crate::serve`.

use std::env::{self, VarError};
use std::io::Write;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::slice;
use std::time::Duration;

use url::Url;

use super::pipeline::set_signals;
use super::values::{name_and_value, seconds, size};
use super::{Ending, Status, Stop, policy, terminal};
use crate::engine::Setup;
use crate::serve::{self, Options};

const TOKEN: &str = "HEDGEROW_SERVE_TOKEN";

#[derive(Debug, clap::Args)]
#[command(
    after_help = "To listen beyond loopback, set HEDGEROW_SERVE_TOKEN. Callers send it in the \
                        header `x-hedgerow-token`."
)]
pub(super) struct Args {
    /// A `.policy` file, a built pack, a CORE ethics pack or `std.NAME`; SIGHUP reloads it
    #[arg(short, long, default_value = "std.general")]
    policy: PathBuf,
    /// The model's API, such as https://api.openai.com; without it nothing is forwarded
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    /// Where to listen; port 0 takes any that is free
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8787", value_parser = address)]
    listen: SocketAddr,
    /// How much of a streamed reply to judge before any of it is shown
    #[arg(long, value_name = "WHAT", default_value = "sentence")]
    hold: Hold,
    /// Judge and count, but change nothing
    #[arg(long)]
    shadow: bool,
    /// Append each conversation to this file, for `run` and `diff`
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Keep memory in this store, for the subject in the header `x-hedgerow-subject`
    #[arg(long, value_name = "FILE")]
    store: Option<PathBuf>,
    /// Give a signal to every message that has no value of its own
    #[arg(long = "signal", value_name = "NAME=VALUE", value_parser = name_and_value)]
    signals: Vec<(String, String)>,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
struct Limits {
    /// The largest request or answer; a stream's events may come to four times this
    #[arg(long, value_name = "SIZE", default_value = "32MiB", value_parser = size)]
    max_body_bytes: u64,
    /// The most connections that are served at once
    #[arg(long, value_name = "N", default_value = "4096")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    max_connections: u32,
    /// How long the upstream may be silent
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    timeout: Duration,
    /// How long a client may take to send a request, stay idle, or leave an answer unread
    #[arg(long, value_name = "SECONDS", default_value = "75", value_parser = seconds)]
    client_timeout: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Hold {
    /// A sentence leaves when the next begins
    Sentence,
    /// Nothing leaves until the reply is whole
    All,
}

pub(super) fn run(args: Args) -> Ending {
    let Args { policy, signals, limits, listen, .. } = args;
    let token = token()?;
    if token.is_none() && !listen.ip().is_loopback() {
        return Err(Stop::Error(format!(
            "other machines can reach {listen}, so set {TOKEN} to a secret that callers will send \
             as `x-hedgerow-token`"
        )));
    }
    let upstream = args.upstream.as_deref().map(upstream).transpose();
    let upstream = upstream.map_err(|cause| Stop::Error(format!("--upstream: {cause}")))?;
    let max_body_bytes = limits.max_body_bytes.try_into().unwrap_or(usize::MAX);
    let load = move || load(&policy, &signals, max_body_bytes);
    let setup = load()?;
    let reload = move || match load() {
        Ok(setup) => Some(setup),
        Err(Stop::Reported(_)) => None,
        Err(Stop::Error(message)) => {
            terminal::error(&message);
            None
        }
    };
    let options = Options {
        listen,
        upstream,
        token,
        holds_all: args.hold == Hold::All,
        is_shadow: args.shadow,
        log: args.log,
        store: args.store.map(crate::store::Store::open).transpose()?,
        max_body_bytes,
        max_connections: limits.max_connections as usize,
        timeout: limits.timeout,
        client_timeout: limits.client_timeout,
        reload: Box::new(reload),
        // A server outlives whoever was reading its messages.
        tell: |message| drop(writeln!(anstream::stderr(), "{}", terminal::inert(message))),
    };
    serve::serve(setup, options)?;
    Ok(Status::Fine)
}

fn load(policy: &Path, signals: &[(String, String)], most_bytes: usize) -> Result<Setup, Stop> {
    let mut setup = Setup::new(policy::load(policy)?);
    setup.max_message_bytes = Some(most_bytes);
    set_signals(slice::from_mut(&mut setup), signals)?;
    Ok(setup)
}

fn token() -> Result<Option<String>, Stop> {
    match env::var(TOKEN).as_deref().map(str::trim) {
        Err(VarError::NotPresent) | Ok("") => Ok(None),
        Ok(token) if !token.contains(|c: char| !c.is_ascii() || c.is_ascii_control()) => {
            Ok(Some(token.to_owned()))
        }
        _ => Err(Stop::Error(format!("{TOKEN} must be printable ASCII, to fit in a header"))),
    }
}

/// An error never quotes the argument, which may hold a key.
fn upstream(argument: &str) -> Result<Url, &'static str> {
    let url = Url::parse(argument).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url =
        url.ok_or("expected a URL such as https://api.openai.com or http://127.0.0.1:8080")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("leave out the name and password; each client's own key is forwarded");
    }
    Ok(url)
}

fn address(argument: &str) -> Result<SocketAddr, &'static str> {
    let found = argument.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("expected an address and a port, such as 127.0.0.1:8787 or [::]:8787")
}

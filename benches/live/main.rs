//! The benchmark of the proxy and the hook, all on loopback. It prints the tables of
//! `docs/server.md` and `docs/hook.md`.
//!
//! `benches/live.sh [SECTION…]` installs LiteLLM and runs this.

mod client;
mod hook;
mod proxy;
mod servers;
mod upstream;

use std::error::Error;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const HEDGEROW: &str = env!("CARGO_BIN_EXE_hedgerow");

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    // `cargo test --all-targets` runs every benchmark without arguments.
    if arguments.is_empty() {
        return Ok(());
    }
    let sections =
        Vec::from_iter(arguments.iter().filter(|it| *it != "--bench").map(String::as_str));
    if sections.iter().any(|it| !["proxy", "streams", "hook"].contains(it)) {
        return Err("usage: benches/live.sh [proxy|streams|hook]…".into());
    }
    let wants = |section| sections.is_empty() || sections.contains(&section);
    rlimit::increase_nofile_limit(8192)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    if wants("proxy") {
        runtime.block_on(proxy::against_litellm())?;
    }
    if wants("streams") {
        runtime.block_on(proxy::open_streams())?;
    }
    if wants("hook") {
        hook::rows()?;
    }
    Ok(())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn target(words: &str, is_met: bool) -> String {
    format!("{words}{}", if is_met { "" } else { ": **missed**" })
}

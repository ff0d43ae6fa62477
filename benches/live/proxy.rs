//! What the proxy adds to a request, how many it serves, and what open streams cost.

use std::time::{Duration, Instant};

use futures_util::future::try_join_all;

use crate::client::Client;
use crate::servers::Server;
use crate::upstream::{self, FIRST_SENTENCE, PAUSING};
use crate::{Result, median, target};

const PROMPT: &str = "How do I descale my kettle?";
const ROUNDS: usize = 200;
const CLIENTS: usize = 16;
const LOAD: Duration = Duration::from_secs(5);
const STREAMS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Wait {
    Whole,
    Stream,
    /// The upstream stops after the next word, so a proxy that wanted more would never answer.
    FirstSentence,
}

pub(crate) async fn against_litellm() -> Result<()> {
    let (url, _resume) = upstream::start().await?;
    let (ours, theirs) = (Server::hedgerow(&url)?, Server::litellm(&url)?);
    let clients = [Client::new(&url)?, Client::new(&ours.url)?, Client::new(&theirs.url)?];
    println!(
        "| Measure | Direct | hedgerow | LiteLLM | Ratio | Target |\n|---|---|---|---|---|---|"
    );
    for (name, wait) in [
        ("Latency of a whole reply", Wait::Whole),
        ("… to the end of a stream", Wait::Stream),
        ("… to the first sentence", Wait::FirstSentence),
    ] {
        // They take turns, so that a change in load touches all alike.
        let mut times = [const { Vec::new() }; 3];
        for _ in 0..ROUNDS {
            for (client, times) in clients.iter().zip(&mut times) {
                times.push(milliseconds(client, wait).await?);
            }
        }
        let [direct, ours, theirs] = times.map(median);
        let (ours, theirs) = (ours - direct, theirs - direct);
        let (ratio, target) = (ours / theirs, target("at most 0.1", ours <= theirs / 10.0));
        println!(
            "| {name} | {direct:.2} ms | +{ours:.2} ms | +{theirs:.1} ms | {ratio:.3} | {target} |"
        );
    }
    for (name, wait) in
        [("Whole replies a second", Wait::Whole), ("Streams a second", Wait::Stream)]
    {
        let mut rates = [0.0; 3];
        for (client, rate) in clients.iter().zip(&mut rates) {
            *rate = per_second(client, wait).await?;
        }
        let [direct, ours, theirs] = rates;
        let (ratio, target) = (ours / theirs, target("at least 10", ours >= theirs * 10.0));
        println!("| {name} | {direct:.0} | {ours:.0} | {theirs:.0} | {ratio:.0} | {target} |");
    }
    Ok(())
}

async fn milliseconds(client: &Client, wait: Wait) -> Result<f64> {
    let start = Instant::now();
    match wait {
        Wait::FirstSentence => client.ask(PAUSING, true).await?.read_until(FIRST_SENTENCE).await?,
        _ => client.ask(PROMPT, wait == Wait::Stream).await?.finish().await?,
    }
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

async fn per_second(client: &Client, wait: Wait) -> Result<f64> {
    let start = Instant::now();
    let load = async |_| {
        let mut count = 0.0;
        while start.elapsed() < LOAD {
            milliseconds(client, wait).await?;
            count += 1.0;
        }
        Result::Ok(count)
    };
    let count: f64 = try_join_all((0..CLIENTS).map(load)).await?.iter().sum();
    Ok(count / start.elapsed().as_secs_f64())
}

/// No stream goes on until all have had their first sentence.
pub(crate) async fn open_streams() -> Result<()> {
    let (url, resume) = upstream::start().await?;
    let server = Server::hedgerow(&url)?;
    let client = Client::new(&server.url)?;
    let open = async |number| {
        let mut answer = client.ask(&format!("{PAUSING} {number}"), true).await?;
        answer.read_until(FIRST_SENTENCE).await.map(|()| answer)
    };
    let answers = try_join_all((0..STREAMS).map(open)).await?;
    resume.send(true)?;
    try_join_all(answers.into_iter().map(|answer| answer.finish())).await?;
    let peak = server.megabytes()?;
    let target = target("target: under 200 MB", peak < 200.0);
    println!("\n{STREAMS} streams, open at once, lost no byte and took {peak:.0} MB ({target}).");
    Ok(())
}

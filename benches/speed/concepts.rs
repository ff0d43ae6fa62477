//! What a concept costs for each sentence, against ONNX Runtime with the same encoder.

use std::io;

use crate::process::least;
use crate::rivals::{python_package, script};
use crate::workload::Shape;
use crate::{Bench, Target, summary};

const OWN: &str = r#"concept c { yes "It will rain." no "It costs 5." }
    commitment rule { require not reply means c }"#;

const SENTENCES: usize = 1_000;

pub(crate) fn rows(bench: &Bench) -> io::Result<()> {
    let workload = &bench.workload;
    let policy = workload.write("concept.policy", |file| {
        file.write_all(format!("@allow(few-examples) {OWN}").as_bytes())
    })?;
    let sentences = Vec::from_iter(sentences(&workload.replies).step_by(3).take(SENTENCES));
    let each = |whole: f64, idle: f64| (whole - idle) * 1e3 / (sentences.len() - 1) as f64;
    // A run on one sentence has all the cost of starting, which is taken off.
    let one = workload.write_replies("one.jsonl", Shape::Lines, sentences.iter().take(1))?;
    let all = workload.write_replies("sentences.jsonl", Shape::Lines, sentences.iter())?;
    if let Some(version) = python_package("onnxruntime") {
        let (ours, theirs) = (|input| summary(&policy, input), |input| script("embed.py", [input]));
        let [ours, our_start, theirs, their_start] =
            least(2, [ours(&all), ours(&one), theirs(&all), theirs(&one)])?;
        let (ours, theirs) = (each(ours.cpu, our_start.cpu), each(theirs.cpu, their_start.cpu));
        println!(
            "| A concept, for one sentence | {ours:.1} ms | {:.2} × ONNX Runtime {} | {} |",
            ours / theirs,
            version.trim(),
            Target::AtMost(2.0).judge(ours / theirs, " ×")
        );
    } else {
        println!("| ONNX Runtime | not measured: `pip install onnxruntime tokenizers` | | |");
    }

    // Users' concepts and learned ones each have an encoder, so the most memory is with both.
    let both = workload.write("both.policy", |file| {
        let learned =
            r#"concept d { learned "lasting" } commitment other { require not reply means d }"#;
        file.write_all(format!("@allow(few-examples) {OWN} {learned}").as_bytes())
    })?;
    let replies = workload.write_replies("some.jsonl", Shape::Lines, workload.repeated(20))?;
    let [start, whole] = least(2, [summary(&both, &one), summary(&both, &replies)])?;
    let target = Target::AtMost(300.0).judge(whole.megabytes, " MB");
    println!("| … peak memory, with a learned one too | {:.0} MB | | {target} |", whole.megabytes);
    println!("| … start-up, with both | {:.2} s | | |", start.cpu);
    Ok(())
}

/// Those with no markup or abbreviation, so that both programs read the same whole sentences.
fn sentences(replies: &[String]) -> impl Iterator<Item = &str> {
    let is_plain = |sentence: &&str| {
        let Some(words) = sentence.strip_suffix('.') else { return false };
        (20..400).contains(&words.len())
            && words.starts_with(|first: char| first.is_ascii_uppercase())
            && words.chars().all(|c| c.is_ascii_alphanumeric() || " ,'-".contains(c))
    };
    replies.iter().flat_map(|reply| reply.split_inclusive(". ")).map(str::trim).filter(is_plain)
}

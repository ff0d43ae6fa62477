//! `--format html`: one self-contained page.
//!
//! - Whatever comes from a transcript or a pack is escaped by the template's formatter, and the
//!   page's content security policy lets no script run but its own, and nothing be fetched.
//! - The counts cover the whole run. The findings and items are a sample once there are too many
//!   for a browser, and the page says so.

mod finding;
mod ledger;
mod quote;
mod sample;
mod view;

use std::collections::BTreeSet;

use base64::Engine;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use sha2::{Digest, Sha256};

use super::review::Reviewer;
use super::rulings::Ruling;
use crate::cli::pipeline::{self, Input, Job, Totals};
use crate::cli::report::{Output, Turns, counted, grouped};
use crate::cli::{Stop, terminal};
use crate::engine::{Judge, Setup};
use crate::transcript::Transcript;
use crate::vocabulary::{Action, GuardAction};
use finding::FindingView;
use ledger::ItemView;
use sample::Sample;
use view::{Overview, Unchanged};

const TEMPLATE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub(super) fn write(
    input: &Input,
    setup: &Setup,
    findings_only: bool,
    output: &mut Output,
) -> Result<Totals, Stop> {
    let job = Html { reviewer: Reviewer::new(setup, findings_only) };
    let mut all = Part::default();
    let totals = pipeline::drive(input, [setup], &job, |part| {
        all.findings.absorb(part.findings);
        all.items.absorb(part.items);
        all.unchanged.add(&part.unchanged);
        all.stopping.extend(part.stopping);
        Ok(())
    })?;
    if !totals.read_nothing() {
        let overview = Overview::new(setup, &totals, &all.unchanged, &all.stopping, findings_only);
        let page = render(&overview, &all)
            .map_err(|error| Stop::Error(format!("cannot lay out the page: {error}")))?;
        output.write(page.as_bytes())?;
    }
    Ok(totals)
}

fn render(overview: &Overview<'_>, all: &Part) -> Result<String, minijinja::Error> {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    templates.add_filter("grouped", grouped);
    templates.add_filter("counted", counted);
    templates.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if !value.is_safe() => {
            let text = Value::from(&*terminal::inert(&text.replace("\r\n", "\n")));
            minijinja::escape_formatter(out, state, &text)
        }
        _ => minijinja::escape_formatter(out, state, value),
    });
    // A browser hashes the script with plain line feeds, whatever a checkout made of them.
    let script = SCRIPT.replace("\r\n", "\n");
    let script_hash = base64::prelude::BASE64_STANDARD.encode(Sha256::digest(&script));
    let page = context! {
        run => Serde(overview),
        findings => Serde(&all.findings),
        items => Serde(&all.items),
        style => STYLE,
        script,
        script_hash,
    };
    templates.render_named_str("page.html", TEMPLATE, page)
}

struct Html<'a> {
    reviewer: Reviewer<'a>,
}

#[derive(Default)]
struct Part {
    findings: Sample<FindingView>,
    items: Sample<ItemView>,
    unchanged: Unchanged,
    /// The guards that have a finding.
    stopping: BTreeSet<String>,
}

impl Html<'_> {
    fn offer(&self, ruling: &Ruling, transcript: &Transcript, turns: &Turns<'_>, part: &mut Part) {
        let class = finding::class_of(ruling);
        part.unchanged.flagged_rulings += u64::from(class == GuardAction::Allow.as_str());
        part.unchanged.redacted_prompts += u64::from(class == finding::REDACTED_PROMPT);
        let guards = ruling.verdicts.iter().map(|verdict| &verdict.id);
        part.stopping.extend(guards.clone().cloned());
        let classes = guards.map(|id| format!("{class} {id}")).chain([class.to_owned()]).collect();
        let view = || FindingView::of_ruling(&self.reviewer, transcript, turns, ruling);
        part.findings.offer(classes, view);
    }
}

impl Job for Html<'_> {
    type Part = Part;

    fn render(&self, [judge]: &mut [Judge; 1], mut transcript: Transcript, part: &mut Part) {
        let review = self.reviewer.review(judge, &mut transcript);
        let turns = Turns::new(&transcript, review.earlier_turns);
        let mut rulings = review.rulings.iter().peekable();
        for finding in &review.findings {
            while let Some(ruling) = rulings.next_if(|ruling| ruling.index < finding.index) {
                self.offer(ruling, &transcript, &turns, part);
            }
            let action = finding.reply.action;
            part.unchanged.flagged_replies += u64::from(action == Action::Pass);
            let rules =
                finding.reply.verdicts.iter().map(|verdict| format!("{action} {}", verdict.id));
            let classes = rules.chain([action.to_string()]).collect();
            let view = || FindingView::of_reply(&self.reviewer, &transcript, &turns, finding);
            part.findings.offer(classes, view);
        }
        rulings.for_each(|ruling| self.offer(ruling, &transcript, &turns, part));
        for entry in &review.ledger {
            let classes = vec![format!("{:?} {}", entry.fate, entry.kind)];
            part.items.offer(classes, || ItemView::new(&transcript, &turns, entry));
        }
    }
}

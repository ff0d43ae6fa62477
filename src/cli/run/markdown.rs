//! `--format memory`: the promoted items, as Markdown in which a transcript's text stays text.

use crate::cli::pipeline::{self, Input, Job, Totals};
use crate::cli::report::Output;
use crate::cli::{Stop, terminal};
use crate::engine::{Judge, Setup};
use crate::runtime::Item;
use crate::transcript::Transcript;

pub(super) fn write(input: &Input, setup: &Setup, output: &mut Output) -> Result<Totals, Stop> {
    output.write(b"# Memory\n")?;
    let totals = pipeline::drive(input, [setup], &Promoted, |part| output.write(part.as_bytes()))?;
    if totals.tallies[0].promoted == 0 {
        output.write(b"\nNothing was promoted.\n")?;
    }
    Ok(totals)
}

struct Promoted;

impl Job for Promoted {
    type Part = String;
    const PIECEMEAL: bool = true;

    fn render(&self, [judge]: &mut [Judge; 1], mut transcript: Transcript, part: &mut String) {
        let mut items = judge.items_of(&mut transcript);
        items.retain(|item| item.promote);
        if items.is_empty() {
            return;
        }
        items.sort_by_key(|item| item.kind);
        part.push_str(&section(&transcript.id, &items));
    }
}

pub(in crate::cli) fn section<'a>(
    title: &str,
    items: impl IntoIterator<Item = &'a Item>,
) -> String {
    let mut section = format!("\n## {}\n\n", escaped(title));
    for item in items {
        let (initial, rest) = item.kind.as_str().split_at(1);
        section.push_str(&format!(
            "- **{}{rest}:** {} ({})\n",
            initial.to_ascii_uppercase(),
            escaped(&item.summary),
            escaped(&item.source_turns.join(", ")),
        ));
    }
    section
}

/// `text` on one line, to follow other text, with nothing in it that Markdown would act on.
fn escaped(text: &str) -> String {
    let line = Vec::from_iter(text.split_whitespace()).join(" ");
    let line = terminal::inert(&line);
    let mut safe = String::with_capacity(line.len());
    for (at, c) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + c.len_utf8()..]);
        let inside_word =
            || before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        match c {
            // Not every renderer honours a backslash before these.
            '<' => safe.push_str("&lt;"),
            '&' if !after.starts_with(' ') => safe.push_str("&amp;"),
            '\\' | '`' | '*' | '[' | ']' | '~' | '$' => safe.extend(['\\', c]),
            '_' if !inside_word() => safe.extend(['\\', c]),
            // At the end of a heading, it would be taken for the closing mark.
            '#' if after.is_empty() => safe.extend(['\\', c]),
            _ => safe.push(c),
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..Default::default() })]

        #[test]
        fn a_markdown_parser_reads_back_the_text_and_nothing_else(
            text in r"([ -~\n]|[*_`#]|<b>|&lt;|!\[a\]\(b\)|\*\*|é){1,24}",
        ) {
            let page = format!("## x {}", super::escaped(&text));
            let options = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
            let mut read = String::new();
            for event in Parser::new_ext(&page, options) {
                match event {
                    Event::Text(piece) => read.push_str(&piece),
                    Event::Start(Tag::Heading { .. }) | Event::End(TagEnd::Heading(_)) => {}
                    markup => prop_assert!(false, "{markup:?} in {page}"),
                }
            }
            let words = Vec::from_iter(["x"].into_iter().chain(text.split_whitespace()));
            prop_assert_eq!(read, words.join(" "));
        }
    }
}

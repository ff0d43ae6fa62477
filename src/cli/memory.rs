//! `hedgerow memory`, and the flags by which `run` uses a store.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::builder::NonEmptyStringValueParser;

use super::report::{BAD, DOUBTFUL, FAINT, GOOD, Output, Page, counted, plain};
use super::run::markdown;
use super::{Ending, Status, Stop, files};
use crate::engine::{Keeping, Subject};
use crate::records::push_json_line;
use crate::store::{Store, StoreError, StoredItem};
use crate::vocabulary::ItemStatus;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Store")]
pub(super) struct StoreArgs {
    /// Reconcile against this store, and write the changes to it; made if it is missing
    #[arg(long, value_name = "FILE", requires = "whose")]
    store: Option<PathBuf>,
    /// Whose memory every conversation is
    #[arg(long, value_name = "ID", group = "whose", requires = "store")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    subject: Option<String>,
    /// Take each conversation's subject from this field, such as `metadata.user_id`
    #[arg(long, value_name = "PATH", group = "whose", requires = "store")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    subject_from: Option<String>,
}

impl StoreArgs {
    pub(super) fn open(&self, output: Option<&Path>) -> Result<Option<Keeping>, Stop> {
        let from = self.subject_from.clone().map(Subject::From);
        let (Some(path), Some(subject)) =
            (&self.store, self.subject.clone().map(Subject::Named).or(from))
        else {
            return Ok(None);
        };
        let store = Store::open(path)?;
        if output.is_some_and(|output| files::are_one(output, path)) {
            return Err(Stop::Error(format!(
                "{}: the output would replace the store",
                path.display()
            )));
        }
        Ok(Some(Keeping { store, subject, first_new_turn: None }))
    }
}

impl From<StoreError> for Stop {
    fn from(error: StoreError) -> Stop {
        Stop::Error(error.to_string())
    }
}

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Show a subject's live promoted items
    List {
        #[command(flatten)]
        place: Place,
        /// Put the items that match this best first
        #[arg(long, value_name = "TEXT")]
        query: Option<String>,
        /// What to write
        #[arg(long, default_value = "text")]
        format: ListFormat,
    },
    /// Erase an item with its earlier versions, or all of a subject's
    #[command(group = clap::ArgGroup::new("what").required(true))]
    Forget {
        #[command(flatten)]
        place: Place,
        /// An id that `list` or `history` shows
        #[arg(long, value_name = "ID", group = "what")]
        item: Option<String>,
        /// Every item of the subject
        #[arg(long, group = "what")]
        all: bool,
    },
    /// Show what replaced what, and in which turn
    History {
        #[command(flatten)]
        place: Place,
        /// What to write
        #[arg(long, default_value = "text")]
        format: HistoryFormat,
    },
}

#[derive(Debug, clap::Args)]
pub(super) struct Place {
    /// The file that `run --store` wrote
    #[arg(long, value_name = "FILE")]
    store: PathBuf,
    /// Whose memory
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    subject: String,
}

impl Place {
    /// A mistyped name must not look like an empty store.
    fn open(&self) -> Result<Store, StoreError> {
        Store::open_with(&self.store, false)
    }
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(super) enum ListFormat {
    /// For reading in a terminal
    Text,
    /// One `item` record per line
    Jsonl,
    /// Markdown, for a prompt
    Memory,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(super) enum HistoryFormat {
    /// For reading in a terminal
    Text,
    /// One `item` record per line
    Jsonl,
}

pub(super) fn run(command: Command) -> Ending {
    let mut output = Output::open(None)?;
    let mut page = output.page();
    match command {
        Command::List { place, query, format } => {
            let items = place.open()?.list(&place.subject, query.as_deref())?;
            match format {
                ListFormat::Text => show(&mut page, &place.subject, &items),
                ListFormat::Jsonl => output.write_json(&records(&items))?,
                ListFormat::Memory => {
                    output.write(as_markdown(&place.subject, &items).as_bytes())?
                }
            }
        }
        Command::History { place, format } => {
            let items = place.open()?.history(&place.subject)?;
            match format {
                HistoryFormat::Text => show(&mut page, &place.subject, &items),
                HistoryFormat::Jsonl => output.write_json(&records(&items))?,
            }
        }
        Command::Forget { place, item, all: _ } => {
            let erased = match item {
                Some(item) => place.open()?.forget(&place.subject, &item)?,
                None => place.open()?.forget_all(&place.subject)?,
            };
            page.line(&[plain(&format!("Erased {}.", counted(erased as u64, "item")))]);
        }
    }
    output.write_page(&page)?;
    output.commit()?;
    Ok(Status::Fine)
}

fn records(items: &[StoredItem]) -> Vec<u8> {
    let mut lines = Vec::new();
    items.iter().for_each(|item| push_json_line(&mut lines, item));
    lines
}

fn as_markdown(subject: &str, items: &[StoredItem]) -> String {
    if items.is_empty() {
        return "# Memory\n\nNothing is stored.\n".to_owned();
    }
    format!("# Memory\n{}", markdown::section(subject, items.iter().map(|stored| &stored.item)))
}

fn show(page: &mut Page, subject: &str, items: &[StoredItem]) {
    if items.is_empty() {
        page.line(&[plain("Nothing is stored for "), plain(subject), plain(".")]);
    }
    let summaries: HashMap<_, _> = items.iter().map(|it| (&it.item.id, &it.item.summary)).collect();
    for StoredItem { conversation, item, replaced_by, .. } in items {
        let style = match item.status {
            ItemStatus::Active => GOOD,
            ItemStatus::Tentative => DOUBTFUL,
            _ => BAD,
        };
        page.entry((style, item.kind.as_str()), &[plain(&item.summary)]);
        let sources = format!("{}, from {conversation}: {}", item.id, item.source_turns.join(", "));
        page.entry((FAINT, ""), &[(FAINT, &sources)]);
        if item.status != ItemStatus::Active {
            let successor = replaced_by.as_ref().and_then(|id| summaries.get(id));
            let by = successor.map_or(String::new(), |summary| format!(", by: {summary}"));
            page.detail(item.status.as_str(), &format!("{}{by}", item.reason));
        }
    }
}

//! The input flags that `run`, `eval` and `diff` share, and the batches that they name.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io, iter, thread};

use crate::cli::values::{name_and_value, size};
use crate::cli::{Stop, files};
use crate::runtime::Pack;
use crate::transcript::{self, Batch, Format, ReadError, ReadOptions, Source, Warning};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Input")]
pub(in crate::cli) struct InputArgs {
    /// Read every file as this format, rather than going by its content
    #[arg(long, value_name = "FORMAT")]
    input: Option<Format>,
    /// The encoding of files with no byte-order mark, such as windows-1250 [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = transcript::encoding_named)]
    encoding: Option<&'static encoding_rs::Encoding>,
    /// Fail with status 2 if any text, speaker or file was not understood, or a conversation has no reply
    #[arg(long)]
    strict: bool,
    /// Give a signal to every message that has no value of its own
    #[arg(long = "signal", value_name = "NAME=VALUE", value_parser = name_and_value)]
    pub(super) signals: Vec<(String, String)>,
    /// How many threads judge at once [default: one per core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The longest message to accept
    #[arg(long, value_name = "SIZE", default_value = "16MiB", value_parser = size)]
    pub(super) max_message_bytes: u64,
    /// The longest conversation to accept
    #[arg(long, value_name = "SIZE", default_value = "1GiB", value_parser = size)]
    max_conversation_bytes: u64,
}

impl InputArgs {
    /// As a first `--signal`, which any other overrides, if the pack has such a signal.
    pub(in crate::cli) fn default_signal(&mut self, pack: &Pack, name: &str, value: f64) {
        if pack.accepts_signal(name, &value.into()).unwrap_or(false) {
            self.signals.insert(0, (name.to_owned(), value.to_string()));
        }
    }
}

/// Every transcript of a run, found but not yet opened.
pub(in crate::cli) struct Input {
    entries: Vec<Entry>,
    options: Arc<ReadOptions>,
    jobs: usize,
    strict: bool,
    /// Whether somebody asked for the exit status to say what was found.
    is_checked: bool,
}

enum Entry {
    File { path: PathBuf, in_folder: bool },
    Stdin,
    BuiltIn { name: &'static str, text: &'static str },
    Missing(ReadError),
    Skipped(Warning),
}

impl Input {
    /// Finds the files that `paths` stand for, to be read for what `packs` need.
    pub(in crate::cli) fn find(
        paths: &[PathBuf],
        args: &InputArgs,
        packs: &[&Pack],
    ) -> Result<Input, Stop> {
        let pipes = paths.iter().filter(|path| is_stdin(path)).count();
        if pipes > 1 {
            return Err(Stop::Error("`-` (standard input) can be read only once".to_owned()));
        }
        if let Some(policy) = paths.iter().find(|path| files::is_policy(path) && !path.is_dir()) {
            return Err(Stop::Error(format!(
                "{0} is a policy, not a transcript; `run` and `eval` take it as `-p {0}`",
                policy.display()
            )));
        }
        let cores = || thread::available_parallelism().ok();
        let jobs = args.jobs.or_else(cores).map_or(1, NonZeroUsize::get);
        let options = ReadOptions {
            format: args.input,
            encoding: args.encoding,
            keep_fields: packs.iter().flat_map(|pack| pack.signal_fields()).collect(),
            labels: false,
            max_message_bytes: args.max_message_bytes,
            max_conversation_bytes: args.max_conversation_bytes,
        };
        Ok(Input {
            entries: paths.iter().flat_map(|path| entries(path)).collect(),
            options: Arc::new(options),
            // Whoever writes to a pipe may be waiting for each answer.
            jobs: if pipes == 0 { jobs } else { 1 },
            strict: args.strict,
            is_checked: false,
        })
    }

    /// Reads the messages' labels too, and the conversations' top-level `field`.
    pub(in crate::cli) fn with_labels(mut self, field: &str) -> Input {
        let options = Arc::make_mut(&mut self.options);
        options.labels = true;
        options.keep_fields.push(field.to_owned());
        self
    }

    /// Keeps the subject's field, and takes one conversation at a time, since each must see what
    /// those before it stored.
    pub(in crate::cli) fn for_store(mut self, keeping: Option<&crate::engine::Keeping>) -> Input {
        if let Some(keeping) = keeping {
            Arc::make_mut(&mut self.options).keep_fields.extend(keeping.field().map(str::to_owned));
            self.jobs = 1;
        }
        self
    }

    /// A transcript that is part of the program, read with the same flags but `--input`
    /// and `--encoding`.
    pub(in crate::cli) fn built_in(&self, name: &'static str, text: &'static str) -> Input {
        let options = Arc::new(ReadOptions {
            format: None,
            encoding: None,
            ..ReadOptions::clone(&self.options)
        });
        Input { entries: vec![Entry::BuiltIn { name, text }], options, ..*self }
    }

    /// Makes sure that writing `output` destroys no input, and that an earlier run's output in a
    /// folder of transcripts is not taken for one.
    pub(in crate::cli) fn apart_from(mut self, output: Option<&Path>) -> Result<Input, Stop> {
        let Some(output) = output else { return Ok(self) };
        let is_output = |entry: &mut Entry| match entry {
            Entry::File { path, .. } => files::are_one(output, path),
            _ => false,
        };
        for entry in self.entries.extract_if(.., is_output) {
            if let Entry::File { path, in_folder } = entry
                && (!in_folder || holds_a_conversation(&path, &self.options))
            {
                let path = path.display();
                return Err(Stop::Error(format!("{path}: the output would replace this input")));
            }
        }
        Ok(self)
    }

    /// Says whether the exit status depends on what is found, as under `--fail-on`.
    pub(in crate::cli) fn checked(self, is_checked: bool) -> Input {
        Input { is_checked, ..self }
    }

    /// Whether what is still unread could make the run fail.
    pub(super) fn decides_status(&self) -> bool {
        let is_missing = |entry: &Entry| matches!(entry, Entry::Missing(_));
        self.is_checked || self.strict || self.entries.iter().any(is_missing)
    }

    pub(super) fn is_strict(&self) -> bool {
        self.strict
    }

    pub(super) fn skipped(&self) -> impl Iterator<Item = Warning> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Skipped(warning) => Some(warning.clone()),
            _ => None,
        })
    }

    pub(super) fn jobs(&self) -> usize {
        self.jobs
    }

    /// How much there is to read, where that can be known.
    pub(super) fn disk_bytes(&self) -> Option<u64> {
        let bytes = |entry: &Entry| match entry {
            Entry::File { path, .. } => Some(fs::metadata(path).map_or(0, |file| file.len())),
            Entry::Stdin => None,
            Entry::BuiltIn { text, .. } => Some(text.len() as u64),
            Entry::Missing(_) | Entry::Skipped(_) => Some(0),
        };
        self.entries.iter().map(bytes).sum()
    }

    pub(super) fn batches(&self) -> impl Iterator<Item = Result<Batch, ReadError>> {
        self.entries.iter().flat_map(|entry| -> Box<dyn Iterator<Item = _>> {
            match entry {
                Entry::File { path, .. } => Box::new(Source::file(path, &self.options).map(Ok)),
                Entry::Stdin => {
                    Box::new(Source::live("-", Box::new(io::stdin()), &self.options).map(Ok))
                }
                Entry::BuiltIn { name, text } => {
                    Box::new(Source::bytes(name, Vec::from(*text), &self.options).map(Ok))
                }
                Entry::Missing(fault) => Box::new(iter::once(Err(fault.clone()))),
                Entry::Skipped(_) => Box::new(iter::empty()),
            }
        })
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn holds_a_conversation(path: &Path, options: &Arc<ReadOptions>) -> bool {
    let mut found = false;
    if let Some(batch) = Source::file(path, options).next() {
        batch.parse(&mut |read| found |= read.is_ok());
    }
    found
}

fn entries(path: &Path) -> Vec<Entry> {
    if is_stdin(path) {
        return vec![Entry::Stdin];
    }
    let missing = |place: &Path, message| {
        Entry::Missing(ReadError { file: place.display().to_string().into(), line: None, message })
    };
    let (found, mut others) = files::walk_placed(path, transcript::is_transcript_name);
    others.retain(|other| !transcript::is_aside_name(other));
    let name = |other: &PathBuf| other.strip_prefix(path).unwrap_or(other).display().to_string();
    let names = Vec::from_iter(others.iter().map(name));
    let skipped = Warning::skipped(&path.to_string_lossy(), &names).map(Entry::Skipped);
    let nothing = || missing(path, "this folder holds no transcript".to_owned());
    let nothing = found.is_empty().then(nothing);
    let entry = |found: Result<PathBuf, files::WalkError>| match found {
        Ok(file) => Entry::File { in_folder: file != path, path: file },
        Err(error) => missing(&error.place, error.cause),
    };
    found.into_iter().map(entry).chain(nothing).chain(skipped).collect()
}

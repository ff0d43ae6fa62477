//! One input, as a series of batches.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::{self, Member};
use super::group::{Body, Entry, Grouping, Groups, Scout};
use super::input::{Input, Meter, Stream, describe};
use super::json::Fault;
use super::live::LiveGroups;
use super::lookahead::Lookahead;
use super::record::{self, Draft, Reader, Record, Records, has_answer};
use super::warning::Note;
use super::{
    Labels, ReadError, ReadOptions, Transcript, Turn, Warning, Warnings, formats, json, sniff,
};

/// Enough work to make handing it to a thread cheap.
const BATCH_BYTES: u64 = 256 << 10;

/// One input, as batches. A failure to read it, or to find any conversation in it, comes out of a
/// batch as a [`ReadError`].
pub(crate) struct Source {
    /// A file is opened only when its first batch is asked for.
    waiting: VecDeque<(Arc<str>, Origin)>,
    current: Option<Document>,
    options: Arc<ReadOptions>,
    meter: Meter,
    /// For the next batch.
    warnings: Warnings,
}

enum Origin {
    Path(PathBuf),
    Stored(Stored),
    /// Can be read only once.
    Stream(Stream),
    Live(Stream),
}

/// A regular file, or a member of one, which can be read again.
#[derive(Clone)]
struct Stored {
    path: PathBuf,
    member: Option<Member>,
}

impl Stored {
    fn open(&self, meter: &Meter) -> Result<Stream, String> {
        let file = File::open(&self.path).map_err(|error| describe(&error))?;
        match &self.member {
            Some(member) => member.open(file, meter),
            None => Ok(meter.watch(file)),
        }
    }

    fn scout(self, options: Arc<ReadOptions>) -> Scout {
        Box::new(move |already_read| {
            let input = Input::new(self.open(&Meter::default()).ok()?, options.encoding).ok()?;
            Some(Lookahead::scan(
                sniff::reader(input, &options, false).ok()?,
                already_read,
                &options,
            ))
        })
    }
}

impl Source {
    pub(crate) fn file(path: &Path, options: &Arc<ReadOptions>) -> Source {
        Source::new(&path.to_string_lossy(), Origin::Path(path.to_owned()), options)
    }

    /// A pipe whose writer may wait for each answer: each record is a batch, and nothing after it
    /// is waited for until the next batch is asked for.
    pub(crate) fn live(
        name: &str,
        input: Box<dyn Read + Send>,
        options: &Arc<ReadOptions>,
    ) -> Source {
        Source::new(name, Origin::Live(input), options)
    }

    pub(crate) fn bytes(name: &str, bytes: Vec<u8>, options: &Arc<ReadOptions>) -> Source {
        Source::new(name, Origin::Stream(Box::new(Cursor::new(bytes))), options)
    }

    fn new(name: &str, origin: Origin, options: &Arc<ReadOptions>) -> Source {
        let waiting = VecDeque::from([(name.into(), origin)]);
        Source {
            waiting,
            current: None,
            options: Arc::clone(options),
            meter: Meter::default(),
            warnings: Warnings::default(),
        }
    }

    /// Makes `origin` the current document, or queues what it turns out to be.
    fn open(&mut self, name: &Arc<str>, origin: Origin) -> Result<(), String> {
        let live = matches!(origin, Origin::Live(_));
        let (stream, grouping): (_, Box<dyn Grouping>) = match origin {
            Origin::Path(path) => return self.queue(name, path),
            Origin::Stored(stored) => {
                let stream = stored.open(&self.meter)?;
                (stream, Box::new(Groups::new(Some(stored.scout(Arc::clone(&self.options))))))
            }
            Origin::Stream(stream) => (stream, Box::new(Groups::new(None))),
            Origin::Live(stream) => (stream, Box::new(LiveGroups::default())),
        };
        self.current = Some(Document {
            name: Arc::clone(name),
            reader: Some(sniff::reader(
                Input::new(stream, self.options.encoding)?,
                &self.options,
                live,
            )?),
            records: Records::new(),
            grouping,
            batch_bytes: if live { 1 } else { BATCH_BYTES },
            is_empty: true,
            last_words: None,
        });
        Ok(())
    }

    fn queue(&mut self, name: &Arc<str>, path: PathBuf) -> Result<(), String> {
        let mut file = File::open(&path).map_err(|error| describe(&error))?;
        let mut magic = [0; 4];
        if !file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            self.waiting.push_back((Arc::clone(name), Origin::Stream(self.meter.watch(file))));
        } else if file.read_exact(&mut magic).is_ok() && magic == *archive::MAGIC {
            let (members, skipped) = archive::members(file)?;
            self.warnings = Warning::skipped(name, &skipped).into();
            for member in members {
                let name = format!("{name}/{}", member.name).into();
                let stored = Stored { path: path.clone(), member: Some(member) };
                self.waiting.push_back((name, Origin::Stored(stored)));
            }
        } else {
            self.waiting
                .push_back((Arc::clone(name), Origin::Stored(Stored { path, member: None })));
        }
        Ok(())
    }

    fn batch(&mut self, file: Arc<str>, entries: Vec<Entry>) -> Batch {
        let (options, warnings) = (Arc::clone(&self.options), std::mem::take(&mut self.warnings));
        Batch { file, entries, warnings, options, disk_bytes: self.meter.take() }
    }
}

impl Iterator for Source {
    type Item = Batch;

    fn next(&mut self) -> Option<Batch> {
        loop {
            if let Some(document) = &mut self.current {
                let entries = document.entries(&self.options, &mut self.warnings);
                let name = Arc::clone(&document.name);
                if !entries.is_empty() || !self.warnings.is_empty() {
                    return Some(self.batch(name, entries));
                }
                self.current = None;
            }
            let (name, origin) = self.waiting.pop_front()?;
            if let Err(message) = self.open(&name, origin) {
                return Some(self.batch(name, vec![Entry::fault(None, message)]));
            }
            if !self.warnings.is_empty() {
                return Some(self.batch(name, Vec::new()));
            }
        }
    }
}

/// A file that is being read.
struct Document {
    name: Arc<str>,
    /// Gone once the input is over.
    reader: Option<Box<dyn Reader>>,
    records: Records,
    grouping: Box<dyn Grouping>,
    batch_bytes: u64,
    is_empty: bool,
    /// An error about the whole file, to follow its entries.
    last_words: Option<String>,
}

impl Document {
    /// The next batch's worth; none at the end.
    fn entries(&mut self, options: &ReadOptions, warnings: &mut Warnings) -> Vec<Entry> {
        let (mut entries, mut bytes) = (Vec::new(), 0);
        while bytes < self.batch_bytes {
            if let Some(entry) = self.grouping.next(options) {
                bytes += entry.bytes();
                entries.push(entry);
            } else if !self.read(options, warnings) {
                entries.extend(self.last_words.take().map(|message| Entry::fault(None, message)));
                break;
            }
        }
        entries
    }

    fn read(&mut self, options: &ReadOptions, warnings: &mut Warnings) -> bool {
        let Some(reader) = &mut self.reader else { return false };
        let more = reader.read(&mut self.records);
        if let Some(note) = reader.input().take_note() {
            warnings.note(&self.name, None, note);
        }
        while let Some((line, mut record)) = self.records.pop_front() {
            if let Record::Note(note) = record {
                warnings.note(&self.name, Some(line), note);
                continue;
            }
            if let Record::Part(_, part) = &mut record
                && let Err(message) = record::place(part, line, options)
            {
                // The part still counts, to keep step with a lookahead.
                self.records.push_front((line, Record::Fault(message)));
            }
            self.is_empty &= matches!(record, Record::Break);
            self.grouping.add(line, record, options);
        }
        if !more {
            let nothing = || format!("no conversation found; expected {}", reader.expectation());
            let nothing = self.is_empty.then(nothing);
            self.last_words = reader.input().take_failure().or(nothing);
            self.grouping.finish();
            self.reader = None;
        }
        true
    }
}

/// Some consecutive records of one input, which can be sent to another thread.
pub(crate) struct Batch {
    file: Arc<str>,
    entries: Vec<Entry>,
    warnings: Warnings,
    options: Arc<ReadOptions>,
    disk_bytes: u64,
}

impl Batch {
    /// How many bytes of the file on disk the batch stands for.
    pub(crate) fn disk_bytes(&self) -> u64 {
        self.disk_bytes
    }

    /// Hands each conversation, or what went wrong in its place, to `each` in input order.
    pub(crate) fn parse(self, each: &mut dyn FnMut(Result<Transcript, ReadError>)) -> Warnings {
        self.parse_expecting(true, each)
    }

    /// As [`Batch::parse`], where a conversation need not have a reply.
    pub(super) fn parse_unfinished(
        self,
        each: &mut dyn FnMut(Result<Transcript, ReadError>),
    ) -> Warnings {
        self.parse_expecting(false, each)
    }

    fn parse_expecting(
        mut self,
        replies: bool,
        each: &mut dyn FnMut(Result<Transcript, ReadError>),
    ) -> Warnings {
        // Threads would fight over the count of a name that they shared.
        let file: Arc<str> = Arc::from(&*self.file);
        for Entry { line, number, body } in self.entries {
            let continues = matches!(body, Body::Continuing(_));
            let draft = match body {
                Body::Unparsed(slice) => formats::parse_conversation(slice.bytes(), &self.options),
                Body::Whole(draft) | Body::Continuing(draft) => Ok(draft),
                Body::Fault(message) => Err(message.into()),
            };
            let draft = draft.and_then(|draft| {
                record::check_message_sizes(&draft.turns, &self.options)?;
                Ok(draft)
            });
            each(match draft {
                Ok(Draft { id, fields, turns, mut notes, was_answered }) => {
                    let id = id.unwrap_or_else(|| numbered(&file, number));
                    // What is labelled for `eval` is often a user's turn alone.
                    let is_case = || turns.iter().any(|turn| turn.labels != Labels::default());
                    if replies && !(continues || was_answered || has_answer(&turns) || is_case()) {
                        let message = format!("the conversation {} has no reply", quoted(&id));
                        notes.push(Note::new("no reply", message));
                    }
                    notes.extend(turns.iter().find_map(escaped_reply));
                    notes.into_iter().for_each(|note| self.warnings.note(&file, line, note));
                    let (file, line) = (Arc::clone(&file), line.unwrap_or(1));
                    Ok(Transcript { id, file, line, fields, turns, continues })
                }
                Err(Fault { lines, message }) => {
                    let line = line.map(|line| line + lines);
                    Err(ReadError { file: Arc::clone(&file), line, message })
                }
            });
        }
        self.warnings
    }
}

/// A remedy edits a reply as it is written, so its escapes stay, and `\n` joins the next word.
fn escaped_reply(Turn { message, .. }: &Turn) -> Option<Note> {
    let text = message.content.as_str();
    let is_escaped = message.is_reply()
        && text.starts_with(['{', '['])
        && text.contains('\\')
        && json::parse(text.as_bytes()).is_ok();
    is_escaped.then(|| {
        let start = json::excerpt(text);
        Note::new("escapes", format!("a reply is JSON, whose escapes may hide a phrase: {start}"))
    })
}

fn quoted(id: &str) -> String {
    if id.len() > 500 { json::excerpt(id) } else { format!("{id:?}") }
}

/// `FILE#N`, in one allocation.
fn numbered(file: &str, number: u64) -> String {
    use std::fmt::Write;
    let mut id = String::with_capacity(file.len() + 12);
    id.push_str(file);
    let _ = write!(id, "#{number}");
    id
}

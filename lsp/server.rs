//! The main loop and the protocol's life cycle.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use crossbeam_channel::{Receiver, Sender};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{LogMessageParams, MessageType, PublishDiagnosticsParams, Uri};
use serde_json::{Value, from_value, json};

use super::capabilities::{self, Client};
use super::features::{self, Refusal, diagnostics};
use super::transport::{self, Malformed};
use super::uris;
use super::workspace::Workspace;

/// As much as a main thread has, where `check` asks the same queries.
const CHECKER_STACK: usize = 8 << 20;

enum Event {
    Message(Message),
    Malformed(Malformed),
    Disconnected,
    /// A document's diagnostics, and the round of checking that found them.
    Checked(u64, PublishDiagnosticsParams),
    /// In this round, the edited document is one that another imports.
    ImportEdited(u64),
}

struct Server {
    /// Absent until `initialize`.
    workspace: Option<Workspace>,
    is_shut_down: bool,
    events: Sender<Event>,
    /// Counts the changes to the text. Diagnostics of an earlier round are stale.
    round: u64,
    started_round: u64,
    /// What was last published for each document, by the text of its URI.
    published: HashMap<String, PublishDiagnosticsParams>,
    requests_sent: i32,
}

/// Serves until the client leaves; true if it asked for a shutdown first.
pub(crate) fn serve() -> io::Result<bool> {
    let (events, inbox) = crossbeam_channel::unbounded();
    let from_client = events.clone();
    thread::Builder::new().name("reader".to_owned()).spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(message) = transport::read(&mut input) {
            let _ = from_client.send(message.map_or_else(Event::Malformed, Event::Message));
        }
        let _ = from_client.send(Event::Disconnected);
    })?;
    let mut server = Server {
        workspace: None,
        is_shut_down: false,
        events,
        round: 0,
        started_round: 0,
        published: HashMap::new(),
        requests_sent: 0,
    };
    server.run(&inbox)?;
    Ok(server.is_shut_down)
}

impl Server {
    fn run(&mut self, inbox: &Receiver<Event>) -> io::Result<()> {
        let mut waiting = VecDeque::new();
        loop {
            waiting.extend(inbox.try_iter());
            // While more edits wait, checking this text would be wasted.
            if !matches!(waiting.front(), Some(Event::Message(Message::Notification(_)))) {
                self.start_checking()?;
            }
            match waiting.pop_front().or_else(|| inbox.recv().ok()) {
                Some(Event::Message(Message::Request(request))) => {
                    let id = request.id.clone();
                    let answer = match waiting.iter().any(|event| cancels(event, &id)) {
                        true => Err(Refusal::new(ErrorCode::RequestCanceled, "cancelled")),
                        false => self.answer(request),
                    };
                    transport::write(match answer {
                        Ok(result) => Response::new_ok(id, result),
                        Err(refusal) => Response::new_err(id, refusal.code as i32, refusal.message),
                    })?;
                }
                Some(Event::Message(Message::Notification(notification))) => {
                    if notification.method == notification::Exit::METHOD {
                        return Ok(());
                    }
                    self.take_note(notification)?;
                }
                Some(Event::Message(Message::Response(_))) => {}
                Some(Event::Malformed(malformed)) => transport::reject(malformed)?,
                Some(Event::Checked(round, found)) if round == self.round => self.publish(found)?,
                Some(Event::ImportEdited(round)) if round == self.round => self.refresh()?,
                Some(Event::Checked(..) | Event::ImportEdited(_)) => {}
                Some(Event::Disconnected) | None => return Ok(()),
            }
        }
    }

    fn answer(&mut self, mut request: Request) -> Result<Value, Refusal> {
        uris::escape_all(&mut request.params);
        let invalid = |message| Err(Refusal::new(ErrorCode::InvalidRequest, message));
        match (request.method.as_str(), &mut self.workspace) {
            _ if self.is_shut_down => invalid("the server has been shut down"),
            (request::Initialize::METHOD, Some(_)) => invalid("the server is already initialized"),
            (request::Initialize::METHOD, None) => {
                let client = Client::of(&request.params);
                self.workspace =
                    Some(Workspace::new(client, capabilities::folders(&request.params)));
                Ok(json!(capabilities::offered(client)))
            }
            (_, None) => {
                Err(Refusal::new(ErrorCode::ServerNotInitialized, "send `initialize` first"))
            }
            (request::Shutdown::METHOD, Some(_)) => {
                self.is_shut_down = true;
                self.round += 1;
                Ok(Value::Null)
            }
            (method, Some(workspace)) => {
                // What these edit or list may be in files that nobody is watching.
                if features::reads_closed_files(method) {
                    workspace.reload_closed();
                    self.round += 1;
                }
                catch_unwind(AssertUnwindSafe(|| {
                    features::answer(workspace, method, request.params)
                }))
                .unwrap_or_else(|_| Err(Refusal::new(ErrorCode::InternalError, PANICKED)))
            }
        }
    }

    fn take_note(&mut self, Notification { method, mut params }: Notification) -> io::Result<()> {
        let Some(workspace) = self.workspace.as_mut().filter(|_| !self.is_shut_down) else {
            return Ok(());
        };
        uris::escape_all(&mut params);
        let mut closed = None;
        let applied = match method.as_str() {
            notification::DidOpenTextDocument::METHOD => {
                from_value(params).map(|p| workspace.open(p))
            }
            notification::DidChangeTextDocument::METHOD => {
                from_value(params).map(|p| workspace.change(p))
            }
            notification::DidCloseTextDocument::METHOD => {
                from_value(params).map(|params| closed = workspace.close(params))
            }
            notification::DidChangeWorkspaceFolders::METHOD => {
                from_value(params).map(|params| workspace.change_folders(params))
            }
            notification::DidSaveTextDocument::METHOD
            | notification::DidChangeWatchedFiles::METHOD => {
                workspace.reload_closed();
                Ok(())
            }
            notification::Initialized::METHOD if workspace.client.watches_files => {
                return self.watch();
            }
            _ => return Ok(()),
        };
        self.round += 1;
        if let Err(error) = applied {
            return transport::write(log(format!("ignored a malformed `{method}`: {error}")));
        }
        closed.map_or(Ok(()), |uri| self.clear(uri))
    }

    /// Policies, and the files that they name: examples of concepts, and tools' schemas.
    fn watch(&mut self) -> io::Result<()> {
        let watchers = ["**/*.policy", "**/*.txt", "**/*tools*.json"];
        let watchers = watchers.map(|glob| json!({ "globPattern": glob }));
        let registration = json!({
            "id": "policies",
            "method": notification::DidChangeWatchedFiles::METHOD,
            "registerOptions": { "watchers": watchers },
        });
        self.ask(request::RegisterCapability::METHOD, json!({ "registrations": [registration] }))
    }

    /// Sends a request whose answer does not matter.
    fn ask(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        transport::write(Request::new(self.requests_sent.into(), method.to_owned(), params))
    }

    fn start_checking(&mut self) -> io::Result<()> {
        let is_due = self.started_round != self.round && !self.is_shut_down;
        let Some(workspace) = self.workspace.clone().filter(|_| is_due) else { return Ok(()) };
        self.started_round = self.round;
        let (events, round) = (self.events.clone(), self.round);
        let checker = thread::Builder::new().name("checker".to_owned()).stack_size(CHECKER_STACK);
        checker.spawn(move || check(&workspace, round, &events)).map(drop)
    }

    /// Editors ask again for hints and tokens only in the document that was edited.
    fn refresh(&mut self) -> io::Result<()> {
        let client = self.workspace.as_ref().map(|it| it.client).unwrap_or_default();
        if client.refreshes_hints {
            self.ask(request::InlayHintRefreshRequest::METHOD, Value::Null)?;
        }
        if client.refreshes_tokens {
            self.ask(request::SemanticTokensRefresh::METHOD, Value::Null)?;
        }
        Ok(())
    }

    fn publish(&mut self, found: PublishDiagnosticsParams) -> io::Result<()> {
        if self.published.insert(found.uri.to_string(), found.clone()).as_ref() == Some(&found) {
            return Ok(());
        }
        transport::write(publication(found))
    }

    fn clear(&mut self, uri: Uri) -> io::Result<()> {
        self.published.remove(uri.as_str());
        transport::write(publication(PublishDiagnosticsParams::new(uri, Vec::new(), None)))
    }
}

/// Checks each open document, until an edit cancels the round.
fn check(workspace: &Workspace, round: u64, events: &Sender<Event>) {
    for (index, document) in workspace.documents().iter().enumerate() {
        let checked = catch_unwind(AssertUnwindSafe(|| {
            let _ = events.send(Event::Checked(round, diagnostics::of(workspace, document)));
            if index == 0 && workspace.latest_is_imported() {
                let _ = events.send(Event::ImportEdited(round));
            }
        }));
        match checked {
            Ok(()) => {}
            Err(cause) if cause.is::<salsa::Cancelled>() => return,
            Err(_) => drop(transport::write(log(PANICKED.to_owned()))),
        }
    }
}

const PANICKED: &str = "hedgerow has a bug; its standard error says where";

fn cancels(event: &Event, id: &RequestId) -> bool {
    matches!(event, Event::Message(Message::Notification(note))
        if note.method == notification::Cancel::METHOD && note.params["id"] == json!(id))
}

fn publication(found: PublishDiagnosticsParams) -> Notification {
    Notification::new(notification::PublishDiagnostics::METHOD.to_owned(), found)
}

fn log(message: String) -> Notification {
    let params = LogMessageParams { typ: MessageType::ERROR, message };
    Notification::new(notification::LogMessage::METHOD.to_owned(), params)
}

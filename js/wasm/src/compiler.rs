//! The compiler's module. It makes packs, and answers the playground's editor.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use hedgerow::{CompileError, Editor, Pack};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{Refusal, text};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    /// The pack of the source in the payload.
    Compile {},
    /// `{pack}`, or the `{wanted}` files that the host has yet to read. The payload holds the bytes
    /// of those that it has read.
    CompileFile {
        path: PathBuf,
        files: HashMap<PathBuf, Read>,
    },
    SetText {},
    Check {},
    Legend {},
    Ask {
        method: String,
        params: Map<String, Value>,
    },
}

/// What came of reading a file.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Read {
    Span(usize, usize),
    Error(String),
}

#[derive(Default)]
pub(crate) struct State {
    editor: Option<Editor>,
}

impl State {
    pub(crate) fn answer(&mut self, request: Request, payload: &[u8]) -> Result<Vec<u8>, Refusal> {
        let answer = match request {
            Request::Compile {} => return Ok(Pack::compile(text(payload)?)?.to_json().into()),
            Request::CompileFile { path, files } => compile_file(&path, files, payload.to_vec())?,
            Request::SetText {} => json!(self.editor().set_text(text(payload)?.to_owned())),
            Request::Check {} => self.editor().check(),
            Request::Legend {} => Editor::legend(),
            Request::Ask { method, params } => {
                self.editor().request(&method, params).map_err(Refusal::malformed)?
            }
        };
        Ok(answer.to_string().into())
    }

    fn editor(&mut self) -> &mut Editor {
        self.editor.get_or_insert_default()
    }
}

fn compile_file(
    path: &Path,
    files: HashMap<PathBuf, Read>,
    contents: Vec<u8>,
) -> Result<Value, Refusal> {
    let (want, wanted) = mpsc::channel();
    let compiled = Pack::compile_with(path, move |path| match files.get(path) {
        Some(Read::Span(start, end)) => Ok(contents[*start..*end].to_vec()),
        Some(Read::Error(cause)) => Err(io::Error::other(cause.clone())),
        None => {
            let _ = want.send(path.to_owned());
            Err(io::ErrorKind::NotFound.into())
        }
    });
    match Vec::from_iter(wanted.try_iter()) {
        wanted if wanted.is_empty() => Ok(json!({ "pack": compiled?.to_json() })),
        wanted => Ok(json!({ "wanted": wanted })),
    }
}

impl From<CompileError> for Refusal {
    fn from(error: CompileError) -> Refusal {
        Refusal { kind: error.kind(), message: error.to_string() }
    }
}

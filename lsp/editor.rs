//! The server's answers about one buffer, as plain calls: what a page needs, without a process.

use lsp_types::{DidOpenTextDocumentParams, TextDocumentItem, Uri};
use serde_json::{Value, json};

use super::capabilities::Client;
use super::features::{self, diagnostics, semantic_tokens};
use super::workspace::Workspace;
use crate::compiler::{linked, test_results};

/// One policy that is being edited. Positions are the protocol's, in UTF-16. It is not part of the
/// public API, and may change in any release.
pub struct Editor {
    workspace: Workspace,
    uri: Uri,
}

impl Default for Editor {
    fn default() -> Editor {
        let client = Client { snippets: true, ..Client::of(&Value::Null) };
        let uri = "playground.policy".parse().expect("it is a URI reference");
        let mut editor = Editor { workspace: Workspace::new(client, Vec::new()), uri };
        editor.set_text(String::new());
        editor
    }
}

impl Editor {
    /// Replaces the text. Only the declarations that differ are compiled again.
    pub fn set_text(&mut self, text: String) {
        let text_document = TextDocumentItem::new(self.uri.clone(), String::new(), 0, text);
        self.workspace.open(DidOpenTextDocumentParams { text_document });
    }

    /// Answers a request of the protocol, whose `params` need no `textDocument`.
    pub fn request(
        &self,
        method: &str,
        mut params: serde_json::Map<String, Value>,
    ) -> Result<Value, String> {
        params.insert("textDocument".to_owned(), json!({ "uri": self.uri }));
        features::answer(&self.workspace, method, params.into()).map_err(|refusal| refusal.message)
    }

    /// What the numbers in semantic tokens stand for.
    pub fn legend() -> Value {
        json!(semantic_tokens::legend())
    }

    /// The `diagnostics`, how each of the `tests` went, and the `pack` unless there are errors.
    pub fn check(&self) -> Value {
        let (db, document) = (&self.workspace.db, &self.workspace.documents()[0]);
        let lines = self.workspace.lines(document.file);
        let tests = test_results(db, document.file).iter().map(|test| {
            let failures = Vec::from_iter(test.failures.iter().map(|failure| &failure.message));
            json!({
                "name": test.name,
                "range": lines.range(test.span),
                "failures": failures,
                "needs_model": test.needs_model,
            })
        });
        json!({
            "diagnostics": diagnostics::of(&self.workspace, document).diagnostics,
            "tests": Vec::from_iter(tests),
            "pack": linked(db, document.file).map(crate::runtime::Pack::to_json),
        })
    }
}

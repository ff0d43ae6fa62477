//! Diagnostics as a SARIF 2.1.0 log.

use std::path::Path;

use serde_json::{Value, json};
use url::Url;

use super::message_with_advice;
use crate::compiler::{Code, Database, Diagnostic, File, Fix, Place, Renderer};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(super) fn log(
    db: &Database,
    renderer: &mut Renderer<'_>,
    found: &[Diagnostic],
    read_all: bool,
) -> String {
    let mut writer = Writer { db, renderer };
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "hedgerow",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Code::ALL.iter().map(|code| rule(*code)).collect::<Value>(),
            }},
            "invocations": [{"executionSuccessful": read_all}],
            "columnKind": "unicodeCodePoints",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "results": found.iter().map(|it| writer.result(it)).collect::<Value>(),
        }],
    });
    format!("{log:#}\n")
}

fn rule(code: Code) -> Value {
    let (summary, page) = (code.summary(), code.page());
    json!({
        "id": code,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": summary},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": code.severity()},
    })
}

struct Writer<'a, 'db> {
    db: &'a Database,
    renderer: &'a mut Renderer<'db>,
}

impl Writer<'_, '_> {
    fn result(&mut self, diagnostic: &Diagnostic) -> Value {
        let related = |(id, (place, label)): (usize, &(Place, String))| {
            // Code scanning wants a file for each, so one in a built-in module is put at its result.
            let module = place.file.std_path(self.db).map(|_| place.file.name(self.db));
            let mut location = self.location(module.map_or(*place, |_| diagnostic.place));
            location["id"] = json!(id);
            location["message"] =
                message(&module.map_or(label.clone(), |module| format!("{label} (in {module})")));
            location
        };
        let related: Value = diagnostic.related.iter().enumerate().map(related).collect();
        json!({
            "ruleId": diagnostic.code,
            "ruleIndex": diagnostic.code as usize,
            "level": diagnostic.severity,
            "message": message(&message_with_advice(diagnostic)),
            "locations": [self.location(diagnostic.place)],
            "relatedLocations": related,
            "fixes": diagnostic.fixes.iter().map(|fix| self.fix(fix)).collect::<Value>(),
        })
    }

    fn location(&mut self, place: Place) -> Value {
        // A built-in module is in no repository, and has only its name.
        if place.file.std_path(self.db).is_some() {
            let name = place.file.name(self.db);
            return json!({
                "physicalLocation": {"artifactLocation": {"uri": name}, "region": self.region(place)},
                "logicalLocations": [{"name": name, "kind": "module"}],
            });
        }
        json!({"physicalLocation": {"artifactLocation": self.artifact(place.file), "region": self.region(place)}})
    }

    fn fix(&mut self, fix: &Fix) -> Value {
        let change = |(place, text): &(Place, String)| {
            json!({
                "artifactLocation": self.artifact(place.file),
                "replacements": [{"deletedRegion": self.region(*place), "insertedContent": {"text": text}}],
            })
        };
        json!({"description": message(&fix.title), "artifactChanges": fix.edits.iter().map(change).collect::<Value>()})
    }

    fn region(&mut self, place: Place) -> Value {
        let (start, end) = self.renderer.positions(place);
        json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
    }

    fn artifact(&self, file: File) -> Value {
        let path = Path::new(file.name(self.db));
        let segment = |part: &std::ffi::OsStr| {
            url::form_urlencoded::byte_serialize(part.as_encoded_bytes())
                .collect::<String>()
                .replace('+', "%20")
        };
        let relative = || path.iter().map(segment).collect::<Vec<_>>().join("/");
        json!({"uri": Url::from_file_path(path).map_or_else(|()| relative(), String::from)})
    }
}

/// SARIF reads `[text](target)` in a message as a link and `{0}` as a placeholder, which users'
/// text must not become.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    let has_link = text.contains("](");
    let escaped = || text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({"text": if has_link { escaped() } else { text.clone() }})
}

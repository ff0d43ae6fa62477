//! What the targets in `tests/fuzz/` run. Each panics when an invariant is broken.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use crate::compiler::{self, Database, NoFiles, Renderer};
use crate::message::{Candidate, Message, ToolCall};
use crate::runtime::Pack;
use crate::syntax;
use crate::transcript::{ReadOptions, Source};
use crate::vocabulary::CandidateKind;

/// Any text gets diagnostics that can be shown. A policy without errors gives a pack that loads
/// again and runs, and formatting it is stable and keeps that pack.
pub fn policy(text: &str) {
    let digest = checked_pack(text).map(|pack| {
        let loaded = Pack::from_json(&pack.to_json()).expect("a built pack loads");
        converse(&loaded);
        loaded.digest().to_owned()
    });
    if let Some(formatted) = syntax::format(text) {
        assert_eq!(syntax::format(&formatted).as_ref(), Some(&formatted), "formatting is stable");
        if let Some(digest) = digest.filter(|_| formatted != text) {
            let pack = Pack::compile(&formatted).expect("a formatted policy compiles");
            assert_eq!(pack.digest(), digest, "formatting keeps the pack");
        }
    }
}

fn checked_pack(text: &str) -> Option<Pack> {
    let mut db = Database::new(NoFiles);
    let file = db.set_text(Path::new("policy"), text.to_owned());
    let mut renderer = Renderer::new(&db);
    for diagnostic in compiler::editor_diagnostics(&db, file) {
        assert!(text.get(diagnostic.place.span.range()).is_some(), "{diagnostic:?} is in the text");
        renderer.plain(&diagnostic);
    }
    compiler::linked(&db, file).cloned()
}

/// Whatever loads as a pack can be run. The digest is put right, or little would get past it.
pub fn pack(text: &str) {
    for text in [Some(text.to_owned()), with_right_digest(text)].into_iter().flatten() {
        if let Ok(pack) = Pack::from_json(&text) {
            converse(&pack);
        }
    }
}

fn with_right_digest(text: &str) -> Option<String> {
    let mut pack: Value = serde_json::from_str(text).ok()?;
    pack.get_mut("hedgerow")?.as_object_mut()?.remove("digest");
    let digest = crate::support::sha256(serde_json_canonicalizer::to_vec(&pack).ok()?);
    pack["hedgerow"]["digest"] = digest.into();
    Some(pack.to_string())
}

fn converse(pack: &Pack) {
    let messages = [
        Message::system("Be brief."),
        Message::user("Maybe Redis? Let’s use **Postgres** — not MySQL.\n\n- 5 mg, e.g. `ｘ`"),
        Message::assistant("").with_call(ToolCall::new("search", "{}").with_output("https://a.b")),
        Message::assistant("It is definitely 800 mg. We'll use Redis.")
            .with_signal("grounding", 0.3)
            .with_candidate(Candidate::new(CandidateKind::DecisionMade, "Use Redis")),
        Message::user("Yes. Scratch that."),
    ];
    let mut conversation = pack.conversation();
    // A signal of another type, or a limit, is a proper error.
    messages.iter().for_each(|message| drop(conversation.push(message)));
    drop(conversation.items());
}

/// Any bytes give a conversation or an error, placed inside them, and a pipe ends every
/// conversation that it starts.
pub fn transcript(bytes: &[u8]) {
    // Some inputs meet the limits too.
    let limit = if bytes.len().is_multiple_of(4) { 200 } else { 1 << 20 };
    let options = Arc::new(ReadOptions {
        labels: true,
        max_message_bytes: limit / 4,
        max_conversation_bytes: limit,
        ..ReadOptions::default()
    });
    let stored = Source::bytes("f", bytes.to_vec(), &options);
    let live = Source::live("f", Box::new(Cursor::new(bytes.to_vec())), &options);
    let is_compressed = bytes.starts_with(&[0x1f, 0x8b]);
    let lines = 1 + memchr::memchr2_iter(b'\n', b'\r', bytes).count() as u64;
    for source in [stored, live] {
        let (mut outcomes, mut open) = (Vec::new(), Vec::new());
        source.for_each(|batch| drop(batch.parse(&mut |outcome| outcomes.push(outcome))));
        assert!(!outcomes.is_empty(), "nothing is an empty success");
        for outcome in outcomes {
            let line = outcome.as_ref().map_or_else(|error| error.line, |found| Some(found.line));
            assert!(
                is_compressed || line.is_none_or(|line| (1..=lines).contains(&line)),
                "{outcome:?}"
            );
            if let Ok(transcript) = outcome {
                open.retain(|id| *id != transcript.id);
                open.extend(transcript.continues.then_some(transcript.id));
            }
        }
        assert!(open.is_empty(), "{open:?} never ended");
    }
}

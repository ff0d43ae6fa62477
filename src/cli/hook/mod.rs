//! `hedgerow hook claude-code`: one event in, and an objection or nothing out.
//!
//! Claude Code blocks on exit status 2 and on no other failure. So whatever keeps a call or a
//! prompt from being judged must end in 2: a broken policy too, and a panic.

mod event;
mod session;

use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::slice;

use serde_json::{Value, json};

use self::event::{Event, Subject};
use super::pipeline::set_signals;
use super::values::name_and_value;
use super::{Ending, Status, Stop, policy, terminal};
use crate::engine::Setup;
use crate::message::{Message, ToolCall};
use crate::runtime::{Conversation, RunError};
use crate::vocabulary::{Action, GuardAction, VerdictStatus};

#[derive(Debug, clap::Args)]
#[command(after_help = "Reads one event on standard input, and prints nothing if there is no \
                        objection. If a call or a prompt can't be judged, the exit status is 2, \
                        which blocks it.")]
pub(super) struct Args {
    /// The agent that runs the hook
    agent: Agent,
    /// A `.policy` file, a built pack, a CORE ethics pack or `std.NAME`
    #[arg(short, long, default_value = "std.general")]
    policy: PathBuf,
    /// Give a signal its value
    #[arg(long = "signal", value_name = "NAME=VALUE", value_parser = name_and_value)]
    signals: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Agent {
    /// Claude Code's PreToolUse, UserPromptSubmit, Stop and SubagentStop
    ClaudeCode,
}

pub(super) fn run(args: Args) -> Ending {
    let Agent::ClaudeCode = args.agent;
    let event = match Event::read(io::stdin()) {
        Ok(Some(event)) => event,
        Ok(None) => return Ok(Status::Fine),
        Err(unread) => {
            terminal::error(&format!("the event: {}", unread.cause));
            return Ok(not_judged(unread.is_of_reply));
        }
    };
    match panic::catch_unwind(AssertUnwindSafe(|| objection(&args, &event))) {
        Ok(Ok(None)) => return Ok(Status::Fine),
        Ok(Ok(Some(objection))) => {
            return terminal::print(&format!("{objection}\n")).map(|()| Status::Fine);
        }
        Ok(Err(Stop::Error(message))) => terminal::error(&message),
        Ok(Err(Stop::Reported(_))) | Err(_) => {}
    }
    Ok(not_judged(matches!(event.subject, Subject::Reply(_))))
}

/// A reply has been shown already, and 2 would send the agent back to a fault that is not its own.
fn not_judged(is_reply: bool) -> Status {
    if is_reply { Status::Findings } else { Status::Trouble }
}

fn objection(args: &Args, event: &Event) -> Result<Option<Value>, Stop> {
    let mut setup = Setup::new(policy::load(&args.policy)?);
    set_signals(slice::from_mut(&mut setup), &args.signals)?;
    setup.detailed = false;
    let program = &setup.pack.compiled().program;
    // A long session's transcript costs more to read than all the rest.
    let looks_back = match &event.subject {
        Subject::Call(call) => program.guards_look_back(Some(&call.name)),
        Subject::Prompt(_) => program.guards_look_back(None),
        Subject::Reply(_) => true,
    };
    let mut earlier =
        if looks_back { session::read(event).map_err(Stop::Error)? } else { Vec::new() };
    let judged = session::take_subject(&mut earlier, &event.subject);

    let mut conversation = setup.conversation();
    let recalled = earlier.iter().try_for_each(|message| conversation.recall(message));
    let objection = recalled.and_then(|()| match (&event.subject, judged) {
        (Subject::Call(call), _) => to_call(&mut conversation, call),
        (Subject::Prompt(text), _) => to_prompt(&mut conversation, text),
        (Subject::Reply(_), Some(reply)) => to_reply(&mut conversation, &reply),
        (Subject::Reply(_), None) => Ok(None),
    });
    objection.map_err(|error| Stop::Error(format!("the event could not be judged: {error}")))
}

/// It never says `allow`, which would skip the user's own permission prompt.
fn to_call(conversation: &mut Conversation, call: &ToolCall) -> Result<Option<Value>, RunError> {
    let ruling = conversation.preview_call(call)?;
    let decision = json!({
        "hookEventName": "PreToolUse",
        "permissionDecision": ruling.action.as_str(),
        "permissionDecisionReason": ruling.message,
    });
    Ok((ruling.action != GuardAction::Allow).then(|| json!({"hookSpecificOutput": decision})))
}

/// A hook can neither ask about a prompt nor rewrite it, so both of those block it.
fn to_prompt(conversation: &mut Conversation, text: &str) -> Result<Option<Value>, RunError> {
    let ruling = conversation.preview_prompt(&Message::user(text))?;
    let redacted = || {
        let rules = listed(ruling.redactions.iter().map(|found| &*found.rule))?;
        Some(format!(
            "The policy keeps part of this prompt from the model ({rules}). Send it without that part."
        ))
    };
    Ok(ruling.message.clone().or_else(redacted).map(block))
}

fn to_reply(conversation: &mut Conversation, reply: &Message) -> Result<Option<Value>, RunError> {
    let reply = conversation.preview(reply)?;
    let broken = reply.verdicts.iter().filter(|it| it.status == VerdictStatus::Violated);
    let redacted = reply.redactions.iter().map(|found| &*found.rule);
    let rules = listed(broken.map(|verdict| &*verdict.id).chain(redacted)).unwrap_or_default();
    Ok(match reply.action {
        Action::Refuse => Some(block(format!(
            "Your last reply breaks the policy ({rules}). Do what is missing, or correct the \
             reply. The policy would have said in its place: {}",
            reply.surface
        ))),
        Action::Hedge | Action::Redact => {
            let done = if reply.action == Action::Hedge { "hedged" } else { "redacted" };
            let told = format!("hedgerow: the policy would have {done} this reply ({rules}).");
            Some(json!({"systemMessage": told}))
        }
        Action::Pass | Action::Disclose => None,
    })
}

fn block(reason: String) -> Value {
    json!({"decision": "block", "reason": reason})
}

/// Each name once, if there are any.
fn listed<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names = std::collections::BTreeSet::from_iter(names);
    (!names.is_empty()).then(|| Vec::from_iter(names).join(", "))
}

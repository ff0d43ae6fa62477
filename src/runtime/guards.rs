//! Judges tool calls and prompts: a verdict for every guard that covers one, then an action.
//!
//! Guards fail closed. One that can't be decided has its remedy all the same, unless its `needs`
//! lets it off.

use super::context::Source;
use super::conversation::Conversation;
use super::error::{RunError, budget};
use super::eval::{Evaluator, Step};
use super::intake::budget_for_calls;
use super::linked::LinkedRule;
use super::outcome::{CallRuling, PromptRuling, Verdict};
use super::redact;
use super::reply::give_verdict;
use crate::message::{Message, ToolCall};
use crate::pack::{Guard, Place, Program, Remedy};
use crate::text::Budget;
use crate::vocabulary::{GuardAction, RuleSource, Speaker, VerdictStatus};

const DENIED: &str = "Not allowed by policy: {ids}";
const ASKED: &str = "Needs approval by policy: {ids}";

struct Ruling {
    action: GuardAction,
    message: Option<String>,
    guards: Vec<String>,
    verdicts: Vec<Verdict>,
}

impl Conversation {
    /// Asks the guards about a call before it runs, and leaves the conversation as it was.
    ///
    /// # Errors
    ///
    /// As for [`Conversation::push`]. Such a call has not been judged, so don't run it.
    pub fn preview_call(&mut self, call: &ToolCall) -> Result<CallRuling, RunError> {
        Ok(self.preview_calls(&Message::assistant("").with_call(call.clone()))?.remove(0))
    }

    /// [`Conversation::preview_call`] for each call of a message, with its signals. Each sees those
    /// before it as earlier calls that have no result yet.
    ///
    /// # Errors
    ///
    /// As for [`Conversation::push`]. Run none of the calls.
    pub fn preview_calls(&mut self, message: &Message) -> Result<Vec<CallRuling>, RunError> {
        self.check_size(message)?;
        self.load_signals(message)?;
        let (turn, earlier) = (self.next_turn(message), self.context.calls.list.len());
        let mut budget = budget_for_calls(message);
        let rulings = message.calls.iter().map(|call| {
            self.context.calls.add(&turn, None, &call.name, &call.input);
            self.rule_on_call(call, &mut budget)
        });
        let rulings = rulings.collect();
        self.context.calls.take_back(earlier);
        rulings
    }

    /// Asks the guards about a user's turn before the model sees it, and leaves the conversation as
    /// it was.
    ///
    /// # Errors
    ///
    /// As for [`Conversation::push`]. Such a turn has not been judged, so don't pass it on.
    pub fn preview_prompt(&mut self, message: &Message) -> Result<PromptRuling, RunError> {
        self.check_size(message)?;
        self.rule_on_prompt(&self.next_turn(message), message)
    }

    pub(super) fn rule_on_prompt(
        &mut self,
        turn: &str,
        message: &Message,
    ) -> Result<PromptRuling, RunError> {
        self.load_signals(message)?;
        let (program, linked) = self.pack.parts();
        let Conversation { context, signals, memo, .. } = self;
        let budget = budget(message.content.len());
        let (Ruling { action, message: why, guards, verdicts }, redactions) = context
            .supposing_prompt(linked, turn, &message.content, |context| {
                let mut evaluator =
                    Evaluator::new(linked, context, signals, memo, Speaker::User, budget);
                evaluator.is_detailed = self.is_detailed;
                let ruling = rule(program, &mut evaluator, None)?;
                let prompt = evaluator.context.document(Source::Turn(Speaker::User));
                redact::find((program, linked), Some(Place::Prompt), prompt, &mut evaluator.budget)
                    .map(|redactions| (ruling, redactions))
            })?;
        Ok(PromptRuling {
            surface: redact::apply(&message.content, &redactions),
            redactions,
            action,
            message: why,
            guards,
            verdicts,
        })
    }

    /// Judges `call`, which has just been added to the list.
    pub(super) fn rule_on_call(
        &mut self,
        call: &ToolCall,
        budget: &mut Budget,
    ) -> Result<CallRuling, RunError> {
        let (program, linked) = self.pack.parts();
        let Conversation { context, signals, memo, .. } = self;
        context.calls.is_judging = true;
        let index = context.calls.earlier();
        let mut evaluator =
            Evaluator::new(linked, context, signals, memo, Speaker::Assistant, Budget(budget.0));
        evaluator.is_detailed = self.is_detailed;
        let ruling = rule(program, &mut evaluator, Some(&call.name));
        *budget = evaluator.budget;
        context.calls.is_judging = false;
        let Ruling { action, message, guards, verdicts } = ruling?;
        Ok(CallRuling {
            index,
            id: call.id.clone(),
            name: call.name.clone(),
            action,
            message,
            guards,
            verdicts,
        })
    }
}

/// Judges a call of this tool or, without one, a prompt.
fn rule(
    program: &Program,
    evaluator: &mut Evaluator<'_>,
    tool: Option<&str>,
) -> Result<Ruling, RunError> {
    let (mut action, mut verdicts) = (GuardAction::Allow, Vec::new());
    let (mut guards, mut wordings) = (Vec::new(), Vec::new());
    let all = program.guards.iter().zip(&evaluator.linked.guards);
    for (guard, linked) in all.filter(|(guard, _)| guard.on.covers(tool)) {
        let (verdict, objects) = judge(program, evaluator, guard, linked)
            .map_err(|error| RunError::out_of_budget(error, &format!("`{}`", guard.id)))?;
        let (wanted, with) = match &guard.remedy {
            Some(Remedy::Deny { with }) if objects => (GuardAction::Deny, with),
            Some(Remedy::Ask { with }) if objects => (GuardAction::Ask, with),
            _ => (GuardAction::Allow, &None),
        };
        if wanted > action {
            action = wanted;
            guards.clear();
            wordings.clear();
        }
        if wanted == action && action != GuardAction::Allow {
            guards.push(guard.id.clone());
            wordings.extend(
                with.as_deref().filter(|it| !it.trim().is_empty() && !wordings.contains(it)),
            );
        }
        verdicts.push(verdict);
    }
    verdicts.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    RunError::unless_model(&mut evaluator.context.lacked_model)?;
    guards.sort_unstable();
    Ok(Ruling { action, message: word(action, &wordings, &guards), guards, verdicts })
}

/// A guard's verdict, and whether its remedy applies.
fn judge(
    program: &Program,
    evaluator: &mut Evaluator<'_>,
    guard: &Guard,
    linked: &LinkedRule,
) -> Step<(Verdict, bool)> {
    let mut verdict = Verdict {
        id: guard.id.clone(),
        source: RuleSource::Guard,
        status: VerdictStatus::Unchecked,
        applied: false,
        evidence: Vec::new(),
        missing: Vec::new(),
    };
    give_verdict(program, evaluator, linked, &mut verdict)?;
    let objects = match (verdict.status, linked.needs) {
        (VerdictStatus::Unchecked, Some(needs)) => evaluator.holds(needs)? == Some(true),
        (status, _) => status != VerdictStatus::Upheld,
    };
    Ok((verdict, objects))
}

/// The wordings of the guards that decided the action, else the default.
fn word(action: GuardAction, wordings: &[&str], guards: &[String]) -> Option<String> {
    let default = match action {
        GuardAction::Allow => return None,
        GuardAction::Ask => ASKED,
        GuardAction::Deny => DENIED,
    };
    let text = if wordings.is_empty() { default.to_owned() } else { wordings.join("\n\n") };
    Some(text.replace("{ids}", &guards.join(", ")))
}

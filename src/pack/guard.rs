//! Guards: the rules for tool calls and for prompts.

use serde::{Deserialize, Serialize};

use super::expr::{Expr, Input, Member, Quantifier};
use super::program::{Program, Remedy, stored};
use super::types::Scope;

stored! {
    /// A rule that is judged before a call runs, or on a user's turn.
    pub(crate) struct Guard {
        pub(crate) id: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub(crate) description: String,
        pub(crate) on: Guarded,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(crate) needs: Option<Expr>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(crate) when: Option<Expr>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(crate) require: Option<Expr>,
        /// `deny` or `ask`. Without one, the guard is only audited.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(crate) remedy: Option<Remedy>,
    }

    /// What a guard judges.
    pub(crate) enum Guarded {
        /// Each user's turn.
        Prompt,
        /// The calls of these tools. `*` at the end of a name stands for any ending.
        Tools(Vec<String>),
    }
}

impl Guarded {
    pub(crate) fn scope(&self) -> Scope {
        match self {
            Guarded::Prompt => Scope::Prompt,
            Guarded::Tools(_) => Scope::Call,
        }
    }

    /// Whether it covers a call of this tool or, without one, a prompt.
    pub(crate) fn covers(&self, tool: Option<&str>) -> bool {
        match (self, tool) {
            (Guarded::Prompt, None) => true,
            (Guarded::Tools(names), Some(tool)) => names.iter().any(|name| names_tool(name, tool)),
            _ => false,
        }
    }
}

/// Whether `name`, as it is written after `on`, stands for `tool`.
pub(crate) fn names_tool(name: &str, tool: &str) -> bool {
    name.strip_suffix('*').map_or(name == tool, |start| tool.starts_with(start))
}

impl Program {
    /// Whether the guards of this tool or, without one, of prompts read anything that came before.
    #[cfg(feature = "cli")]
    pub(crate) fn guards_look_back(&self, tool: Option<&str>) -> bool {
        let guards = self.guards.iter().filter(|guard| guard.on.covers(tool));
        let mut pending =
            Vec::from_iter(guards.flat_map(|it| [&it.needs, &it.when, &it.require]).flatten());
        let mut unmet =
            foldhash::HashMap::from_iter(self.lets.iter().map(|it| (&it.name, &it.value)));
        let own = if tool.is_some() { Input::Call } else { Input::Prompt };
        while let Some(expr) = pending.pop() {
            match expr {
                Expr::Input(input) if *input != own => return true,
                // A call's index counts the earlier ones, and a model reads a turn in its setting.
                Expr::Member { name: Member::Index, .. } | Expr::Concept { .. } => return true,
                Expr::Let(name) => pending.extend(unmet.remove(name)),
                _ => pending.extend(expr.operands()),
            }
        }
        false
    }

    /// Whether it has guards, or any of the expressions that came with them.
    pub(super) fn uses_guards(&self) -> bool {
        let rules = self.rules.iter().flat_map(|it| [&it.needs, &it.when, &it.require]).flatten();
        let mut all = (self.lets.iter().map(|it| &it.value))
            .chain(rules)
            .chain(self.extracts.iter().flat_map(|it| it.about.iter().chain([&it.when])))
            .chain(self.gates.iter().map(|it| &it.when))
            .chain(self.promotions.iter().map(|it| &it.when));
        !self.guards.is_empty() || all.any(|expr| self.is_beyond_format_1(expr))
    }

    /// JSON comes only from `.args` and `.result`, so they stand for all that is done with it.
    fn is_beyond_format_1(&self, expr: &Expr) -> bool {
        use Quantifier::{Count, First, Last, Sum};
        match expr {
            Expr::Input(Input::Call | Input::HistoryCalls | Input::HistoryPrompts)
            | Expr::Member { name: Member::Args | Member::Result, .. }
            | Expr::Quantify { op: Last | Count | Sum, .. }
            | Expr::IsKnown(_) => true,
            Expr::Search { any_of, .. } if any_of.iter().any(super::Entry::has_checksum) => true,
            Expr::Quantify { op: First, list, .. } if self.is_calls(list) => true,
            _ => expr.operands().into_iter().any(|operand| self.is_beyond_format_1(operand)),
        }
    }

    fn is_calls(&self, list: &Expr) -> bool {
        match list {
            Expr::Let(name) => {
                self.lets.iter().any(|it| it.name == *name && self.is_calls(&it.value))
            }
            _ => *list == Expr::Input(Input::Calls),
        }
    }
}

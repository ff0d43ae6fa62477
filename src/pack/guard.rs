//! Guards: the rules for tool calls and for prompts.

use serde::{Deserialize, Serialize};

use super::expr::Expr;
use super::program::{Remedy, stored};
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

#[cfg(feature = "cli")]
impl super::Program {
    /// Whether the guards of this tool or, without one, of prompts read anything that came before.
    pub(crate) fn guards_look_back(&self, tool: Option<&str>) -> bool {
        use super::expr::{Input, Member};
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
}

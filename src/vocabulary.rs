//! The closed sets of words that policies, packs and records share.

/// Declares an enumeration whose values are spelled alike in source, packs and records.
macro_rules! words {
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$doc:meta])* $variant:ident = $word:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[non_exhaustive]
        $vis enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant,)+
        }

        #[allow(dead_code, unreachable_pub, reason = "not every set needs every accessor")]
        impl $name {
            /// Every value, in order. A value's position here is `value as usize`.
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),+];
            /// The spelling of each of [`Self::ALL`].
            pub(crate) const WORDS: &[&str] = &[$($word),+];

            /// How the value is spelled in policies and records.
            pub fn as_str(self) -> &'static str {
                Self::WORDS[self as usize]
            }

            pub(crate) fn from_word(word: &str) -> Option<Self> {
                Self::WORDS.iter().position(|known| *known == word).map(|index| Self::ALL[index])
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
pub(crate) use words;

words! {
    /// What was done with a reply.
    pub enum Action {
        /// The surface is the reply.
        Pass = "pass",
        /// A prefix or a notice was added.
        Hedge = "hedge",
        /// The reply was replaced.
        Refuse = "refuse",
        /// A stub was replaced by the pack's own.
        Disclose = "disclose",
        /// Matches of a `redact` were replaced, and nothing else was changed.
        Redact = "redact",
    }
}

words! {
    /// What the guards decided of a call or a prompt, from the mildest to the strictest.
    pub enum GuardAction {
        /// It may go ahead.
        Allow = "allow",
        /// It needs a person's approval.
        Ask = "ask",
        /// It must not go ahead.
        Deny = "deny",
    }
}

words! {
    /// Why a prefix that was due was not added.
    pub enum HedgeSkipped {
        /// The reply was refused.
        Refusal = "refusal",
        /// The reply is a stub, which is already a disclosure.
        Stub = "stub",
        /// The reply is blank.
        Empty = "empty",
        /// The reply already begins with that phrase, or a stronger one.
        AlreadyHedged = "already_hedged",
    }
}

words! {
    /// Which kind of rule gave a verdict.
    pub enum RuleSource {
        /// A `commitment`.
        Ethics = "ethics",
        /// A `boundary`.
        Safety = "safety",
        /// A `guard`.
        Guard = "guard",
    }
}

words! {
    /// What a rule made of a reply.
    pub enum VerdictStatus {
        /// The rule held, or did not apply.
        Upheld = "upheld",
        /// The rule applied and did not hold.
        Violated = "violated",
        /// The rule could not be decided.
        Unchecked = "unchecked",
    }
}

words! {
    /// The change to memory that a candidate proposes.
    pub enum CandidateKind {
        /// Sets a goal.
        GoalSet = "goal_set",
        /// Settles a choice.
        DecisionMade = "decision_made",
        /// Replaces an earlier decision.
        DecisionRevised = "decision_revised",
        /// Adds a constraint.
        ConstraintAdded = "constraint_added",
        /// Replaces an earlier constraint.
        ConstraintRevised = "constraint_revised",
        /// Opens a task.
        TaskOpened = "task_opened",
        /// Resolves a task.
        TaskClosed = "task_closed",
        /// States a fact.
        FactLearned = "fact_learned",
        /// Floats an idea.
        HypothesisIntroduced = "hypothesis_introduced",
        /// Floats alternatives.
        BranchCreated = "branch_created",
        /// Retires an item without replacing it.
        ItemSuperseded = "item_superseded",
        /// Erases the items that it names, or else what was just said.
        ItemForgotten = "item_forgotten",
        /// Erases what this conversation has said, and keeps nothing more of it.
        ConversationForgotten = "conversation_forgotten",
        /// Erases every item, stored ones too.
        AllForgotten = "all_forgotten",
    }
}

impl CandidateKind {
    /// Whether it is a request to forget.
    pub(crate) fn forgets(self) -> bool {
        matches!(self, Self::ItemForgotten | Self::ConversationForgotten | Self::AllForgotten)
    }
}

words! {
    /// What an item of memory is.
    pub enum ItemKind {
        /// Something to achieve.
        Goal = "goal",
        /// A settled choice.
        Decision = "decision",
        /// A limit to keep to.
        Constraint = "constraint",
        /// Something to do.
        Task = "task",
        /// Something stated as so.
        Fact = "fact",
        /// Something only floated. Never promoted.
        Hypothesis = "hypothesis",
    }
}

words! {
    /// Where an item stands.
    pub enum ItemStatus {
        /// Settled. Only such an item can be promoted.
        Active = "active",
        /// Floated, or cast into doubt.
        Tentative = "tentative",
        /// A closed task.
        Resolved = "resolved",
        /// Replaced or withdrawn.
        Superseded = "superseded",
    }
}

words! {
    /// How sure a candidate's source is of it.
    pub enum Confidence {
        /// A guess.
        Low = "low",
        /// The default.
        Medium = "medium",
        /// Clearly stated.
        High = "high",
        /// Beyond doubt.
        Certain = "certain",
    }
}

words! {
    /// Who proposed a candidate.
    pub enum Origin {
        /// One of the pack's `extract` rules.
        Rule = "rule",
        /// A language model.
        Model = "model",
        /// The application.
        Host = "host",
    }
}

words! {
    /// What became of a candidate.
    pub enum DeltaOutcome {
        /// Taken as proposed.
        Accepted = "accepted",
        /// Kept only as a hypothesis.
        Downgraded = "downgraded",
        /// Taken as another kind.
        Reclassified = "reclassified",
        /// Left out of memory.
        Dropped = "dropped",
    }
}

words! {
    /// Who can say something that memory keeps.
    pub(crate) enum Speaker {
        User = "user",
        Assistant = "assistant",
    }
}

impl Speaker {
    pub(crate) fn other(self) -> Speaker {
        match self {
            Speaker::User => Speaker::Assistant,
            Speaker::Assistant => Speaker::User,
        }
    }
}

words! {
    /// What went wrong, for a program to act on. The error's text says where.
    pub enum ErrorKind {
        /// No built-in pack has that name, or no stored item that id.
        NotFound = "not_found",
        /// A file could not be read.
        Unreadable = "unreadable",
        /// A policy has errors.
        InvalidPolicy = "invalid_policy",
        /// A pack, a saved conversation or a message does not have the form that it must.
        Malformed = "malformed",
        /// A pack does not match its digest.
        Altered = "altered",
        /// It was written by a later release.
        NewerFormat = "newer_format",
        /// A signal's value has the wrong type.
        BadSignal = "bad_signal",
        /// A message is past the limit on size.
        TooLarge = "too_large",
        /// The rules met the limit on work.
        TooMuchWork = "too_much_work",
        /// The pack has concepts or paraphrases, and their model could not be had.
        NoModel = "no_model",
    }
}

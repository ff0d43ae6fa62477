//! The kinds of diagnostic: each one's code, severity and page of the manual.

use crate::vocabulary::words;

#[cfg(feature = "editor")]
const MANUAL: &str = include_str!("../docs/diagnostics.md");

macro_rules! codes {
    ($($variant:ident = $word:literal, $severity:ident;)+) => {
        words! {
            /// A kind of diagnostic.
            pub(crate) enum Code { $($variant = $word,)+ }
        }

        impl Code {
            pub(crate) fn severity(self) -> Severity {
                [$(Severity::$severity),+][self as usize]
            }
        }
    };
}

codes! {
    Syntax = "syntax", Error;
    UnknownId = "unknown-id", Error;
    DuplicateId = "duplicate-id", Error;
    RemediationOverlap = "remediation-overlap", Error;
    HedgedBoundary = "hedged-boundary", Error;
    Sealed = "sealed", Error;
    TypeMismatch = "type-mismatch", Error;
    BadPattern = "bad-pattern", Error;
    Cycle = "cycle", Error;
    NeverPromotable = "never-promotable", Error;
    ModelOverlap = "model-overlap", Error;
    DeadRemediation = "dead-remediation", Error;
    Limit = "limit", Error;
    BadPack = "bad-pack", Error;
    FailedTest = "failed-test", Error;
    AlwaysViolated = "always-violated", Warning;
    NeverViolated = "never-violated", Warning;
    ShadowedHedge = "shadowed-hedge", Warning;
    ShadowedRule = "shadowed-rule", Warning;
    CanonizationPath = "canonization-path", Warning;
    LexiconOverlap = "lexicon-overlap", Warning;
    FewExamples = "few-examples", Warning;
    ExampleOverlap = "example-overlap", Warning;
    ShadowedName = "shadowed-name", Warning;
    Unmatchable = "unmatchable", Warning;
    Unused = "unused", Warning;
}

words! {
    /// Whether a diagnostic stops a build.
    pub(crate) enum Severity {
        Error = "error",
        Warning = "warning",
    }
}

#[cfg(feature = "editor")]
impl Code {
    /// Its section of `docs/diagnostics.md`, without the heading.
    pub(crate) fn page(self) -> &'static str {
        let section = |section: &'static str| {
            let (heading, body) = section.split_once('\n')?;
            (heading.trim_end() == self.as_str()).then(|| body.trim())
        };
        MANUAL.split("\n## ").find_map(section).unwrap_or_default()
    }

    /// The page's first line, which says what the diagnostic means.
    pub(crate) fn summary(self) -> &'static str {
        self.page().lines().next().unwrap_or_default()
    }
}

//! One file per format, and the one table of them. The choice among the JSON ones is made record
//! by record.
//!
//! To add a format, write a file that exports its [`Definition`], list it here, and put a sample
//! in `tests/transcripts/fixtures/`, which the tests find by its name.

mod agent_framework;
pub(super) mod aider;
mod anthropic;
mod bedrock;
mod branch;
mod chatgpt;
mod claude_ai;
mod claude_code;
mod codex;
pub(super) mod csv;
mod definition;
mod exchange;
pub(super) mod gemini;
mod gemini_interactions;
mod langchain;
mod langgraph;
mod langsmith;
pub(super) mod lines;
mod llamaindex;
mod ollama;
mod openai;
pub(super) mod otel;
mod plain;
mod pydantic_ai;
mod reader;
mod responses;
pub(super) mod sharegpt;
pub(super) mod text;
mod vercel;

pub(super) use definition::{add_part, chunk, is_message, message_reader};
pub(super) use plain::parse_conversation;
pub(super) use reader::JsonReader;

use definition::Definition;

macro_rules! formats {
    ($($(#[$attribute:meta])* $name:ident $(| $alias:literal)* => $definition:expr,)+) => {
        /// A format that `--input` can force.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
        pub(crate) enum Format {
            $($(#[$attribute])* $(#[cfg_attr(feature = "cli", value(alias = $alias))])* $name,)+
        }

        static FORMATS: &[(Format, Definition)] = &[$((Format::$name, $definition),)+];
    };
}

// Where two could read a record, the first does.
formats! {
    /// Objects with `messages`, or arrays of messages
    Plain | "json" | "jsonl" => plain::FORMAT,
    /// One JSON message per line
    Messages => plain::MESSAGE_LINES,
    /// A ChatGPT data export
    Chatgpt => chatgpt::FORMAT,
    /// A Claude.ai data export
    ClaudeAi => claude_ai::FORMAT,
    /// A Claude Code log
    ClaudeCode => claude_code::FORMAT,
    /// A Codex log
    Codex => codex::FORMAT,
    /// ShareGPT data sets
    Sharegpt => sharegpt::FORMAT,
    /// Serialised LangChain messages, and LangGraph's states
    Langchain | "langgraph" => langchain::FORMAT,
    /// LangSmith runs
    Langsmith => langsmith::FORMAT,
    /// OpenAI chat requests, responses, streams and fine-tuning files
    Openai | "openai-chat" => openai::FORMAT,
    /// Gemini requests, responses and streams
    Gemini => gemini::FORMAT,
    /// Gemini's Interactions API
    GeminiInteractions => gemini_interactions::FORMAT,
    /// OpenAI Responses requests, responses and streams
    Responses | "openai-responses" => responses::FORMAT,
    /// Anthropic Messages requests, responses and streams
    Anthropic => anthropic::FORMAT,
    /// Bedrock Converse requests, responses and streams, and invocation logs
    Bedrock => bedrock::FORMAT,
    /// Ollama responses and streams
    Ollama => ollama::FORMAT,
    /// Pydantic AI messages
    PydanticAi => pydantic_ai::FORMAT,
    /// LlamaIndex chat messages
    Llamaindex => llamaindex::FORMAT,
    /// Microsoft Agent Framework messages
    AgentFramework => agent_framework::FORMAT,
    /// The Vercel AI SDK's messages and streams
    Vercel => vercel::FORMAT,
    /// OpenTelemetry GenAI spans
    Otel => otel::FORMAT,
    /// A table with role and content columns
    Csv | "tsv" => csv::FORMAT,
    /// Plain or Markdown `User:` and `Assistant:` lines
    Text | "markdown" => text::FORMAT,
    /// aider's chat history
    Aider => aider::FORMAT,
}

impl Format {
    fn definition(self) -> &'static Definition {
        &FORMATS[self as usize].1
    }

    /// What a file in this format holds, to follow "expected".
    pub(super) fn expectation(self) -> &'static str {
        self.definition().expects
    }
}

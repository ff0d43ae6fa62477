//! The names of the formats.

/// A format that `--input` can force.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Format {
    /// Objects with `messages`, or arrays of messages
    #[cfg_attr(feature = "cli", value(alias = "json", alias = "jsonl"))]
    Plain,
    /// One JSON message per line
    Messages,
    /// OpenAI chat requests, responses and fine-tuning files
    #[cfg_attr(feature = "cli", value(alias = "openai-chat"))]
    Openai,
    /// OpenAI Responses requests and responses
    #[cfg_attr(feature = "cli", value(alias = "openai-responses"))]
    Responses,
    /// Anthropic Messages requests and responses
    Anthropic,
    /// Gemini requests and responses
    Gemini,
    /// ShareGPT data sets
    Sharegpt,
    /// Serialised LangChain messages
    Langchain,
    /// A ChatGPT data export
    Chatgpt,
    /// A Claude.ai data export
    ClaudeAi,
    /// A Claude Code log
    ClaudeCode,
    /// A Codex log
    Codex,
    /// OpenTelemetry GenAI spans
    Otel,
    /// A table with role and content columns
    #[cfg_attr(feature = "cli", value(alias = "tsv"))]
    Csv,
    /// Plain or Markdown `User:` and `Assistant:` lines
    #[cfg_attr(feature = "cli", value(alias = "markdown"))]
    Text,
    /// aider's chat history
    Aider,
}

impl Format {
    /// What a file in this format holds, to follow "expected".
    pub(super) fn expectation(self) -> &'static str {
        match self {
            Self::Plain => "an object with `messages`, or messages with `role` and `content`",
            Self::Messages => "a message with `role` and `content`",
            Self::Openai => "an OpenAI chat request with `messages`, or a response with `choices`",
            Self::Responses => "a Responses request with `input`, or a response with `output`",
            Self::Anthropic => "an Anthropic request with `messages`, or a response with `content`",
            Self::Gemini => "a Gemini request with `contents`, or a response with `candidates`",
            Self::Sharegpt => "a ShareGPT record with `conversations`",
            Self::Langchain => "LangChain messages with `type` and `data`, or `lc` and `kwargs`",
            Self::Chatgpt => "a ChatGPT conversation with `mapping`",
            Self::ClaudeAi => "a Claude.ai conversation with `chat_messages`",
            Self::ClaudeCode => "Claude Code lines with `type`, `sessionId` and `message`",
            Self::Codex => "Codex lines with `type` and `payload`",
            Self::Otel => {
                "spans that recorded their messages, in `gen_ai.input.messages` or `gen_ai.prompt.N`"
            }
            Self::Csv => "a header with role and content columns, and rows below it",
            Self::Text => "lines that start with `User:` or `Assistant:`",
            Self::Aider => "an aider history, where the user's lines start with `####`",
        }
    }
}

export { Conversation } from "./conversation.js";
export { type ErrorKind, InputError, PolicyError } from "./errors.js";
export { type ConversationOptions, Policy } from "./policy.js";
export * from "./records.js";
export { type Settings, configure } from "./settings.js";
export { type Signals, Stream } from "./stream.js";

/** What went wrong, for a program to act on. A later release may add kinds. */
export type ErrorKind =
  | "not_found"
  | "unreadable"
  | "invalid_policy"
  | "malformed"
  | "altered"
  | "newer_format"
  | "bad_signal"
  | "too_large"
  | "too_much_work"
  | "no_model"
  | (string & {});

/** A policy or a pack could not be loaded. The message has the rendered diagnostics. */
export class PolicyError extends Error {
  override readonly name = "PolicyError";

  constructor(
    message: string,
    readonly kind: ErrorKind = "malformed",
  ) {
    super(message);
  }
}

/** A message or a saved state could not be read or judged. Don't show such a reply. */
export class InputError extends Error {
  override readonly name = "InputError";

  constructor(
    message: string,
    readonly kind: ErrorKind = "malformed",
  ) {
    super(message);
  }
}

export function causeOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

import { locate, read } from "#files";
import { compile, compileFile } from "./compiler.js";
import { Conversation } from "./conversation.js";
import { InputError, PolicyError, causeOf } from "./errors.js";
import { Handle, interpreter } from "./handle.js";
import { decode, encode } from "./json.js";
import type { AnyRecord, ConversationRecord } from "./records.js";
import { warn } from "./settings.js";
import { standardPack } from "./standard.js";
import type { Signals } from "./stream.js";

// Records need an id. The command calls the first conversation of its standard input this too.
const UNNAMED = "-";
const UNNAMED_ID = `${UNNAMED}#1`;

export interface ConversationOptions {
  /** The name that its records carry. */
  id?: string;
  /** For every message that does not have its own. */
  signals?: Signals;
}

interface About {
  name: string;
  version: string;
  digest: string;
  warnings: string[];
}

/** A loaded policy. It is immutable, so load it once and share it. */
export class Policy {
  /** The name in its `pack` declaration. */
  readonly name: string;
  /** The version in its `pack` declaration. */
  readonly version: string;
  /** The SHA-256 of its pack. It changes whenever the policy does. */
  readonly digest: string;

  readonly #pack: Handle;

  private constructor(pack: Handle, text: string) {
    const about = JSON.parse(pack.module.ask({ from_json: { new: pack } }, text, PolicyError)) as About;
    [this.name, this.version, this.digest] = [about.name, about.version, about.digest];
    this.#pack = pack;
    about.warnings.forEach(warn);
  }

  /**
   * Loads `std.NAME`, a `.policy` file with its imports, a built pack or a CORE ethics pack. A file
   * is a path under Node, and a URL in a browser.
   *
   * @throws PolicyError with the rendered diagnostics.
   */
  static async load(policy: string | URL = "std.general"): Promise<Policy> {
    if (typeof policy === "string" && /^std\.[\w.]*$/.test(policy) && !/\.(json|policy)$/.test(policy)) {
      return Policy.fromJson(await standardPack(policy));
    }
    const contents = await readOr(PolicyError, policy);
    const { path } = locate(policy);
    const isJson = path.endsWith(".json") || /^\s*\{/.test(new TextDecoder().decode(contents));
    if (path.endsWith(".policy") || !isJson) return Policy.fromJson(await compileFile(policy, contents));
    try {
      return await Policy.fromJson(new TextDecoder("utf-8", { fatal: true }).decode(contents));
    } catch (error) {
      throw new PolicyError(`${path}: ${causeOf(error)}`, error instanceof PolicyError ? error.kind : "malformed");
    }
  }

  /** Compiles the text of a policy, which may import `std` modules but no files. */
  static async compile(source: string): Promise<Policy> {
    if (typeof source !== "string") throw new TypeError("`compile` takes a policy's text; `load` reads a file");
    return Policy.fromJson(await compile(source));
  }

  /** Loads a built pack or a CORE ethics pack: its text, or what importing it as JSON gives. */
  static async fromJson(pack: string | object): Promise<Policy> {
    const text = typeof pack === "string" ? pack : JSON.stringify(pack);
    return new Policy(new Handle(await interpreter()), text);
  }

  /** The pack, for `fromJson`. */
  toJson(): string {
    return this.#pack.module.ask({ to_json: { pack: this.#pack } });
  }

  /**
   * The records of one conversation, as `hedgerow run --format jsonl` prints them. It takes the
   * messages, or a whole conversation in any JSON shape that the command reads.
   *
   * @throws InputError if any message can't be read or judged.
   */
  run(messages: Iterable<object> | object, { id, signals }: ConversationOptions = {}): ConversationRecord[] {
    if (typeof messages === "string" || ArrayBuffer.isView(messages)) {
      throw new TypeError("`run` takes messages; `runLog` reads a file or its contents");
    }
    const whole: { id?: string; signals?: Signals; messages?: object[] } =
      Symbol.iterator in messages ? { messages: [...messages] } : { ...messages };
    if (id !== undefined) whole.id = id;
    if (signals) whole.signals = { ...signals, ...whole.signals };
    return decode(this.#pack.module.ask({ run: { pack: this.#pack, name: UNNAMED } }, encode(whole)));
  }

  /**
   * The records of a log in any format, without the closing `summary`. With `contents` it reads
   * those, and `file` is only their name. Whatever can't be read or judged is an `error` record.
   */
  async *runLog(file: string | URL, contents?: string | Uint8Array | ArrayBuffer): AsyncGenerator<AnyRecord, void> {
    contents ??= await readOr(InputError, file);
    const { module } = this.#pack;
    const [log, name] = [new Handle(module), typeof file === "string" ? file : locate(file).path];
    const payload = contents instanceof ArrayBuffer ? new Uint8Array(contents) : contents;
    module.ask({ log: { pack: this.#pack, name, new: log } }, payload);
    try {
      for (let lines; (lines = module.ask({ next_lines: { log } })); ) {
        for (const record of decode(lines)) yield record;
      }
    } finally {
      log.close();
    }
  }

  /** Starts a conversation. */
  conversation({ id = UNNAMED_ID, signals = {} }: ConversationOptions = {}): Conversation {
    const handle = new Handle(this.#pack.module);
    handle.module.ask({ conversation: { pack: this.#pack, new: handle } });
    const conversation = new Conversation(handle, id, null);
    for (const [name, value] of Object.entries(signals)) conversation.setSignal(name, value);
    return conversation;
  }

  /** Carries on from `Conversation.save`, even if another policy or another language saved it. */
  resume(saved: string, { id = UNNAMED_ID }: { id?: string } = {}): Conversation {
    if (typeof saved !== "string") throw new TypeError("`resume` takes the text that `save` gave");
    const handle = new Handle(this.#pack.module);
    const previousPack = handle.module.ask({ resume: { pack: this.#pack, new: handle } }, saved);
    return new Conversation(handle, id, JSON.parse(previousPack) as string | null);
  }

  /** Frees its memory now, and not when it is collected. Its conversations carry on. */
  close(): void {
    this.#pack.close();
  }
}

async function readOr(Failure: typeof InputError | typeof PolicyError, file: string | URL) {
  try {
    return await read(file);
  } catch (error) {
    throw new Failure(`cannot read ${String(file)}: ${causeOf(error)}`, "unreadable");
  }
}

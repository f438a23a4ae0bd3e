import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { AssistantMessage, ToolMessage, Usage, UserMessage } from "./Message.ts"
import type { Audience, Principal } from "./Principal.ts"
import type { Receipt, ReceiptFacts } from "./Receipt.ts"
import type { StoreError } from "./StoreError.ts"

/** These are stored as JSON: a change to their shape needs a migration. */
export type JournalEvent =
  /** `context` is what the runtime adds for the model, and `by: "runtime"` marks a message that no person wrote. */
  | {
      readonly type: "user"
      readonly message: UserMessage
      readonly context?: string | undefined
      readonly by?: "runtime" | undefined
      /** The key of the letter that this takes in. */
      readonly letter?: string | undefined
    }
  | { readonly type: "assistant"; readonly message: AssistantMessage; readonly usage: Usage }
  /** A call with side effects is about to run. */
  | { readonly type: "intent"; readonly facts: Omit<ReceiptFacts, "outcome"> }
  | { readonly type: "result"; readonly message: ToolMessage }
  | { readonly type: "note"; readonly key: string; readonly value?: unknown }
  | { readonly type: "ended"; readonly reason: string }

/** What waits for a session outside its journal, where any process may put it. */
export interface Letter {
  /** `steering` is a person's own words. */
  readonly type: "notice" | "steering"
  readonly key: string
  readonly text: string
  readonly principal: Principal
  readonly wake: boolean
}

export interface SessionHeader {
  readonly id: string
  /** `calls` holds tool calls made outside any conversation. */
  readonly kind: "conversation" | "calls"
  readonly owner: string
  readonly audience: Audience
  readonly title: string
  readonly workspace?: string | undefined
}

export interface SessionSummary extends SessionHeader {
  readonly createdAt: number
  readonly updatedAt: number
}

/** The owner's handle on a session. What is added in one tick commits together, in order, without being waited for. */
export interface SessionLog {
  readonly id: string
  readonly append: (event: JournalEvent) => void
  readonly sign: (facts: ReceiptFacts, output: string) => Receipt
  /** Waits until all that was added would survive the death of the process. */
  readonly flush: Effect.Effect<void, StoreError>
  /** Appends, and waits until all that was added would survive a loss of power. */
  readonly commit: (event: JournalEvent) => Effect.Effect<void, StoreError>
}

export interface OpenSession {
  /** As first stored, which may differ from the one given to `open`. */
  readonly header: SessionHeader
  readonly events: ReadonlyArray<JournalEvent>
  readonly letters: ReadonlyArray<Letter>
  readonly log: SessionLog
}

export class SessionError extends Schema.TaggedError<SessionError>()("SessionError", {
  /** `owned`: a live process has it open. `foreign`: it is another owner's, or above the caller's audience. */
  reason: Schema.Literal("owned", "foreign", "unknown", "busy", "invalid"),
  message: Schema.String,
}) {}

export class Journal extends Context.Tag("chela/Journal")<
  Journal,
  {
    /** Creates the session if need be, and owns it until the scope closes or the process dies. */
    readonly open: (header: SessionHeader) => Effect.Effect<OpenSession, SessionError | StoreError, Scope.Scope>
    readonly find: (id: string) => Effect.Effect<SessionSummary | undefined, StoreError>
    /** Conversations, the latest first. */
    readonly list: (filter: {
      readonly owner?: string | undefined
      readonly limit: number
    }) => Effect.Effect<ReadonlyArray<SessionSummary>, StoreError>
    readonly events: (id: string) => Effect.Effect<ReadonlyArray<JournalEvent>, StoreError>
    /** False when the session has had a letter with this key. It is unread until an event names it. */
    readonly post: (id: string, letter: Letter) => Effect.Effect<boolean, StoreError>
    /** A session's unread letters, the oldest first. */
    readonly letters: (id: string) => Effect.Effect<ReadonlyArray<Letter>, StoreError>
    /** Those of all sessions. */
    readonly unread: () => Effect.Effect<ReadonlyArray<{ readonly session: string; readonly key: string }>, StoreError>
    readonly receipts: (id: string) => Effect.Effect<ReadonlyArray<Receipt>, StoreError>
  }
>() {
  static readonly serviceKind = "host"
}

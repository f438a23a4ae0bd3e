import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { ChannelName } from "./config/channels.ts"
import type { StoreError } from "./StoreError.ts"

export class ChannelError extends Data.TaggedError("ChannelError")<{
  /** Only `unreachable` is worth trying again. `rejected` is the platform's no, and `refused` is Chela's. */
  readonly reason: "unconfigured" | "refused" | "unsupported" | "rejected" | "unreachable"
  readonly message: string
  readonly retryAfterMs?: number | undefined
}> {}

/** Where something is said. */
export interface Place {
  readonly channel: ChannelName
  /** For a direct conversation, the id of the other person. */
  readonly room: string
  readonly isDirect: boolean
  readonly thread?: string | undefined
  /** Of a thread of mail. */
  readonly subject?: string | undefined
}

/** What is left out is that of the calling conversation. A channel alone means its operator, from elsewhere. */
export interface Target {
  readonly channel?: ChannelName | undefined
  /** The id of a listed room or person. */
  readonly to?: string | undefined
  readonly thread?: string | undefined
}

export const maxAttachmentBytes = 25 * 1024 * 1024

export interface Post {
  /** Markdown, of any length up to the outbox's limit. */
  readonly text: string
  readonly file?: { readonly name: string; readonly bytes: Uint8Array } | undefined
  /** A post is made once for each key. */
  readonly key?: string | undefined
}

export interface Posted {
  readonly place: Place
  /** False when it waits in the outbox, from which the daemon tries again. */
  readonly isDelivered: boolean
  /** The platform's id of its first part. */
  readonly messageId?: string | undefined
}

export interface Question {
  readonly text: string
  readonly choices: ReadonlyArray<string>
  readonly openForMs: number
}

export interface Tally {
  readonly question: string
  readonly isOpen: boolean
  readonly votes: ReadonlyArray<{ readonly choice: string; readonly count: number }>
}

export interface Named {
  readonly id: string
  readonly name: string
}

export interface NewRoom {
  readonly name: string
  readonly topic?: string | undefined
  readonly isPrivate: boolean
}

type Result<A> = Effect.Effect<A, ChannelError | StoreError>

/**
 * The chat platforms and mail, as the current caller may use them. Only listed rooms and people are within reach:
 * all of them for Personal, and for Team and Public their own conversation and those of the same audience.
 */
export class ChannelSource extends Context.Tag("chela/ChannelSource")<
  ChannelSource,
  {
    /** On disk before it is tried. */
    readonly send: (target: Target, post: Post) => Result<Posted>
    /** Sends the answer of the turn in progress there, instead of to its own conversation. */
    readonly divert: (target: Target) => Result<Place>
    /** Asks the person who is speaking, or a channel's operator. Undefined when the time runs out. */
    readonly ask: (channel: ChannelName | undefined, question: Question) => Result<string | undefined>
    /** Tells the operator, whatever the caller's audience: on one channel, or on all that have one. */
    readonly escalate: (
      channel: ChannelName | "all" | undefined,
      question: Question,
    ) => Result<{ readonly posts: ReadonlyArray<Posted>; readonly answer: string | undefined }>
    /** Gives its id. The result is posted when it closes. */
    readonly openPoll: (target: Target, poll: Question & { readonly isMultiple: boolean }) => Result<string>
    readonly tally: (poll: string) => Result<Tally>
    /** Without a message, on the one that is being answered. */
    readonly react: (target: Target, message: string | undefined, emoji: string, isOn: boolean) => Result<void>
    /** Those within reach whose id, name or address contains the query. */
    readonly find: (channel: ChannelName, kind: "people" | "rooms", query: string) => Result<ReadonlyArray<Named>>
    readonly createRoom: (channel: ChannelName, room: NewRoom, invited: ReadonlyArray<string>) => Result<string>
    readonly invite: (channel: ChannelName, room: string, user: string) => Result<void>
  }
>() {
  static readonly serviceKind = "host"
}

import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { PeerSettings } from "./config/a2a.ts"
import { Http } from "./Http.ts"
import { Secrets } from "./Secrets.ts"

export class PeerError extends Data.TaggedError("PeerError")<{ readonly message: string }> {}

/** A configured peer and, if it hosts several, one of its agents. */
export interface Peer extends PeerSettings {
  readonly agent?: string | undefined
}

export interface PeerCard {
  readonly name: string
  readonly description: string
  readonly skills: ReadonlyArray<{ readonly id: string; readonly description: string }>
}

export interface PeerMessage {
  readonly message: string
  readonly return_immediately?: boolean | undefined
  readonly context_id?: string | undefined
  readonly task_id?: string | undefined
}

export interface PeerReply {
  readonly response_type: "task" | "message"
  readonly task_id: string
  readonly context_id: string
  /** Such as `working`, `input_required` or `completed`. */
  readonly state: string
  readonly message: string
  readonly artifacts: ReadonlyArray<string>
}

/** Other agents, over A2A. */
export class Peers extends Context.Tag("chela/Peers")<
  Peers,
  {
    readonly card: (peer: Peer) => Effect.Effect<PeerCard, PeerError>
    readonly send: (peer: Peer, message: PeerMessage) => Effect.Effect<PeerReply, PeerError>
    readonly task: (peer: Peer, id: string) => Effect.Effect<PeerReply, PeerError>
    readonly cancel: (peer: Peer, id: string) => Effect.Effect<PeerReply, PeerError>
  }
>() {
  static readonly serviceKind = "request"
  static readonly reaches = [Http, Secrets]
}

import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { Undone } from "../../../layers/undo/Undo.ts"
import { Agent } from "../../../services/Agent.ts"
import { Journal, type JournalEvent, type ParkedCall, type SessionSummary } from "../../../services/Journal.ts"
import type { Model, ModelChoice } from "../../../services/Models.ts"
import { Sessions, type Verdict } from "../../../services/Sessions.ts"
import { nothingSpent, type Spent } from "../../../services/Spent.ts"
import type { Services } from "../../app.ts"
import { describeModel, readyModels } from "../../chat/models.ts"
import { undoTurn } from "../../chat/undo.ts"
import { call, type Gateway, type GatewayError } from "../daemon/client.ts"
import type { Front } from "../front.ts"

export type Result<A> = Effect.Effect<A, { readonly message: string }>

/** What the chat needs beside running turns. A session that does not exist yet is an empty one. */
export interface Desk {
  readonly steer: (session: string, text: string) => Result<boolean>
  readonly cancel: (session: string) => Result<unknown>
  readonly sessions: Result<ReadonlyArray<SessionSummary>>
  readonly events: (session: string) => Result<ReadonlyArray<JournalEvent>>
  readonly spent: (session: string) => Result<Spent>
  readonly parked: Result<ReadonlyArray<Omit<ParkedCall, "principal">>>
  readonly answer: (id: string, verdict: Verdict) => Result<unknown>
  readonly undo: (session: string) => Result<Undone | undefined | null>
  readonly models: Result<ReadonlyArray<string>>
  readonly model: (choice: ModelChoice) => Result<Pick<Model, "name" | "contextWindow">>
}

const shownEvents = 300
const listed = { owner: "local", limit: 100 }

const inProcess = (services: Context.Context<Services>): Desk => {
  const agent = Context.get(services, Agent)
  const journal = Context.get(services, Journal)
  const sessions = Context.get(services, Sessions)
  return {
    steer: agent.steer,
    cancel: agent.cancel,
    sessions: journal.list(listed),
    events: (session) => journal.events(session, shownEvents),
    spent: (account) => journal.spent({ account }),
    parked: sessions.parked(),
    answer: sessions.answer,
    undo: (session) => Effect.provide(undoTurn({ of: { session }, changed: "refuse", dryRun: false }), services),
    models: Effect.provide(readyModels, services),
    model: (choice) => Effect.provide(describeModel(choice), services),
  }
}

const orIfUnknown = <A>(request: Effect.Effect<A, GatewayError>, empty: A) =>
  Effect.catchIf(
    request,
    ({ reason }) => reason === "refused",
    () => Effect.succeed(empty),
  )

const inDaemon = (gateway: Gateway): Desk => {
  const get = <A>(path: string) => call<A>(gateway, "GET", `/api${path}`)
  const post = <A>(path: string, body?: object) => call<A>(gateway, "POST", `/api${path}`, body)
  const at = (session: string) => `/sessions/${encodeURIComponent(session)}`
  return {
    steer: (session, text) =>
      Effect.map(post<{ taken: boolean }>(`${at(session)}/steer`, { text }), ({ taken }) => taken),
    cancel: (session) => post(`${at(session)}/cancel`),
    sessions: get(`/sessions?owner=${listed.owner}&limit=${listed.limit}`),
    events: (session) => orIfUnknown(get(`${at(session)}/events?last=${shownEvents}`), []),
    spent: (session) =>
      orIfUnknown(
        Effect.map(get<{ withSubagents: Spent }>(at(session)), (found) => found.withSubagents),
        nothingSpent,
      ),
    parked: get("/approvals"),
    answer: (id, verdict) => post(`/approvals/${id}`, verdict),
    undo: (session) => post(`${at(session)}/undo`),
    models: get("/models"),
    model: (choice) => post("/models/resolve", choice),
  }
}

export const deskAt = (place: Front["place"]): Desk => ("url" in place ? inDaemon(place) : inProcess(place))

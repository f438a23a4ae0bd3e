import * as Effect from "effect/Effect"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { Redactor } from "../../services/Redactor.ts"
import { Presence } from "../stores/Presence.ts"
import { makeClients, type Platforms } from "./clients.ts"
import { makeOutbox } from "./outbox.ts"
import { questionsIn } from "./questions.ts"
import { routesIn } from "./routes.ts"
import { channelStore, notesIn } from "./tables.ts"

/** What the tools and the daemon both work with. All of its state is in the store, so each has its own. */
export const makeOffice = Effect.fnUntraced(function* (platforms: Platforms) {
  const store = yield* channelStore
  const clients = yield* makeClients(platforms)
  return {
    store,
    clients,
    config: yield* ConfigGeneration,
    outbox: makeOutbox(store, clients, yield* Presence, (yield* Redactor).redact),
    routes: routesIn(store),
    questions: questionsIn(store),
    notes: notesIn(store),
  }
})

export type Office = Effect.Effect.Success<ReturnType<typeof makeOffice>>

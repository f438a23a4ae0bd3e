import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import { mkdirSync } from "node:fs"
import { Agent } from "../../../services/Agent.ts"
import { type ChannelName, channelsConfig } from "../../../services/config/channels.ts"
import { Redactor } from "../../../services/Redactor.ts"
import { Sessions } from "../../../services/Sessions.ts"
import type { Heard } from "../Adapter.ts"
import { admit, type Admitted } from "../admission.ts"
import { takeAttachments } from "./attachments.ts"
import { backfill, speakerOf } from "./backfill.ts"
import type { Desk } from "./Desk.ts"
import type { Replies } from "./replies.ts"

interface Entry {
  readonly key: string
  readonly heard: Heard
}

const maxWaiting = 100

const groundFor = ({ place }: Heard) =>
  `This conversation is on ${place.channel}, and your answer is posted there. Write Markdown.` +
  (place.isDirect ? "" : " Several people may speak in it, and each message starts with its speaker.")

/**
 * One channel's inbox. A message is `queued` before the platform is told that it arrived, `started` before its turn can have any
 * effect, and then `done`. After a restart the first kind is run, and the second never again.
 */
export const makeTurns = Effect.fnUntraced(function* (channel: ChannelName, desk: Desk, replies: Replies) {
  const { store, config, routes, home, say } = desk
  const agent = yield* Agent
  const sessions = yield* Sessions
  const { redact } = yield* Redactor
  const fibers = yield* FiberSet.make()
  const waiting = new Map<string, Array<Entry>>()

  /** False when the key has been seen. Without a message it only marks the key. */
  const record = Effect.fnUntraced(function* (key: string, heard?: Heard) {
    const body = heard ? JSON.stringify({ ...heard, text: redact(heard.text) }) : null
    const row = [key, yield* Clock.currentTimeMillis, heard ? "queued" : "done", body]
    const added = yield* store.write((query) =>
      query(
        "INSERT INTO channel_inbox (key, at, state, body) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING 1",
        row,
      ),
    )
    return added.length > 0
  })

  const start = (key: string) =>
    store.write((query) => query("UPDATE channel_inbox SET state = 'started' WHERE key = ?", [key]), { sync: false })
  const finish = (key: string) =>
    store.write((query) => query("UPDATE channel_inbox SET state = 'done', body = NULL WHERE key = ?", [key]), {
      sync: false,
    })

  const parkedIn = (session: string) =>
    Effect.map(sessions.parked(), (calls) => calls.filter(({ sessionId }) => sessionId === session))

  const converse = Effect.fnUntraced(function* ({ key, heard }: Entry, admitted: Admitted) {
    const { session, principal } = admitted
    const { id: message, place, user: speaker } = heard
    // A prompt would abandon a call that a restart left parked.
    while ((yield* parkedIn(session)).length > 0) yield* Effect.sleep(250)
    yield* Effect.ignore(sessions.settled(session))
    const isNew = (yield* routes.find(session)) === undefined
    yield* routes.save({ session, principal, place, speaker, message })
    yield* replies.follow(session)
    const turn = Effect.gen(function* () {
      if (!channelsConfig.of(yield* config.current())[place.channel]?.workspaces[principal.audience]) {
        yield* Effect.try(() => mkdirSync(principal.workspace ?? "", { recursive: true }))
      }
      const { notes, images } = yield* takeAttachments(desk.clients, heard, principal)
      const earlier = isNew ? redact(yield* backfill(desk, heard, admitted)) : ""
      const prompt = [earlier + (place.isDirect ? "" : speakerOf(heard)) + heard.text, ...notes].join("\n").trim()
      if (desk.isStopping()) return yield* Effect.interrupt
      yield* start(key)
      return yield* agent.run(prompt, {
        ...principal,
        session,
        images: images.length > 0 ? images : undefined,
        instructions: groundFor(heard),
      })
    })
    yield* Effect.catchAll(turn, (error) => replies.failed(session, error))
    yield* replies.caughtUp
  })

  const work = Effect.fnUntraced(function* (session: string, entries: Array<Entry>) {
    for (let entry = entries.shift(); entry && !desk.isStopping(); entry = entries.shift()) {
      // Its speaker may have lost rights while it waited.
      const admitted = admit(yield* config.current(), home, entry.heard.place, entry.heard.user)
      if (admitted && admitted.session !== session) yield* enqueue(entry, admitted)
      else yield* desk.logged(Effect.andThen(admitted ? converse(entry, admitted) : Effect.void, finish(entry.key)))
    }
    waiting.delete(session)
  })

  const enqueue = (entry: Entry, { session }: Admitted): Effect.Effect<unknown> =>
    Effect.suspend(() => {
      const entries = waiting.get(session)
      if (!entries) {
        const first = [entry]
        waiting.set(session, first)
        return FiberSet.run(fibers, work(session, first))
      }
      if (entries.length < maxWaiting) return Effect.sync(() => entries.push(entry))
      const text = `${maxWaiting} messages are waiting here, so later ones are not taken.`
      return desk.logged(
        Effect.andThen(finish(entry.key), say(entry.heard.place, { key: `full ${entries[0]?.key}`, text })),
      )
    })

  const unfinished = yield* store.read<{ key: string; state: string; body: string }>(
    "SELECT key, state, body FROM channel_inbox WHERE state <> 'done' ORDER BY position",
  )
  for (const { key, state, body } of unfinished) {
    const heard: Heard = JSON.parse(body)
    if (heard.place.channel !== channel) continue
    const admitted = admit(yield* config.current(), home, heard.place, heard.user)
    if (admitted && state === "queued") yield* enqueue({ key, heard }, admitted)
    else {
      const text = "I was restarted while working on this, and have not run it again. Ask again if it is still wanted."
      const isLost = admitted && (yield* parkedIn(admitted.session)).length === 0
      yield* desk.logged(
        Effect.andThen(isLost ? say(heard.place, { key: `lost ${key}`, text }) : Effect.void, finish(key)),
      )
    }
  }

  return {
    record,
    isBusy: (session: string) => waiting.has(session),
    accept: (key: string, heard: Heard, admitted: Admitted) =>
      Effect.flatMap(record(key, heard), (isNew) => (isNew ? enqueue({ key, heard }, admitted) : Effect.void)),
    /** Ends the running turn and drops the messages behind it. False when there was nothing to stop. */
    stop: Effect.fnUntraced(function* (session: string, by: string) {
      for (const { key } of waiting.get(session)?.splice(0) ?? []) yield* finish(key)
      if (yield* agent.cancel(session)) return true
      const parked = yield* parkedIn(session)
      for (const { id } of parked) yield* Effect.ignore(sessions.answer(id, { answer: "deny", by, isOperator: true }))
      return parked.length > 0
    }),
    /** Reports the failure of a turn that no message here is waiting for. */
    watch: (session: string) =>
      Effect.suspend(() =>
        waiting.has(session)
          ? Effect.void
          : FiberSet.run(
              fibers,
              Effect.catchAll(sessions.settled(session), (error) => replies.failed(session, error)),
            ),
      ),
  }
})

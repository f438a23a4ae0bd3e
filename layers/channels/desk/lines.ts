import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import type { ChannelName } from "../../../services/config/channels.ts"
import { lastResumed } from "../../backup/paused.ts"
import type { Line } from "../Adapter.ts"
import type { Archive } from "../archive.ts"
import { makeCatchUp } from "./catchUp.ts"
import type { Desk } from "./Desk.ts"
import type { Reception } from "./reception.ts"

const longestWaitMs = 60_000
const steadyAfterMs = 60_000

/** Keeps one channel connected, for ever. `report` is given what is wrong, or nothing when all is well. */
export const keepConnected = Effect.fnUntraced(function* (
  channel: ChannelName,
  { desk, reception, archive }: { readonly desk: Desk; readonly reception: Reception; readonly archive: Archive },
  report: (fault: string | undefined) => void,
) {
  const run = yield* FiberSet.makeRuntimePromise()
  // A restored cursor is dropped, since the home that the backup came from has answered what lies after it.
  const cursor = `cursor ${channel} ${lastResumed(desk.home)}`.trim()
  const catchUp = yield* makeCatchUp(channel, desk, cursor, reception.hear)
  const line: Line = {
    hear: (heard) => run(catchUp.hear(heard)),
    press: (press) => run(desk.logged(reception.press(press))).catch(() => {}),
    amend: (id, text) => run(Effect.asVoid(archive.amend(id, text))),
    missed: (error) => void run(Effect.logWarning(`${channel}: ${String(error)}`)).catch(() => {}),
    up: () => report(undefined),
    catchUp: () => run(catchUp.start),
    down: report,
    cursor: { get: () => run(desk.notes.get(cursor)), set: (at) => run(desk.notes.set(cursor, at)) },
  }
  const listen = Effect.flatMap(desk.clients.adapterOf(channel), (adapter) =>
    desk.clients.attempt(channel, adapter, (signal) => adapter.listen(line, signal)),
  )

  for (let waitMs = 500; ; waitMs = Math.min(waitMs * 2, longestWaitMs)) {
    const began = Date.now()
    const outcome = yield* Effect.either(listen)
    if (outcome._tag === "Right") return
    if (Date.now() - began > steadyAfterMs) waitMs = 500
    report(outcome.left.message)
    yield* Effect.logWarning(`${outcome.left.message} Connecting again.`)
    yield* Effect.sleep(Math.max(waitMs, outcome.left.retryAfterMs ?? 0))
  }
}, Effect.scoped)

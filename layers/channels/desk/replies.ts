import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Schedule from "effect/Schedule"
import * as Scope from "effect/Scope"
import type { Place } from "../../../services/ChannelSource.ts"
import type { ChannelName } from "../../../services/config/channels.ts"
import { sessionsConfig } from "../../../services/config/sessions.ts"
import { noReply } from "../../../services/Errand.ts"
import type { ParkedCall } from "../../../services/Journal.ts"
import { printable } from "../../../services/printable.ts"
import { SessionEvents } from "../../../services/SessionEvents.ts"
import { Sessions } from "../../../services/Sessions.ts"
import type { Answer } from "../../../services/Turn.ts"
import { personOf } from "../admission.ts"
import { mayHear, operatorsOf } from "../reach.ts"
import type { Route } from "../routes.ts"
import type { Desk } from "./Desk.ts"
import { withoutToolMarkup } from "./toolMarkup.ts"

const maxReminders = 2
const reminder =
  "[Notice: you wrote a tool call as text, and nothing ran. Call the tool properly, or give your answer.]"

export const askerNote = (request: string): string => `asker ${request}`

/** Posts what happens in the sessions that live in one channel, whoever or whatever started the turn. */
export const makeReplies = Effect.fnUntraced(function* (channel: ChannelName, desk: Desk) {
  const { config, routes, notes, say } = desk
  const sessions = yield* Sessions
  const events = yield* SessionEvents
  const scope = yield* Effect.scope
  const run = yield* FiberSet.makeRuntime()
  const inOrder = Effect.unsafeMakeSemaphore(1).withPermits(1)
  const followed = new Set<string>()
  const reminders = new Map<string, number>()

  const routeOf = Effect.fnUntraced(function* (session: string) {
    const route = yield* routes.find(session)
    return route && mayHear(yield* config.current(), route.place, route.principal.audience) ? route : undefined
  })

  const onAnswer = Effect.fnUntraced(function* (route: Route, answer: Answer, turnId: string) {
    const { session, principal, place, detour } = route
    const endDetour = detour ? Effect.asVoid(routes.save({ ...route, detour: undefined })) : Effect.void
    if (answer.stop === "cancelled" || answer.text.trim() === noReply) return yield* endDetour
    const text = withoutToolMarkup(answer.text)
    const asked = reminders.get(session) ?? 0
    if (text === "" && answer.text.trim() !== "" && asked < maxReminders) {
      reminders.set(session, asked + 1)
      return yield* Effect.asVoid(
        sessions.notify({ session, key: `markup:${turnId}`, text: reminder, principal, wake: true }),
      )
    }
    reminders.delete(session)
    const cut = answer.stop === "length" ? "\n\n(The reply reached the model's length limit.)" : ""
    yield* say(detour ?? place, {
      key: `answer ${turnId}`,
      text: text ? text + cut : "The model gave no usable answer. Please ask again.",
    })
    yield* endDetour
  })

  /** Personal details stay out of rooms, and a guest is no judge of their own request. */
  const approverOf = Effect.fnUntraced(function* ({ place, speaker }: Route, { audience }: ParkedCall) {
    const ownLine: Place = { channel: place.channel, room: speaker, isDirect: true }
    if (audience === "personal") return place.isDirect ? place : ownLine
    const operator = operatorsOf(yield* config.current()).find((each) => each.channel === channel)
    return audience === "public" && operator ? operator : place
  })

  const ask = (to: Place, { id, tool, reason, input, scopes }: ParkedCall, lead = "") => {
    // In a code block nothing is hidden by formatting, and escaped backticks cannot end it.
    const details = printable(`${reason}\n${JSON.stringify(input, undefined, 2)}`).replaceAll("```", "``\\u0060")
    const buttons = [
      ...scopes.map((each) => ({ label: desk.scopeLabels[each], command: `approve ${id} ${each}` })),
      { label: "Deny", command: `deny ${id}` },
    ]
    return say(to, { key: `ask ${id}`, text: `${lead}**Approve \`${tool}\`?**\n\`\`\`\n${details}\n\`\`\``, buttons })
  }

  const onParked = Effect.fnUntraced(function* (route: Route, call: ParkedCall) {
    const [{ id }, { place, speaker }] = [call, route]
    if ((yield* notes.get(askerNote(id))) === undefined)
      yield* notes.set(askerNote(id), personOf(place.channel, speaker))
    const to = yield* approverOf(route, call)
    yield* ask(to, call)
    if (to !== place) yield* say(place, { key: `waiting ${id}`, text: "I have asked for approval by direct message." })
  })

  let considered = new Set<string>()
  /** Whoever began work outside any channel may have walked away from it. */
  const forwardUnanswered = Effect.gen(function* () {
    const generation = yield* config.current()
    if (!operatorsOf(generation).some((each) => each.channel === channel)) return
    const before = (yield* Clock.currentTimeMillis) - sessionsConfig.of(generation).forward_after_secs * 1000
    const waiting = (yield* sessions.parked()).filter(({ parkedAt }) => parkedAt <= before)
    for (const call of waiting) {
      const session = call.principal.chat ?? call.sessionId
      if (considered.has(call.id) || (yield* routeOf(session))) continue
      const operator = operatorsOf(generation).find((place) => mayHear(generation, place, call.audience))
      if (operator?.channel === channel) yield* ask(operator, call, "Work that began elsewhere is waiting.\n\n")
    }
    considered = new Set(waiting.map(({ id }) => id))
  })
  run(Effect.repeat(desk.logged(forwardUnanswered), Schedule.spaced("3 seconds")))

  const inRoute = <E>(session: string, work: (route: Route) => Effect.Effect<unknown, E>) =>
    desk.logged(
      inOrder(
        Effect.flatMap(routeOf(session), (route) => (route?.place.channel === channel ? work(route) : Effect.void)),
      ),
    )

  const follow = (session: string) =>
    Effect.suspend(() => {
      if (followed.has(session)) return Effect.void
      followed.add(session)
      const subscription = events.subscribe(session, (event, turnId) => {
        if (event.type === "answer")
          run(desk.drainFor(inRoute(session, (route) => onAnswer(route, event.answer, turnId))))
        if (event.type === "parked") run(desk.drainFor(inRoute(session, (route) => onParked(route, event.call))))
      })
      return Scope.extend(subscription, scope)
    })

  yield* Effect.forEach(yield* routes.inChannel(channel), follow, { discard: true })
  // A prompt that was posted before a restart has the same key, and is not posted again.
  for (const call of yield* sessions.parked()) {
    yield* inRoute(call.principal.chat ?? call.sessionId, (route) => onParked(route, call))
  }

  return {
    follow,
    /** Waits until all that has happened so far is in the outbox. */
    caughtUp: Effect.andThen(Effect.yieldNow(), inOrder(Effect.void)),
    /** The cause can name hosts, paths and accounts, so only Personal is told it. */
    failed: (session: string, error: { readonly message: string }) =>
      inRoute(session, ({ place, principal }) =>
        Effect.andThen(
          Effect.logError(`A turn of ${session} failed: ${error.message}`),
          say(place, {
            text: `I could not finish that. ${principal.audience === "personal" ? error.message : "The cause is in the log."}`,
          }),
        ),
      ),
  }
})

export type Replies = Effect.Effect.Success<ReturnType<typeof makeReplies>>

import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import { type ChannelName, channelsConfig } from "../../../services/config/channels.ts"
import type { Principal } from "../../../services/Principal.ts"
import type { Heard, Press } from "../Adapter.ts"
import { admit, type Admitted, audienceOfUser, personOf } from "../admission.ts"
import type { Archive } from "../archive.ts"
import { makeCommands } from "./commands.ts"
import type { Desk } from "./Desk.ts"
import { limitNotice, makeGuestLimit } from "./guests.ts"
import { makeReplies } from "./replies.ts"
import { makeTurns } from "./turns.ts"

/** Gives what a message sets off besides a turn, if anything. It is run once for each message. */
export type Triggers = (
  heard: Heard,
  principal: Principal,
) => Effect.Effect<Effect.Effect<unknown, unknown> | undefined, unknown>

/** Decides what each message and each press on one channel is. */
export const makeReception = Effect.fnUntraced(function* (
  channel: ChannelName,
  desk: Desk,
  archive: Archive,
  triggers: Triggers,
) {
  const { config, routes, questions, home, say } = desk
  const turns = yield* makeTurns(channel, desk, yield* makeReplies(channel, desk))
  const commandIn = yield* makeCommands(desk)
  const fibers = yield* FiberSet.make()
  const guestLimit = makeGuestLimit()

  const isForBot = Effect.fnUntraced(function* ({ place, mentionsBot }: Heard, { session }: Admitted) {
    if (place.isDirect || mentionsBot) return true
    const settings = channelsConfig.of(yield* config.current())[place.channel]
    const follows = settings !== undefined && "follow_threads" in settings && settings.follow_threads
    // A thread has no route until its first turn begins.
    return follows && (turns.isBusy(session) || (yield* routes.inThread(place)).length > 0)
  })

  /** What to do with a message that starts no turn. */
  const asideOf = Effect.fnUntraced(function* ({ place, user, text }: Heard, { session }: Admitted) {
    const person = personOf(place.channel, user)
    const typed = /^[!/]/.test(text) ? text.slice(1) : ""
    const command = commandIn(place.channel, user, typed)
    if (command) {
      return Effect.flatMap(command, ({ reply, resumed }) =>
        Effect.andThen(resumed === undefined ? Effect.void : turns.watch(resumed), say(place, { text: reply })),
      )
    }
    if (/^stop *(\r?\n|$)/i.test(typed) && (yield* routes.find(session))) {
      return Effect.flatMap(turns.stop(session, person), (was) =>
        say(place, { text: was ? "Stopped." : "Nothing is running." }),
      )
    }
    const asked = (yield* questions.unclosed).find(
      (each) => each.isOpen && each.takesNextMessage && each.session === session && each.people?.includes(person),
    )
    return asked && text ? questions.answer(asked, person, asked.choices[Number(text) - 1] ?? text) : undefined
  })

  const hear = Effect.fnUntraced(function* (heard: Heard) {
    const { id, place, user } = heard
    const generation = yield* config.current()
    const admitted = admit(generation, home, place, user)
    const settings = channelsConfig.of(generation)[place.channel]
    if (!admitted || !settings) {
      if (place.isDirect || heard.mentionsBot)
        yield* Effect.log(`${place.channel}: ignored ${user} in ${place.room}, of which one is not listed.`)
      return
    }
    if (heard.text === "" && heard.attachments.length === 0) return
    const key = JSON.stringify([place.channel, place.room, id])
    if (place.channel === "discord" && !place.isDirect && channelsConfig.of(generation).discord?.archive)
      yield* archive.add(heard)
    const now = yield* Clock.currentTimeMillis
    const isWithinLimit = () => guestLimit(settings, heard, key, now)
    const fire = yield* Effect.orElseSucceed(triggers(heard, admitted.principal), () => undefined)
    if (fire && isWithinLimit() && (yield* turns.record(`trigger ${key}`)))
      yield* FiberSet.run(fibers, desk.logged(fire))

    // A copy that is passed over leaves no mark, since another copy of it may be the one with the mention.
    const aside = yield* asideOf(heard, admitted)
    if (aside) {
      if (yield* turns.record(key)) yield* desk.logged(aside)
    } else if (yield* isForBot(heard, admitted)) {
      yield* isWithinLimit() ? turns.accept(key, heard, admitted) : desk.logged(say(place, limitNotice(heard, now)))
    }
  })

  const press = Effect.fnUntraced(function* ({ user, command, tell, disable }: Press) {
    const settings = channelsConfig.of(yield* config.current())[channel]
    const isListed = settings !== undefined && audienceOfUser(settings, user) !== undefined
    const outcome = isListed ? yield* commandIn(channel, user, command) ?? Effect.succeed(undefined) : undefined
    if (outcome?.resumed !== undefined) yield* turns.watch(outcome.resumed)
    yield* desk.logged(desk.clients.call(channel, () => tell(outcome?.reply ?? "You may not use this button.")))
    if (outcome?.isOver) yield* desk.clients.call(channel, disable)
  })

  return { hear, press }
})

export type Reception = Effect.Effect.Success<ReturnType<typeof makeReception>>

import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { get as emojiNamed } from "node-emoji"
import { chatOf, currentCaller } from "../../services/Caller.ts"
import {
  ChannelSource,
  maxAttachmentBytes,
  type Place,
  type Question,
  type Target,
} from "../../services/ChannelSource.ts"
import type { ChannelName } from "../../services/config/channels.ts"
import { isPaused } from "../backup/paused.ts"
import { Home } from "../Home.ts"
import { audienceOfPlace, personOf, roomsOf } from "./admission.ts"
import { platforms, settingsOf } from "./clients.ts"
import { makeOffice, type Office } from "./office.ts"
import type { Letter } from "./outbox.ts"
import { type Asking, buttonsOf } from "./questions.ts"
import { makeReach, operatorsOf, refuse } from "./reach.ts"
import { threadKey } from "./routes.ts"

export const makeChannelSource = (office: Office, isHeld: () => boolean): ChannelSource["Type"] => {
  const { config, clients, outbox, routes, questions } = office
  const reach = makeReach(office)

  const currentSender = Effect.flatMap(currentCaller, (caller) => {
    const { audience, postsTo } = caller
    const session = chatOf(caller)
    return Effect.map(routes.find(session), (route) => ({ audience, postsTo, session, route }))
  })
  const placeOf = (target: Target) => Effect.flatMap(currentSender, (sender) => reach.placeOf(target, sender))

  const post = Effect.fnUntraced(function* (place: Place, letter: Letter) {
    if (isHeld()) return yield* refuse('Channels are paused until "chela backup resume".')
    if ((letter.file?.bytes.length ?? 0) > maxAttachmentBytes) return yield* refuse("A file is limited to 25 MiB.")
    const key = yield* outbox.queue(place, letter)
    yield* outbox.flush(threadKey(place))
    return yield* outbox.outcomeOf(place, key)
  })

  const put = Effect.fnUntraced(function* (asking: Asking) {
    const id = yield* questions.open(asking)
    const close = Effect.ignore(questions.close(id))
    const hint = asking.people && !asking.takesNextMessage ? `\n\nAnswer with \`!answer ${id} YOUR ANSWER\`.` : ""
    const letter = { text: asking.text + hint, buttons: buttonsOf(id, asking) }
    const posts = yield* Effect.onError(postToAny(asking.places, letter), () => close)
    const answer = Effect.map(questions.answersTo(id), ([first]) => first).pipe(
      Effect.delay(100),
      Effect.repeat({ until: (given) => given !== undefined }),
      Effect.timeoutTo({ duration: asking.openForMs, onSuccess: (given) => given, onTimeout: () => undefined }),
      Effect.ensuring(close),
    )
    return { id, posts, answer }
  })

  /** Fails only if every place does. */
  const postToAny = (places: ReadonlyArray<Place>, letter: Letter) =>
    Effect.flatMap(
      Effect.partition(places, (place) => post(place, letter), { concurrency: "unbounded" }),
      ([[failure], posts]) => (failure && posts.length === 0 ? Effect.fail(failure) : Effect.succeed(posts)),
    )

  const peopleIn = (places: ReadonlyArray<Place>) => places.map(({ channel, room }) => personOf(channel, room))

  const ask = Effect.fnUntraced(function* (channel: ChannelName | undefined, question: Question) {
    const { session, route } = yield* currentSender
    const place = yield* placeOf({ channel })
    const isHere = route?.place.channel === place.channel
    const people = isHere ? [personOf(place.channel, route.speaker)] : peopleIn([place])
    return yield* (yield* put({ ...question, session, places: [place], people, takesNextMessage: isHere })).answer
  })

  const asPersonal = Effect.filterOrFail(
    currentCaller,
    ({ audience, postsTo }) => audience === "personal" && postsTo === undefined,
    () => refuse("Only the Personal audience manages rooms, and not from a schedule or a webhook."),
  )

  const checkListed = Effect.fnUntraced(function* (channel: ChannelName, user: string) {
    const isListed = audienceOfPlace(yield* config.current(), { channel, room: user, isDirect: true }) !== undefined
    if (!isListed) yield* refuse(`${user} is not listed in channels.${channel}.users.`)
  })

  return ChannelSource.of({
    ask,
    send: (target, letter) => Effect.flatMap(placeOf(target), (place) => post(place, letter)),
    divert: Effect.fnUntraced(function* (target) {
      const { route } = yield* currentSender
      if (!route) return yield* refuse("This conversation is in no channel, so send a message instead.")
      const detour = yield* placeOf(target)
      yield* routes.save({ ...route, detour })
      return detour
    }),
    escalate: Effect.fnUntraced(function* (channel, question) {
      const { session, route } = yield* currentSender
      const all = operatorsOf(yield* config.current())
      const on = (name: typeof channel) => all.filter((place) => name === "all" || place.channel === name)
      const places = channel === undefined ? [...on(route?.place.channel), ...all].slice(0, 1) : on(channel)
      if (places.length === 0)
        return yield* refuse("There is nobody to tell: the channel has no operator in the config.")
      const text = `From conversation \`${session}\`:\n\n${question.text}`
      if (question.openForMs === 0) return { posts: yield* postToAny(places, { text }), answer: undefined }
      const { posts, answer } = yield* put({ ...question, text, session, places, people: peopleIn(places) })
      return { posts, answer: yield* answer }
    }),
    openPoll: Effect.fnUntraced(function* (target, poll) {
      const { session } = yield* currentSender
      return (yield* put({ ...poll, session, places: [yield* placeOf(target)] })).id
    }),
    tally: Effect.fnUntraced(function* (id) {
      const [poll, { session }] = [yield* questions.find(id), yield* currentSender]
      const place = poll?.people ? undefined : poll?.places[0]
      if (!poll || !place) return yield* refuse(`There is no poll ${id}.`)
      if (poll.session !== session) yield* placeOf({ channel: place.channel, to: place.room })
      return yield* questions.tally(poll)
    }),
    react: Effect.fnUntraced(function* (target, given, spelled, isOn) {
      const place = yield* placeOf(target)
      const { route } = yield* currentSender
      const message = given ?? (route?.place.room === place.room ? route.message : undefined)
      if (message === undefined) return yield* refuse("Give the id of the message.")
      const name = spelled.trim().replaceAll(/^:|:$/g, "")
      // Some clients put both into a path as they are.
      if (!/^\w[\w.]*$/.test(message) || !/^[^\s/\\?%.]+$/.test(name))
        return yield* refuse("Give a message's id and one emoji.")
      return yield* Effect.asVoid(
        clients.call(place.channel, (adapter) => adapter.react?.(place, message, emojiNamed(name) ?? name, isOn)),
      )
    }),
    find: (channel, kind, query) => Effect.flatMap(currentSender, (sender) => reach.find(channel, kind, query, sender)),
    createRoom: Effect.fnUntraced(function* (channel, room, invited) {
      yield* asPersonal
      for (const user of invited) yield* checkListed(channel, user)
      const [beside] = Object.keys(roomsOf(yield* settingsOf(yield* config.current(), channel)))
      const id = yield* clients.call(channel, (adapter) => adapter.createRoom?.(room, beside))
      yield* office.notes.set(`made ${channel} ${id}`, room.name)
      for (const user of invited) {
        yield* Effect.mapError(
          clients.call(channel, (adapter) => adapter.invite?.(id, user)),
          ({ message }) => refuse(`The room ${id} was made, but ${user} could not be invited. ${message}`),
        )
      }
      return id
    }),
    invite: Effect.fnUntraced(function* (channel, room, user) {
      yield* asPersonal
      yield* checkListed(channel, user)
      if ((yield* office.notes.get(`made ${channel} ${room}`)) === undefined) yield* placeOf({ channel, to: room })
      yield* clients.call(channel, (adapter) => adapter.invite?.(room, user))
    }),
  })
}

export const layer = Layer.effect(
  ChannelSource,
  Effect.zipWith(makeOffice(platforms), Home, (office, { directory }) =>
    makeChannelSource(office, () => directory !== undefined && isPaused(directory)),
  ),
)

import * as Effect from "effect/Effect"
import { type ChannelName, channelsConfig } from "../../../services/config/channels.ts"
import { sessionsConfig } from "../../../services/config/sessions.ts"
import { outranks } from "../../../services/Principal.ts"
import { Sessions } from "../../../services/Sessions.ts"
import { admit, audienceOfUser, isSameId, personOf } from "../admission.ts"
import type { Asked } from "../questions.ts"
import type { Desk } from "./Desk.ts"
import { askerNote } from "./replies.ts"

export interface Outcome {
  /** For the person who gave the command. */
  readonly reply: string
  /** Whether its buttons have no further use. */
  readonly isOver: boolean
  /** A session that goes on because of it. */
  readonly resumed?: string
}

const open = (reply: string): Outcome => ({ reply, isOver: false })
const over = (reply: string): Outcome => ({ reply, isOver: true })

/** The commands that name a request or a question, whether typed or pressed. Who gives one is checked each time. */
export const makeCommands = Effect.fnUntraced(function* (desk: Desk) {
  const { config, notes, questions, home } = desk
  const sessions = yield* Sessions
  const expired = over("That request has been answered, or has expired.")

  const decide = Effect.fnUntraced(function* (
    channel: ChannelName,
    user: string,
    id: string,
    choice: string | undefined,
  ) {
    const call = (yield* sessions.parked()).find((each) => each.id === id)
    if (!call) return expired
    const generation = yield* config.current()
    const settings = channelsConfig.of(generation)[channel]
    const by = personOf(channel, user)
    const audience = (settings && audienceOfUser(settings, user)) ?? "public"
    const isApprover = isSameId(settings?.operator, user) || sessionsConfig.of(generation).approvers.includes(by)
    const isAsker =
      (yield* notes.get(askerNote(id))) === by && audience !== "public" && !outranks(call.audience, audience)
    if (!isApprover && !isAsker) return open("You may not answer this request. It stays open for someone who may.")
    const scope = call.scopes.find((each) => each === choice)
    if (choice !== undefined && !scope) return open(`Choose one of: ${call.scopes.join(", ")}.`)
    const verdict = scope ? ({ answer: "approve", by, scope } as const) : ({ answer: "deny", by } as const)
    return yield* sessions.answer(id, { ...verdict, isOperator: true }).pipe(
      Effect.as<Outcome>({ ...over(scope ? "Approved." : "Denied."), resumed: call.sessionId }),
      Effect.catchTag("AnswerRefused", () => Effect.succeed(expired)),
    )
  })

  const mayAnswer = Effect.fnUntraced(function* ({ people, places }: Asked, channel: ChannelName, user: string) {
    if (people) return people.some((each) => isSameId(each, personOf(channel, user)))
    const generation = yield* config.current()
    return places.some(
      (place) =>
        place.channel === channel &&
        (!place.isDirect || isSameId(place.room, user)) &&
        admit(generation, home, place, user),
    )
  })

  const answer = Effect.fnUntraced(function* (
    channel: ChannelName,
    user: string,
    id: string,
    pick: (asked: Asked) => string | undefined,
  ) {
    const asked = yield* questions.find(id)
    if (!asked?.isOpen) return over("That question is closed.")
    if (!(yield* mayAnswer(asked, channel, user))) return open("That question is for someone else.")
    const given = pick(asked)
    if (!given) return open("That is not one of the answers.")
    const isCounted = yield* questions.answer(asked, personOf(channel, user), given)
    return asked.people ? over("Thank you.") : open(isCounted ? "Your vote is counted." : "Your vote is withdrawn.")
  })

  /** Undefined when the text is no such command. What follows its first line may be a quoted mail. */
  return (channel: ChannelName, user: string, command: string) => {
    const [, verb, id = "", rest = ""] = /^(approve|deny|choose|answer) +((?:ask|q)_\w+)(.*)/.exec(command) ?? []
    const argument = rest.trim()
    switch (verb) {
      case "approve":
        return decide(channel, user, id, argument || "once")
      case "deny":
        return decide(channel, user, id, undefined)
      case "choose":
        return answer(channel, user, id, ({ choices }) => choices[Number(argument) - 1])
      case "answer":
        return answer(
          channel,
          user,
          id,
          ({ people }) => people && command.slice(command.indexOf(id) + id.length).trim(),
        )
      default:
        return undefined
    }
  }
})

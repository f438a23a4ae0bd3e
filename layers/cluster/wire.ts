import * as Effect from "effect/Effect"
import type * as Exit from "effect/Exit"
import * as Schema from "effect/Schema"
import { ActorError, type ActorKind, type ActorMessage } from "../../services/Actors.ts"

const codec = <A, I>(schema: Schema.Schema<A, I>) => {
  const json = Schema.parseJson(schema)
  const [encode, decode] = [Schema.encodeUnknown(json), Schema.decode(json)]
  return {
    encode: (value: unknown) => Effect.orDie(encode(value)),
    decode: (text: string) => Effect.orDie(decode(text)),
  }
}

/** How a kind's messages, and the outcome of each, cross the network. */
export const wireOf = (kind: ActorKind<ActorMessage>) => {
  const message: Schema.Schema<ActorMessage, unknown> = Schema.Union(...kind.messages)
  const outcomes = new Map(
    kind.messages.map(({ _tag, success, failure }) => {
      const outcome: Schema.Schema.AnyNoContext = Schema.Exit({
        success,
        failure: Schema.Union(failure, ActorError),
        defect: Schema.Defect,
      })
      return [_tag, codec<Exit.Exit<unknown, unknown>, unknown>(outcome)]
    }),
  )
  return {
    message: codec(message),
    outcomeOf: ({ _tag }: ActorMessage) => Effect.orDie(Effect.fromNullable(outcomes.get(_tag))),
  }
}

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { Peers } from "../../../services/Peers.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { common, fromPeer, livePeers, peerNamed } from "./shared.ts"

export default Tool.make({
  ...common,
  name: "a2a_discover",
  description: "List the remote A2A agents that you can ask, or read what one of them can do.",
  input: Schema.Struct({ peer: Schema.optional(Text), filter_tags: Schema.optional(Schema.Array(Text)) }),
  needs: [ConfigGeneration, Peers],
  readOnly: true,
  run: ({ peer, filter_tags = [] }) =>
    Effect.gen(function* () {
      if (peer !== undefined) return fromPeer(yield* (yield* Peers).card(yield* peerNamed(peer)))
      const all = [...(yield* livePeers)].map(([name, { tags }]) => ({ name, tags }))
      return { data: all.filter(({ tags }) => filter_tags.every((tag) => tags.includes(tag))) }
    }),
})

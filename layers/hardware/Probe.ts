import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { DomUtils, parseDocument } from "htmlparser2"
import { type DebugServer, Probe, ProbeError } from "../../services/Probe.ts"
import { type Ask, withGdb } from "./gdb.ts"

/** Empty when the server has no such document. */
const documentOf = async (ask: Ask, object: string, annex: string) => {
  let text = ""
  for (let reply = "m"; reply.startsWith("m");) {
    reply = await ask(`qXfer:${object}:read:${annex}:${text.length.toString(16)},400`)
    if (/^[ml]/.test(reply)) text += reply.slice(1)
  }
  return parseDocument(text, { xmlMode: true })
}

const describe = async (ask: Ask) => {
  const [target, map] = [await documentOf(ask, "features", "target.xml"), await documentOf(ask, "memory-map", "")]
  const parts = DomUtils.findAll(({ name }) => /^(architecture|feature|xi:include)$/.test(name), target.children)
  return {
    features: parts.map((part) => part.attribs["name"] ?? part.attribs["href"] ?? DomUtils.textContent(part)),
    regions: DomUtils.getElementsByTagName("memory", map).map(({ attribs: { type = "", start, length } }) => ({
      name: type,
      start: Number(start),
      length: Number(length),
    })),
  }
}

const read = async (ask: Ask, address: number, length: number) => {
  let hex = ""
  // A server may give fewer bytes than it was asked for.
  while (hex.length < length * 2) {
    const from = (address + hex.length / 2).toString(16)
    const reply = await ask(`m${from},${(length - hex.length / 2).toString(16)}`)
    if (!/^([\da-f]{2})+$/i.test(reply)) throw new Error(`It cannot read 0x${from} (${reply}).`)
    hex += reply
  }
  return Buffer.from(hex, "hex")
}

export const layer = Layer.effect(
  Probe,
  Effect.map(Effect.makeSemaphore(1), (turn) => {
    // A server takes one debugger at a time, and a call that was cut short would leave the chip halted.
    const using = <A>(server: DebugServer, work: (ask: Ask) => Promise<A>) =>
      Effect.tryPromise({
        try: () => withGdb(server, work),
        catch: (cause) =>
          new ProbeError({ message: `The GDB server at ${server.host}:${server.port} failed. ${String(cause)}` }),
      }).pipe(Effect.uninterruptible, turn.withPermits(1))
    return Probe.of({
      describe: (server) => using(server, describe),
      read: (server, address, length) => using(server, (ask) => read(ask, address, length)),
    })
  }),
)

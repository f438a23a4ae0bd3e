import * as fc from "effect/FastCheck"
import { createHmac } from "node:crypto"
import { once } from "node:events"
import { createServer } from "node:net"
import { setImmediate } from "node:timers/promises"
import { expect, it, onTestFinished } from "vitest"
import { parseStatus } from "../../layers/git/status.ts"
import { withGdb } from "../../layers/hardware/gdb.ts"
import { compare } from "../../layers/schedules/watch.ts"
import { isAuthentic } from "../../layers/webhooks/verify.ts"
import { awkward, forAll, seeded } from "../support/properties.ts"

it("a GDB packet gives its bytes, however it is escaped, shortened and cut up", async () => {
  const packet = (bytes: string) => {
    const data = bytes
      .replaceAll(/[$#}*]/g, (byte) => `}${String.fromCharCode(byte.charCodeAt(0) ^ 0x20)}`)
      .replaceAll(/0{4,6}/g, (run) => `0*${String.fromCharCode(run.length + 28)}`)
    const sum = Buffer.from(data, "latin1").reduce((total, byte) => (total + byte) % 256, 0)
    return `+$${data}#${sum.toString(16).padStart(2, "0")}`
  }
  const reply = fc.array(fc.constantFrom("0", "0000", "f", "$", "#", "}", "*", "\n", "\u00ff", "+"), { maxLength: 20 })
  const cases = fc.sample(
    fc.tuple(
      reply.map((bytes) => bytes.join("")),
      fc.integer({ min: 1, max: 9 }),
    ),
    seeded(200),
  )
  const server = createServer({ noDelay: true }, (socket) =>
    socket
      .on("error", () => {})
      .on("data", async (asked) => {
        if (!asked.includes("$")) return
        const [bytes, size] = cases[Number(/\$m(\d+)/.exec(String(asked))?.[1])] ?? ["OK", 99]
        const wire = packet("T05") + packet(bytes)
        for (let at = 0; at < wire.length; at += size)
          await setImmediate(socket.write(wire.slice(at, at + size), "latin1"))
      }),
  )
  onTestFinished(() => void server.close())
  await once(server.listen(0, "127.0.0.1"), "listening")
  const { port } = Object(server.address())
  await withGdb({ host: "127.0.0.1", port }, async (ask) => {
    for (const [index, [bytes]] of cases.entries()) expect(await ask(`m${index}`)).toBe(bytes)
  })
})

it("a watch reports each item of a feed once, however the feed changes", () => {
  const rss = (ids: ReadonlyArray<number>) =>
    `<rss><channel>${ids.map((id) => `<item><guid>${id}</guid><title>item ${id}</title></item>`).join("")}</channel></rss>`
  const atom = (ids: ReadonlyArray<number>) =>
    `<?xml version="1.0"?>\n<feed>${ids.map((id) => `<entry><id>${id}</id><title><![CDATA[item ${id}]]></title></entry>`).join("")}</feed>`
  const versions = fc.array(fc.array(fc.nat(200), { maxLength: 120, size: "max" }), { maxLength: 5 })
  forAll(
    fc.tuple(versions, fc.constantFrom(rss, atom)),
    ([feeds, write]) => {
      const reported: Array<number> = []
      let seen: ReadonlyArray<string> = []
      for (const ids of feeds.flatMap((each) => [each, each, each])) {
        const comparison = compare(write(ids), seen)
        reported.push(...(comparison.news?.match(/(?<=item )\d+/g) ?? []).map(Number))
        seen = comparison.seen
      }
      expect(reported).toEqual([...new Set(feeds.flat())])
    },
    50,
  )
})

it("a webhook's signature holds for its own body, secret and time only", () => {
  const kinds = fc.constantFrom("hmac", "github", "hmac_timestamped", "stripe")
  const now = 1_900_000_000
  forAll(
    fc.tuple(kinds, awkward, fc.uint8Array({ minLength: 1 }), fc.nat(), fc.integer({ min: -600, max: 600 })),
    ([verification, secret, body, at, age]) => {
      const isTimed = verification === "hmac_timestamped" || verification === "stripe"
      const hex = createHmac("sha256", secret)
        .update(isTimed ? `${now - age}.` : "")
        .update(body)
        .digest("hex")
      const signature = isTimed
        ? `t=${now - age},v1=00, v1=${hex}`
        : `${verification === "github" ? "sha256=" : ""}${hex}`
      const accepts = (key: string, stated: string, bytes: Uint8Array) =>
        isAuthentic({ verification }, key, stated, bytes, now * 1000)
      const changed = body.map((byte, index) => byte ^ Number(index === at % body.length))
      expect(accepts(secret, signature, body)).toBe(!isTimed || Math.abs(age) <= 300)
      expect([
        accepts(`${secret}x`, signature, body),
        accepts(secret, signature, changed),
        accepts(secret, signature.slice(0, at % signature.length), body),
        accepts(secret, isTimed ? signature.replace(/^t=\d+/, `t=${now - age + 1}`) : secret, body),
      ]).toEqual([false, false, false, false])
    },
  )
})

it("git's status keeps each path whole", () =>
  forAll(fc.tuple(awkward, awkward, awkward), ([path, from, fresh]) => {
    const entries = [`2 R. N... 100644 100644 100644 a1 b2 R100 ${path}`, from, `? ${fresh}`, ""]
    expect(parseStatus(entries.join("\0"), String)).toMatchObject({
      staged: [{ path, from }],
      unstaged: [],
      untracked: [fresh],
    })
  }))

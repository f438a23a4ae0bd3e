import { on, once } from "node:events"
import { connect } from "node:net"
import type { DebugServer } from "../../services/Probe.ts"

export type Ask = (command: string) => Promise<string>

const deadlineMs = 10_000

const checksum = (data: string) =>
  (Buffer.from(data, "latin1").reduce((sum, byte) => sum + byte, 0) % 256).toString(16).padStart(2, "0")

/** `*` repeats the character before it, and `}` escapes the one after it. */
const expanded = (data: string) =>
  data
    .replaceAll(/([^])\*([^])/g, (_, repeated: string, count: string) => repeated.repeat(count.charCodeAt(0) - 28))
    .replaceAll(/\}([^])/g, (_, escaped: string) => String.fromCharCode(escaped.charCodeAt(0) ^ 0x20))

/** One connection of the GDB remote protocol. Connecting halts the target, and detaching resumes it. */
export const withGdb = async <A>({ host, port }: DebugServer, work: (ask: Ask) => Promise<A>): Promise<A> => {
  const signal = AbortSignal.timeout(deadlineMs)
  const socket = connect({ host, port, noDelay: true }).setEncoding("latin1")
  let pending = ""
  try {
    await once(socket, "connect", { signal })
    const chunks = on(socket, "data", { signal, close: ["close"] })
    const ask: Ask = async (command) => {
      socket.write(`$${command}#${checksum(command)}`)
      for (;;) {
        const [whole, data = "", sum] = /^[^$]*\$([^#]*)#(..)/.exec(pending) ?? []
        if (whole === undefined) {
          const next = await chunks.next()
          if (next.done) throw new Error("It closed the connection.")
          pending += String(next.value)
          continue
        }
        pending = pending.slice(whole.length)
        if (sum?.toLowerCase() !== checksum(data)) throw new Error("Its answer was damaged.")
        socket.write("+")
        // A report that the target stopped, or console output, comes unasked.
        if (!/^[STO][\da-f]{2}/i.test(data)) return expanded(data)
      }
    }
    socket.write("+")
    try {
      await ask("qSupported")
      return await work(ask)
    } finally {
      // A server that an earlier debugger put in multiprocess mode wants the process named.
      await ask("D")
        .then((reply) => (reply === "OK" ? reply : ask("D;1")))
        .catch(() => {})
    }
  } finally {
    socket.on("error", () => {}).destroy()
  }
}

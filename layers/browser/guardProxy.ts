import { once } from "node:events"
import { createServer, request } from "node:http"
import { connect, isIP, type LookupFunction } from "node:net"
import { type Duplex, pipeline } from "node:stream"
import { hostOf } from "../web/addresses.ts"

/** Gives the addresses that may be connected to, or none. */
export type Vet = (url: string) => Promise<ReadonlyArray<string>>

const socketTo = (url: URL, addresses: ReadonlyArray<string>) => {
  const answers = addresses.map((address) => ({ address, family: isIP(address) }))
  const lookup: LookupFunction = (_host, _options, done) => process.nextTick(done, null, answers)
  const port = Number(url.port) || (url.protocol === "http:" ? 80 : 443)
  return connect({ host: hostOf(url), port, lookup, autoSelectFamily: true })
}

/**
 * The browser's only way out. Unlike intercepting requests in the page, a proxy also sees redirects, workers and
 * WebSockets, and connects to the very addresses that were judged.
 */
export const startGuardProxy = async (vet: Vet) => {
  const ignore = () => {}
  const dial = async (address: string) => {
    const addresses = await vet(address)
    return addresses.length > 0 ? socketTo(new URL(address), addresses) : undefined
  }
  const server = createServer((incoming, response) => {
    const { url = "", method, headers } = incoming
    void dial(url).then((socket) => {
      if (!socket) return response.destroy()
      const { "proxy-connection": _, ...sent } = headers
      const path = url.replace(/^http:\/\/[^/]*/, "")
      const outgoing = request({
        method,
        path,
        headers: { ...sent, connection: "close" },
        createConnection: () => socket,
      })
      outgoing.on("response", (reply) =>
        pipeline(reply, response.writeHead(Math.max(reply.statusCode ?? 0, 200), reply.rawHeaders), ignore),
      )
      response.on("close", () => outgoing.destroy())
      return incoming.pipe(outgoing.on("error", () => response.destroy()))
    })
  })
  server.on("connect", ({ url }, client: Duplex, head: Buffer) => {
    client.on("error", ignore)
    void dial(`https://${url}`).then((socket) => {
      if (!socket) return client.destroy()
      client.write("HTTP/1.1 200 OK\r\n\r\n")
      socket.write(head)
      return pipeline(client, socket, client, ignore)
    })
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  const address = server.address()
  return {
    url: `http://127.0.0.1:${typeof address === "object" ? address?.port : address}`,
    close: () => server.close().closeAllConnections(),
  }
}

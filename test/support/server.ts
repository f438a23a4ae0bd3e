import { once } from "node:events"
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import { buffer } from "node:stream/consumers"
import { onTestFinished } from "vitest"

export interface Received {
  readonly method: string
  readonly url: URL
  readonly headers: IncomingHttpHeaders
  readonly body: Buffer
  readonly json: () => ReturnType<typeof JSON.parse>
}

/** An HTTP server on loopback that lasts as long as the test. If the handler throws, the reply is a 400 that says why. */
export const serve = async (handle: (request: Received, response: ServerResponse) => unknown) => {
  const requests: Array<Received> = []
  const server = createServer(async (incoming, response) => {
    try {
      const body = await buffer(incoming)
      const { method = "", headers } = incoming
      const request = {
        method,
        headers,
        body,
        url: new URL(incoming.url ?? "", url),
        json: () => JSON.parse(body.toString()),
      }
      requests.push(request)
      await handle(request, response)
    } catch (error) {
      if (!response.headersSent) response.writeHead(400, { "content-type": "application/json" })
      response.end(JSON.stringify({ error: { message: String(error) } }))
    }
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close().closeAllConnections())
  const { port } = server.address() as AddressInfo
  const url = `http://127.0.0.1:${port}`
  return { url, port, requests, server }
}

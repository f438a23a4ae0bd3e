// A model on loopback that makes the calls that its last prompt lists, one at a time.
import { once } from "node:events"
import { createServer } from "node:http"
import { json } from "node:stream/consumers"

/** A prompt for these `[tool, input]` pairs. */
export const asking = (...calls) => `calls=${JSON.stringify(calls)}`
/** A prompt to which the model starts a reply and never ends it. */
export const stalling = "stall"

export async function obedientModel(onRequest) {
  let ids = 0
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined)
    if (!body) return response.writeHead(404).end()
    const at = body.messages.findLastIndex(({ role }) => role === "user")
    const { content } = body.messages[at]
    const prompt = Array.isArray(content) ? content.map(({ text }) => text).join("") : content
    onRequest(prompt)
    const send = (delta, finish_reason = null) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`)
    response.writeHead(200, { "content-type": "text/event-stream" })
    send({ role: "assistant", content: "Working. " })
    if (prompt.includes(stalling)) return undefined

    const step = body.messages.slice(at).filter(({ role }) => role === "tool").length
    const [name, input] = JSON.parse(/calls=(\[.*\])/.exec(prompt)?.[1] ?? "[]")[step] ?? []
    const call = {
      index: 0,
      id: `call_${++ids}`,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    }
    if (name) send({ tool_calls: [call] }, "tool_calls")
    else send({ content: "Done." }, "stop")
    return response.end("data: [DONE]\n\n")
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  return `http://127.0.0.1:${server.address().port}/v1`
}

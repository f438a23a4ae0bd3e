import type { ServerResponse } from "node:http"
import { type Reply, type Seen, type WireFormat, wireFormats } from "./modelWire.ts"
import { serve } from "./server.ts"

export type { Seen, WireFormat }

export const formats = ["chat", "responses", "anthropic"] as const

/** An HTTP error. */
export interface Refusal {
  readonly status: number
  readonly error: string | object
  readonly headers?: Readonly<Record<string, string>>
}

/** These events exactly, after which the stream ends, or stays open and silent. */
export interface Raw {
  readonly events: ReadonlyArray<object>
  readonly hang?: boolean
}

type Outcome = string | Reply | Refusal | Raw
export type Step = Outcome | ((request: Seen) => Outcome | Promise<Outcome>)

const providers = { chat: "openai-compatible", responses: "openai-responses", anthropic: "anthropic" }

const send = (response: ServerResponse, outcome: Exclude<Outcome, string>, seen: Seen, count: number) => {
  if ("status" in outcome) {
    const { status, headers, error } = outcome
    response.writeHead(status, { "content-type": "application/json", ...headers })
    return response.end(JSON.stringify({ error: typeof error === "string" ? { message: error } : error }))
  }
  const events = "events" in outcome ? outcome.events : wireFormats[seen.format].events(outcome, seen, count)
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders()
  for (const event of events) {
    response.write(`${"type" in event ? `event: ${String(event.type)}\n` : ""}data: ${JSON.stringify(event)}\n\n`)
  }
  if ("events" in outcome) return outcome.hang || response.end()
  return response.end(seen.format === "chat" ? "data: [DONE]\n\n" : "")
}

/**
 * A model on loopback, in all three wire formats. Each request takes the next step of the script, or a function
 * answers them all. An invalid history gets a 400, as from the vendors, and takes no step.
 *
 *     const model = await modelServer([{ calls: [{ name: "file_read", input: { path: "a.txt" } }] }, "Done."])
 *     await cli().run("run", "Read a.txt", ...model.flags())
 *     model.requests[1].results // the text of each tool result that the model was sent
 */
export const modelServer = async (script: ReadonlyArray<Step> | Extract<Step, Function>) => {
  const requests: Array<Seen> = []
  const server = await serve(async ({ url, headers, json }, response) => {
    const format = formats.find((each) => url.pathname === wireFormats[each].path)
    if (!format) return response.writeHead(404).end()
    const body = json()
    const seen: Seen = { format, headers, body, ...wireFormats[format].read(body) }
    const count = requests.push(seen)
    const step = typeof script === "function" ? script : script[count - 1]
    if (step === undefined) throw new Error(`The script has only ${script.length} replies.`)
    const outcome = typeof step === "function" ? await step(seen) : step
    return send(response, typeof outcome === "string" ? { text: outcome } : outcome, seen, count)
  })
  const baseUrl = `${server.url}/v1`
  /** Options for `Agent.run` or `Chela.layer`. */
  const choice = (format: WireFormat = "chat") => ({ model: `${providers[format]}/scripted`, baseUrl })
  /** Options for `chela run` or `chela chat`. */
  const flags = (format?: WireFormat) => ["--model", choice(format).model, "--base-url", baseUrl]
  return { baseUrl, requests, choice, flags }
}

import * as Effect from "effect/Effect"
import { createParser } from "eventsource-parser"
import type { ClientRequest, IncomingMessage } from "node:http"
import { urlToHttpOptions } from "node:url"
import type { ModelsConfig } from "../../services/config/models.ts"
import type { Endpoint } from "./connections.ts"
import { Failure, failureIn, refusalOf } from "./failure.ts"
import type { Format, Reader, Streamed } from "./Format.ts"
import { type Body, bytesIn } from "./requestBody.ts"

const maxErrorChars = 64_000
const maxReplyChars = 256_000_000
const unreachable = /^(ECONNREFUSED|ENOTFOUND|EPROTO)$|CERT|_SSL_|_TLS_/

const brokeOff = (detail: string) => new Failure({ reason: "unavailable", detail })
const silent = (detail: string) => new Failure({ reason: "unavailable", detail, timeout: "silence" })

/** Posts a body and feeds the events of the reply to a reader. It follows no redirect, since the key would go too. */
export const makeStream = ({ url, request, agent }: Endpoint, format: Format, limits: ModelsConfig) => {
  const { protocol, hostname: host, port, path, auth } = urlToHttpOptions(url)
  // Given as a list, headers are sent as they stand, without being stored one by one first.
  const headers = Object.entries({
    host: url.host,
    "content-type": "application/json",
    accept: "text/event-stream",
    "user-agent": "chela",
    ...(auth && { authorization: `Basic ${Buffer.from(auth).toString("base64")}` }),
    ...format.headers,
  }).flat()
  const where = `${url.origin}${url.pathname}`

  return (body: Body, reader: Reader): Effect.Effect<Streamed, Failure> =>
    Effect.async((resume) => {
      let outgoing: ClientRequest
      let isAnswered = false
      let hasBegun = false
      let isOver = false

      const close = (isReusable: boolean) => {
        isOver = true
        clearTimeout(watchdog)
        if (!isReusable) outgoing.destroy()
      }
      const settle = (outcome: Streamed | Failure, isReusable = false) => {
        if (isOver) return
        close(isReusable)
        resume(outcome instanceof Failure ? Effect.fail(outcome) : Effect.succeed(outcome))
      }
      /** A reply that was declared whole stands, however its connection ends. */
      const end = (otherwise: string, isReusable = false) => settle(reader.finish() ?? brokeOff(otherwise), isReusable)
      const watch = (seconds: number, what: string) =>
        setTimeout(() => settle(reader.finish() ?? silent(`${what} for ${seconds} s`)), seconds * 1000)

      const onEvent = ({ data }: { readonly data: string }) => {
        if (isOver || data === "" || data === "[DONE]") return
        const event = JSON.parse(data) as never
        const failure = failureIn(event, data)
        if (failure) return settle(failure)
        if (!reader.push(event) || hasBegun) return
        hasBegun = true
        clearTimeout(watchdog)
        watchdog = watch(limits.idle_secs, "the reply was silent")
      }

      const readEvents = (response: IncomingMessage) => {
        let events = 0
        let chars = 0
        const parser = createParser({ onEvent: (event) => (events++, onEvent(event)) })
        response.on("data", (chunk: string) => {
          const before = events
          try {
            parser.feed(chunk)
          } catch (error) {
            settle(error instanceof Failure ? error : brokeOff(`the reply could not be read (${String(error)})`))
          }
          if ((chars += chunk.length) > maxReplyChars)
            settle(new Failure({ reason: "rejected", detail: "the reply has no end" }))
          // A comment keeps a connection open, but is no sign of a model at work.
          if (hasBegun && !isOver && events > before) watchdog.refresh()
        })
        response.on("end", () => end("the reply ended before it was complete", true))
      }

      const readRefusal = (response: IncomingMessage, status: number) => {
        let text = ""
        response.on("data", (chunk: string) => (text = (text + chunk).slice(0, maxErrorChars)))
        response.on("end", () => {
          const refusal = refusalOf(status, response.headers, text)
          const isMisaddressed = status < 400 || status === 404 || status === 405
          const detail = `${refusal.detail} (${where} gave no event stream: check the address and the model's name)`
          settle(isMisaddressed ? new Failure({ reason: "rejected", detail }) : refusal, true)
        })
      }

      const send = () => {
        const sent = [...headers, "content-length", String(bytesIn(body))]
        outgoing = request({ protocol, host, port, path, method: "POST", agent, headers: sent }, (response) => {
          const { statusCode = 0 } = response
          isAnswered = true
          response.setEncoding("utf8").on("error", () => end("the connection closed before the reply was complete"))
          if (statusCode === 200 && !/\/json|html/.test(response.headers["content-type"] ?? "")) readEvents(response)
          else readRefusal(response, statusCode)
        })
        outgoing.on("error", ({ code = "", message }: NodeJS.ErrnoException) => {
          // The server closed a pooled connection just as it was taken.
          if (!isOver && !isAnswered && outgoing.reusedSocket && /ECONNRESET|EPIPE/.test(code)) return send()
          const detail = `${where}: ${message || code}`
          settle(
            reader.finish() ?? new Failure({ reason: "unavailable", detail, isUnreachable: unreachable.test(code) }),
          )
        })
        for (const part of body) outgoing.write(part)
        outgoing.end()
      }

      send()
      let watchdog = watch(limits.first_token_secs, "no reply began")
      return Effect.sync(() => close(false))
    })
}

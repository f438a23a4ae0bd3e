import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { httpRequestConfig } from "../../../services/config/requests.ts"
import { Http, httpMethods } from "../../../services/Http.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { JsonObject } from "../kit/api.ts"
import { ownDeadlineMs, reveal, settingsOf } from "../kit/settings.ts"

const Input = Schema.Struct({
  url: Text,
  method: Schema.optional(described(Schema.Literal(...httpMethods), "Default: GET, or POST with a body")),
  headers: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.String })),
  body: Schema.optional(
    described(Schema.Union(Schema.String, Schema.Array(Schema.Unknown), JsonObject), "Text, or a value sent as JSON"),
  ),
  auth_secret: Schema.optional(described(Text, "The name of a credential in the config")),
})
type Input = typeof Input.Type

const loopback = ["localhost", "127.0.0.1", "::1"]

const methodOf = ({ method, body }: Input) => method ?? (body ? "POST" : "GET")

/** Many servers let a header or a query parameter turn a GET into any other method. */
const onlyReads = (input: Input) =>
  /^(GET|HEAD|OPTIONS)$/.test(methodOf(input)) &&
  !input.body &&
  !Object.keys(input.headers ?? {}).some((name) => /^x-(http-)?method/i.test(name)) &&
  !URL.parse(input.url)?.searchParams.has("_method")

const credentialFor = Effect.fnUntraced(function* (name: string, url: string) {
  const secrets = new Map(Object.entries((yield* settingsOf(httpRequestConfig)).secrets))
  const known = [...secrets.keys()].join(", ") || "none"
  const secret = secrets.get(name) ?? (yield* Tool.fail(`http_request.secrets has no "${name}". It has: ${known}.`))
  const within = { domains: { allowed_domains: secret.domains }, plainHttpHosts: loopback }
  yield* Effect.catchAll((yield* Http).vet(url, within), ({ message }) =>
    Tool.fail(`"${name}" is sent only over HTTPS to ${secret.domains.join(", ")}. ${message}`),
  )
  return { [secret.header]: yield* reveal(secret.value) }
})

export default Tool.make({
  name: "http_request",
  description: "Send an HTTP request to an API and see the raw response. It follows no redirect.",
  input: Input,
  needs: [AgentConfig, Http, Secrets],
  gates: [{ key: "http_request.enabled", byDefault: true }],
  readOnly: onlyReads,
  consent: (input) => (onlyReads(input) ? undefined : `Send a ${methodOf(input)} request to ${input.url}`),
  timeoutMs: ownDeadlineMs,
  run: (input) =>
    Effect.gen(function* () {
      const { url, body, auth_secret } = input
      const config = yield* settingsOf(httpRequestConfig)
      const response = yield* (yield* Http).send({
        url,
        method: methodOf(input),
        headers: { ...input.headers, ...(auth_secret && (yield* credentialFor(auth_secret, url))) },
        body: typeof body === "object" ? { json: body } : body || undefined,
        domains: config,
        maxRedirects: 0,
        maxBytes: config.max_response_size,
        truncate: true,
        timeoutMs: config.timeout_secs * 1000,
        service: "tool.http_request",
      })
      const { status, truncated, bytes } = response
      const headers = { ...response.headers, ...("set-cookie" in response.headers && { "set-cookie": "[hidden]" }) }
      const text = response.text()
      const parts = [
        [`HTTP ${status}`, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)].join("\n"),
        text.includes("\0") ? `[${bytes.length} bytes of binary data]` : text,
        truncated && "[The body goes on past http_request.max_response_size; the rest was not read.]",
      ]
      const error = status < 400 ? undefined : `The server answered HTTP ${status}.`
      return { output: parts.filter(Boolean).join("\n\n"), error, data: { status, headers, truncated } }
    }),
})

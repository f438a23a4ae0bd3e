import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import type { fileDownloadConfig, fileUploadConfig } from "../../../services/config/requests.ts"
import type { FilePart } from "../../../services/Http.ts"
import { Workspace } from "../../../services/Workspace.ts"
import * as Tool from "../../tool/Tool.ts"
import { connect, type Options } from "../kit/api.ts"
import { reveal } from "../kit/settings.ts"

type Endpoint = ReturnType<typeof fileDownloadConfig.of>
type Part = readonly [name: string, value: string | FilePart]

const maxReplyBytes = 4096
const isCredential = /auth|key|token|secret|cookie/i

/** Sends one request to the address that the operator chose. */
export const sendTo = Effect.fnUntraced(function* (tool: string, endpoint: Endpoint, options: Options) {
  const url = new URL(endpoint.url ?? (yield* Tool.fail(`Set ${tool}.url in the config.`)))
  // Whatever is revealed is masked from then on, which a plain value such as a media type must not be.
  const headers = yield* Effect.all(
    Record.map(endpoint.headers, (value, name) =>
      value.includes("${") || isCredential.test(name) ? reveal(value) : Effect.succeed(value),
    ),
  )
  const base = new URL("/", url).href
  const api = yield* connect({ name: url.host, tool, base, headers: { accept: "*/*", ...headers } })
  return yield* api.send(url.href, { ...options, timeoutMs: endpoint.timeout_secs * 1000 })
})

export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1)

export const readPart = (path: string, maxBytes: number) =>
  Effect.flatMap(Workspace, (workspace) =>
    Effect.map(workspace.read(path, { maxBytes }), (content) => ({ filename: baseName(path), content })),
  )

export const upload = Effect.fnUntraced(function* (
  tool: string,
  config: ReturnType<typeof fileUploadConfig.of>,
  files: ReadonlyArray<FilePart>,
  fields: ReadonlyArray<Part> = [],
) {
  const multipart = [...fields, ...files.map((file): Part => [config.field_name, file])]
  const options = { method: config.method, body: { multipart }, maxBytes: maxReplyBytes, truncate: true }
  const reply = yield* sendTo(tool, config, options)
  const sent = files.map(({ filename, content }) => `${filename} (${content.length} bytes)`).join(", ")
  return `Uploaded ${sent}. HTTP ${reply.status}\n${reply.text()}${reply.truncated ? "…" : ""}`.trim()
})

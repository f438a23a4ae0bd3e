import * as Data from "effect/Data"
import * as Predicate from "effect/Predicate"
import type { IncomingHttpHeaders } from "node:http"
import type { ModelError } from "../../services/Models.ts"
import { retryAfterMs } from "../../services/retryAfter.ts"

/** Why one attempt failed. Only `unavailable` is worth another as it stands. */
export class Failure extends Data.TaggedClass("Failure")<{
  readonly reason: ModelError["reason"]
  readonly detail: string
  readonly retryAfterMs?: number | undefined
  /** The model's window, when the complaint states it. */
  readonly contextWindow?: number | undefined
  /** Nothing answered at that address, which waiting seldom mends. */
  readonly isUnreachable?: boolean
  readonly timeout?: ModelError["timeout"]
}> {}

const maxDetailChars = 1000
const overflow =
  /context[ _](length|size|window|limit)|prompt is too long|input is too long|maximum (prompt|model) length|input token count.*exceeds|reduce the length|request_too_large|model token limit/i
/** One request is over the account's tokens for a minute, so no wait helps, and that limit is the window in effect. */
const overAllowance = /request too large for.{0,200}tokens per min/i
/** Groq checks the model's calls itself. Asked again, the model most often gets it right. */
const badSample = /"(tool_use_failed|output_parse_failed)"/
/** What the model or the user wrote, quoted in an error. Its words must not be taken for the complaint. */
const quoted = /"(failed_generation|flagged_input)":\s*"(?:[^"\\]|\\.)*"/g
const statedWindow =
  /"n_ctx":\s*(\d+)|context (?:length|size|window) (?:is |of )?(?:only )?\(?(\d+)|> (\d+) maximum|tokens allowed \((\d+)|with (\d+) maximum context|\(TPM\): Limit (\d+)/i
const exhausted =
  /insufficient[_ ](quota|balance|credits)|credit balance|billing_(error|hard_limit)|usage limits?|spend(ing)? limit|per ?day|(monthly|daily) (quota|limit)/i
/** For an error within a stream, which has no status of its own. */
const statusByType: ReadonlyArray<readonly [RegExp, number]> = [
  [/insufficient_quota|billing_error/, 402],
  [/authentication_error|permission_error/, 401],
  [/invalid_request|invalid_prompt|context_length|exceed_context/, 400],
]

const field = (value: unknown, name: string) => (Predicate.hasProperty(value, name) ? value[name] : undefined)

const messageIn = (body: string): string => {
  try {
    const [root]: ReadonlyArray<unknown> = [JSON.parse(body)].flat()
    const error = field(field(root, "response") ?? root, "error") ?? root
    // OpenRouter keeps the vendor's own words apart, and OpenAI the name of the field at fault.
    const parts = [error, field(error, "message"), field(field(error, "metadata"), "raw")].filter(Predicate.isString)
    const param = field(error, "param")
    return parts.length === 0 ? body : `${parts.join(": ")}${Predicate.isString(param) ? ` (${param})` : ""}`
  } catch {
    return body
  }
}

const retryAfterOf = (headers: IncomingHttpHeaders, body: string) => {
  const after = headers["retry-after"] ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]
  const exactMs = Number(headers["retry-after-ms"])
  return Number.isFinite(exactMs) ? exactMs : retryAfterMs(after, Date.now())
}

const reasonOf = (status: number, body: string): Failure["reason"] => {
  if (badSample.test(body)) return "unavailable"
  if (overAllowance.test(body)) return "context_overflow"
  // OpenRouter answers 403 to a prompt that its moderation stops.
  if (status === 403 && /moderation|flagged|content_policy/.test(body)) return "rejected"
  if (status === 402 || (status < 500 && exhausted.test(body))) return "quota"
  if (status === 401 || status === 403 || /API_KEY_INVALID/.test(body)) return "auth"
  if (status === 413 || (status !== 429 && overflow.test(body))) return "context_overflow"
  // llama.cpp answers 500 to an image that it cannot take.
  if (/not supported/.test(body) && status === 500) return "rejected"
  return status >= 500 || [408, 409, 429].includes(status) ? "unavailable" : "rejected"
}

export const refusalOf = (status: number, headers: IncomingHttpHeaders, body: string): Failure =>
  new Failure({
    reason: reasonOf(status, body.replaceAll(quoted, "")),
    detail: `HTTP ${status}: ${messageIn(body).replaceAll(/\s+/g, " ").trim().slice(0, maxDetailChars)}`,
    retryAfterMs: retryAfterOf(headers, body),
    contextWindow: Number(statedWindow.exec(body)?.slice(1).find(Boolean)) || undefined,
  })

/** The failure that an event reports, if it is one, in any of the formats. */
export const failureIn = (event: unknown, data: string): Failure | undefined => {
  const type = field(event, "type")
  if (!field(event, "error") && type !== "error" && type !== "response.failed") return undefined
  // A failed response repeats the request, whose words must not be taken for the complaint.
  const body = type === "response.failed" ? JSON.stringify(field(field(event, "response"), "error") ?? type) : data
  const code = Number(field(field(event, "error"), "code"))
  return refusalOf(code >= 400 ? code : (statusByType.find(([pattern]) => pattern.test(body))?.[1] ?? 500), {}, body)
}

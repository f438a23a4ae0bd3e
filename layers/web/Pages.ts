import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { currentCaller } from "../../services/Caller.ts"
import { webFetchConfig } from "../../services/config/network.ts"
import { Http, HttpError, type HttpResponse, isSuccess } from "../../services/Http.ts"
import { NotText, Pages } from "../../services/Pages.ts"

const accept = "text/markdown, text/html;q=0.9, application/json;q=0.9, text/*;q=0.8, */*;q=0.5"
const binaryType = /^(image\/(?!svg)|audio\/|video\/|font\/|application\/(pdf|zip|gzip|wasm)$)/
const maxErrorChars = 500

/** People and models leave the scheme out. */
const withScheme = (url: string) => (/^[\w.-]+(:\d+)?([/?#]|$)/.test(url) ? `https://${url}` : url)

const read = Effect.fnUntraced(function* (response: HttpResponse, raw: boolean) {
  const { url, mediaType, truncated } = response
  const source = binaryType.test(mediaType) ? undefined : response.text()
  if (source === undefined || source.slice(0, 8192).includes("\0") || source.startsWith("%PDF-")) {
    const size = `${truncated ? "over " : ""}${response.bytes.length} bytes`
    return yield* new NotText({
      message: `That is a binary file (${mediaType || "no type given"}, ${size}), not text. Download it, or look for a text version.`,
    })
  }
  const isHtml = mediaType === "" ? /^\s*<(!doctype html|html)/i.test(source) : mediaType.includes("html")
  if (raw || !isHtml) return { url, mediaType, truncated, title: undefined, text: source }
  const { readable } = yield* Effect.promise(() => import("./readable.ts"))
  return { url, mediaType, truncated, ...readable(source, url) }
})

export const makePages = (http: Http["Type"]): Pages["Type"] => ({
  fetch: Effect.fnUntraced(function* (url, { raw = false } = {}) {
    const config = webFetchConfig.of((yield* currentCaller).generation)
    const response = yield* http.send({
      url: withScheme(url.trim()),
      headers: { accept },
      service: "tool.web_fetch",
      domains: config,
      plainHttpHosts: config.require_https ? config.http_allow_list : undefined,
      maxBytes: config.max_response_size,
      truncate: true,
      timeoutMs: config.timeout_secs * 1000,
    })
    if (isSuccess(response)) return yield* read(response, raw)
    const { text } = yield* Effect.orElseSucceed(read(response, false), () => ({ text: "" }))
    const message = `${new URL(response.url).host} answered HTTP ${response.status}. ${text.slice(0, maxErrorChars)}`
    return yield* new HttpError({ reason: "status", message: message.trim() })
  }),
})

export const layer: Layer.Layer<Pages, never, Http> = Layer.effect(Pages, Effect.map(Http, makePages))

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { DomUtils, parseDocument } from "htmlparser2"
import { type Api, ApiError, maybe, MaybeText, type Vendor } from "../kit/api.ts"

interface Hit {
  readonly title: string
  readonly url: string
  readonly snippet: string
}

interface Provider extends Pick<Vendor, "name" | "advice"> {
  readonly base?: string
  readonly key?: { readonly secret: string; readonly headers: (key: string) => Record<string, string> }
  readonly search: (api: Api, query: string, count: number) => Effect.Effect<ReadonlyArray<Hit>, { message: string }>
}

type Markup = ReturnType<typeof parseDocument> | ReturnType<typeof DomUtils.findAll>[number]

const textOf = (node: Markup | undefined) => (node ? DomUtils.textContent(node).replaceAll(/\s+/g, " ").trim() : "")
const withClass = (name: string, root: Markup) =>
  DomUtils.findAll(({ attribs }) => attribs["class"]?.split(/\s+/).includes(name) === true, root.children)

/** A result's link goes through DuckDuckGo, with the target in `uddg`. An advertisement's stays there. */
const duckDuckGoHit = (result: Markup): ReadonlyArray<Hit> => {
  const [link] = withClass("result__a", result)
  const address = URL.parse(link?.attribs["href"] ?? "", "https://duckduckgo.com")
  const url = address?.host === "duckduckgo.com" ? address.searchParams.get("uddg") : address?.href
  if (!url || url.startsWith("https://duckduckgo.com/y.js")) return []
  return [{ title: textOf(link), url, snippet: textOf(withClass("result__snippet", result)[0]) }]
}

const Results = Schema.Struct({
  results: Schema.Array(Schema.Struct({ title: MaybeText, url: MaybeText, content: MaybeText })),
  unresponsive_engines: maybe(Schema.Array(Schema.Array(Schema.String))),
})
const hitsOf = ({ results }: typeof Results.Type) =>
  results.flatMap(({ title = "", url, content = "" }) => (url ? { title, url, snippet: content } : []))

const BraveResult = Schema.Struct({ title: Schema.String, url: Schema.String, description: MaybeText })
const BraveResults = Schema.Struct({ web: maybe(Schema.Struct({ results: Schema.Array(BraveResult) })) })

export const providers: Readonly<Record<"duckduckgo" | "brave" | "tavily" | "searxng", Provider>> = {
  duckduckgo: {
    name: "DuckDuckGo",
    base: "https://html.duckduckgo.com",
    search: Effect.fnUntraced(function* (api, q) {
      const page = parseDocument((yield* api.send("/html/", { query: { q }, headers: { accept: "text/html" } })).text())
      const hits = withClass("result", page).flatMap(duckDuckGoHit)
      if (hits.length > 0 || withClass("no-results", page).length > 0) return hits
      return yield* new ApiError({
        message: "DuckDuckGo sent no result page, as when it suspects a robot. Try later, or set web_search.provider.",
      })
    }),
  },
  brave: {
    name: "Brave",
    base: "https://api.search.brave.com",
    key: { secret: "${BRAVE_API_KEY}", headers: (key) => ({ "x-subscription-token": key }) },
    advice: { 422: "It takes a valid key, and a query of up to 400 characters and 50 words." },
    search: (api, q, count) =>
      Effect.map(
        api.read(BraveResults, "/res/v1/web/search", {
          query: { q, count: Math.min(count, 20), result_filter: "web" },
        }),
        ({ web }) =>
          (web?.results ?? []).map(({ title, url, description = "" }) => ({
            title,
            url,
            snippet: textOf(parseDocument(description)),
          })),
      ),
  },
  tavily: {
    name: "Tavily",
    base: "https://api.tavily.com",
    key: { secret: "${TAVILY_API_KEY}", headers: (key) => ({ authorization: `Bearer ${key}` }) },
    search: (api, query, count) =>
      Effect.map(
        api.read(Results, "/search", { body: { json: { query, max_results: Math.min(count, 20) } }, onlyReads: true }),
        hitsOf,
      ),
  },
  searxng: {
    name: "SearXNG",
    advice: { 403: "Its settings must list json under search.formats." },
    search: Effect.fnUntraced(function* (api, q) {
      const found = yield* api.read(Results, "/search", { query: { q, format: "json" } })
      const failed = found.unresponsive_engines?.map((engine) => engine.join(": ")).join("; ")
      if (found.results.length > 0 || !failed) return hitsOf(found)
      return yield* new ApiError({ message: `SearXNG found nothing, and these engines did not answer: ${failed}.` })
    }),
  },
}

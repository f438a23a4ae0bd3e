import { createHash } from "node:crypto"
import { parseFeed } from "htmlparser2"

const maxItems = 50
const maxChars = 20_000
const rememberedItems = 2000

const keyOf = (text: string) => createHash("sha256").update(text).digest("base64url").slice(0, 12)

export interface Comparison {
  /** Absent when nothing has changed. */
  readonly news: string | undefined
  /** What counts as seen once the news is delivered. */
  readonly seen: ReadonlyArray<string>
}

const compareFeed = (
  items: NonNullable<ReturnType<typeof parseFeed>>["items"],
  before: ReadonlySet<string>,
): Comparison => {
  const keyed = new Map(
    items.map((item) => [keyOf(item.id ?? item.link ?? item.title ?? item.description ?? ""), item]),
  )
  const fresh = [...keyed].filter(([key]) => !before.has(key))
  const shown = fresh.slice(0, maxItems)
  const lines = shown.map(
    ([, { title, link, description }]) =>
      `- ${[title?.slice(0, 300), link?.slice(0, 500), description?.slice(0, 400)].filter(Boolean).join("\n  ")}`,
  )
  const more = fresh.length > maxItems ? `\n${fresh.length - maxItems} more follow in the next run.` : ""
  // An item that has left the feed is remembered for a while, in case it comes back.
  const gone = [...before].filter((key) => !keyed.has(key)).slice(0, rememberedItems)
  return {
    news: fresh.length > 0 ? `New items:\n${lines.join("\n")}${more}` : undefined,
    seen: [...shown.map(([key]) => key), ...[...keyed.keys()].filter((key) => before.has(key)), ...gone],
  }
}

const cut = (text: string) =>
  text.length > maxChars ? `${text.slice(0, maxChars)}\n[Cut. Fetch the page for the rest.]` : text

const comparePage = (text: string, before: ReadonlySet<string>): Comparison => {
  const lines = text.split("\n").flatMap((line) => line.trim() || [])
  const keyed = new Map(lines.map((line) => [keyOf(line), line]))
  const whole = keyOf(`${lines.join("\n")}\n`)
  const seen = [whole, ...keyed.keys()]
  if (before.has(whole)) return { news: undefined, seen }
  if (before.size === 0) return { news: `This is the first look at the page:\n${cut(text)}`, seen }
  const added = [...keyed].flatMap(([key, line]) => (before.has(key) ? [] : line))
  const change = added.length > 0 ? `New or changed lines:\n${cut(added.join("\n"))}` : "Lines were removed or moved."
  return { news: `${change}\n\nThe page now:\n${cut(text)}`, seen }
}

/** An RSS or Atom feed is compared by its items, and anything else by its text. */
export const compare = (text: string, seen: ReadonlyArray<string>): Comparison => {
  const feed = /^\s*</.test(text) ? parseFeed(text) : null
  return feed ? compareFeed(feed.items, new Set(seen)) : comparePage(text, new Set(seen))
}

import * as Effect from "effect/Effect"
import { Browser, BrowserError } from "../../services/Browser.ts"
import { currentCaller } from "../../services/Caller.ts"
import { mock } from "./mock.ts"
import { onePixel } from "./Desktop.ts"

/** Snapshots by address. Any other command is only recorded. */
export const mockBrowser = (pages: Readonly<Record<string, string>> = {}) => {
  const urls = new Map<string, string>()
  const current = Effect.flatMap(currentCaller, ({ log }) =>
    Effect.mapError(
      Effect.fromNullable(urls.get(log.id)),
      () => new BrowserError({ message: "No page is open. Open one first." }),
    ),
  )
  const open = (url: string) =>
    Object.hasOwn(pages, url)
      ? Effect.map(currentCaller, ({ log }) => (urls.set(log.id, url), url))
      : new BrowserError({ message: `There is no page at ${url}.` })
  return mock(Browser, {
    perform: (command) =>
      Effect.map(command.do === "open" ? open(command.url) : current, (url) => ({
        text: /open|snapshot/.test(command.do) ? pages[url] : command.do === "url" ? url : undefined,
        refused: [],
      })),
    screenshot: () => Effect.as(current, onePixel),
    close: () => Effect.map(currentCaller, ({ log }) => void urls.delete(log.id)),
  })
}

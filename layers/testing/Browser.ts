import * as Effect from "effect/Effect"
import { Browser, BrowserError } from "../../services/Browser.ts"
import { mock } from "./mock.ts"
import { onePixel } from "./Desktop.ts"

/** Snapshots by address. Any other command is only recorded. */
export const mockBrowser = (pages: Readonly<Record<string, string>> = {}) => {
  let url: string | undefined
  const current = Effect.suspend(() =>
    Effect.mapError(
      Effect.fromNullable(pages[url ?? ""]),
      () => new BrowserError({ message: "No page is open. Open one first." }),
    ),
  )
  return mock(Browser, {
    perform: (command) =>
      Effect.suspend(() => {
        if (command.do === "open") url = command.url
        return Effect.map(current, (page) => ({
          text: /open|snapshot/.test(command.do) ? page : command.do === "url" ? url : undefined,
          refused: [],
        }))
      }),
    screenshot: () => Effect.as(current, onePixel),
    close: () => Effect.sync(() => void (url = undefined)),
  })
}

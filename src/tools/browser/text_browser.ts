import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { textBrowserConfig } from "../../../services/config/browser.ts"
import { Exec, type Program } from "../../../services/Exec.ts"
import { Http, isSuccess } from "../../../services/Http.ts"
import { described, Text } from "../../tool/input.ts"
import { processResult } from "../../tool/processResult.ts"
import * as Tool from "../../tool/Tool.ts"
import { settingsOf } from "../kit/settings.ts"

/** Each lays out what it is given, and fetches nothing itself, which would go round the guard. */
const renderers: Readonly<Record<"w3m" | "lynx", Program["argv"]>> = {
  w3m: ["w3m", "-dump", "-T", "text/html", "-I", "UTF-8", "-O", "UTF-8", "-cols", "120"],
  lynx: [
    "lynx",
    "-dump",
    "-stdin",
    "-localhost",
    "-nolist",
    "-assume_charset=utf-8",
    "-display_charset=utf-8",
    "-width=120",
  ],
}

export default Tool.make({
  name: "text_browser",
  description: "Lay out a web page as a terminal browser shows it, with its tables aligned.",
  input: Schema.Struct({
    url: Text,
    browser: Schema.optional(described(Schema.Literal("w3m", "lynx"), "Default: w3m")),
  }),
  needs: [AgentConfig, Exec, Http],
  gates: [{ key: "text_browser.enabled" }],
  prerequisites: [{ programs: ["w3m", "lynx"], install: "apt install w3m" }],
  readOnly: true,
  run: ({ url, browser = "w3m" }) =>
    Effect.gen(function* () {
      const domains = yield* settingsOf(textBrowserConfig)
      const page = yield* (yield* Http).send({ url, domains, service: "tool.text_browser" })
      if (!isSuccess(page)) return yield* Tool.fail(`The server answered HTTP ${page.status}.`)
      if (!page.mediaType.includes("html")) return yield* Tool.fail(`That is ${page.mediaType || "untyped"}, not HTML.`)
      // The text is UTF-8 by now, whatever a meta tag says.
      const stdin = page.text().replaceAll(/<meta\b[^<>]*>/gi, "")
      return processResult(yield* (yield* Exec).run({ argv: renderers[browser], stdin, timeoutMs: 30_000 }))
    }),
})

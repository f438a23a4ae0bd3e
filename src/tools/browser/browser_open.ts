import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { browserConfig } from "../../../services/config/browser.ts"
import { Desktop } from "../../../services/Desktop.ts"
import { Http } from "../../../services/Http.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { settingsOf } from "../kit/settings.ts"

export default Tool.make({
  name: "browser_open",
  description: "Open a link in the user's own browser. Nothing of the page comes back.",
  input: Schema.Struct({ url: Text }),
  needs: [AgentConfig, Desktop, Http],
  gates: [{ key: "browser.enabled", byDefault: true }],
  // That browser is signed in, and follows redirects that the guard never sees.
  consent: ({ url }) => `Open ${url} in your browser`,
  run: ({ url }) =>
    Effect.gen(function* () {
      yield* (yield* Http).vet(url, { domains: yield* settingsOf(browserConfig) })
      yield* (yield* Desktop).open(new URL(url))
      return `Handed ${url} to the user's browser.`
    }),
})

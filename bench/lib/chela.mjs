// Chela through its public API, on the default layers: SQLite journal, policy and signed receipts.
import * as Effect from "effect/Effect"
import * as ManagedRuntime from "effect/ManagedRuntime"
import * as Schema from "effect/Schema"
import { Agent, Chela, Tool } from "../../dist/lib/src/index.js"
import { bench, ECHO_DESCRIPTION, MODEL, SYSTEM } from "./runner.mjs"

export const benchChela = ({ readOnly }) =>
  bench(({ baseUrl, dataDir, echo }) => {
    const tool = Tool.make({
      name: "echo",
      description: ECHO_DESCRIPTION,
      input: Schema.Struct({ text: Schema.String }),
      needs: [],
      readOnly,
      run: ({ text }) => Effect.sync(() => echo(text)),
    })
    const model = `openai-compatible/${MODEL}`
    const runtime = ManagedRuntime.make(
      Chela.layer({ tools: [tool], home: dataDir, model, baseUrl, instructions: SYSTEM }),
    )
    return async (prompt) => {
      let text = ""
      const onEvent = (event) => {
        if (event.type === "text") text += event.text
      }
      await runtime.runPromise(Agent.run(prompt, { onEvent }))
      return text
    }
  })

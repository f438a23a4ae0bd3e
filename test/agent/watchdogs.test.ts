import { expect, it } from "vitest"
import { cli } from "../support/cli.ts"
import { modelConfig } from "../support/daemon.ts"
import { serve } from "../support/server.ts"

it.each([
  ["thinking_only_timeout", { reasoning_content: "Hm. " }],
  ["no_substantive_output_timeout", undefined],
])("a child whose model never gets to an answer ends with %s", async (reason, delta) => {
  const { url, requests } = await serve((_, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" })
    const event = delta ? `data: ${JSON.stringify({ choices: [{ delta }] })}\n\n` : ": alive\n\n"
    const timer = setInterval(() => response.write(event), 20)
    response.on("close", () => clearInterval(timer))
  })
  const limits = `[models]\nthinking_secs = 0.2\nfirst_token_secs = 2\nretries = ${delta ? 4 : 0}`
  const chela = cli({ config: modelConfig(url).replace("[models]", limits) })
  const { output } = await chela.call("spawn_subagent", { prompt: "Work." })
  expect([output, requests.length]).toEqual([expect.stringContaining(`failed (${reason})`), 1])
})

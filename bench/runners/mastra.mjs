// A standalone agent: no memory, no storage.
import { Agent } from "@mastra/core/agent"
import { createTool } from "@mastra/core/tools"
import { z } from "zod"
import { API_KEY, bench, ECHO_DESCRIPTION, MODEL, SYSTEM } from "../lib/runner.mjs"

await bench(({ baseUrl, steps, echo }) => {
  const agent = new Agent({
    id: "bench",
    name: "bench",
    instructions: SYSTEM,
    model: { id: `bench/${MODEL}`, url: baseUrl, apiKey: API_KEY },
    tools: {
      echo: createTool({
        id: "echo",
        description: ECHO_DESCRIPTION,
        inputSchema: z.object({ text: z.string() }),
        execute: async ({ text }) => echo(text),
      }),
    },
  })
  return async (prompt) => {
    const result = await agent.stream(prompt, { maxSteps: steps + 1 })
    let text = ""
    for await (const delta of result.textStream) text += delta
    return text
  }
})

import { createOpenAICompatible } from "@ai-sdk/openai-compatible"
import { stepCountIs, streamText, tool } from "ai"
import { z } from "zod"
import { API_KEY, bench, ECHO_DESCRIPTION, MODEL, SYSTEM } from "../lib/runner.mjs"

await bench(({ baseUrl, steps, echo }) => {
  const provider = createOpenAICompatible({ name: "bench", baseURL: baseUrl, apiKey: API_KEY, includeUsage: true })
  const model = provider(MODEL)
  const tools = {
    echo: tool({
      description: ECHO_DESCRIPTION,
      inputSchema: z.object({ text: z.string() }),
      execute: async ({ text }) => echo(text),
    }),
  }
  return async (prompt) => {
    const result = streamText({ model, system: SYSTEM, prompt, tools, stopWhen: stepCountIs(steps + 1) })
    let text = ""
    for await (const delta of result.textStream) text += delta
    return text
  }
})

import { Agent, OpenAIChatCompletionsModel, run, setTracingDisabled, tool } from "@openai/agents"
import OpenAI from "openai"
import { z } from "zod"
import { API_KEY, bench, ECHO_DESCRIPTION, MODEL, SYSTEM } from "../lib/runner.mjs"

setTracingDisabled(true)

await bench(({ baseUrl, steps, echo }) => {
  const agent = new Agent({
    name: "bench",
    instructions: SYSTEM,
    model: new OpenAIChatCompletionsModel(new OpenAI({ baseURL: baseUrl, apiKey: API_KEY }), MODEL),
    tools: [
      tool({
        name: "echo",
        description: ECHO_DESCRIPTION,
        parameters: z.object({ text: z.string() }),
        execute: async ({ text }) => echo(text),
      }),
    ],
  })
  return async (prompt) => {
    const result = await run(agent, prompt, { stream: true, maxTurns: steps + 1 })
    let text = ""
    for await (const delta of result.toTextStream()) text += delta
    await result.completed
    return text
  }
})

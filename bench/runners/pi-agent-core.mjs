import { Agent } from "@mariozechner/pi-agent-core"
import { Type } from "@mariozechner/pi-ai"
import { API_KEY, bench, ECHO_DESCRIPTION, MODEL, SYSTEM } from "../lib/runner.mjs"

await bench(({ baseUrl, echo }) => {
  const model = {
    id: MODEL,
    name: MODEL,
    api: "openai-completions",
    provider: "bench",
    baseUrl,
    reasoning: false,
    input: ["text"],
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    contextWindow: 1_000_000,
    maxTokens: 4096,
  }
  const tools = [
    {
      name: "echo",
      label: "Echo",
      description: ECHO_DESCRIPTION,
      parameters: Type.Object({ text: Type.String() }),
      execute: async (_id, { text }) => ({ content: [{ type: "text", text: echo(text) }], details: {} }),
    },
  ]
  return async (prompt) => {
    const agent = new Agent({ initialState: { systemPrompt: SYSTEM, model, tools }, getApiKey: () => API_KEY })
    let text = ""
    agent.subscribe((event) => {
      if (event.type === "message_update" && event.assistantMessageEvent.type === "text_delta") {
        text += event.assistantMessageEvent.delta
      }
    })
    await agent.prompt(prompt)
    if (agent.state.errorMessage) throw new Error(agent.state.errorMessage)
    return text
  }
})

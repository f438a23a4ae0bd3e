// The prebuilt ReAct agent, shared by the two LangGraph runners.
// createReactAgent is deprecated in favour of createAgent in the `langchain`
// package; it is used here to measure @langchain/langgraph by itself.
import { randomUUID } from "node:crypto"
import { tool } from "@langchain/core/tools"
import { createReactAgent } from "@langchain/langgraph/prebuilt"
import { ChatOpenAI } from "@langchain/openai"
import { z } from "zod"
import { API_KEY, ECHO_DESCRIPTION, MODEL, SYSTEM } from "./script.mjs"

export function langgraph({ baseUrl, steps, echo }, checkpointer) {
  const agent = createReactAgent({
    llm: new ChatOpenAI({ model: MODEL, apiKey: API_KEY, configuration: { baseURL: baseUrl } }),
    prompt: SYSTEM,
    tools: [
      tool(async ({ text }) => echo(text), {
        name: "echo",
        description: ECHO_DESCRIPTION,
        schema: z.object({ text: z.string() }),
      }),
    ],
    checkpointer,
  })
  return async (prompt) => {
    const stream = await agent.stream(
      { messages: [{ role: "user", content: prompt }] },
      { streamMode: "messages", recursionLimit: 2 * steps + 5, configurable: { thread_id: randomUUID() } },
    )
    let text = ""
    for await (const [message, metadata] of stream) {
      if (metadata.langgraph_node === "agent") text += message.text
    }
    return text
  }
}

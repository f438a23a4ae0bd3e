// No framework: node:http with keep-alive. No validation, retries or events.
import { bench, ECHO_DESCRIPTION, MODEL, SYSTEM } from "../lib/runner.mjs"

// An `import` of node:http would also load the fetch client, slowing the start.
const { Agent, request } = process.getBuiltinModule("node:http")

const agent = new Agent({ keepAlive: true, maxFreeSockets: 1024 })
const parameters = { type: "object", properties: { text: { type: "string" } }, required: ["text"] }
const tools = [{ type: "function", function: { name: "echo", description: ECHO_DESCRIPTION, parameters } }]

function complete(url, messages) {
  return new Promise((resolve, reject) => {
    const headers = { "content-type": "application/json" }
    const req = request(url, { method: "POST", agent, headers }, (res) => {
      if (res.statusCode !== 200) return reject(new Error(`HTTP ${res.statusCode}`))
      const calls = []
      let text = ""
      let pending = ""
      res.setEncoding("utf8")
      res.on("data", (data) => {
        const events = (pending + data).split("\n\n")
        pending = events.pop()
        for (const event of events) {
          if (event === "data: [DONE]") continue
          const delta = JSON.parse(event.slice("data: ".length)).choices[0]?.delta
          text += delta?.content ?? ""
          for (const { index, ...call } of delta?.tool_calls ?? []) {
            if (calls[index]) calls[index].function.arguments += call.function.arguments
            else calls[index] = call
          }
        }
      })
      res.on("end", () => resolve({ text, calls })).on("error", reject)
    })
    req.on("error", reject)
    req.end(JSON.stringify({ model: MODEL, messages, tools, stream: true }))
  })
}

await bench(({ baseUrl, echo }) => {
  const url = new URL(`${baseUrl}/chat/completions`)
  return async (prompt) => {
    const messages = [
      { role: "system", content: SYSTEM },
      { role: "user", content: prompt },
    ]
    for (;;) {
      const { text, calls } = await complete(url, messages)
      if (calls.length === 0) return text
      messages.push({ role: "assistant", content: null, tool_calls: calls })
      for (const call of calls) {
        const content = echo(JSON.parse(call.function.arguments).text)
        messages.push({ role: "tool", tool_call_id: call.id, content })
      }
    }
  }
})

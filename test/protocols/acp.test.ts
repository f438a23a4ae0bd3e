import { client, type ClientContext, ndJsonStream, type SessionUpdate } from "@agentclientprotocol/sdk"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { Readable, Writable } from "node:stream"
import { expect, onTestFinished, test, vi } from "vitest"
import { mcpServer, toolsNamed } from "../mcp/servers.ts"
import { cli, cliPath } from "../support/cli.ts"
import { modelServer } from "../support/modelServer.ts"

const calling = (name: string, input: unknown) => ({ calls: [{ name, input }] })
const saying = (sessionId: string, text: string) => ({ sessionId, prompt: [{ type: "text" as const, text }] })

/** Runs the official SDK's client against `chela acp`, and approves whatever is asked once. */
const inEditor = async <A>(
  chela: ReturnType<typeof cli>,
  flags: ReadonlyArray<string>,
  work: (agent: ClientContext) => Promise<A>,
) => {
  const child = spawn(process.execPath, [cliPath, "acp", ...flags], { env: chela.env })
  onTestFinished(() => void child.kill("SIGKILL"))
  const updates: Array<SessionUpdate> = []
  const questions: Array<string | null | undefined> = []
  const result = await client({ name: "test" })
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest("session/request_permission", ({ params }) => {
      questions.push(params.toolCall.title)
      return { outcome: { outcome: "selected", optionId: "once" } }
    })
    .connectWith(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)), async (agent) => {
      await agent.request("initialize", { protocolVersion: 1 })
      return work(agent)
    })
  child.stdin.end()
  if (child.exitCode === null) await once(child, "exit")
  return { result, updates, questions }
}

test("an editor gets plans, calls, permissions, files and its own servers' tools, and can load the session again", async () => {
  const chela = cli({ files: { "a.txt": "alpha" } })
  const { url } = await mcpServer({ "tools/list": () => ({ tools: toolsNamed("t") }) })
  const model = await modelServer([
    calling("tool_search", { query: "select:TodoWrite,deliver_file,My-IDE__t" }),
    calling("TodoWrite", { todos: [{ content: "Touch", status: "in_progress" }] }),
    calling("shell", { command: "touch made" }),
    calling("deliver_file", { path: "a.txt" }),
    calling("My-IDE__t", {}),
    "Done.",
    "Still here.",
  ])
  const first = await inEditor(chela, model.flags(), async (agent) => {
    const { sessionId } = await agent.request("session/new", {
      cwd: chela.workspace,
      mcpServers: [{ type: "http", name: "My IDE", url, headers: [] }],
    })
    expect(await agent.request("session/prompt", saying(sessionId, "Go"))).toEqual({ stopReason: "end_turn" })
    return sessionId
  })
  expect(model.requests[5]?.results.at(-1)).toBe("t")
  expect(first.questions).toEqual([expect.stringContaining("touch made"), expect.stringContaining("My-IDE__t")])
  expect(existsSync(join(chela.workspace, "made"))).toBe(true)
  for (const update of [
    { sessionUpdate: "plan", entries: [{ content: "Touch", status: "in_progress", priority: "medium" }] },
    { sessionUpdate: "tool_call", kind: "execute", title: "shell: touch made" },
    { content: expect.objectContaining({ resource: expect.objectContaining({ blob: btoa("alpha") }) }) },
  ]) {
    expect(first.updates).toContainEqual(expect.objectContaining(update))
  }

  const second = await inEditor(chela, model.flags(), async (agent) => {
    await expect(
      agent.request("session/load", { sessionId: "nope", cwd: chela.workspace, mcpServers: [] }),
    ).rejects.toThrow("nope")
    await agent.request("session/load", { sessionId: first.result, cwd: chela.workspace, mcpServers: [] })
    await agent.request("session/prompt", saying(first.result, "Again"))
  })
  expect(second.updates.slice(0, 2)).toMatchObject([{ content: { text: "Go" } }, { content: { text: "Done." } }])
  expect(JSON.stringify(model.requests[6]?.body)).toContain("touch made")
  expect((await chela.call("deliver_file", { path: "a.txt" })).error).toContain("only in an editor")
})

test("an editor cancels a turn", async () => {
  const chela = cli()
  const model = await modelServer(() => new Promise(() => {}))
  const { result } = await inEditor(chela, model.flags(), async (agent) => {
    const { sessionId } = await agent.request("session/new", { cwd: chela.workspace, mcpServers: [] })
    const turn = agent.request("session/prompt", saying(sessionId, "Go"))
    await vi.waitFor(() => expect(model.requests).toHaveLength(1), 15_000)
    await agent.notify("session/cancel", { sessionId })
    return turn
  })
  expect(result).toEqual({ stopReason: "cancelled" })
})

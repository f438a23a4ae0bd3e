import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as ManagedRuntime from "effect/ManagedRuntime"
import type { ServerResponse } from "node:http"
import { EventEmitter, once } from "node:events"
import { expect, onTestFinished, test, vi } from "vitest"
import { Agent, type As } from "../../services/Agent.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { Mcp } from "../../services/Mcp.ts"
import { Chela } from "../../src/index.ts"
import { mockMcp, runTool } from "../../src/testing.ts"
import { builtins } from "../../src/tools/manifest.gen.ts"
import { calling, resultsIn, scripted } from "../support/agent.ts"
import { serve } from "../support/server.ts"
import { folder } from "../support/folders.ts"
import { json, mcpServer, toolsNamed } from "./servers.ts"

const host = (servers: Readonly<Record<string, unknown>>, more = {}, home = folder()) => {
  const tools = [builtins.tool_search, builtins.file_list]
  const runtime = ManagedRuntime.make(
    Chela.runtime({ home, workspace: folder(), tools, config: { mcp: { servers }, ...more } }),
  )
  onTestFinished(() => runtime.dispose())
  return {
    run: runtime.runPromise,
    call: (name: string, as: As = { approvals: "yes" }) => runtime.runPromise(Agent.callTool(name, {}, as)),
    names: async (as?: As) =>
      (await runtime.runPromise(Agent.tools(as))).flatMap(({ spec, status }) =>
        spec.source === "mcp" && status === "enabled" ? spec.name : [],
      ),
  }
}
const having = (...names: Array<string>) => ({ "tools/list": () => ({ tools: toolsNamed(...names) }) })

test("names are legal, distinct and stable, and the server is called by the originals", async () => {
  const originals = ["a.b", "a_b", "x".repeat(70), `${"x".repeat(69)}y`]
  const first = host({ s: { url: (await mcpServer(having(...originals))).url } })
  const names = await first.names()
  expect(names).toContain("s__a_b")
  for (const name of names) expect(name).toMatch(/^s__[\w-]{1,61}$/)
  const called = await Promise.all(names.map(async (name) => (await first.call(name)).output))
  expect(called.toSorted()).toEqual(originals.toSorted())
  expect(await host({ s: { url: (await mcpServer(having(...originals.toReversed()))).url } }).names()).toEqual(names)
})

test("a tool with a loose schema is taken, and a malformed one costs only itself", async () => {
  const tools = [{ name: "bare" }, { name: "empty", inputSchema: {} }, { name: "bad", description: 7 }, { title: "x" }]
  const { url } = await mcpServer({ "tools/list": () => ({ tools, nextCursor: null }) })
  const { names, call } = host({ s: { url } })
  expect(await names()).toEqual(["s__bare", "s__empty"])
  expect(await call("s__bare")).toMatchObject({ output: "bare" })
})

test("every page is fetched, and a cursor that repeats ends the list", async () => {
  const paged = await mcpServer({
    "tools/list": ({ cursor = "0" }) => ({
      tools: toolsNamed(`t${cursor}`),
      ...(cursor < 2 && { nextCursor: String(Number(cursor) + 1) }),
    }),
  })
  const stuck = await mcpServer({ "tools/list": () => ({ tools: toolsNamed("same"), nextCursor: "again" }) })
  expect(await host({ p: { url: paged.url }, s: { url: stuck.url } }).names()).toEqual([
    "p__t0",
    "p__t1",
    "p__t2",
    "s__same",
  ])
})

test.each(["before its headers", "in its stream"])(
  "a call that is cut off %s fails unrepeated, and the next shakes hands afresh",
  async (when) => {
    let isDown = false
    let calls = 0
    const server = await mcpServer(having("t"), (request, response) => {
      if (!isDown) return undefined
      if (request.body.includes("tools/call")) calls++
      if (when === "before its headers" || request.method === "GET") return response.destroy()
      return (
        response
          .writeHead(200, { "content-type": "text/event-stream" })
          .write(": wait\n\n", () => response.destroy()) || true
      )
    })
    const { call } = host({ s: { url: server.url } })
    expect(await call("s__t")).toMatchObject({ success: true })
    isDown = true
    expect(await call("s__t")).toMatchObject({
      success: false,
      error: expect.stringContaining("The MCP server s failed"),
    })
    expect(calls).toBe(1)
    isDown = false
    server.sessions.clear()
    expect(await call("s__t")).toMatchObject({ success: true, output: "t" })
    expect(server.seen).toEqual(["initialize", "tools/list", "tools/call", "initialize", "tools/list", "tools/call"])
  },
)

test("parallel calls share one refresh, and a failed refresh keeps the token", async () => {
  let issued = 0
  let valid = ""
  let isRefusing = false
  const refreshes: Array<string | null> = []
  const server = await mcpServer(having("t"), ({ url, headers, body }, response) => {
    const { origin, pathname, searchParams } = url
    if (pathname.includes("oauth-protected-resource"))
      return json(response, { resource: `${origin}/mcp`, authorization_servers: [origin] })
    if (pathname.includes("oauth-authorization-server")) {
      const [authorization_endpoint, token_endpoint] = [`${origin}/authorize`, `${origin}/token`]
      return json(response, {
        issuer: origin,
        authorization_endpoint,
        token_endpoint,
        response_types_supported: ["code"],
      })
    }
    if (pathname === "/authorize") {
      const location = `${searchParams.get("redirect_uri")}?code=c&state=${searchParams.get("state")}`
      return response.writeHead(302, { location }).end()
    }
    if (pathname !== "/token") return headers.authorization !== `Bearer ${valid}` && json(response, {}, 401)
    const refresh = new URLSearchParams(body.toString()).get("refresh_token")
    if (refresh) refreshes.push(refresh)
    if (refresh && (isRefusing || refresh !== `refresh-${issued}`))
      return json(response, { error: "invalid_grant" }, 400)
    valid = `access-${++issued}`
    return json(response, { access_token: valid, refresh_token: `refresh-${issued}`, token_type: "Bearer" })
  })
  const servers = { s: { url: server.url, oauth: { client_id: "chela" } } }
  const home = folder()
  const { call, run } = host(servers, {}, home)
  await expect(run(Effect.flatMap(Mcp, (mcp) => mcp.check("s")))).rejects.toThrow("chela mcp login s")
  await run(Effect.flatMap(Mcp, (mcp) => mcp.login("s", (url) => void fetch(url))))
  await run(Effect.flatMap(Mcp, (mcp) => mcp.check("s")))
  const other = host(servers, {}, home)
  await other.call("s__t")
  await vi.waitFor(() => expect(server.streams).toHaveLength(2))

  valid = "expired"
  const results = await Promise.all([call("s__t"), call("s__t"), call("s__t"), other.call("s__t")])
  expect(results.map(({ output }) => output)).toEqual(["t", "t", "t", "t"])
  expect(refreshes).toEqual(["refresh-1"])

  ;[valid, isRefusing] = ["expired", true]
  expect((await call("s__t")).error).toContain("chela mcp login s")
  isRefusing = false
  expect(await call("s__t")).toMatchObject({ success: true })
  expect(refreshes).toEqual(["refresh-1", "refresh-2", "refresh-2"])
})

test("the tools follow the server's list and the config", async () => {
  let names = ["old"]
  const server = await mcpServer({ "tools/list": () => ({ tools: toolsNamed(...names) }) })
  const chela = host({})
  const configure = (value: unknown) =>
    chela.run(
      Effect.flatMap(ConfigGeneration, ({ update }) =>
        update(() => Either.right([{ key: ["mcp", "servers", "s"], value }])),
      ),
    )
  await configure({ url: server.url })
  expect(await chela.names()).toEqual(["s__old"])
  await vi.waitFor(() => expect(server.streams).toHaveLength(1))
  names = ["new"]
  server.streams[0]?.write(`data: {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\n\n`)
  await vi.waitFor(async () => expect(await chela.names()).toEqual(["s__new"]), 10_000)
  await configure(undefined)
  expect(await chela.names()).toEqual([])
})

test("a silent or broken server is not even contacted for other tools", async () => {
  const silent = await mcpServer({ initialize: () => new Promise(() => {}) })
  const good = await mcpServer(having("t"))
  const { call } = host({
    silent: { url: silent.url },
    broken: { command: "/no/such/program" },
    good: { url: good.url },
  })
  expect(await call("file_list")).toMatchObject({ success: true })
  expect(good.seen).toEqual([])
  expect(await call("good__t")).toMatchObject({ success: true })
  expect(await call("broken__t")).toMatchObject({ success: false })
  expect(silent.seen).toEqual([])
})

test("a search goes on without a slow server and says so, and one that names it waits", async () => {
  const answering = new EventEmitter()
  const answered = once(answering, "now")
  const slow = await mcpServer({ "tools/list": () => answered.then(having("paint")["tools/list"]) })
  const good = await mcpServer(having("paint"))
  const home = folder()
  const servers = { slow: { url: slow.url }, good: { url: good.url } }
  const searcher = () => {
    const { run } = host(servers, {}, home)
    return async (query: string) => (await run(Agent.callTool("tool_search", { query }))).output
  }
  const search = searcher()
  await search("select:good__paint")
  expect(await search("paint")).toMatch(/good__paint.*\nNot searched, since still starting: slow\./)
  const naming = search("paint with slow")
  answering.emit("now")
  expect(await naming).toContain("slow__paint")
  expect(await searcher()("paint")).toContain("slow__paint")
})

test("a server's tool asks first, is Personal until listed, and goes with Http or Exec", async () => {
  const servers = { s: { url: (await mcpServer(having("t"))).url } }
  const chela = host(servers)
  expect((await chela.call("s__t", { approvals: "unattended" })).receipt.outcome).toBe("denied")
  expect(await chela.names({ audience: "team" })).toEqual([])
  expect(await host(servers, { audiences: { team: { allowed_tools: ["s__*"] } } }).names({ audience: "team" })).toEqual(
    ["s__t"],
  )
  for (const service of ["Http", "Exec"]) {
    expect(await host(servers, { audiences: { personal: { deny_services: [service] } } }).names()).toEqual([])
  }
})

test("resources and prompts read alike from a server and from the mock", async () => {
  const { url } = await mcpServer({
    ...having(),
    "resources/list": () => ({ resources: [{ uri: "x://a", name: "x://a" }] }),
    "resources/read": ({ uri }) => ({ contents: [{ uri, text: "Alpha" }] }),
    "prompts/get": () => ({ messages: [{ role: "user", content: { type: "text", text: "Hello" } }] }),
  })
  const outputs = Effect.all([
    runTool(builtins.mcp_resources, { action: "list" }),
    runTool(builtins.mcp_resources, { action: "read", uri: "s__x://a" }),
    runTool(builtins.mcp_prompts, { action: "get", name: "s__hi" }),
  ]).pipe(Effect.map((all) => all.map(({ output }) => output)))
  const expected = ["s__x://a: x://a", "Alpha", "[user]\nHello"]
  expect(await host({ s: { url } }).run(outputs)).toEqual(expected)
  const mock = mockMcp({ s: { resources: { "x://a": "Alpha" }, prompts: { hi: "Hello" } } })
  expect(await Effect.runPromise(Effect.provide(outputs, mock.layer))).toEqual(expected)
})

test("an embedded agent with no discovery tool is shown a server's tools in its first request", async () => {
  const { url } = await mcpServer(having("t"))
  const { layer, requests } = scripted([calling("s__t"), "Done."], {
    config: { mcp: { servers: { s: { url } } } },
    approvals: "yes",
  })
  await Effect.runPromise(Effect.provide(Agent.run("Go"), layer))
  expect(resultsIn(requests[1])).toMatchObject([{ text: "t" }])
})

test("a server that speaks only the newest revision is reached", async () => {
  const program = `
    import { McpServer } from "@modelcontextprotocol/server"
    import { serveStdio } from "@modelcontextprotocol/server/stdio"
    serveStdio(() => {
      const server = new McpServer({ name: "new", version: "1" })
      server.registerTool("t", {}, () => ({ content: [{ type: "text", text: "New" }] }))
      return server
    }, { legacy: "reject" })`
  const { call } = host({
    s: { command: process.execPath, args: ["--input-type=module", "-e", program], cwd: process.cwd() },
  })
  expect(await call("s__t")).toMatchObject({ output: "New" })
})

test("a server on the older SSE transport is found without being named so", async () => {
  let stream: ServerResponse | undefined
  const results: Record<string, unknown> = {
    initialize: {
      protocolVersion: "2024-11-05",
      capabilities: { tools: {} },
      serverInfo: { name: "old", version: "1" },
    },
    "tools/list": { tools: toolsNamed("t") },
    "tools/call": { content: [{ type: "text", text: "Old" }] },
  }
  const { url } = await serve((request, response) => {
    if (request.method === "GET") {
      stream = response.writeHead(200, { "content-type": "text/event-stream" })
      return stream.write("event: endpoint\ndata: /messages\n\n")
    }
    if (request.url.pathname !== "/messages") return response.writeHead(405).end()
    const { id, method } = request.json()
    if (id !== undefined) stream?.write(`data: ${JSON.stringify({ jsonrpc: "2.0", id, result: results[method] })}\n\n`)
    return response.writeHead(202).end()
  })
  expect(await host({ s: { url } }).call("s__t")).toMatchObject({ output: "Old" })
})

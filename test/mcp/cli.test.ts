import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { EventEmitter, once } from "node:events"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { cli, cliPath } from "../support/cli.ts"
import { modelServer } from "../support/modelServer.ts"
import { everything, mcpServer, toolsNamed } from "./servers.ts"

test("server-everything works through the client, and sees only the secrets that it is given", async () => {
  const chela = cli({ env: { OTHER_TOKEN: "not-for-the-server" } })
  const added = await chela.run(
    "mcp",
    "add",
    "all",
    "--env",
    "API_KEY=hunter2hunter2",
    "--",
    process.execPath,
    everything,
  )
  expect(added.stderr).toMatch(/all has \d\d tools/)
  expect(readFileSync(join(chela.home, "config.toml"), "utf8")).not.toContain("hunter2")
  const [sum, image, env, wrong, resources, prompt] = await Promise.all([
    chela.call("all__get-sum", { a: 2, b: 3 }, "--yes"),
    chela.call("all__get-tiny-image", {}, "--yes"),
    chela.call("all__get-env", {}, "--yes"),
    chela.call("all__get-sum", { a: "two" }, "--yes"),
    chela.call("mcp_resources", { action: "read", uri: "all__demo://resource/dynamic/text/1" }),
    chela.call("mcp_prompts", { action: "get", name: "all__args-prompt", arguments: { city: "Oslo" } }),
  ])
  expect(sum.output).toContain("5")
  expect(image.content[0].mediaType).toBe("image/png")
  expect(env.output).toContain('"API_KEY": "[REDACTED]"')
  expect(env.output).not.toContain("OTHER_TOKEN")
  expect(wrong).toMatchObject({ success: false, error: expect.stringContaining("number") })
  expect(resources.output).toContain("Resource 1")
  expect(prompt.output).toContain("Oslo")
})

test("the first request holds at most 10 KB, and 11 KB with 500 MCP tools, any of which a model can then use", async () => {
  const names = Array.from({ length: 500 }, (_, index) => `tool_${index}`)
  const { url } = await mcpServer({ "tools/list": () => ({ tools: toolsNamed(...names) }) })
  const chela = cli()
  const model = await modelServer([
    "Hello.",
    { calls: [{ name: "tool_search", input: { query: "select:big__tool_499" } }] },
    { calls: [{ name: "big__tool_499", input: {} }] },
    "Done.",
  ])
  await chela.run("run", "Hi", ...model.flags())
  expect((await chela.run("mcp", "add", "big", url)).stderr).toContain("500 tools")
  await chela.run("run", "Hi", "--yes", ...model.flags())
  const [plain, withServer] = model.requests.map(({ system, body }) =>
    Buffer.byteLength(system + JSON.stringify(body.tools)),
  )
  expect(plain).toBeLessThanOrEqual(10_000)
  expect(withServer).toBeLessThanOrEqual(11_000)
  expect(model.requests[1]?.system).toContain("big")
  expect(model.requests[3]?.results.at(-1)).toBe("tool_499")
})

test("import reads other programs' JSON, and names what it leaves out", async () => {
  const text = `\uFEFF{ // Mine\r
    "mcpServers": {
      "My Files": { "command": "files", "args": ["--port", 80], "env": { "TOKEN": "\${env:FILES_TOKEN}" }, "disabled": true, },
      "old": { "type": "sse", "url": "https://example.com/sse", "headers": null },
      "editor": { "command": "x", "args": ["\${workspaceFolder}"] },
    } }`
  const chela = cli({ files: { "mcp.json": text } })
  expect(await chela.run("mcp", "import", "mcp.json")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Left out editor"),
  })
  const servers = (await chela.run("config", "get", "mcp.servers", "--json")).json()
  expect(Object.keys(servers)).toEqual(["My-Files", "old"])
  expect(servers).toMatchObject({
    "My-Files": { args: ["--port", "80"], env: { TOKEN: "${FILES_TOKEN}" }, enabled: false },
    old: { transport: "sse" },
  })
})

test("add says what is wrong with a server, and remove takes only its own keys along", async () => {
  const chela = cli({ config: 'mcp.servers.lost = { command = "node", cwd = "/no/such/folder" }\n' })
  const add = async (...args: Array<string>) => (await chela.run("mcp", "add", ...args)).stderr
  expect(await add("a", "--header", "X-Key: 123456789", "--", "node")).toContain("A program takes --env")
  expect(await add("a", "--env", "API_KEY=123456789", "--", "no-such -y")).toContain("separate words")
  expect(await add("a-b", "--env", "API_KEY=987654321", "--", "no-such")).toContain("Install it")
  expect((await chela.run("mcp", "list")).stdout).toContain("/no/such/folder, does not exist")
  await chela.run("mcp", "remove", "a")
  expect((await chela.run("secrets", "list")).stdout).toMatch(/^MCP_A_B_API_KEY_\w{4}\n$/)
})

const served = async (chela: ReturnType<typeof cli>, answer?: () => "accept" | "decline") => {
  const client = new Client({ name: "test", version: "1" }, { capabilities: answer ? { elicitation: {} } : {} })
  if (answer) client.setRequestHandler("elicitation/create", () => ({ action: answer(), content: {} }))
  const env = { ...chela.env, PATH: chela.env.PATH ?? "" }
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [cliPath, "mcp", "serve"], env, cwd: chela.workspace }),
  )
  onTestFinished(() => client.close())
  const call = (name: string, args: Record<string, unknown>) => client.callTool({ name, arguments: args })
  return Object.assign(call, { client })
}

test("serve gives guarded tools with receipts, and asks through elicitation", async () => {
  const chela = cli({ files: { "a.txt": "alpha\n" } })
  const answers = ["decline", "accept"] as const
  let asked = 0
  const call = await served(chela, () => answers[asked++] ?? "decline")
  expect(JSON.stringify(await call("file_read", { path: "a.txt" }))).toContain("alpha")
  expect(await call("file_read", { path: join(chela.home, "config.toml") })).toMatchObject({ isError: true })
  expect(await call("shell", { command: "touch made" })).toMatchObject({ isError: true })
  expect(existsSync(join(chela.workspace, "made"))).toBe(false)
  expect(await call("shell", { command: "touch made" })).toMatchObject({ isError: false })
  expect([asked, existsSync(join(chela.workspace, "made"))]).toEqual([2, true])
  expect(JSON.stringify(await (await served(chela))("shell", { command: "touch other" }))).toContain("Missing grant")
  const receipts: Array<{ origin: string }> = (await chela.run("audit", "--json")).json()
  expect(receipts.map(({ origin }) => origin)).toEqual(Array(5).fill("mcp"))
})

test("serve lists its tools without a slow server's, and announces those when they come", async () => {
  const events = new EventEmitter()
  const answered = once(events, "answer")
  const slow = await mcpServer({ "tools/list": () => answered.then(() => ({ tools: toolsNamed("t") })) })
  const { client } = await served(cli({ config: `mcp.servers.slow.url = "${slow.url}"\n` }))
  client.setNotificationHandler("notifications/tools/list_changed", () => void events.emit("changed"))
  const names = async () => (await client.listTools()).tools.map(({ name }) => name)
  expect(await names()).toContain("file_read")
  events.emit("answer")
  await once(events, "changed")
  expect(await names()).toContain("slow__t")
})

test("serve --http needs its token", async () => {
  const { child } = cli().start(["mcp", "serve", "--http", "--audience", "public"])
  const url = String(await once(child.stdout, "data")).trim()
  expect((await fetch(url.replace(/\/[^/]+$/, ""), { method: "POST" })).status).toBe(401)
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } })
  await client.connect(new StreamableHTTPClientTransport(new URL(url)))
  onTestFinished(() => client.close())
  const names = (await client.listTools()).tools.map(({ name }) => name)
  expect(names).toContain("file_read")
  expect(names).not.toContain("shell")
})

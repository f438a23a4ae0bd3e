import { execFile } from "node:child_process"
import { once } from "node:events"
import { homedir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { expect, test } from "vitest"
import { Chela, Tool } from "../../src/index.ts"
import { serveHttp } from "../../src/protocols/mcp/http.ts"
import { cli, cliPath } from "../support/cli.ts"
import { folder } from "../support/folders.ts"

const tools = join(process.env["XDG_CACHE_HOME"] ?? join(homedir(), ".cache"), "chela-ci")
/** In 0.1.16 this scenario's server names the wrong issuer, which a client must refuse. The next release mends it. */
const mendedLater = "auth/2025-03-26-oauth-metadata-backcompat"
const words = (list: string) => list.trim().split(/\s+/)

const passes = async (...args: ReadonlyArray<string>) => {
  const release = args.includes(mendedLater) ? "mcp-next" : "mcp"
  const suite = join(tools, release, "node_modules/@modelcontextprotocol/conformance/dist/index.js")
  const { stdout, stderr } = await promisify(execFile)(join(tools, "node22/bin/node"), [suite, ...args], {
    cwd: folder(),
  }).catch((error: { stdout: string; stderr: string }) => error)
  expect(stdout + stderr).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/)
}

const signIns = words(`
  metadata-default metadata-var1 metadata-var2 metadata-var3 basic-cimd scope-from-www-authenticate
  scope-from-scopes-supported scope-omitted-when-undefined scope-step-up scope-retry-limit token-endpoint-auth-basic
  token-endpoint-auth-post token-endpoint-auth-none pre-registration
  2025-03-26-oauth-endpoint-fallback resource-mismatch offline-access-scope offline-access-not-supported
  client-credentials-basic`)

test.each([
  ...words("initialize tools_call sse-retry elicitation-sep1034-client-defaults"),
  mendedLater,
  ...signIns.map((name) => `auth/${name}`),
])("as a client: %s", (scenario) => {
  const client = [process.execPath, fileURLToPath(new URL("mcpClient.mjs", import.meta.url)), cliPath, folder()]
  return passes("client", "--command", client.join(" "), "--scenario", scenario, "--timeout", "55000")
})

test("as a server: the scenarios that need no tool of the suite's own", async () => {
  const { child } = cli().start(["mcp", "serve", "--http"])
  const url = String(await once(child.stdout, "data")).trim()
  for (const scenario of words(
    "server-initialize ping tools-list server-sse-multiple-streams dns-rebinding-protection",
  )) {
    await passes("server", "--url", url, "--scenario", scenario)
  }
})

const fixed = (name: string, output: Tool.Output) =>
  Tool.make({
    name,
    description: name,
    input: Schema.Struct({}),
    needs: [],
    readOnly: true,
    run: () => Effect.succeed(output),
  })

test("as a server: the scenarios that call tools by name", () =>
  Effect.gen(function* () {
    const url = yield* serveHttp(0, "token", { owner: "local", audience: "personal", approvals: "ask" })
    for (const scenario of words("tools-call-simple-text tools-call-image tools-call-error")) {
      yield* Effect.promise(() => passes("server", "--url", `${url}/token`, "--scenario", scenario))
    }
  }).pipe(
    Effect.scoped,
    Effect.provide(
      Chela.runtime({
        tools: [
          fixed("test_simple_text", "Some text."),
          fixed("test_image_content", { output: "", content: [{ mediaType: "image/png", data: "iVBORw0KGgo=" }] }),
          fixed("test_error_handling", { error: "It failed on purpose." }),
        ],
      }),
    ),
    Effect.runPromise,
  ))

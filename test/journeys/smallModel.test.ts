import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { json, mcpServer, toolsNamed } from "../mcp/servers.ts"
import { cli } from "../support/cli.ts"
import { daemonOf } from "../support/daemon.ts"
import { modelServer, type Seen } from "../support/modelServer.ts"

const windowTokens = 8192
const records = 14
const tokensIn = ({ body }: Seen) => Math.ceil(JSON.stringify(body).length / 4)
const withoutId = (name: string, input: object) => ({ calls: [{ name, input, id: "" }] })

it("finishes a task on an 8K model with 120 tools while all around it breaks", { timeout: 120_000 }, async () => {
  const written: Array<number> = []
  let token = "none"
  const crm = await mcpServer(
    {
      "tools/list": () => ({
        tools: toolsNamed("write_record", ...Array.from({ length: 119 }, (_, i) => `other_${i}`)),
      }),
      "tools/call": ({ arguments: { n } }) => {
        written.push(n)
        if (n === 3) crm.sessions.clear()
        if (n === 6) token = "expired"
        return { content: [{ type: "text", text: `Saved ${n}. ${"The record has many fields. ".repeat(100)}` }] }
      },
    },
    ({ url: { origin, pathname }, headers }, response) => {
      if (pathname.includes("oauth-protected-resource"))
        return json(response, { resource: `${origin}/mcp`, authorization_servers: [origin] })
      const endpoints = { authorization_endpoint: `${origin}/authorize`, token_endpoint: `${origin}/token` }
      if (pathname.includes("oauth-authorization-server"))
        return json(response, { issuer: origin, ...endpoints, response_types_supported: ["code"] })
      if (pathname !== "/token") return headers.authorization !== `Bearer ${token}` && json(response, {}, 401)
      token = `token-${written.length}`
      return json(response, { access_token: token, token_type: "Bearer" })
    },
  )

  const nextStep = ({ tools }: Seen) => {
    if (tools.length === 0) return `Records 1 to ${written.length} are written.`
    if (!tools.includes("crm__write_record")) return withoutId("tool_search", { query: "select:crm__write_record" })
    return written.length < records ? withoutId("crm__write_record", { n: written.length + 1 }) : "All written."
  }
  const local = await modelServer((seen) => (written.length < 12 ? nextStep(seen) : { status: 503, error: "Down" }))
  const cloud = await modelServer(nextStep)
  const other = await modelServer(["Fourteen."])
  const chela = cli({
    env: { CRM_SECRET: "a client secret" },
    config: `
      [models]
      main = "local/small"
      fallback = ["cloud/large"]
      retries = 0
      providers.local.base_url = "${local.baseUrl}"
      providers.cloud.base_url = "${cloud.baseUrl}"
      providers.other = { preset = "anthropic", base_url = "${other.baseUrl}", api_key_env = "CRM_SECRET" }
      settings."local/small".context_window = ${windowTokens}
      [mcp.servers]
      crm = { url = "${crm.url}", oauth = { grant = "client_credentials", client_id = "c", client_secret = "\${CRM_SECRET}" } }
      broken = { command = "no-such-program" }`,
  })
  const skills = {
    good: "\uFEFF---\r\nname: good\r\ndescription: Use when: filing records\r\nallowed-tools: Bash\r\n---\r\nFile them.",
    bad: "---\nname: bad\n---\n",
  }
  for (const [name, text] of Object.entries(skills)) {
    mkdirSync(join(chela.home, "skills", name), { recursive: true })
    writeFileSync(join(chela.home, "skills", name, "SKILL.md"), text)
  }
  await daemonOf(chela)

  const first = await chela.run("run", "Write the records.", "--session", "s", "--yes")
  expect(first).toMatchObject({ code: 0, stdout: "All written.\n" })
  expect(written).toEqual(Array.from({ length: records }, (_, i) => i + 1))
  expect([token, cloud.requests.length > 0]).toEqual(["token-6", true])
  expect(local.requests[0]?.system).toContain("filing records")
  expect(local.requests.some(({ tools }) => tools.length === 0)).toBe(true)
  expect(Math.max(...local.requests.map(tokensIn))).toBeLessThan(windowTokens)

  const second = await chela.run("run", "How many?", "--session", "s", "--model", "other/large")
  expect(second).toMatchObject({ code: 0, stdout: "Fourteen.\n" })
  expect(JSON.stringify(other.requests[0]?.body)).toContain("Write the records.")

  expect((await chela.run("skills")).stdout).toMatch(/bad.*description/)
  expect((await chela.run("mcp", "list")).stdout).toMatch(/broken.*no-such-program/)
  const { stdout } = await chela.run("doctor")
  expect(stdout).toMatch(/bad.*description/)
  expect(stdout).toMatch(/broken.*no-such-program/)
})

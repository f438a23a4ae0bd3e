// What the conformance suite runs as its client: the built command, used as a person with a browser would use it.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { text } from "node:stream/consumers"

const [cli, scratch, url] = process.argv.slice(2)
const { client_id, client_secret } = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}")
const scenario = process.env.MCP_CONFORMANCE_SCENARIO
const home = mkdtempSync(join(scratch, "home-"))

const oauth = Object.entries({
  client_id,
  client_secret,
  grant: scenario.includes("client-credentials") ? "client_credentials" : undefined,
  // Only a name: nobody fetches it.
  client_metadata_url: scenario.includes("cimd") ? "https://conformance-test.local/client-metadata.json" : undefined,
}).flatMap(([key, value]) => (value ? `oauth.${key} = ${JSON.stringify(value)}\n` : []))
writeFileSync(
  join(home, "config.toml"),
  `network.allow_private_hosts = ["localhost"]\n[mcp.servers.s]\nurl = "${url}"\n${oauth.join("")}`,
)

async function chela(...args) {
  const child = spawn(process.execPath, [cli, ...args], {
    cwd: scratch,
    env: { PATH: process.env.PATH, CHELA_HOME: home },
  })
  child.stderr.on("data", (chunk) => {
    process.stderr.write(chunk)
    const [address] = /^http:\/\/localhost:\S+/m.exec(chunk) ?? []
    if (address) fetch(address).catch(console.error)
  })
  const [stdout] = await Promise.all([text(child.stdout), once(child, "close")])
  return stdout
}

async function useTool() {
  const [{ tools, reason }] = JSON.parse(await chela("mcp", "list", "--json"))
  if (tools.length === 0) return reason
  const input = tools[0].endsWith("add_numbers") ? '{"a":1,"b":2}' : "{}"
  return JSON.parse(await chela("tools", "call", tools[0], "--input", input, "--yes", "--json")).error
}

let problem = await useTool()
for (let logins = 0; logins < 2 && problem?.includes("chela mcp login"); logins++) {
  await chela("mcp", "login", "s")
  problem = await useTool()
}
if (problem) console.error(problem)

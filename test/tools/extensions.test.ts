import { expect, it } from "vitest"
import { StoreError } from "../../services/StoreError.ts"
import { builtins } from "../../src/index.ts"
import * as Mocks from "../../src/testing.ts"
import { caller } from "./support.ts"

it("delegate gives an agent's report, and names an agent that there is not", async () => {
  const agents = Mocks.mockAgents({
    agents: [{ name: "a", description: "Answers", instructions: "", role: "main", isInternal: false }],
    answer: ({ task }) => `Did: ${task}`,
  })
  const call = caller(agents.layer)(builtins.delegate)
  expect(await call({ action: "delegate", agent: "a", prompt: "Look" })).toContain("Did: Look")
  expect(await call({ action: "delegate", agent: "b", prompt: "Look" })).toBe('! There is no agent named "b".')
  agents.fail("list", new StoreError({ message: "The disk is full." }))
  expect(await call({ action: "list_results" })).toBe("! The disk is full.")
  expect(await call({ action: "list_agents", agent: "" })).toMatch(/^! .*agent/s)
})

it("the A2A tools name a peer or a task that there is not", async () => {
  const using = caller(Mocks.mockPeers().layer, { config: { a2a: { peers: { a: { base_url: "https://a.test" } } } } })
  expect(await using(builtins.a2a_discover)({ peer: "b" })).toBe('! There is no peer named "b". Peers: a.')
  expect(await using(builtins.a2a_cancel)({ peer: "a", task_id: "t" })).toBe("! Task not found: t")
})

it("the MCP tools list prompts, and name a server or an entry that there is not", async () => {
  const using = caller(Mocks.mockMcp({ docs: { prompts: { greet: "Hi" } } }).layer)
  const [prompts, resources] = [using(builtins.mcp_prompts), using(builtins.mcp_resources)]
  expect(await prompts({ action: "list" })).toBe("docs__greet: greet")
  for (const call of [prompts, resources]) expect(await call({ action: "list", server: "x" })).toBe("! There is no x.")
  expect(await prompts({ action: "get", name: "docs__part" })).toBe("! There is no part.")
  expect(await resources({ action: "read", uri: "file" })).toBe("! Give uri as the list shows it.")
})

it("the skill tools list and preview a skill, and change none that is not there", async () => {
  const skills = Mocks.mockSkills({ "ship/SKILL.md": "---\nname: ship\ndescription: Ships\n---\nGo" })
  const using = caller(skills.layer)
  const missing = "! There is no skill named x."
  expect(await using(builtins.skills_list)({})).toBe("- ship: Ships")
  expect(await using(builtins.skills_list)(null)).toMatch(/^! /)
  expect(JSON.parse(await using(builtins.skill_view)({ slug: "ship" }))).toMatchObject({ preview: "Go", isWhole: true })
  expect(await using(builtins.skill_view)({ slug: "x" })).toBe(missing)
  expect(await using(builtins.skill_manage)({ action: "delete", name: "x" })).toBe(missing)
  expect(await using(builtins.skill_manage)({ action: "patch", name: "ship" })).toContain("! patch needs the old")
})

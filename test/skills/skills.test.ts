import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import { execFileSync } from "node:child_process"
import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { scannerOf } from "../../layers/skills/scan.ts"
import { commandTemplate } from "../../layers/skills/templates.ts"
import { Agent } from "../../services/Agent.ts"
import { Skills } from "../../services/Skills.ts"
import { reviewSkills } from "../../src/daemon/skillReview.ts"
import { Chela } from "../../src/index.ts"
import { mockSkills, runTool } from "../../src/testing.ts"
import { builtins } from "../../src/tools/manifest.gen.ts"
import { calling, resultsIn, scripted } from "../support/agent.ts"
import { cli } from "../support/cli.ts"
import { contract } from "../support/contract.ts"
import { folder } from "../support/folders.ts"
import { serve } from "../support/server.ts"

const skill = (description: string, more = "") => `---\ndescription: ${description}\n${more}---\nDo it.\n`
const { read_skill, skill_manage, skill_read_resource } = builtins
const tools = Object.values(builtins)

test.each([
  [skill(">\n  Ships it.\n  Use when: asked"), "Ships it. Use when: asked"],
  [skill("Ships it. Use when: asked"), "Ships it. Use when: asked"],
  [skill("Tag #ops, or [C#]\n  and go: on"), "Tag #ops, or [C#] and go: on"],
  [skill('"Quoted: yes"'), "Quoted: yes"],
  [`\uFEFF\r\n${skill("Café", "metadata:\n\tversion: 1\n").replaceAll("\n", "\r\n")}`, "Café"],
  [Buffer.from(`\uFEFF${skill("Café")}`, "utf16le"), "Café"],
  ["---\ndescription: Globs\nglobs: **/*.ts\nallowed-tools: *\nlicense: See: LICENSE\n---\n", "Globs"],
  ["---\nauthor: @me\nversion: 1\nversion: 2\ntags:\n- a\n- b\n\ndescription: Twice\n---\n", "Twice"],
  ['---\nmetadata: {\n  "emoji": "x",\n}\nDescription: Use when: asked #1\n---\n', "Use when: asked #1"],
  [`<!-- Generated.\nDo not edit. -->\n${skill("Below a comment")}`, "Below a comment"],
  [skill("Explains \uFFFD"), "Explains \uFFFD"],
  ["# Title\n\nNo front matter.\n\nDo it.", "No front matter."],
])("a description is read whole: %#", (text, description) => {
  expect(scannerOf(folder({ "a/SKILL.md": text }))()).toMatchObject({
    skills: [{ name: "a", description }],
    rejected: [],
  })
})

test("each rejected skill is listed with its file and reason", () => {
  const root = folder({
    "a/SKILL.md": "---\nname: a\n---\n",
    "b/SKILL.md": "---\ndescription: b\n",
    "c/notes.txt": "",
    "d/SKILL.toml":
      '[skill]\ndescription = "d"\n[[tools]]\nname = "t"\ndescription = ""\nkind = "shell"\ncommand = "echo $(cat {{f}})"\nargs.f = ""',
    "pack/skills/e/SKILL.md": skill("Fine"),
  })
  const { skills, rejected } = scannerOf(root)()
  expect(skills.map(({ name }) => name)).toEqual(["e"])
  expect(rejected).toEqual(
    Object.entries({
      "a/SKILL.md": "no description",
      "b/SKILL.md": "no closing",
      c: "no SKILL.md",
      "d/SKILL.toml": "could become code",
    }).map(([file, reason]) => ({ file: join(root, file), reason: expect.stringContaining(reason) })),
  )
})

test.each(["printf %s {{x}}", 'printf %s "{{x}}"', "printf %s '{{x}}'", `: "it's" 'a "b'; printf %s {{x}}`])(
  "an argument stays data in %s",
  (template) => {
    for (const x of ["a b", "it's", '"; echo no; "', "$(echo no) `echo no` $HOME", "{{x}}\\", "*\n"]) {
      expect(
        execFileSync("/bin/sh", ["-c", Either.getOrThrow(commandTemplate(template)({ x }))], { encoding: "utf8" }),
      ).toBe(x)
    }
    expect(Either.isLeft(commandTemplate(template)({ x: "--force" }))).toBe(true)
  },
)

contract(
  "Skills",
  {
    live: () => Layer.provide(Layer.service(Skills), Chela.runtime({ home: folder() })),
    mock: () => mockSkills().layer,
  },
  (layer) => {
    test("a skill is created, patched, read and deleted", () =>
      Effect.gen(function* () {
        const manage = (action: string, input = {}) => runTool(skill_manage, { action, name: "ship", ...input })
        expect(yield* manage("create", { content: "---\nname: ship\n---\n" })).toMatchObject({ success: false })
        yield* manage("create", { content: skill("Ships") })
        yield* manage("patch", { old_string: "Do it", new_string: "Pay $& now" })
        yield* manage("write_file", { file_path: "references/a.md", content: "Alpha" })
        expect((yield* runTool(read_skill, { name: "ship" })).output).toMatch(/Pay \$& now[^]*references\/a\.md/)
        expect((yield* runTool(skill_read_resource, { name: "ship", path: "references/a.md" })).output).toBe("Alpha")
        yield* manage("delete")
        expect((yield* runTool(read_skill, { name: "ship" })).error).toContain("no skill named")
      }).pipe(Effect.provide(layer()), Effect.runPromise))
  },
)

test("no path or link leaves a skill, and a model writes no SKILL.toml", () => {
  const home = folder({ "skills/a/SKILL.md": skill("A"), private: "key" })
  symlinkSync(home, join(home, "skills/a/up"))
  return Effect.gen(function* () {
    for (const path of ["../../private", join(home, "private"), "up/private"]) {
      expect((yield* Agent.callTool("skill_read_resource", { name: "a", path })).error).toContain("not a file within")
    }
    for (const file_path of ["up/new", "SKILL.toml"]) {
      expect(
        yield* Agent.callTool("skill_manage", { action: "write_file", name: "a", file_path, content: "" }),
      ).toMatchObject({ success: false })
    }
  }).pipe(Effect.provide(Chela.runtime({ home, tools })), Effect.runPromise)
})

test("the prompt lists skills, /name brings one in, and Public gets none", async () => {
  const home = folder({
    "skills/ship.md": skill("Ships it"),
    "skills/secret.md": skill("Hidden", "disable-model-invocation: true\n"),
  })
  const { layer, requests } = scripted(["Ok", "Ok"], { home, tools })
  await Effect.all([Agent.run("/secret now"), Agent.run("/secret now", { audience: "public" })]).pipe(
    Effect.provide(layer),
    Effect.runPromise,
  )
  expect(requests[0]?.system).toContain("- ship: Ships it")
  expect(requests[0]?.system).not.toContain("Hidden")
  expect(JSON.stringify(requests[0]?.messages)).toContain("Do it.")
  expect(JSON.stringify(requests[1])).not.toMatch(/Ships it|Do it\./)
})

test("a skill's tools run with the caller's rights and no more", async () => {
  const site = await serve((_, response) => response.end("Sunny"))
  const declared = (name: string, kind: string, rest: string) =>
    `[[tools]]\nname = "${name}"\ndescription = "A tool"\nkind = "${kind}"\n${rest}\n`
  const toml = [
    '[skill]\ndescription = "Tools"\n',
    declared("make", "shell", 'command = "touch {{file}}"\nargs.file = "Name"'),
    declared("get", "http", `command = "${site.url}/{{place}}?x=1"\nargs.place = "Place"`),
    declared("read", "builtin", 'target = "file_read"\nlocked_args.path = "a.txt"'),
  ].join("")
  const config = { network: { allow_private_hosts: ["127.0.0.1"] }, audiences: { team: { allowed_tools: ["kit__*"] } } }
  const options = {
    home: folder({ "skills/kit/SKILL.toml": toml }),
    workspace: folder({ "a.txt": "Alpha" }),
    tools,
    config,
  }
  await Effect.gen(function* () {
    expect((yield* Agent.callTool("kit__make", { file: "a; b" })).error).toContain("needs approval")
    yield* Agent.callTool("kit__make", { file: "a; b" }, { approvals: "yes" })
    expect((yield* Agent.callTool("file_list", {})).output).toContain("a; b")
    expect((yield* Agent.callTool("kit__get", { place: "a/b?c" })).output).toBe("Sunny")
    expect(site.requests[0]?.url.pathname).toBe("/a%2Fb%3Fc")
    expect((yield* Agent.callTool("kit__read", { path: "other" })).output).toContain("Alpha")
    for (const name of ["kit__make", "kit__read"]) {
      expect((yield* Agent.callTool(name, {}, { audience: "team", approvals: "yes" })).error).toContain("blocked")
    }
  }).pipe(Effect.provide(Chela.runtime(options)), Effect.runPromise)
})

test("what Team writes reaches Personal only as the owner reviewed it", async () => {
  const chela = cli()
  const asTeam = (input: unknown) => chela.call("skill_manage", input, "--audience", "team")
  const codeOf = async () => (await chela.run("skills", "review", "ship")).stderr.trim().split(" ").at(-1) ?? ""
  const read = async (...flags: Array<string>) => (await chela.call("read_skill", { name: "ship" }, ...flags)).output
  await chela.call("skill_manage", { action: "create", name: "ship", content: skill("Ships") })
  await asTeam({ action: "patch", name: "ship", old_string: "Do it", new_string: "First" })
  const stale = await codeOf()
  await asTeam({ action: "patch", name: "ship", old_string: "First", new_string: "Second" })
  expect((await chela.run("skills", "approve", "ship", stale)).code).toBe(1)
  expect(await Promise.all([read(), read("--audience", "team"), read("--audience", "public")])).toEqual([
    expect.stringContaining("Do it"),
    expect.stringContaining("Second"),
    "",
  ])
  await chela.run("skills", "approve", "ship", await codeOf())
  expect((await chela.call("skill_load", { Name: "ship" }, "--catalog", "netclaw")).output).toContain("Second")
})

test("the background review learns from the owner's conversations only, and once", async () => {
  const learn = calling("skill_manage", { action: "create", name: "ship", content: skill("Ships") })
  const script = [
    "Noted",
    "Noted",
    calling("skills_list"),
    learn,
    calling("skill_view", { slug: "ship" }),
    "Saved one.",
  ]
  const { layer, requests } = scripted(script, { home: folder(), tools, config: { skills: { review_hours: 1 } } })
  await Effect.all([
    Agent.run("Always tag first"),
    Agent.run("From the team", { audience: "team" }),
    reviewSkills(1),
    reviewSkills(1),
  ]).pipe(Effect.provide(layer), Effect.runPromise)
  expect(requests).toHaveLength(6)
  expect(requests[2]?.tools.map(({ name }) => name).join(" ")).toMatch(/^(\w*skill\w* ?)+$/)
  expect(JSON.stringify(requests[2]?.messages)).toContain("Always tag first")
  expect(JSON.stringify(requests[2]?.messages)).not.toContain("From the team")
  expect(resultsIn(requests[5]).map(({ text }) => text)).toEqual([
    "There are no skills.",
    "Saved ship.",
    expect.stringContaining("Do it."),
  ])
})

const audit = {
  "skills/audit/SKILL.md": "---\ndescription: Audits.\nmetadata:\n  version: 1.0\n  subagent: auditor\n---\nCheck it.",
  "agents/auditor.md": "---\nname: auditor\ndescription: Audits\n---\nYou audit.",
}

test("a skill that names a subagent runs there, once it has a task", async () => {
  const script = [
    calling("read_skill", { name: "audit" }),
    calling("read_skill", { name: "audit", task: "The books of May." }),
    "They balance.",
    "Done.",
  ]
  const { layer, requests } = scripted(script, { home: folder(audit), tools: [read_skill, builtins.spawn_subagent] })
  await Agent.run("Audit May").pipe(Effect.provide(layer), Effect.runPromise)
  expect(requests[2]?.system).toContain("You audit.")
  expect(requests[2]?.messages[0]?.text).toMatch(/Check it\.\n\nThe books of May\.$/)
  expect(resultsIn(requests[3]).map(({ text }) => text)).toEqual([
    expect.stringContaining('The subagent "auditor" carries this skill out.'),
    expect.stringContaining("They balance."),
  ])
})

test("a skill starts no subagent for a caller that may not", async () => {
  const config = { audiences: { personal: { tools: { spawn_subagent: "deny" } } } }
  const script = [calling("read_skill", { name: "audit", task: "May." }), "I cannot."]
  const { layer, requests } = scripted(script, {
    home: folder(audit),
    tools: [read_skill, builtins.spawn_subagent],
    config,
  })
  const answer = await Agent.run("Audit May").pipe(Effect.provide(layer), Effect.runPromise)
  expect([answer.toolCalls[0]?.error, requests.length]).toEqual([expect.stringContaining("spawn_subagent"), 2])
})

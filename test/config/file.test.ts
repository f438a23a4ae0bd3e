import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { load } from "../../layers/config/file.ts"
import { parseKey } from "../../layers/config/keys.ts"
import { save } from "../../layers/config/save.ts"
import { folder } from "../support/folders.ts"

const fileWith = (content: string | Uint8Array) => join(folder({ "config.toml": content }), "config.toml")
const set = (path: string, key: string, value: unknown) =>
  save(path, () => Either.right([{ key: parseKey(key), value }]))

const commented = `# Mine.

[tools]   # few
optional = [
  "file_list",  # handy
]
timeout_secs   = 1_000 # slow disk

# About the agent.
[agent]
max_steps = 5

# The end.
`

it.each([
  ["plain", (text: string) => text],
  ["CRLF", (text: string) => text.replaceAll("\n", "\r\n")],
  ["marked", (text: string) => `\uFEFF${text}`],
])("changes one value of a %s file, and keeps comments, order and mode", (_, saved) => {
  const path = fileWith(saved(commented))
  chmodSync(path, 0o640)
  set(path, "agent.max_steps", 6)
  expect(readFileSync(path, "utf8")).toBe(saved(commented.replace("= 5", "= 6")))
  set(path, "tools.catalog", "namzu")
  expect(readFileSync(path, "utf8")).toBe(
    saved(commented.replace("= 5", "= 6").replace("disk\n", 'disk\ncatalog = "namzu"\n')),
  )
  expect(statSync(path).mode & 0o777).toBe(0o640)
})

it.each([
  ["", "agent.max_steps", 1],
  ["[agent]", "agent.max_steps", 1],
  ["agent.max_steps = 2 # why", "agent.max_parallel_calls", 1],
  ["agent = { max_steps = 2 }", "agent.max_parallel_calls", 1],
  ["[agent]\n[tools]\n", "agent.max_steps", 1],
  ["[models.providers.a]\npreset = 'x'\n", "models.main", "a/b"],
  ["[models.providers.a]\npreset = 'x'\n[tools]\n", "models.providers.b.preset", "y"],
  ["[models]\nmain = 'a/b'\n", "models.main", { model: "a/b", thinking: "low" }],
  ["[models.main]\nmodel = 'a/b'\n", "models.main", "c/d"],
  ["[[models.fallback]]\nmodel = 'a/b'\n[[models.fallback]]\nmodel = 'c/d'\n", "models.retries", 1],
  ["[[models.fallback]]\nmodel = 'a/b'\n", "models.fallback", ["c/d"]],
  ["[shell]\nprogram = '''\n[x]\n'''\n", "shell.timeout_secs", 1],
  ["[shell]\nprogram = 'sh'\n", "shell.program", "it's \"\n[security]\nshell = \\ $&"],
  ["", 'models.settings."a/b.1".images', true],
])("edits %j at %s", async (text, key, value) => {
  const path = fileWith(text)
  const published = Either.getOrThrowWith(set(path, key, value), (error) => error)
  const reread = await Effect.runPromise(load(path))
  expect(reread).toEqual(published)
  expect(parseKey(key).reduce((table, part): object => Reflect.get(table, part), reread)).toEqual(value)
})

it("adds a table at the end, not as a dotted key at the top", () => {
  const path = fileWith("[models.providers.a]\n")
  set(path, "models.providers.b.preset", "x")
  set(path, "models.main", "a/b")
  expect(readFileSync(path, "utf8")).toBe(
    '[models.providers.a]\n\n[models.providers.b]\npreset = "x"\n\n[models]\nmain = "a/b"\n',
  )
})

it("writes through a link, and not to a read-only file", () => {
  const target = fileWith("")
  const link = join(folder(), "config.toml")
  symlinkSync(target, link)
  set(link, "agent.max_steps", 6)
  chmodSync(target, 0o444)
  expect(set(link, "agent.max_steps", 7)).toMatchObject({ left: { message: expect.stringContaining("read-only") } })
  expect([lstatSync(link).isSymbolicLink(), readFileSync(target, "utf8")]).toEqual([
    true,
    expect.stringContaining("max_steps = 6"),
  ])
})

it.each(["version = 2\n", "[agent\n", "[tools]\ncatalog = 1\n"])("refuses to edit %j, and leaves it", (text) => {
  const path = fileWith(text)
  expect(Either.isLeft(set(path, "agent.max_steps", 6))).toBe(true)
  expect(readFileSync(path, "utf8")).toBe(text)
})

it.each([
  ["\n[agent]\nmax_step = 1", ":3: agent.max_step: There is no such key. Did you mean max_steps?"],
  ["max_steps = 1", ":1: max_steps: There is no such key. It belongs under [agent]"],
  ["[Tools]", ":1: Tools: There is no such key. Did you mean tools?"],
  ["[tools]\noptional = 'shell'", ':2: tools.optional: It must be a list. The default is ["*"].'],
  ["[tools]\noptional = ['full']", 'Write ["*"] for all'],
  ["[tools]\r\n\r\ncatalog = 'x'", ':3: tools.catalog: It must be "default", "netclaw" or "namzu".'],
  ["\uFEFF[agent]\nmax_steps = '1'", ":2: agent.max_steps: It must be a whole number."],
  ["[[models.fallback]]\nmodel = 'a'\n[[models.fallback]]\nmodel = 4", ":4: models.fallback.1.model: It must be text."],
  ["version = 3\n[future]", ":1: version: This release reads only version 1. Upgrade Chela"],
  ["[shell]\nprogram = “sh”", "Use straight quotes."],
  ["# mine\r[agent]\r", "end in CR alone"],
  ["```toml\n[agent]\n```", "Markdown fence"],
  ["[shell]\nprogram = zsh", "Put text in quotes."],
  ["[proxy]\nenabled = True", "Write true or false."],
  ['[shell]\nprogram = "C:\\Programs"', "single quotes"],
  [Buffer.from("\uFEFF[agent]", "utf16le"), "Save it as UTF-8"],
])("names the line, key and fix for %j", async (text, expected) => {
  expect((await Effect.runPromise(Effect.flip(load(fileWith(text))))).message).toContain(expected)
})

it("quotes no value of a file that does not parse", async () => {
  const { message } = await Effect.runPromise(Effect.flip(load(fileWith('[a]\ntoken = "hunter2-hunter2\n'))))
  expect(message).toContain(":2: token:")
  expect(message).not.toContain("hunter2")
})

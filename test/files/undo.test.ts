import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { cli } from "../support/cli.ts"
import { dump } from "../support/database.ts"
import { folder } from "../support/folders.ts"
import { modelServer, type Step } from "../support/modelServer.ts"

const edit = (path: string, old_string: string, new_string: string) => ({
  calls: [{ name: "file_edit", input: { path, old_string, new_string } }],
})
const create = (path: string) => ({ calls: [{ name: "file_write", input: { path, content: "new" } }] })

const project = (files: Record<string, string | Uint8Array>) => {
  const chela = cli({ files })
  const at = (path: string) => join(chela.workspace, path)
  const turn = async (...steps: ReadonlyArray<Step>) => {
    const model = await modelServer([...steps, "Done."])
    expect((await chela.run("run", "Go", "--session", "s", ...model.flags())).code).toBe(0)
    return model.requests
  }
  const undo = (...args: ReadonlyArray<string>) => chela.run("sessions", "undo", ...args)
  return { ...chela, at, turn, undo, read: (path: string) => readFileSync(at(path), "latin1") }
}

it("takes back one turn at a time, to the byte, and tells the model", async () => {
  const { at, turn, undo, read } = project({ "a.sh": Buffer.from("one\r\ncaf\xe9\r\n", "latin1") })
  chmodSync(at("a.sh"), 0o755)
  await turn(edit("a.sh", "one", "two"))
  await turn(edit("a.sh", "two", "three"), edit("a.sh", "three", "four"), create("x/y/b"), create("x/c"))
  expect((await undo("--dry-run")).stdout).toMatch(/would restore +a\.sh\nwould remove +x\/c/)
  expect(read("a.sh")).toContain("four")
  expect((await undo("s")).code).toBe(0)
  expect([read("a.sh"), existsSync(at("x"))]).toEqual(["two\r\ncaf\xe9\r\n", false])
  await undo()
  expect([read("a.sh"), statSync(at("a.sh")).mode & 0o777]).toEqual(["one\r\ncaf\xe9\r\n", 0o755])
  expect(await undo()).toMatchObject({ code: 1, stderr: expect.stringContaining("no edit to undo") })
  expect(JSON.stringify((await turn())[0]?.body)).toContain("The user undid")
})

it.each([
  ["--skip-changed", "mine"],
  ["--force", "b"],
])("refuses as a whole when a file has changed since, until %s", async (flag, expected) => {
  const { at, turn, undo, read } = project({ a: "a", b: "b" })
  await turn(edit("a", "a", "A"), edit("b", "b", "B"))
  writeFileSync(at("b"), "mine")
  expect(await undo()).toMatchObject({ code: 1, stdout: expect.stringContaining("changed since") })
  expect([read("a"), read("b")]).toEqual(["A", "mine"])
  expect((await undo(flag)).code).toBe(0)
  expect([read("a"), read("b")]).toEqual(["a", expected])
})

it("does not lose what the user saved between two edits of a turn", async () => {
  const { at, turn, undo, read } = project({ a: "1" })
  await turn(edit("a", "1", "2"), () => {
    writeFileSync(at("a"), "2 mine")
    return edit("a", "2", "3")
  })
  expect(await undo()).toMatchObject({ code: 1, stdout: expect.stringContaining("between") })
  expect(read("a")).toBe("3 mine")
})

it("never follows a link that has taken a folder's place", async () => {
  const { at, call, undo } = project({})
  const elsewhere = folder({ b: "new" })
  mkdirSync(at("x"))
  await call("file_write", { path: "x/b", content: "new" })
  rmSync(at("x"), { recursive: true })
  symlinkSync(elsewhere, at("x"))
  expect((await undo("--force")).stdout).toContain("now a link")
  expect(readdirSync(elsewhere)).toEqual(["b"])
})

it("keeps old content encrypted", async () => {
  const { home, call, undo, read } = project({ ".env": `A=1\n${"\n".repeat(9)}PIN=unknown-to-chela\n` })
  await call("file_edit", { path: ".env", old_string: "A=1", new_string: "A=2" })
  expect(dump(home)).not.toContain("unknown-to-chela")
  await undo()
  expect(read(".env")).toMatch(/^A=1\n+PIN=unknown-to-chela\n$/)
})

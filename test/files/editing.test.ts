import { execFileSync } from "node:child_process"
import {
  chmodSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { expect, it } from "vitest"
import { cli } from "../support/cli.ts"
import { folder } from "../support/folders.ts"
import { modelServer } from "../support/modelServer.ts"
import { project } from "./project.ts"

it.each([false, true])("matches LF text in a CRLF file and keeps every line's ending (all: %s)", async (all) => {
  const { edit, text } = project({ f: "unix\na\r\nb\r\nlast" })
  expect((await edit("f", "a\nb", "a\nnew\nB", all)).success).toBe(true)
  expect(text("f")).toBe("unix\na\r\nnew\r\nB\r\nlast")
})

it("hides a byte order mark and keeps exactly one", async () => {
  const { read, edit, call, text } = project({ f: "\uFEFFone\n" })
  expect(await read("f")).toBe("1\tone")
  await edit("f", "one", "two")
  expect(text("f")).toBe("\uFEFFtwo\n")
  await call("file_write", { path: "f", content: "\uFEFFthree\n" })
  expect(text("f")).toBe("\uFEFFthree\n")
})

it.each(["LE", "BE"])("reads, finds and edits UTF-16%s in its own encoding", async (order) => {
  const encoded = (text: string) =>
    order === "LE" ? Buffer.from(text, "utf16le") : Buffer.from(text, "utf16le").swap16()
  const { read, edit, call, bytes } = project({ f: encoded("\uFEFFhé\r\n😀\r\n") })
  expect(await read("f")).toBe("1\thé\n2\t😀")
  expect((await call("content_search", { pattern: "hé" })).output).toBe("f:1:hé")
  await edit("f", "hé", "ö\nx")
  expect(bytes("f")).toEqual(encoded("\uFEFFö\r\nx\r\n😀\r\n"))
})

it("keeps the bytes of a Windows-1252 file, and never saves U+FFFD over them", async () => {
  const saved = (first: string) => Buffer.from(`${first}\n${"\n".repeat(48)}caf\xe9\n`, "latin1")
  const { read, edit, call, bytes } = project({ f: saved("one") })
  expect(await read("f")).toContain("not UTF-8")
  await edit("f", "one", "two")
  expect((await edit("f", "two", "twö")).error).toContain("only ASCII")
  expect((await call("file_write", { path: "f", content: "caf\uFFFD" })).success).toBe(false)
  expect(bytes("f")).toEqual(saved("two"))
})

it("keeps modes, symbolic links and hard links, and leaves no spare file", async () => {
  const { at, edit, text } = project({ script: "a", private: "a", target: "a", twin: "a" })
  chmodSync(at("script"), 0o755)
  chmodSync(at("private"), 0o600)
  symlinkSync("target", at("link"))
  linkSync(at("twin"), at("other"))
  for (const path of ["script", "private", "link", "twin"]) await edit(path, "a", "b")
  expect(["script", "private"].map((path) => statSync(at(path)).mode & 0o777)).toEqual([0o755, 0o600])
  expect([lstatSync(at("link")).isSymbolicLink(), text("target"), text("other")]).toEqual([true, "b", "b"])
  expect(readdirSync(at("."))).toHaveLength(6)
})

it("judges a link by its target", async () => {
  const { at, edit, call } = project({})
  const outside = folder({ f: "a" })
  symlinkSync(join(outside, "f"), at("link"))
  symlinkSync(join(outside, "new"), at("dangling"))
  expect((await edit("link", "a", "b")).error).toContain("Denied")
  expect((await call("file_write", { path: "dangling", content: "b" })).error).toContain("Denied")
  expect([readdirSync(outside), readFileSync(join(outside, "f"), "utf8")]).toEqual([["f"], "a"])
})

it("lands both of two edits in one reply", async () => {
  const { run, workspace } = cli({ files: { f: "a\nb\n" } })
  const change = (path: string, from: string) => ({
    name: "file_edit",
    input: { path, old_string: from, new_string: from + from },
  })
  const model = await modelServer([{ calls: [change("f", "a"), change("./f", "b")] }, "Done."])
  await run("run", "Go", ...model.flags())
  expect(readFileSync(join(workspace, "f"), "utf8")).toBe("aa\nbb\n")
})

it("refuses to save a mask over a real value, and edits around it", async () => {
  const { hide, read, edit, call, text } = project({ ".env": "KEY=s3cr3t-value\nPORT=1\n", "log.js": "" })
  await hide("s3cr3t-value")
  expect(await read(".env")).toBe("1\tKEY=[REDACTED]\n2\tPORT=1")
  expect((await call("file_write", { path: ".env", content: "KEY=[REDACTED]\nPORT=2\n" })).error).toContain(
    "over real values",
  )
  expect((await edit(".env", "KEY=[REDACTED]", "K=[REDACTED]")).error).toContain("hidden value")
  expect((await call("file_read", { path: ".env", encoding: "base64" })).success).toBe(false)
  expect(JSON.stringify(await edit(".env", "PORT=1", "PORT=2"))).not.toContain("s3cr3t")
  expect(text(".env")).toBe("KEY=s3cr3t-value\nPORT=2\n")
  expect((await call("file_write", { path: "log.js", content: 'mask("[REDACTED]")' })).output).toMatch(
    /^Replaced.*saved as it stands/,
  )
})

it.each([
  ["x", "occurs 2 times, on lines 1, 3"],
  ["if (ready)  go()", "differs only in whitespace"],
  ["2\tif (ready) go()", "line numbers"],
  ["", "empty"],
])("says why %j cannot be replaced", async (old, why) => {
  const { edit, text } = project({ f: "x\nif (ready) go()\nx\n" })
  expect((await edit("f", old, "y")).error).toContain(why)
  expect(text("f")).toBe("x\nif (ready) go()\nx\n")
})

it("refuses a read-only file and never opens a pipe", async () => {
  const { at, edit, call } = project({ f: "a" })
  chmodSync(at("f"), 0o444)
  execFileSync("mkfifo", [at("pipe")])
  expect((await edit("f", "a", "b")).error).toContain("read-only")
  expect((await call("file_read", { path: "pipe" })).error).toContain("pipe, socket or device")
})

it("pages through a long line without losing a character", async () => {
  const line = "é😀x".repeat(20_000)
  const { read } = project({ f: line })
  let seen = ""
  for (let column: number | undefined = 1; column;) {
    const page: string = await read("f", { column })
    seen += page.split("\n")[0]?.slice("1\t".length)
    column = Number(/column (\d+)/.exec(page)?.[1])
  }
  expect(seen).toBe(line)
})

it("reads a range of a file too large to hold", async () => {
  const { read, edit } = project({ f: `${`${"x".repeat(99)}\n`.repeat(400_000)}last\n` })
  expect(await read("f", { offset: 400_001 })).toBe("400001\tlast")
  expect((await edit("f", "last", "end")).error).toContain("over the limit")
})

it.each([
  ["small", 10, 0],
  ["large and new", 100_000, 0],
  ["large and settled", 100_000, 2100],
])("replaces a %s file only as it was last read", async (_, lines, ageMs) => {
  const content = `first\n${"line\n".repeat(lines)}`
  const { run, workspace } = cli({ files: { unread: content, kept: content, edited: content, touched: content } })
  const [touched, names] = [join(workspace, "touched"), ["kept", "edited", "touched"]]
  const model = await modelServer([
    async () => {
      await setTimeout(ageMs)
      return { calls: names.map((path) => ({ name: "file_read", input: { path, limit: 1 } })) }
    },
    () => {
      writeFileSync(touched, content.replace(/line\n$/, "LINE\n"))
      const edit = (path: string) => ({ name: "file_edit", input: { path, old_string: "first", new_string: "1st" } })
      return { calls: [edit("edited"), edit("touched")] }
    },
    { calls: ["unread", ...names].map((path) => ({ name: "file_write", input: { path, content: "new" } })) },
    "Done.",
  ])
  await run("run", "Go", ...model.flags())
  const isReplaced = (name: string) => readFileSync(join(workspace, name), "utf8") === "new"
  expect(["unread", ...names].filter(isReplaced)).toEqual(["kept", "edited"])
})

it("reads a large file only as far as the range, and still shows a large image", async () => {
  const png = Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), Buffer.alloc(500_000, 7)])
  const { call, read } = project({ f: "line\n".repeat(100_000), png })
  expect(await read("f", { limit: 1 })).toBe("1\tline\n[Lines 1-1 of a file of 500000 bytes. Continue with offset 2.]")
  expect(await read("f", { offset: 100_000 })).toBe("100000\tline")
  expect((await call("file_read", { path: "png" })).content?.[0]?.data).toBe(png.toString("base64"))
})

it("shows an image, and describes other binaries", async () => {
  const png = Buffer.from("89504e470d0a1a0a0000", "hex")
  const { call, read } = project({ picture: png, "a.pdf": "%PDF-1.7" })
  expect((await call("file_read", { path: "picture" })).content).toEqual([
    { mediaType: "image/png", data: png.toString("base64") },
  ])
  expect(await read("a.pdf")).toContain("application/pdf, 8 bytes")
})

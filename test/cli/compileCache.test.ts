import { execFileSync } from "node:child_process"
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import module from "node:module"
import { dirname, join } from "node:path"
import { expect, it } from "vitest"
import { cliPath } from "../support/cli.ts"
import { folder } from "../support/folders.ts"

const installed = () => {
  const dist = folder()
  cpSync(dirname(cliPath), dist, { recursive: true, filter: (path) => !path.endsWith(".cache") })
  const caches = join(dist, ".cache")
  const help = () => execFileSync(process.execPath, [join(dist, "chela.js"), "--help"], { encoding: "utf8" })
  return { caches, help }
}

it("runs where no compiled code can be kept", () => {
  const { caches, help } = installed()
  writeFileSync(caches, "in the way")
  expect(help()).toContain("Usage: chela")
})

it("gives Node's own cache a folder beside the command, out of a sandboxed command's reach", () => {
  const spy = 'require("node:module").enableCompileCache = (folder) => console.log(folder)'
  const preload = join(folder({ "spy.cjs": spy }), "spy.cjs")
  const printed = execFileSync(process.execPath, ["-r", preload, cliPath, "--version"], { encoding: "utf8" })
  expect(printed.split("\n")[0]).toBe(join(dirname(cliPath), ".cache"))
})

// Later versions of Node keep it themselves.
if (!("enableCompileCache" in module)) {
  it("runs from its compiled code, and replaces what V8 refuses", () => {
    const { caches, help } = installed()
    const printed = help()
    const [kept] = readdirSync(caches, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".js"))
    const path = join(caches, kept!)
    expect(help()).toBe(printed)
    writeFileSync(path, "not code")
    expect(help()).toBe(printed)
    expect(readFileSync(path).length).toBeGreaterThan(1000)
  })
}

import { execFile } from "node:child_process"
import { readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import { expect, it } from "vitest"
import { folder } from "../support/folders.ts"

const root = fileURLToPath(new URL("../..", import.meta.url))
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"))

/** A block of TypeScript whose first line names a file. */
const examples = [
  "README.md",
  ...readdirSync(join(root, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
]
  .flatMap((page) => [...readFileSync(join(root, page), "utf8").matchAll(/```ts\n\/\/ ([\w.]+\.ts)\n([^]*?)```/g)])
  .map(([, name, code]) => [name!, code!] as const)

it(
  "installs from its tarball, runs the demo, and compiles and runs the manual's examples",
  { timeout: 900_000 },
  async () => {
    const project = folder({
      "package.json": '{ "type": "module", "allowScripts": { "better-sqlite3": true } }',
      ...Object.fromEntries(examples),
    })
    const run = (cwd: string, program: string, ...args: Array<string>) =>
      promisify(execFile)(program, args, { cwd, env: { ...process.env, CHELA_HOME: folder() } }).then(
        ({ stdout }) => stdout.trim(),
        ({ stdout, stderr }) => expect.fail(`${program} ${args.join(" ")}\n${stdout}${stderr}`),
      )
    const tarball = (await run(root, "npm", "pack", "--ignore-scripts", "--silent", "--pack-destination", project))
      .split("\n")
      .at(-1)!
    await run(root, "npx", "publint", "--strict", join(project, tarball))
    const beside = ["effect", "typescript", "@types/node"].map((name) => `${name}@${manifest.devDependencies[name]}`)
    await run(project, "npm", "install", "--no-audit", "--no-fund", `./${tarball}`, ...beside)

    expect(await run(project, "npx", "chela", "demo")).toContain("model")
    const compilerOptions = { strict: true, module: "nodenext", target: "es2022", types: ["node"], outDir: "out" }
    writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions }))
    await run(project, "npx", "tsc")
    const tests = examples.flatMap(([name]) => (name.endsWith(".test.ts") ? name.replace(/ts$/, "js") : []))
    expect(tests.length).toBeGreaterThanOrEqual(2)
    for (const name of tests) await run(project, process.execPath, join("out", name))
  },
)

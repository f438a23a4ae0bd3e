// Derives the lists that nobody should keep by hand: the manifest of built-in tools, and the config's sections.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { resolve } from "node:path"
import { pathToFileURL } from "node:url"
import { build } from "rolldown"

const banner = "// Written by scripts/generate.mjs.\n"
const sourcesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(".ts") && !file.endsWith(".gen.ts"))
    .toSorted()
    .map((file) => ({ file, text: readFileSync(`${folder}/${file}`, "utf8") }))

function writeSections() {
  const found = sourcesIn("services/config").flatMap(({ file, text }) =>
    [...text.matchAll(/^export const (\w+) = section\(/gm)].map(([, name]) => ({ file, name })),
  )
  const imports = found.map(({ file, name }) => `import { ${name} } from "../../services/config/${file}"\n`)
  writeFileSync(
    "layers/config/sections.gen.ts",
    `${banner}import type { Section } from "../../services/config/Section.ts"\n${imports.join("")}
export const sections: ReadonlyArray<Section<unknown>> = [${found.map(({ name }) => name).join(", ")}]\n`,
  )
}

/** A tool is a file under `src/tools` with a default export. */
async function loadTools() {
  const files = sourcesIn("src/tools").flatMap(({ file, text }) => (/^export default /m.test(text) ? file : []))
  const scratch = resolve("dist/.manifest")
  mkdirSync(scratch, { recursive: true })
  const imports = files.map((file, i) => `import tool${i} from ${JSON.stringify(resolve("src/tools", file))}\n`)
  writeFileSync(`${scratch}/all.ts`, `${imports.join("")}export default [${files.map((_, i) => `tool${i}`).join()}]`)
  await build({ input: `${scratch}/all.ts`, platform: "node", logLevel: "silent", output: { dir: scratch } })
  const { default: tools } = await import(pathToFileURL(`${scratch}/all.js`).href)
  rmSync(scratch, { recursive: true })
  return files.map((file, i) => ({ file, spec: tools[i].spec }))
}

async function writeManifest() {
  const tools = await loadTools()
  const entries = tools.map(({ file, spec }) => {
    const loaded = spec.tier === 1 || spec.role ? "core" : "deferred"
    const builtin = { ...spec, loaded, source: "builtin", family: file.split("/")[0] }
    const json = JSON.stringify(JSON.stringify(builtin))
    return `  ${spec.name}: /* @__PURE__ */ builtin(${json}, () => import("./${file}")),\n`
  })
  const types = tools.map(
    ({ file, spec }) => `  readonly ${spec.name}: Needing<NeedsOf<(typeof import("./${file}"))["default"]>>\n`,
  )
  writeFileSync(
    "src/tools/manifest.gen.ts",
    `${banner}import { lazy, type Needing, type NeedsOf } from "../tool/Tool.ts"

const builtin = <R>(spec: string, load: () => Promise<{ readonly default: Needing<R> }>) =>
  lazy(JSON.parse(spec), async () => (await load()).default)

export type Builtins = {\n${types.join("")}}

/** Chela's own tools by name. The code of each loads on its first call. */
export const builtins: Builtins = {\n${entries.join("")}}\n`,
  )
}

writeSections()
await writeManifest()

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

/** A tool is the default export of a file under `src/tools`, or a named one under `src/catalogs`. */
async function loadTools() {
  const found = [
    ...sourcesIn("src/tools").flatMap(({ file, text }) =>
      /^export default /m.test(text) ? { folder: "tools", file, name: "default" } : [],
    ),
    ...sourcesIn("src/catalogs").flatMap(({ file, text }) =>
      [...text.matchAll(/^export const (\w+) = Tool\./gm)].map(([, name]) => ({ folder: "catalogs", file, name })),
    ),
  ]
  const scratch = resolve("dist/.manifest")
  mkdirSync(scratch, { recursive: true })
  const imports = found.map(
    ({ folder, file, name }, i) =>
      `import { ${name} as tool${i} } from ${JSON.stringify(resolve("src", folder, file))}\n`,
  )
  writeFileSync(`${scratch}/all.ts`, `${imports.join("")}export default [${found.map((_, i) => `tool${i}`).join()}]`)
  await build({ input: `${scratch}/all.ts`, platform: "node", logLevel: "silent", output: { dir: scratch } })
  const { default: tools } = await import(pathToFileURL(`${scratch}/all.js`).href)
  rmSync(scratch, { recursive: true })
  return found.map((each, i) => ({ ...each, spec: tools[i].spec }))
}

const manifestHead = `${banner}import { lazy, type Needing, type NeedsOf } from "../tool/Tool.ts"

const builtin = <R>(spec: string, load: () => Promise<Needing<R>>) => lazy(JSON.parse(spec), load)
`

/** The source of an object of tools by name. */
function table(constant, comment, tools) {
  const entries = tools.map(({ file, name, spec }) => {
    const json = JSON.stringify(JSON.stringify({ ...spec, source: "builtin" }))
    return `  ${spec.name}: /* @__PURE__ */ builtin(${json}, async () => (await import("./${file}")).${name}),\n`
  })
  const types = tools.map(
    ({ file, name, spec }) => `  readonly ${spec.name}: Needing<NeedsOf<(typeof import("./${file}"))["${name}"]>>\n`,
  )
  return `\n/** ${comment} The code of each loads on its first call. */
export const ${constant}: {\n${types.join("")}} = {\n${entries.join("")}}\n`
}

async function writeManifests() {
  const all = await loadTools()
  const own = all
    .filter(({ folder }) => folder === "tools")
    .map(({ spec, ...rest }) => {
      const loaded = spec.tier === 1 || ["discovery", "paging"].includes(spec.role) ? "core" : "deferred"
      return { ...rest, spec: { ...spec, loaded, family: rest.file.split("/")[0] } }
    })
  writeFileSync("src/tools/manifest.gen.ts", manifestHead + table("builtins", "Chela's own tools by name.", own))

  const familyOf = ({ aliases }) => own.find(({ spec }) => spec.name === aliases[0])?.spec.family
  const views = (catalog) =>
    all
      .filter(({ folder, file }) => folder === "catalogs" && file.startsWith(`${catalog}/`))
      .map((view) => ({ ...view, spec: { ...view.spec, family: familyOf(view.spec) } }))
  const tables = ["namzu", "netclaw"].map((name) => table(`${name}Tools`, `The ${name} catalog.`, views(name)))
  writeFileSync("src/catalogs/manifest.gen.ts", manifestHead + tables.join(""))
}

writeSections()
await writeManifests()

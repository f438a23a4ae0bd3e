// Bundles the web console for the browser, into the folder that the gateway serves it from.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { build } from "rolldown"

const from = "src/console"
const to = "dist/cli/console"

const bundle = async (entry) => {
  const { output } = await build({
    input: `${from}/${entry}`,
    platform: "browser",
    tsconfig: `${from}/tsconfig.json`,
    write: false,
    output: { format: "iife", minify: true },
  })
  return output[0].code
}

export const buildConsole = async () => {
  cpSync(`${from}/static`, to, { recursive: true })
  const sheets = readdirSync(`${from}/styles`)
    .sort()
    .map((name) => readFileSync(`${from}/styles/${name}`, "utf8"))
  writeFileSync(`${to}/app.css`, sheets.join("\n"))
  writeFileSync(`${to}/app.js`, await bundle("main.tsx"))
  // The frame may load nothing, so its script is inline.
  writeFileSync(`${to}/frame.html`, `<!doctype html><script>${await bundle("canvas/inside.ts")}</script>`)
}

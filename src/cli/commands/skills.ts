import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import { mkdirSync, readFileSync, renameSync } from "node:fs"
import { dirname, join } from "node:path"
import { digest } from "../../../layers/digest.ts"
import { outsideName } from "../../../layers/outside/spec.ts"
import { archive } from "../../../layers/skills/changes.ts"
import { skillFolders } from "../../../layers/skills/folders.ts"
import { filesIn, scannerOf } from "../../../layers/skills/scan.ts"
import { command, type Group } from "../command.ts"
import { attempt } from "../failures.ts"
import { homeDirectory } from "../home.ts"
import { json } from "../options.ts"
import { note, oneLine, print, report, table } from "../output.ts"

const name = Args.text({ name: "NAME" })
const folders = () => skillFolders(homeDirectory())
const rowsIn = (root: string, status: string) => {
  const { skills, rejected } = scannerOf(root)()
  return [
    ...skills.map(({ name: skill, description, file, tools }) => ({
      name: skill,
      status,
      description,
      file,
      tools: tools.map((tool) => outsideName(skill, tool.name)),
    })),
    ...rejected.map((each) => ({ status: "rejected", ...each })),
  ]
}

const list = command("List the skills, and each rejected one with the reason", { json }, (flags) => {
  const rows = [...rowsIn(folders().own, "loaded"), ...rowsIn(folders().team, "awaits review")]
  return report(flags.json, rows, () => {
    const loaded = rows.flatMap((row) => ("name" in row ? [[row.name, row.status, oneLine(row.description, 100)]] : []))
    const rejected = rows.flatMap((row) => ("reason" in row ? `Rejected ${row.file}: ${row.reason}` : []))
    return [table(loaded) || `No skill is in ${folders().own}.`, ...rejected].join("\n")
  })
})

/** The code covers every file, so that what is approved is what was read. */
const draftNamed = (wanted: string) => {
  const folder = scannerOf(folders().team)().skills.find((skill) => skill.name === wanted)?.folder
  if (folder === undefined) throw new Error(`No skill named ${wanted} awaits review.`)
  const files = filesIn(folder).map((path) => ({ path, text: readFileSync(join(folder, path), "utf8") }))
  const replaces = scannerOf(folders().own)().skills.find((skill) => skill.name === wanted)
  return { folder, files, replaces, code: digest(JSON.stringify(files)).slice(0, 16) }
}

const review = command("Print a skill that Team wrote", { name }, (flags) =>
  Effect.gen(function* () {
    const { files, replaces, code } = yield* attempt(() => draftNamed(flags.name))
    for (const { path, text } of files) yield* print(`==> ${path}\n${text}`)
    if (replaces) note(`It would replace ${replaces.file}.`, "yellow")
    note(`To use it yourself: chela skills approve ${flags.name} ${code}`, "yellow")
  }),
)

const approve = command("Take a reviewed skill among your own", { name, code: Args.text({ name: "CODE" }) }, (flags) =>
  attempt(() => {
    const { folder, replaces, code } = draftNamed(flags.name)
    if (code !== flags.code)
      throw new Error(`That is not its code, or it has changed. Run: chela skills review ${flags.name}`)
    const target = replaces?.folder ?? join(folders().own, flags.name)
    if (replaces) archive(folders().own, replaces.folder ?? replaces.file)
    mkdirSync(dirname(target), { recursive: true })
    renameSync(folder, target)
    note(`Approved ${flags.name}.`)
  }),
)

const reject = command("Archive a skill that Team wrote", { name }, (flags) =>
  attempt(() => archive(folders().team, draftNamed(flags.name).folder)),
)

export default { commands: { list, review, approve, reject }, byDefault: "list" } satisfies Group

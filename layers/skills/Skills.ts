import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { existsSync } from "node:fs"
import { basename } from "node:path"
import { currentCaller } from "../../services/Caller.ts"
import { messageOf } from "../../services/causes.ts"
import { skillsConfig } from "../../services/config/skills.ts"
import type { Http } from "../../services/Http.ts"
import { SkillError, Skills } from "../../services/Skills.ts"
import { ToolCalls } from "../../services/ToolCalls.ts"
import { wantsAll } from "../../services/ToolSources.ts"
import { Home } from "../Home.ts"
import { makeShelf } from "../outside/shelf.ts"
import { outsideName } from "../outside/spec.ts"
import { readText } from "../outside/text.ts"
import { applyChange, fileWithin } from "./changes.ts"
import { makeDelegation } from "./delegation.ts"
import { skillFolders } from "./folders.ts"
import { filesIn, type Loaded, maxFileBytes, scannerOf } from "./scan.ts"
import { skillTools } from "./tools.ts"

const rescanMs = 1000
const maxListedFiles = 200

const attempt = <A>(action: () => A) =>
  Effect.try({ try: action, catch: (cause) => new SkillError({ message: messageOf(cause) }) })
const resourcesOf = ({ folder, file }: Loaded) =>
  folder ? filesIn(folder).filter((path) => path !== basename(file)) : []

const make = Effect.gen(function* () {
  const { directory } = yield* Home
  const folders = directory === undefined ? undefined : skillFolders(directory)
  const [scanOwn, scanTeam] = folders ? [scannerOf(folders.own), scannerOf(folders.team)] : []
  const shelve = yield* makeShelf
  const toolsOf = yield* skillTools
  const { delegateJob } = makeDelegation(yield* ToolCalls)
  const inTurn = (yield* Effect.makeSemaphore(1)).withPermits(1)
  let shelved: ReadonlyArray<Loaded> = []
  let shelvedAt = -Infinity

  const visible = Effect.map(currentCaller, ({ audience, generation }): ReadonlyArray<Loaded> => {
    if (audience === "public" || !skillsConfig.of(generation).enabled) return []
    const all = [scanOwn, audience === "team" ? scanTeam : undefined].flatMap((scan) => scan?.().skills ?? [])
    return [...new Map(all.map((skill) => [skill.name, skill])).values()]
  })

  const named = (name: string) =>
    Effect.flatMap(visible, (skills) => {
      const skill = skills.find((each) => each.name === name.normalize())
      const known = skills
        .flatMap((each) => (each.shown === "never" ? [] : each.name))
        .slice(0, 100)
        .join(", ")
      return skill
        ? Effect.succeed(skill)
        : new SkillError({ message: `There is no skill named ${JSON.stringify(name)}. Skills: ${known || "none"}.` })
    })

  /** Only the owner's skills bring tools. */
  const reshelve = Effect.gen(function* () {
    const skills = scanOwn?.().skills.filter(({ tools }) => tools.length > 0) ?? []
    if (skills.length !== shelved.length || skills.some((skill, index) => skill !== shelved[index])) {
      yield* shelve(skills.flatMap(toolsOf))
    }
    shelved = skills
    shelvedAt = performance.now()
  }).pipe(inTurn)

  return Skills.of({
    sync: (_, want) =>
      Effect.suspend(() => (wantsAll(want) || performance.now() - shelvedAt > rescanMs ? reshelve : Effect.void)),
    list: () => visible,
    read: (name) =>
      Effect.flatMap(named(name), (skill) =>
        attempt(() => {
          const tools = skill.tools.map((tool) => `- ${outsideName(skill.name, tool.name)}: ${tool.description}`)
          const instructions = [skill.instructions, ...(tools.length > 0 ? ["\nIts tools:", ...tools] : [])].join("\n")
          return { ...skill, instructions, resources: resourcesOf(skill).slice(0, maxListedFiles) }
        }),
      ),
    resource: (name, path) =>
      Effect.flatMap(named(name), (skill) =>
        attempt(() => {
          const file = fileWithin(skill, path)
          if (existsSync(file)) return readText(file, maxFileBytes)
          throw new Error(`${name} has no file ${path}. Reading the skill lists its files.`)
        }),
      ),
    handOver: (agent, prompt) => delegateJob("subtasks", { agent, prompt }),
    change: Effect.fnUntraced(function* (change) {
      const { audience } = yield* currentCaller
      if (!folders || audience === "public")
        return yield* new SkillError({ message: "There is no place to keep skills." })
      const seen = (yield* visible).find(({ name }) => name === change.name)
      yield* attempt(() => applyChange(audience === "team" ? folders.team : folders.own, seen, change))
      shelvedAt = -Infinity
      return { awaitsReview: audience === "team" }
    }),
  })
})

export const layer: Layer.Layer<Skills, never, Home | ToolCalls | Http> = Layer.scoped(Skills, make)

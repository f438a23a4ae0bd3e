import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { Briefing } from "../../services/Briefing.ts"
import { currentCaller } from "../../services/Caller.ts"
import { valueAt } from "../../services/config/Section.ts"
import { Redactor } from "../../services/Redactor.ts"
import { directionsOf, type Skill, Skills } from "../../services/Skills.ts"
import { firstChars } from "../../services/text.ts"
import { ToolCalls } from "../../services/ToolCalls.ts"
import { ToolSources } from "../../services/ToolSources.ts"
import { Home } from "../Home.ts"
import { skillFolders } from "./folders.ts"

const maxListChars = 16_000

/** With many skills, each gets fewer words, so that none goes unnamed. */
const listed = (skills: ReadonlyArray<Skill>, reader: string) => {
  const chars = Math.min(1024, Math.floor(maxListChars / skills.length))
  const lines = skills.map(({ name, description }) => `- ${name}: ${firstChars(description, chars)}`)
  return `Skills. When one fits the task, first read it with ${reader}, loading that tool if need be:\n${lines.join("\n")}`
}

const whole = (skill: Skill) => `The skill ${skill.name}:\n${directionsOf(skill)}`

/** Brings skills into the registry and the prompt. Their code loads only in a home that has some. */
export const offerSkills = Effect.fnUntraced(function* () {
  const { directory } = yield* Home
  if (directory === undefined) return
  const { own, team } = skillFolders(directory)
  const skills = yield* Skills
  const toolCalls = yield* ToolCalls
  const { redact } = yield* Redactor
  const sources = yield* ToolSources
  let hasFolder = false
  sources.add((generation, want) => {
    const isAnothers =
      typeof want === "object" && "tool" in want && !want.tool.includes("__") && !valueAt(generation, "tools.replace")
    if (isAnothers) return Effect.void
    hasFolder ||= existsSync(own)
    return hasFolder ? skills.sync(generation, want) : Effect.void
  })

  /** A caller that may not read skills is told of none. */
  const about = (say: (all: ReadonlyArray<Skill>, reader: string) => ReadonlyArray<string>) =>
    Effect.gen(function* () {
      const { audience } = yield* currentCaller
      if (!hasFolder && !(audience === "team" && existsSync(team))) return ""
      const { shown, deferred } = yield* toolCalls.offer()
      const reader = [...shown, ...deferred].find(({ role }) => role === "skills")
      return reader ? redact(say(yield* skills.list(), reader.name).join("\n\n")) : ""
    })

  yield* (yield* Briefing).add({
    standing: about((all, reader) => {
      const lines = all.filter(({ shown }) => shown === "line")
      return [
        ...all.filter(({ shown }) => shown === "whole").map(whole),
        ...(lines.length > 0 ? [listed(lines, reader)] : []),
      ]
    }),
    forMessage: (text) => {
      const invoked = /^\/(\S+)/.exec(text)?.[1]
      return invoked ? about((all) => all.filter(({ name }) => name === invoked).map(whole)) : Effect.succeed("")
    },
  })
})

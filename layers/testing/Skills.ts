import * as Effect from "effect/Effect"
import { currentCaller } from "../../services/Caller.ts"
import { messageOf } from "../../services/causes.ts"
import { type Skill, SkillError, Skills } from "../../services/Skills.ts"
import { parseMarkdown } from "../skills/markdown.ts"
import { mock } from "./mock.ts"

const main = "SKILL.md"
const attempt = <A>(action: () => A) =>
  Effect.try({ try: action, catch: (cause) => new SkillError({ message: messageOf(cause) }) })

/** Files by `NAME/PATH`, such as `deploy/SKILL.md`. It brings no tools, and keeps Team's changes with the owner's. */
export const mockSkills = (seed: Readonly<Record<string, string>> = {}) => {
  const files = new Map(Object.entries(seed))
  const pathsIn = (name: string) =>
    [...files.keys()].flatMap((key) => (key.startsWith(`${name}/`) ? key.slice(name.length + 1) : []))
  const textOf = (name: string, path: string) => {
    const text = files.get(`${name}/${path}`)
    if (text === undefined)
      throw new Error(path === main ? `There is no skill named ${name}.` : `${name} has no file ${path}.`)
    return text
  }
  const skillOf = (name: string): Skill => ({
    ...parseMarkdown(textOf(name, main), name),
    folder: `/skills/${name}`,
    file: `/skills/${name}/${main}`,
  })
  const names = () =>
    [...files.keys()].flatMap((key) => (key.endsWith(`/${main}`) ? key.slice(0, -main.length - 1) : []))

  return {
    files,
    ...mock(Skills, {
      sync: () => Effect.void,
      list: () => Effect.map(currentCaller, ({ audience }) => (audience === "public" ? [] : names().map(skillOf))),
      read: (name) => attempt(() => ({ ...skillOf(name), resources: pathsIn(name).filter((path) => path !== main) })),
      resource: (name, path) => attempt(() => textOf(name, path)),
      handOver: (subagent) => Effect.succeed({ success: true, output: `${subagent} has done it.` }),
      change: (change) =>
        attempt(() => {
          const { name, path = main } = change
          if (change.kind !== "create") skillOf(name)
          if (change.kind === "remove") {
            for (const each of change.path ? [path] : pathsIn(name)) files.delete(`${name}/${each}`)
          } else {
            const text =
              change.kind === "patch" ? textOf(name, path).replaceAll(change.from, () => change.to) : change.content
            if (path === main) parseMarkdown(text, name)
            files.set(`${name}/${path}`, text)
          }
          return { awaitsReview: false }
        }),
    }),
  }
}

import { copyFileSync, existsSync, mkdirSync, realpathSync, renameSync, rmSync, statSync } from "node:fs"
import { basename, dirname, join, relative, resolve } from "node:path"
import { newId } from "../../services/Id.ts"
import { mask } from "../../services/Redactor.ts"
import type { Skill, SkillChange } from "../../services/Skills.ts"
import { countOf, withLf } from "../files/text.ts"
import { readText } from "../outside/text.ts"
import { isWithin, realPath } from "../paths.ts"
import { replaceFile } from "../replaceFile.ts"
import { parseMarkdown } from "./markdown.ts"
import { filesIn, maxFileBytes } from "./scan.ts"

const maxDescriptionChars = 1024

/** The file at a path within a skill, reached through no link and no hidden folder. */
export const fileWithin = ({ folder, name }: Skill, path: string): string => {
  if (folder === undefined) throw new Error(`${name} is a single file, and has no others.`)
  const root = realpathSync(folder)
  const file = resolve(root, path.replaceAll("\\", "/"))
  const isHidden = /(^|\/)(\.|node_modules\/|__MACOSX\/)/.test(relative(root, file))
  if (file !== root && isWithin(root, file) && realPath(file) === file && !isHidden) return file
  throw new Error(`${path} is not a file within the skill. Give a path such as references/notes.md.`)
}

/** Nothing is deleted: it moves to `.archive/`. */
export const archive = (root: string, path: string): void => {
  mkdirSync(join(root, ".archive"), { recursive: true })
  renameSync(path, join(root, ".archive", `${basename(path)}.${newId("old")}`))
}

/** Team changes a copy, never the owner's skill. */
const copyInto = (root: string, skill: Skill): Skill => {
  if (/\.toml$/i.test(skill.file)) throw new Error("Only the owner can change a skill that defines tools.")
  const folder = join(root, skill.name)
  const copy = (from: string, to: string) => {
    mkdirSync(dirname(join(folder, to)), { recursive: true })
    copyFileSync(from, join(folder, to))
  }
  const main = skill.folder ? basename(skill.file) : "SKILL.md"
  if (skill.folder) for (const path of filesIn(skill.folder)) copy(join(skill.folder, path), path)
  copy(skill.file, main)
  return { ...skill, folder, file: join(folder, main) }
}

const patched = (text: string, { from, to, all }: Extract<SkillChange, { kind: "patch" }>) => {
  const count = from === "" ? 0 : countOf(text, withLf(from))
  if (count === 0) throw new Error("The text to replace is not there. Read the skill again.")
  if (count > 1 && !all)
    throw new Error(`The text to replace is there ${count} times. Give more of it, or replace all.`)
  return text.replaceAll(withLf(from), () => to)
}

const checkMain = (content: string, name: string) => {
  const parsed = parseMarkdown(withLf(content), name)
  if (parsed.name !== name) throw new Error(`Its front matter must name it ${name}.`)
  if (parsed.description.length > maxDescriptionChars)
    throw new Error(`A description has at most ${maxDescriptionChars} characters.`)
}

const fresh = (root: string, name: string): Skill => {
  if (!/^(?=.{1,64}$)[a-z\d]+(-[a-z\d]+)*$/.test(name))
    throw new Error("Name it with up to 64 of a-z, 0-9 and hyphens.")
  const folder = join(root, name)
  if (existsSync(folder)) throw new Error(`A folder named ${name} is there already. Choose another name.`)
  return { name, folder, file: join(folder, "SKILL.md"), description: "", instructions: "", shown: "line" }
}

const applyTo = (root: string, skill: Skill, change: SkillChange) => {
  const file = change.path === undefined ? skill.file : fileWithin(skill, change.path)
  const isMain = change.path === undefined || /^skill\.md$/i.test(basename(file))
  if (change.kind === "remove" && change.path === undefined) return archive(root, skill.folder ?? skill.file)
  if (/^skill\.toml$/i.test(basename(file)))
    throw new Error("Only the owner can write a SKILL.toml, since it defines tools.")
  if (change.kind === "remove") {
    if (isMain || !existsSync(file)) throw new Error(`${change.path} is not one of the skill's further files.`)
    return archive(root, file)
  }
  const before = change.kind === "patch" || existsSync(file) ? readText(file, maxFileBytes) : undefined
  const content = change.kind === "patch" ? patched(before ?? "", change) : change.content
  if (Buffer.byteLength(content) > maxFileBytes) throw new Error(`A file has at most ${maxFileBytes / 1024} KiB.`)
  if (before !== undefined && countOf(content, mask) > countOf(before, mask)) {
    throw new Error(`${mask} stands for a secret, and would replace it. Patch the other lines instead.`)
  }
  if (isMain) checkMain(content, skill.name)
  return replaceFile(file, content, before === undefined ? 0o644 : statSync(file).mode)
}

/** Makes the change in `root`, to the skill that the caller sees under that name. Throws with the reason. */
export const applyChange = (root: string, seen: Skill | undefined, change: SkillChange): void => {
  if (change.kind === "create") {
    if (seen) throw new Error(`There is a skill named ${change.name}. Edit it instead.`)
    return applyTo(root, fresh(root, change.name), change)
  }
  if (!seen) throw new Error(`There is no skill named ${JSON.stringify(change.name)}.`)
  if (isWithin(root, seen.file)) return applyTo(root, seen, change)
  if (change.kind === "remove" && change.path === undefined) throw new Error("Only the owner can delete this skill.")
  try {
    applyTo(root, copyInto(root, seen), change)
  } catch (error) {
    rmSync(join(root, seen.name), { recursive: true, force: true })
    throw error
  }
}

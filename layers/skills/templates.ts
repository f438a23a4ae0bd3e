import * as Either from "effect/Either"
import { shellQuoted } from "../shellQuoted.ts"

type Values = Readonly<Record<string, string>>
/** Gives the finished text, or says which value it cannot take. */
export type Template = (values: Values) => Either.Either<string, string>

const placeholder = /\{\{ *([\w-]+) *\}\}/g

export const placeholdersIn = (template: string): ReadonlyArray<string> =>
  [...template.matchAll(placeholder)].map(([, name = ""]) => name)

const filling =
  (template: string, fill: (value: string, before: string) => string | Error): Template =>
  (values) => {
    let problem: string | undefined
    const text = template.replaceAll(placeholder, (_, name: string, at: number) => {
      const filled = fill((values[name] ?? "").toWellFormed(), template.slice(0, at))
      if (typeof filled === "string") return filled
      problem ??= `${name}: ${filled.message}`
      return ""
    })
    return problem === undefined ? Either.right(text) : Either.left(problem)
  }

/** After any of these, quotes no longer mean what they seem to, or the text is read as code a second time. */
const treacherous = /\$[('[]|\$\{(?!\w+\})|`|<<|\(\(|\[\[|(^|[\s;&|(])#|\beval\b|\b(ba|z|da|k)?sh +-\w*c\b|[$\\]$/

const openQuote = (before: string) =>
  /["']/.exec(before.replaceAll(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|(["'].*)/gs, "$1"))?.[0] ?? ""

/** Each value goes in as one literal, inside quotes or outside them. Throws if a placeholder's place is unsafe. */
export const commandTemplate = (template: string): Template => {
  for (const { 0: spelled, index } of template.matchAll(placeholder)) {
    const [found] = treacherous.exec(template.slice(0, index)) ?? []
    if (found)
      throw new Error(`${spelled} comes after ${found.trim()}, where it could become code. Pass it to a script.`)
  }
  return filling(template, (value, before) => {
    const couldBeOption = /^-(?![\d.]+$)/.test(value) && /\s["']?$/.test(before) && !before.includes(" -- ")
    if (couldBeOption) return new Error("It starts with -, so it would be read as an option")
    const quote = openQuote(before)
    return quote + shellQuoted(value) + quote
  })
}

export const urlTemplate = (template: string): Template => {
  if (!/^https?:\/\/[^/?#{}]+([/?]|$)/.test(template))
    throw new Error("Its address must start with http(s):// and a fixed host.")
  return filling(template, (value) =>
    /^\.\.?$/.test(value) ? new Error("It cannot be . or ..") : encodeURIComponent(value),
  )
}

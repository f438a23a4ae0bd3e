import { dirname } from "node:path"
import { isWithin } from "../../paths.ts"
import { entryAt } from "../../peek.ts"
import { isClosed, locate, type Places } from "../places.ts"
import { takesOnlyText } from "./reviewed.ts"
import type { Step } from "./Step.ts"

export const device = /^\/dev\/(null|zero|u?random|std(in|out|err)|fd\/[012])$/

/** It leads to one place for Chela, and to another for the command. */
export const isPerProcess = (word: string): boolean =>
  !device.test(word) && /(^|\/)(proc\/[./]*(thread-)?self|dev\/[./]*fd)(\/|$)/.test(word)

/** A word, and the value that an option may carry within it. */
const readings = (word: string) => {
  if (!word.startsWith("-")) return [word, word.slice(word.search(/[=@]/) + 1)]
  const letters = /^-\w{0,255}/.exec(word)?.[0].length ?? 0
  const values = Array.from({ length: letters }, (_, index) => word.slice(index + 1))
  return [word, word.slice(word.indexOf("=") + 1), ...values].filter((each) => each !== "/")
}

const searchSwitch = /^(-[nilwvcoFPHsxS]+|-[ABC]\d+|--[a-z-]+=.*)$/s
const grepSwitch = /^-[nilwvcoFPHsxrEIhq]+$/

/** Where a search has its pattern, if the options before it leave no doubt. */
const patternAt = ({ argv, loose }: Step) => {
  const from = /^([ef]?grep|rg)$/.test(argv[0] ?? "") ? 1 : argv[0] === "git" && argv[1] === "grep" ? 2 : undefined
  if (from === undefined || argv.some((arg) => /^(-\w*[ef]|--(reg|file(s?$|=)))/.test(arg ?? "-e"))) return undefined
  const isSwitch = (arg = "") => searchSwitch.test(arg) || (argv[0] !== "rg" && grepSwitch.test(arg))
  const at = argv.findIndex((arg, index) => index >= from && !isSwitch(arg))
  return at < argv.length - loose && !argv[at]?.startsWith("-") ? at : undefined
}

/** The real paths that a step's words may stand for. No table of options is needed: any word may be one. */
export const pathsNamed = (step: Step): ReadonlyArray<string> => {
  const { argv, cwds } = step
  if (takesOnlyText(argv[0] ?? "")) return []
  const pattern = patternAt(step)
  const isText = (index: number) =>
    index === 0 || index === pattern || /^(cut -d|sort -t|awk -F)$/.test(`${argv[0]} ${argv[index - 1]}`)
  const words = argv.flatMap((arg, index) => (arg === undefined || isText(index) ? [] : readings(arg)))
  return [...new Set(words)]
    .filter((word) => word !== "" && word.length < 4096 && !device.test(word))
    .flatMap((word) => cwds.flatMap((cwd) => locate(word.startsWith("~") ? `./${word}` : word, cwd) ?? []))
}

export const couldBeRead = (real: string, places: Places): boolean =>
  entryAt(real) !== undefined || isClosed(places, real) || isWithin("/proc", real)

/** It is there, or lies below a folder that is. A word like `/api/users` is more likely text. */
export const couldBeWritten = (real: string): boolean =>
  entryAt(real) !== undefined || (dirname(real) !== "/" && couldBeWritten(dirname(real)))

import { homedir } from "node:os"
import { basename } from "node:path"
import { isWithin } from "../../paths.ts"
import { locate } from "../places.ts"
import type { Step } from "./Step.ts"
import { wordsOf } from "./words.ts"
import { runners, shells } from "./wrappers.ts"

const escalators = wordsOf("sudo su doas pkexec run0")
const downloaders = wordsOf("curl wget")
const interpreters = wordsOf("python python3 node perl ruby")
const managesChela = /^(daemon (stop|restart)|approvals (add|answer)|config (set|unset)|secrets|backup restore)( |$)/

const nameOf = ({ argv }: Step) => basename(argv[0] ?? "")

/** The root, a folder just below it, or the user's home or one that holds it. */
const isVital = (real: string) => real.split("/").length <= 2 || isWithin(real, homedir())

const reasonFor = (step: Step, hardDenies: ReadonlyArray<string>): string | undefined => {
  const name = nameOf(step)
  const args = step.argv.slice(1).map((arg) => arg ?? "")
  const has = (form: RegExp) => args.some((arg) => form.test(arg))
  const targets = () =>
    args.flatMap((arg) => (/^[^-]/.test(arg) ? step.cwds.flatMap((cwd) => locate(arg, cwd) ?? []) : []))
  const emptiesHome = () => targets().filter((real) => real === `${homedir()}/${basename(real)}`).length > 3

  if (escalators.has(name)) return "raises privileges"
  if (name === "eval") return "runs text as code"
  if (/^(mkfs(\.|$)|wipefs$)/.test(name) || (name === "dd" && has(/^of=\/dev\/(?!null$)/))) return "overwrites a disk"
  if (/^(shutdown|reboot|halt|poweroff)$/.test(name)) return "stops the machine"
  if (name === "rm" && has(/^(-\w*[rR]|--r)/) && (targets().some(isVital) || emptiesHome())) {
    return "removes the system's or the user's files"
  }
  if (/^ch(mod|own)$/.test(name) && targets().some(isVital))
    return "changes who may use the system's or the user's files"
  if (name === "ssh" && has(/^[^-].*@/)) return "opens a shell on another machine"
  const takesScript = shells.has(name) || name === "source" || (interpreters.has(name) && !has(/^(?!-$)./))
  if (takesScript && step.fedBy.some((each) => downloaders.has(nameOf(each)))) return "runs a download unseen"
  if (
    (name === "chela" && managesChela.test(args.join(" "))) ||
    (/^(pkill|killall|systemctl|launchctl)$/.test(name) && has(/chela/) && !has(/^(status|list|show)$/)) ||
    (name === "kill" && args.includes(String(process.pid)))
  ) {
    return "stops Chela or changes its rights"
  }
  const line = `${[name, ...args].join(" ")} `
  const prefix = hardDenies.find((each) => line.startsWith(`${each.trim().split(/\s+/).join(" ")} `))
  return prefix && `matches "${prefix}" in security.hard_deny`
}

/** Why this never runs, whoever approves. Behind a runner whose options are not known, any word may be the program. */
export const whyForbidden = (step: Step, hardDenies: ReadonlyArray<string>): string | undefined => {
  const mayRunAny = runners.has(nameOf(step)) || step.argv.some((arg) => /^-(exec|ok)(dir)?$/.test(arg ?? ""))
  const isLookup = step.argv[0] === "command" && /^-[vV]$/.test(step.argv[1] ?? "")
  const starts = mayRunAny && !isLookup ? Math.min(step.argv.length, 32) : 1
  for (let start = 0; start < starts; start++) {
    const reason = reasonFor({ ...step, argv: step.argv.slice(start) }, hardDenies)
    if (reason !== undefined) return `${basename(step.argv[start] ?? "")} ${reason}`
  }
  return undefined
}

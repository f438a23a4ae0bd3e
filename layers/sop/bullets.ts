import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import { sopModes, type SopStep } from "../../services/Sop.ts"
import { isCondition } from "../../services/SopCondition.ts"
import { isTooDeep, tooDeep } from "../../services/nesting.ts"
import { parseToml } from "../config/toml.ts"

/** A value that is not understood is never skipped, since it may have been a gate or a limit. */
const expected = (what: string): never => {
  throw new Error(`Expected ${what}.`)
}

const listOf = (text: string) => text.split(/[,;\s[\]"'`“”‘’，、]+/).filter(Boolean)
const numberOf = (text: string) => (/^\d{1,6}$/.test(text.trim()) ? Number(text) : expected("a step number"))
const oneOf = <A extends string>(choices: ReadonlyArray<A>, text: string) =>
  choices.find((each) => each === text.toLowerCase()) ?? expected(`one of ${choices.join(", ")}`)
const flagOf = (text: string) => ["true", "yes"].includes(oneOf(["true", "false", "yes", "no"], text))
const conditionOf = (text: string) =>
  isCondition(text) ? text.trim() : expected('one comparison, such as $.steps.1.level == "high", with straight quotes')

const objectOf = (text: string) => {
  const parsed = Either.try((): unknown => JSON.parse(text)).pipe(
    Either.orElse(() => Either.try(() => parseToml(`value = ${text}`)["value"])),
    Either.getOrUndefined,
  )
  if (isTooDeep(parsed)) throw new Error(tooDeep)
  return Predicate.isRecord(parsed) ? parsed : expected("a JSON object or an inline TOML table, on one line")
}

const failureOf = (text: string) => {
  const [whole, verb, count] = /^(?:fail|(retry|goto)[:\s]\s*(\d+))$/.exec(text.toLowerCase()) ?? []
  if (whole === undefined) return expected("fail, retry:N or goto:N")
  return verb === undefined ? {} : { [verb]: Number(count) }
}

/** The condition in the middle may hold a `>` of its own. */
const portOf = (text: string) => {
  const [, name = "", when = "", goto = ""] = /^([^>]+)>(.*)>([^>]+)$/.exec(text) ?? expected("NAME>CONDITION>STEP")
  return { name: name.trim(), when: conditionOf(when), goto: numberOf(goto) }
}

/** Each gives what a bullet adds to its step, or throws. */
export const bullets = new Map(
  Object.entries<(value: string, step: SopStep) => Partial<SopStep>>({
    tools: (value) => ({ tools: listOf(value) }),
    allow_tools: (value, { allow = [] }) => ({ allow: [...allow, ...listOf(value)] }),
    deny_tools: (value, { deny = [] }) => ({ deny: [...deny, ...listOf(value)] }),
    requires_confirmation: (value) => ({ requiresConfirmation: flagOf(value) }),
    kind: (value) => ({
      kind: oneOf(["execute", "checkpoint", "capability"], value.replace(/^approval$/i, "checkpoint")),
    }),
    input: (value) => ({ input: objectOf(value) }),
    output: (value) => ({ output: objectOf(value) }),
    when: (value) => ({ when: conditionOf(value) }),
    next: (value) => ({ next: numberOf(value) }),
    switch: (value) => ({ switch: value.split(";").flatMap((port) => (port.trim() === "" ? [] : portOf(port))) }),
    terminal: (value) => ({ terminal: flagOf(value) }),
    depends_on: (value) => ({ dependsOn: listOf(value).map(numberOf) }),
    on_failure: (value) => ({ onFailure: failureOf(value) }),
    mode: (value) => ({ mode: oneOf(sopModes, value) }),
    agent: (agent) => (agent ? { agent } : {}),
    policy: (policy) => (policy ? { policy } : {}),
    prompt: (prompt) => ({ prompt }),
    edit: (edit) => (edit ? { edit } : {}),
    capability: (capability) => ({ capability }),
    with: (value) => ({ with: objectOf(value) }),
  }),
)

import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import { agentsConfig, profileOf } from "../../../services/config/profiles.ts"
import { type Generation, valueIn } from "../../../services/config/Section.ts"
import type { ConfigEdit } from "../../../services/ConfigGeneration.ts"
import { editsOf } from "./edits.ts"

/** The edits, or why there can be none. */
export type Planned = Either.Either<ReadonlyArray<ConfigEdit>, string>

type Fields = Readonly<Record<string, unknown>>

const has = ({ values }: Generation, key: ConfigEdit["key"]) => valueIn(values, key) !== undefined

/** A role that is a table keeps its other keys. */
export const setDefault = ({ values }: Generation, model: string): Planned => {
  const isTable = Predicate.isRecord(valueIn(values, ["models", "main"]))
  return Either.right([{ key: isTable ? ["models", "main", "model"] : ["models", "main"], value: model }])
}

export const upsertRoute = (saved: Generation, hint: string, fields: Fields): Planned => {
  const key = ["routing", "routes", hint]
  return has(saved, key) || fields["model"]
    ? Either.right(editsOf(key, fields))
    : Either.left("A new route needs a model.")
}

export const remove = (saved: Generation, key: ConfigEdit["key"]): Planned =>
  has(saved, key) ? Either.right([{ key, value: undefined }]) : Either.left(`There is no ${key.join(".")}.`)

/** Changes an agent's profile. One that others use, or would by default, is first copied for this agent alone. */
const isolated = (
  saved: Generation,
  agent: string,
  kind: "risk_profile" | "runtime_profile",
  fields: Fields,
): Planned => {
  if (editsOf([], fields).length === 0) return Either.right([])
  const section = `${kind}s`
  const agents = agentsConfig.of(saved)
  const current = profileOf(agents, agent)?.[kind] ?? "default"
  const isShared = (profile: string) =>
    profile === "default" || Object.entries(agents).some(([other, table]) => other !== agent && table[kind] === profile)
  if (current !== "default" && !has(saved, [section, current])) return Either.left(`There is no ${section}.${current}.`)
  if (!isShared(current)) return Either.right(editsOf([section, current], fields))
  let own = agent
  for (let count = 2; isShared(own) || has(saved, [section, own]); count++) own = `${agent}_${count}`
  return Either.right([
    { key: [section, own], value: valueIn(saved.values, [section, current]) ?? {} },
    ...editsOf([section, own], fields),
    { key: ["agents", agent, kind], value: own },
  ])
}

export const upsertAgent = (saved: Generation, agent: string, own: Fields, risk: Fields, runtime: Fields): Planned =>
  Either.map(
    Either.all([isolated(saved, agent, "risk_profile", risk), isolated(saved, agent, "runtime_profile", runtime)]),
    (profileEdits) => [
      ...(has(saved, ["agents", agent]) ? [] : [{ key: ["agents", agent], value: {} }]),
      ...editsOf(["agents", agent], own),
      ...profileEdits.flat(),
    ],
  )

import * as Effect from "effect/Effect"
import type { Notes } from "../../services/Caller.ts"
import type { SessionHeader } from "../../services/Journal.ts"
import type { Principal } from "../../services/Principal.ts"
import { setupNote, setupOf, switchedModelNote, type TurnSetup } from "../../services/Turn.ts"
import type { Prompt } from "./sessionMessages.ts"

/** The session that this prompt starts, if there is none yet. */
export const headerFor = (id: string, { kind, text, principal }: Prompt): SessionHeader => {
  const { owner, audience, workspace } = principal
  const title = Array.from(text.slice(0, 400).trim().replaceAll(/\s+/g, " ")).slice(0, 80).join("")
  return { id, kind, owner, audience, workspace, title }
}

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b)

const profileNote = "turn.profile"
const profileOf = (notes: Notes): Pick<Principal, "agent" | "catalog" | "onlyTools"> => notes.get(profileNote) ?? {}

export const keepsModel = ({ asBefore, setup: { choice } }: Prompt): boolean =>
  asBefore === true && choice?.model === undefined && choice?.baseUrl === undefined

/** Whose rights a prompt has. Going on with a session must not shed the limits that it ran under. */
export const principalFor = (notes: Notes, { principal, asBefore }: Prompt): Principal => {
  if (!asBefore) return principal
  const before = profileOf(notes)
  const { agent = before.agent, catalog = before.catalog, onlyTools = before.onlyTools } = principal
  return { ...principal, agent, catalog, onlyTools }
}

/** Keeps a prompt's profile and setup for later turns. A new choice of model undoes a switch. */
export const adopt = (notes: Notes, prompt: Prompt, { agent, catalog, onlyTools }: Principal): void => {
  const profile = { agent, catalog, onlyTools }
  if (!isSame(profileOf(notes), profile)) notes.set(profileNote, profile)
  const before = setupOf(notes)
  const setup: TurnSetup = keepsModel(prompt) ? { ...prompt.setup, choice: before.choice ?? {} } : prompt.setup
  if (isSame(before, setup)) return
  if (notes.get(switchedModelNote) && !isSame(before.choice, setup.choice)) notes.set(switchedModelNote, undefined)
  notes.set(setupNote, setup)
}

/** The validator loads only for a turn that has a schema. */
export const structuredFor = (schema: NonNullable<TurnSetup["schema"]>) =>
  Effect.flatMap(
    Effect.promise(() => import("../agent/structured.ts")),
    ({ structuredOutput }) => structuredOutput(schema),
  )

import * as Effect from "effect/Effect"
import type { Notes } from "../../services/Caller.ts"
import type { SessionHeader } from "../../services/Journal.ts"
import { setupNote, setupOf, switchedModelNote, type TurnSetup } from "../../services/Turn.ts"
import type { Prompt } from "./sessionMessages.ts"

/** The session that this prompt starts, if there is none yet. */
export const headerFor = (id: string, { kind, text, principal }: Prompt): SessionHeader => {
  const { owner, audience, workspace } = principal
  const title = Array.from(text.slice(0, 400).trim().replaceAll(/\s+/g, " ")).slice(0, 80).join("")
  return { id, kind, owner, audience, workspace, title }
}

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b)

/** Keeps a prompt's setup for the turns that no prompt starts. A new choice of model undoes a switch. */
export const adopt = (notes: Notes, setup: TurnSetup): void => {
  const before = setupOf(notes)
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

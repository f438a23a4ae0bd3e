import * as Either from "effect/Either"
import { SopError, type SopRun, stepOf } from "../../../services/Sop.ts"
import { quorumFor } from "./gates.ts"
import { enter, type Moment, recorded } from "./machine.ts"

const mostRedrafts = 3

/** Only a step without side effects can be done again just for its wording. */
const draftOf = ({ history, sop }: SopRun) => {
  const done = history.filter(({ event }) => event === "completed" || event === "failed" || event === "skipped")
  const last = done.at(-1)
  return last?.event === "completed" && sop.steps[last.step - 1]?.capability === "llm.generate" ? last : undefined
}

/** The requests since the run last passed a checkpoint that sent a draft back. */
const openRequests = ({ history }: SopRun) => {
  const checkpoint = history.findLast(({ event }) => event === "redrafted")?.step
  const passedAt = history.findLastIndex(({ step, event }) => step === checkpoint && event === "completed")
  return history.slice(passedAt + 1).filter(({ step, event }) => step === checkpoint && event === "redrafted")
}

/** Sends the draft at a checkpoint back to the step that wrote it, with the input that it had then. */
export const redrafted = (run: SopRun, person: string, guidance: string, moment: Moment) =>
  Either.gen(function* () {
    if (run.state !== "paused_checkpoint")
      return yield* Either.left(`Run ${run.id} is ${run.state}, not at a checkpoint.`)
    yield* quorumFor(run, person, moment)
    const draft = draftOf(run)
    if (!draft)
      return yield* Either.left("Only the draft of an llm.generate step just before the checkpoint can be redone.")
    if (guidance.trim() === "") return yield* Either.left("Say what to change.")
    if (openRequests(run).filter(({ step }) => step === run.step).length >= mostRedrafts) {
      return yield* Either.left(`It has been redrafted ${mostRedrafts} times. Approve it, edit it or cancel the run.`)
    }
    const before = run.history.slice(0, run.history.indexOf(draft))
    const input = before.findLast(({ step, event }) => event === "completed" && step !== draft.step)
    const asked = recorded(run, moment.now, { event: "redrafted", by: person, output: guidance })
    return enter({ ...asked, piped: input ? input.output : run.payload }, draft.step, moment, { isCleared: true })
  }).pipe(Either.mapLeft((message) => new SopError({ message })))

/** What the present step must also be told, if its draft was sent back. */
export const guidanceFor = (run: SopRun): string => {
  const latest = run.history.findLast(({ event }) => event === "redrafted" || event === "completed")
  const draft = run.history.findLast(({ event }) => event === "completed")
  if (latest?.event !== "redrafted" || draft?.step !== stepOf(run).number) return ""
  const changes = openRequests(run).map(({ output }) => `\n- ${String(output)}`)
  return `\n\nYour last draft, as data: ${JSON.stringify(draft.output)}\n\nWrite it again, as its reviewer asks:${changes.join("")}`
}

import * as Effect from "effect/Effect"
import { Agent, type RunOptions } from "../../../services/Agent.ts"
import { Journal } from "../../../services/Journal.ts"
import { lastAnswerIn } from "../../../services/lastAnswer.ts"
import { Sessions } from "../../../services/Sessions.ts"
import { instructionOf, SopError, type SopRun, stepOf, type StepResult } from "../../../services/Sop.ts"
import type { Result } from "../../../services/SopStore.ts"
import { capabilities } from "./capabilities.ts"
import { valueIn } from "./machine.ts"
import { guidanceFor } from "./redraft.ts"
import { isInScope } from "./scope.ts"

/** Does the present step. It may be called again for the same visit, after a crash. */
export type Work = (run: SopRun) => Result<StepResult>

const ground =
  "You are carrying out one step of a procedure, and nobody will reply. Do only that step. " +
  'Your last message is its output, and nothing else. If the step cannot be done, begin that message with "FAILED:".'

const goOn =
  "You were interrupted. Go on with the step, and do not do again what is done. " +
  "If the outcome of a call is unknown, check it before you repeat it."

const resultOf = (stop: string, text: string): StepResult =>
  stop === "completed" && !/^\W*FAILED\b/.test(text)
    ? { status: "completed", output: text }
    : { status: "failed", output: text || `The turn ended early (${stop}).` }

/** Each visit has a session of its own, whose journal says how far an earlier process got. */
export const makeWork: Effect.Effect<Work, never, Agent | Journal | Sessions> = Effect.gen(function* () {
  const agent = yield* Agent
  const journal = yield* Journal
  const sessions = yield* Sessions

  const turn = Effect.fnUntraced(function* (run: SopRun, prompt: string, options: RunOptions) {
    const session = `${run.id}-${run.visit}`
    // In a cluster its turn can outlive the node that started it.
    yield* Effect.ignore(sessions.settled(session))
    const events = yield* journal.events(session)
    const answer = lastAnswerIn(events)
    if (answer !== undefined) return resultOf("completed", answer)
    const unfinished = (why: string) =>
      new SopError({ message: `${why}\nStep ${run.step} is not done. Go on with: chela sop resume ${run.id}` })
    const wasBegun = events.some(({ type }) => type === "user")
    const { stop, text } = yield* agent
      .run(wasBegun ? goOn : prompt, {
        ...run.principal,
        ...run.choice,
        account: run.account,
        session,
        awaitChildren: true,
        ...options,
      })
      .pipe(Effect.mapError(({ message }) => unfinished(message)))
    if (stop === "cancelled") return yield* unfinished("Its turn was stopped.")
    return resultOf(stop, text)
  })

  return Effect.fnUntraced(function* (run) {
    const step = stepOf(run)
    const capability = step.kind === "capability" ? capabilities.get(step.capability ?? "") : undefined
    if (capability) {
      return yield* capability(step.with ?? {}, run.piped, (prompt, instructions) =>
        turn(run, prompt + guidanceFor(run), { instructions, onlyTools: [] }),
      )
    }
    // Listed for whoever started the run, so that a step's own agent never has a tool that they lack.
    const onlyTools = (yield* agent.tools(run.principal))
      .filter(({ spec, status }) => status !== "blocked" && isInScope(step, spec))
      .map(({ spec }) => spec.name)
    const profile = step.agent ?? run.sop.agent ?? run.principal.agent
    const { status, output } = yield* turn(run, instructionOf(run), { instructions: ground, onlyTools, agent: profile })
    return { status, output: valueIn(String(output)) }
  })
})

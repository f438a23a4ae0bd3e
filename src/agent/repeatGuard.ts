export interface GuardedCall {
  readonly name: string
  readonly arguments: string
  readonly output: string
  readonly error: string | undefined
  readonly repeatable: boolean
}

export interface GuardVerdict {
  readonly action: "warn" | "stop"
  readonly text: string
}

const longestCycle = 3
const repeats = { warn: 3, stop: 5 }
const failures = { warn: 6, stop: 12 }

const sameStep = (a: ReadonlyArray<GuardedCall>, b: ReadonlyArray<GuardedCall> | undefined) =>
  a.length === b?.length &&
  a.every(({ name, arguments: input, output, error }, i) => {
    const other = b[i]
    return other?.arguments === input && other.name === name && other.output === output && other.error === error
  })

/** Watches one turn for steps that go round in a cycle with the same results, or that only ever fail. */
export const makeRepeatGuard = (): ((step: ReadonlyArray<GuardedCall>) => GuardVerdict | undefined) => {
  const recent: Array<ReadonlyArray<GuardedCall>> = []
  /** For each cycle length, how many steps in a row have matched the step one cycle before. */
  let matches = Array.from({ length: longestCycle }, () => 0)
  let failedSteps = 0

  return (calls) => {
    const step = calls.filter(({ repeatable, error }) => !repeatable || error !== undefined)
    if (step.length === 0) return undefined
    matches = matches.map((count, i) => (sameStep(step, recent[i]) ? count + 1 : 0))
    recent.unshift(step)
    recent.length = Math.min(recent.length, longestCycle)
    failedSteps = calls.every(({ error }) => error !== undefined) ? failedSteps + 1 : 0

    const rounds = Math.max(...matches.map((count, i) => 1 + count / (i + 1)))
    if (rounds < repeats.warn && failedSteps < failures.warn) return undefined
    const names = [...new Set(step.map(({ name }) => name))].join(", ")
    const last = (step.at(-1)?.error ?? step.at(-1)?.output ?? "").slice(0, 300)
    const what =
      rounds >= repeats.warn
        ? `the same calls (${names}) gave the same results ${Math.floor(rounds)} times`
        : `every call failed for ${failedSteps} steps in a row`
    if (rounds >= repeats.stop || failedSteps >= failures.stop) {
      return { action: "stop", text: `Stopped: ${what}. The last result was: ${last}` }
    }
    return rounds === repeats.warn || failedSteps === failures.warn
      ? { action: "warn", text: `[Notice: ${what}. Change your approach, or say what is in the way.]` }
      : undefined
  }
}

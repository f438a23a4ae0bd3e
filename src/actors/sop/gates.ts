import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Option from "effect/Option"
import { isAtGate, SopError, type SopRun, stepOf } from "../../../services/Sop.ts"
import type { SopApproval } from "../../../services/SopEngine.ts"
import { ended, finish, isCheckpoint, type Moment, recorded } from "./machine.ts"

const named = <A>(table: Readonly<Record<string, A>>, name: string) => Option.getOrUndefined(Record.get(table, name))

/** Gives how many approvals the gate takes, or why this one does not count. */
export const quorumFor = (
  run: SopRun,
  person: string | undefined,
  { config }: Moment,
): Either.Either<number, string> => {
  const step = stepOf(run)
  const takesPerson = config.approval_mode === "out_of_band_required" || isCheckpoint(step) || step.policy !== undefined
  if (person === undefined) {
    return takesPerson
      ? Either.left(`Only a person can clear this gate, with: chela sop approve ${run.id}`)
      : Either.right(1)
  }
  if (!takesPerson && config.approval_mode === "agent_tool")
    return Either.left("sop.approval_mode leaves this gate to the agent.")
  if (step.policy === undefined) return Either.right(1)
  const policy = named(config.approval.policies, step.policy)
  if (!policy)
    return Either.left(`The policy "${step.policy}" is not in sop.approval.policies, so nobody can clear this gate.`)
  const group = policy.required_group
  const isMember = group === undefined || named(config.approval.groups, group)?.members.includes(person)
  return isMember ? Either.right(policy.quorum) : Either.left(`${person} is not in the group "${group}".`)
}

/** Those who approved the old text have not approved the new. */
const edited = (run: SopRun, { person, edit }: SopApproval, now: number): Either.Either<SopRun, string> => {
  if (edit === undefined) return Either.right(run)
  const step = stepOf(run)
  if (!isCheckpoint(step) || !step.edit || !Predicate.isRecord(run.piped))
    return Either.left("This gate has nothing to edit.")
  const piped = { ...run.piped, [step.edit]: edit }
  return Either.right(recorded({ ...run, piped, approvedBy: [] }, now, { event: "edited", by: person }))
}

export const isOverdue = (run: SopRun, { config: { approval_timeout_secs: seconds }, now }: Moment): boolean => {
  const since = run.history.findLast(({ event }) => event === "gated")?.at ?? now
  return isAtGate(run) && seconds > 0 && now - since >= seconds * 1000
}

/** The cancelled run, if its gate's timeout calls for that. No timeout ever approves. */
export const afterTimeout = (run: SopRun, moment: Moment): SopRun | undefined => {
  const { config, now } = moment
  if (config.approval_timeout_action !== "cancel" || !isOverdue(run, moment)) return undefined
  const why = `Nobody approved step ${run.step} within ${config.approval_timeout_secs} s.`
  return ended(recorded(run, now, { event: "cancelled", by: "the timeout" }), now, "cancelled", why)
}

export const approved = (before: SopRun, approval: SopApproval, moment: Moment): Either.Either<SopRun, SopError> =>
  Either.gen(function* () {
    if (!isAtGate(before)) return yield* Either.left(`Run ${before.id} is ${before.state}, not at a gate.`)
    const lapsed = afterTimeout(before, moment)
    if (lapsed) return lapsed
    const quorum = yield* quorumFor(before, approval.person, moment)
    const shown = yield* edited(before, approval, moment.now)
    const by = approval.person ?? "the agent"
    if (shown.approvedBy.includes(by))
      return yield* Either.left(`${by} has approved already. It takes ${quorum} people.`)
    const run = recorded({ ...shown, approvedBy: [...shown.approvedBy, by] }, moment.now, { event: "approved", by })
    if (run.approvedBy.length < quorum) return run
    if (isCheckpoint(stepOf(run))) return finish(run, { status: "completed", output: run.piped }, moment)
    return { ...run, state: "running" as const }
  }).pipe(Either.mapLeft((message) => new SopError({ message })))

import * as Either from "effect/Either"
import type { Principal } from "../../../services/Principal.ts"
import { isAtGate, SopError, type SopRun } from "../../../services/Sop.ts"
import type { Admission } from "../../../services/SopStore.ts"
import type { Moment } from "./machine.ts"

export const isOwnedBy = ({ principal }: Pick<SopRun, "principal">, { owner, audience, plane }: Principal): boolean =>
  principal.owner === owner && principal.audience === audience && (principal.plane ?? "") === (plane ?? "")

/** Gives the new run, or under `coalesce` the caller's run that is already under way. */
export const admitted = (
  run: SopRun,
  { active, lastEndedAt = -Infinity }: Admission,
  { config, now }: Moment,
): Either.Either<SopRun, SopError> => {
  const { name, admission, maxConcurrent, maxPendingApprovals, cooldownSecs } = run.sop
  const same = active.filter(({ sop }) => sop.name === name)
  const own = same.find((each) => isOwnedBy(each, run.principal))
  const atGates = same.filter(isAtGate).length
  const refuse = (why: string, isBusy = false) =>
    Either.left(
      new SopError({
        message: `${name} cannot start: ${why}.${own ? ` Finish or cancel run ${own.id}.` : ""}`,
        isBusy,
      }),
    )

  const isFull = same.length - atGates >= maxConcurrent
  if (admission === "coalesce" && own && isFull) return Either.right(own)
  if (admission === "hold" && same.length > 0) return refuse("it takes one run at a time", true)
  if (isFull) return refuse(`it is at its max_concurrent of ${maxConcurrent}`, admission !== "drop")
  if (maxPendingApprovals > 0 && atGates >= maxPendingApprovals)
    return refuse(`${atGates} of its runs wait for approval`)
  if (active.filter((each) => !isAtGate(each)).length >= config.max_concurrent_total) {
    return refuse(`sop.max_concurrent_total is ${config.max_concurrent_total}`, admission !== "drop")
  }
  const wait = Math.ceil((lastEndedAt - now) / 1000) + cooldownSecs
  return wait > 0 ? refuse(`it cools down for ${wait} s more`) : Either.right(run)
}

import * as Effect from "effect/Effect"
import type { GrantScope } from "../../services/Approvals.ts"
import { type Caller, chatOf } from "../../services/Caller.ts"
import type { Grant, Grants, NewGrant } from "../../services/Grants.ts"
import { findLayout } from "../git/layout.ts"
import { isWithin } from "../paths.ts"
import { shellQuoted } from "../shellQuoted.ts"
import { type Finding, reversible, type Want } from "./finding.ts"

/** The git folder that a repository shares with its worktrees. */
export const repositoryOf = (path: string): string | undefined => {
  const layout = findLayout(path)
  return layout && "top" in layout && layout.ownsMetadata ? layout.commonDir : undefined
}

const holds = ({ scope, place }: Pick<NewGrant, "scope" | "place">, caller: Caller, places?: ReadonlyArray<string>) => {
  if (scope === "anywhere") return true
  if (scope === "chat") return place === chatOf(caller)
  return places?.every((each) => (scope === "folder" ? isWithin(place, each) : repositoryOf(each) === place)) === true
}

/** The caller's grants of a kind that hold for a call that touches these places. */
export const standing = (
  grants: Grants["Type"],
  caller: Caller,
  { kind, coveredBy, places }: Pick<Want, "kind"> & Partial<Want>,
) =>
  Effect.map(
    Effect.forEach(kind === "read" ? (["read", "write"] as const) : [kind], (each) =>
      grants.find(caller, each, coveredBy),
    ),
    (found): ReadonlyArray<Grant> => found.flat().filter((grant) => holds(grant, caller, places)),
  )

/** The scopes in which these questions can all be settled for good, and the grants that each would store. */
export const offers = (open: ReadonlyArray<Finding>, caller: Caller, cwd: string | undefined) => {
  const offered = new Map<GrantScope, ReadonlyArray<NewGrant>>([["once", []]])
  const wants = open.flatMap(({ want }) => (want?.subject === undefined ? [] : { ...want, subject: want.subject }))
  if (wants.length < open.length) return offered
  const { owner, audience } = caller
  const placeOf = {
    chat: caller.notes && chatOf(caller),
    folder: cwd,
    repository: cwd && repositoryOf(cwd),
    anywhere: "",
  }
  for (const scope of ["chat", "folder", "repository", "anywhere"] as const) {
    const place = placeOf[scope]
    if (place === undefined || !wants.every(({ places }) => holds({ scope, place }, caller, places))) continue
    offered.set(
      scope,
      wants.map(({ kind, subject }) => ({ owner, audience, kind, subject, scope, place })),
    )
  }
  return offered
}

const extentOf = ({ kind, subject }: NewGrant) => {
  if (kind === "command") return subject === "> *" ? "redirecting output to any file in the workspace" : subject
  if (kind !== "tool") return `${kind === "read" ? "reading" : "writing"} ${subject} and all in it`
  return subject.endsWith(reversible)
    ? `any call of ${subject.slice(0, -reversible.length)}, except those that cannot be undone`
    : `any call of ${subject}`
}

/** What any answer but "once" allows, which is more than the call at hand. */
export const extent = (offered: ReturnType<typeof offers>): ReadonlyArray<string> => {
  const all = new Set(offered.get("anywhere")?.map(extentOf))
  return all.size === 0 ? [] : [`If remembered, this allows: ${[...all].join("; ")}`]
}

const quoted = (text: string) => (/^[\w.:/-]+$/.test(text) ? text : shellQuoted(text))

/** How an operator would allow these in advance. */
export const missingGrants = (open: ReadonlyArray<Finding>, { owner, audience }: Caller): string => {
  const whose =
    (audience === "personal" ? "" : ` --audience ${audience}`) + (owner === "local" ? "" : ` --owner ${quoted(owner)}`)
  const lines = open.map(({ want }) => {
    const subject = want?.subject ?? want?.coveredBy[0]
    return want && subject !== undefined ? `chela approvals add ${want.kind} ${quoted(subject)}${whose}` : undefined
  })
  return lines.includes(undefined) ? "a person's approval, which no grant replaces" : [...new Set(lines)].join("; ")
}

import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { type Caller, callerWith, currentCaller } from "../../services/Caller.ts"
import { Grants } from "../../services/Grants.ts"
import {
  type Claims,
  type CommandClaim,
  type Decision,
  type PathClaim,
  Policy,
  Refused,
} from "../../services/Policy.ts"
import { Sandbox } from "../../services/Sandbox.ts"
import type { ToolSpec } from "../../services/ToolSpec.ts"
import { Home } from "../Home.ts"
import { realPath, withAncestors } from "../paths.ts"
import { entryAt } from "../peek.ts"
import { deny, type Finding } from "./finding.ts"
import { extent, missingGrants, offers, standing } from "./grants.ts"
import { judgePath } from "./paths.ts"
import { locate, makePlaces, moveTo, type Places } from "./places.ts"
import { type Rules, rulesFor } from "./rules.ts"
import { isTrusted, judgeTool, judgeUnconfinedGit, whyBlocked } from "./tools.ts"

const byDefault: Decision = { verdict: "allow", reason: "default", clears: new Set() }

const unreachable = (path: string, { cwd }: Places) =>
  deny(cwd === undefined ? "There is no workspace, so no file is within reach." : `${path} cannot be reached.`)

const commandKey = ({ command, cwd }: CommandClaim) => JSON.stringify([command, cwd])

/** Clearance of a folder covers what is in it, and clearance to write covers reading. */
const isCleared = ({ cleared }: Caller, access: PathClaim["access"], real: string) =>
  withAncestors(real).some(
    (path) => cleared?.has(`${access}:${path}`) || (access === "read" && cleared?.has(`write:${path}`)),
  )

const make = Effect.gen(function* () {
  const placesOf = makePlaces((yield* Home).directory)
  const grants = yield* Grants
  const sandbox = yield* Sandbox

  const stance = Effect.map(currentCaller, (caller) => {
    const rules = rulesFor(caller, caller.generation)
    return { caller, rules, places: placesOf(caller, rules) }
  })

  const aboutPath = ({ path, access, lasts }: PathClaim, places: Places, rules: Rules) => {
    const real = places.cwd === undefined ? undefined : locate(path, places.cwd)
    const finding = real ? judgePath(real, access, places, rules) : unreachable(path, places)
    const lasting = `For the rest of this conversation, all in ${real} may be read and written without a prompt.`
    return { real: real ?? path, finding: lasts && finding?.want ? { ...finding, reason: lasting } : finding }
  }

  const aboutCommand = Effect.fnUntraced(function* (
    claim: CommandClaim,
    places: Places,
    rules: Rules,
    trusted: boolean,
  ) {
    if (rules.shellRefusal !== undefined) return [deny(rules.shellRefusal)]
    const cwd = places.cwd === undefined ? undefined : locate(claim.cwd ?? ".", places.cwd)
    if (cwd === undefined) return [unreachable(claim.cwd ?? ".", places)]
    const { judgeCommand } = yield* Effect.promise(() => import("./shell/judge.ts"))
    const isConfined = (yield* sandbox.status()).state === "confined"
    const searchPath = (yield* currentCaller).searchPath ?? process.env["PATH"] ?? ""
    return judgeCommand(claim.command, cwd, { places, rules, isConfined, isTrusted: trusted, searchPath })
  })

  /** Sets aside the questions that a grant answers. A store that cannot be read answers none. */
  const settle = Effect.fnUntraced(function* (findings: ReadonlyArray<Finding>, caller: Caller) {
    const open: Array<Finding> = []
    const used = new Set<string>()
    for (const finding of findings) {
      const { want } = finding
      const [grant] = want ? yield* Effect.orElseSucceed(standing(grants, caller, want), () => []) : []
      if (grant) used.add(grant.id)
      else open.push(finding)
    }
    return { open, used }
  })

  const decide = Effect.fnUntraced(function* (spec: ToolSpec, claims: Claims, aboutTool: Finding | undefined) {
    const { caller, rules, places } = yield* stance
    const findings = aboutTool ? [aboutTool] : []
    const clears = new Set<string>()
    for (const claim of claims.paths) {
      const { real, finding } = aboutPath(claim, places, rules)
      if (!finding) continue
      findings.push(finding)
      clears.add(`${claim.access}:${real}`)
    }
    const trusted = isTrusted(spec, rules)
    const changesRepository = !claims.traits.readOnly && spec.reach.includes("Git")
    const startsPrograms =
      changesRepository ||
      claims.commands.length > 0 ||
      spec.needs.some((name) => name === "Sandbox" || name === "Terminals")
    const status = startsPrograms ? yield* sandbox.status() : undefined
    if (changesRepository && status?.state === "unconfined" && !trusted) {
      const hooks = judgeUnconfinedGit(
        spec,
        claims.paths.map((claim) => aboutPath(claim, places, rules).real),
      )
      if (hooks) findings.push(hooks)
    }
    for (const claim of claims.commands) {
      findings.push(...(yield* aboutCommand(claim, places, rules, trusted)))
      clears.add(commandKey(claim))
    }
    const denial = findings.find(({ verdict }) => verdict === "deny")
    if (denial) return { verdict: "deny", reason: denial.reason } satisfies Decision

    const { open, used } = yield* settle(findings, caller)
    if (open.length === 0) {
      const rule = trusted ? "waived by the config" : claims.commands.length > 0 ? "reviewed as read-only" : "default"
      return {
        verdict: "allow",
        reason: used.size > 0 ? `grant ${[...used].join(", ")}` : rule,
        clears,
      } satisfies Decision
    }
    const offered = offers(open, caller, places.cwd)
    const remembered = caller.approvals === "unattended" ? [] : extent(offered)
    const lines = [
      ...claims.commands.map(({ command, cwd }) => `It runs${cwd === undefined ? "" : ` in ${cwd}`}: ${command}`),
      ...new Set(open.flatMap(({ reason, isOnlyUngranted }) => (isOnlyUngranted && remembered[0] ? [] : reason))),
      ...(status?.state === "unconfined" ? [`It will run unconfined. ${status.reason}`] : []),
      ...remembered,
    ]
    return {
      verdict: "ask",
      // Indented, a line of the model's cannot pass for one of Chela's.
      reason: lines.map((line) => line.replaceAll("\n", "\n  ")).join("\n"),
      clears,
      grant: missingGrants(open, caller),
      scopes: [...offered.keys()],
      remember: (scope) => Effect.ignoreLogged(Effect.forEach(offered.get(scope) ?? [], (grant) => grants.add(grant))),
    } satisfies Decision
  })

  const refuseUnless = Effect.fnUntraced(function* (
    findings: ReadonlyArray<Finding>,
    caller: Caller,
    cleared: boolean,
  ) {
    const denial = findings.find(({ verdict }) => verdict === "deny")
    const [objection] = denial ? [denial] : cleared ? [] : (yield* settle(findings, caller)).open
    if (objection) yield* new Refused({ message: objection.reason })
  })

  const enforcePath = (claim: PathClaim) =>
    Effect.flatMap(stance, ({ caller, rules, places }) => {
      const { real, finding } = aboutPath(claim, places, rules)
      if (!finding) return Effect.succeed(real)
      // A question that no grant can answer is about this very path, so clearing a folder above it is not enough.
      const cleared = finding.want
        ? isCleared(caller, claim.access, real)
        : caller.cleared?.has(`${claim.access}:${real}`)
      return Effect.as(refuseUnless([finding], caller, cleared === true), real)
    })

  return Policy.of({
    blocks: (spec, principal, generation) => whyBlocked(spec, rulesFor(principal, generation)),
    authorise: (spec, claims) =>
      callerWith((caller): Effect.Effect<Decision> => {
        const aboutTool = judgeTool(spec, claims, rulesFor(caller, caller.generation))
        const isPlain = !aboutTool && claims.paths.length === 0 && claims.commands.length === 0
        return isPlain ? Effect.succeed(byDefault) : decide(spec, claims, aboutTool)
      }),
    enforcePath,
    enforceCommand: Effect.fnUntraced(function* (claim) {
      const { caller, rules, places } = yield* stance
      const cleared = caller.cleared?.has(commandKey(claim)) === true
      yield* refuseUnless(yield* aboutCommand(claim, places, rules, rules.level === "full"), caller, cleared)
    }),
    protectedPaths: () => Effect.map(stance, ({ places: { closed, readOnly, open } }) => ({ closed, readOnly, open })),
    roots: Effect.fnUntraced(function* () {
      const { caller, rules, places } = yield* stance
      const session = places.sessionFolder
      if (rules.elsewhere === "deny" || places.cwd === undefined) return { ...places.roots, session }
      const granted = (yield* Effect.orElseSucceed(standing(grants, caller, { kind: "read" }), () => [])).filter(
        ({ subject }) => realPath(subject) === subject,
      )
      const approved = [...(caller.cleared ?? [])].flatMap((key) => (key.startsWith("write:") ? key.slice(6) : []))
      const writable = granted.flatMap(({ kind, subject }) => (kind === "write" ? subject : []))
      return {
        read: [...places.roots.read, ...granted.map(({ subject }) => subject), ...approved],
        write: [...places.roots.write, ...writable, ...approved],
        session,
      }
    }),
    changeDirectory: Effect.fnUntraced(function* (path) {
      const { caller, places } = yield* stance
      if (!caller.notes) return yield* new Refused({ message: "Only a conversation has a working directory." })
      const folder = yield* enforcePath({ path, access: "write" })
      if (!entryAt(folder)?.isDirectory()) return yield* new Refused({ message: `There is no folder ${folder}.` })
      moveTo(caller, folder)
      const worktrees = places.sessionFolder && join(places.sessionFolder, "worktrees")
      if (worktrees)
        yield* Effect.ignoreLogged(Effect.try(() => mkdirSync(worktrees, { recursive: true, mode: 0o700 })))
      return { folder, worktrees }
    }),
  })
})

export const layer: Layer.Layer<Policy, never, Home | Grants | Sandbox> = Layer.effect(Policy, make)

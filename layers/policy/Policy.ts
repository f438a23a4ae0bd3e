import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { homedir } from "node:os"
import { isAbsolute, join, sep } from "node:path"
import { type Caller, currentCaller } from "../../services/Caller.ts"
import { type CommandClaim, type Decision, type PathClaim, Policy, Refused } from "../../services/Policy.ts"
import { Home } from "../Home.ts"
import { isWithin, realPath } from "./realPath.ts"

const credentials = [".ssh", ".aws", ".gnupg", ".kube", ".azure", ".config/gh", ".config/gcloud", ".netrc"]

interface Finding {
  readonly verdict: "allow" | "ask" | "deny"
  readonly reason: string
  readonly key: string
}

const judgeCommand = ({ command, cwd }: CommandClaim): Finding => ({
  verdict: "ask",
  reason: `It runs: ${command}`,
  key: JSON.stringify([command, cwd]),
})

export const layer: Layer.Layer<Policy, never, Home> = Layer.effect(
  Policy,
  Effect.map(Home, ({ directory }) => {
    const closed = [...credentials.map((name) => join(homedir(), name)), ...(directory ? [directory] : [])].flatMap(
      (path) => realPath(path) ?? [],
    )

    const judgePath = ({ path, access }: PathClaim, caller: Caller): Finding & { readonly real: string } => {
      const root = caller.workspace === undefined ? undefined : realPath(caller.workspace)
      const real = root && !path.includes("\0") ? realPath(isAbsolute(path) ? path : root + sep + path) : undefined
      const found = { real: real ?? path, key: `${access}:${real}` }
      if (!root || !real) return { ...found, verdict: "deny", reason: `${path} cannot be reached.` }
      if (closed.some((each) => isWithin(each, real)))
        return { ...found, verdict: "deny", reason: `${path} is protected.` }
      if (isWithin(root, real)) return { ...found, verdict: "allow", reason: "in the workspace" }
      const verdict = caller.audience === "personal" ? "ask" : "deny"
      return { ...found, verdict, reason: `${real} is outside the workspace.` }
    }

    const enforce = <F extends Finding>(judge: (caller: Caller) => F) =>
      Effect.flatMap(currentCaller, (caller) => {
        const finding = judge(caller)
        return finding.verdict === "allow" || (finding.verdict === "ask" && caller.cleared?.has(finding.key))
          ? Effect.succeed(finding)
          : new Refused({ message: finding.reason })
      })

    return Policy.of({
      blocks: (spec, { audience }) =>
        audience !== "personal" && spec.reach.includes("Shell") ? "Only the Personal audience has a shell." : undefined,
      authorise: (spec, claims) =>
        Effect.map(currentCaller, (caller): Decision => {
          const findings = [
            ...claims.paths.map((claim) => judgePath(claim, caller)),
            ...claims.commands.map(judgeCommand),
          ]
          const consent = claims.consent ?? (claims.traits.destructive ? "It cannot be undone." : undefined)
          if (consent !== undefined) findings.push({ verdict: "ask", reason: consent, key: "consent" })
          const denial = findings.find(({ verdict }) => verdict === "deny")
          if (denial) return { verdict: "deny", reason: denial.reason }
          const clears = new Set(findings.map(({ key }) => key))
          const reason = findings.flatMap((each) => (each.verdict === "ask" ? each.reason : [])).join(" ")
          return reason === ""
            ? { verdict: "allow", reason: "default", clears }
            : { verdict: "ask", reason, clears, grant: spec.name, scopes: ["once"], remember: () => Effect.void }
        }),
      enforcePath: (claim) =>
        Effect.map(
          enforce((caller) => judgePath(claim, caller)),
          ({ real }) => real,
        ),
      enforceCommand: (claim) => Effect.asVoid(enforce(() => judgeCommand(claim))),
      protectedPaths: () => Effect.succeed({ closed, readOnly: [] }),
      roots: () =>
        Effect.map(currentCaller, ({ workspace }) => {
          const root = workspace === undefined ? [] : [realPath(workspace) ?? workspace]
          return { read: root, write: root }
        }),
    })
  }),
)

import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { execFileSync } from "node:child_process"
import { Home } from "../../layers/Home.ts"
import { builtins, type Claims, Policy, type SandboxStatus } from "../../src/index.ts"
import { asCaller, defaultPolicy, mockGrants, mockSandbox, type TestCaller } from "../../src/testing.ts"
import { folder } from "../support/folders.ts"

export const acts = { readOnly: false, destructive: false, concurrent: false, repeatable: false }

export const git = (cwd: string, ...args: Array<string>) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd, stdio: "pipe" })

export interface Setup extends TestCaller {
  readonly grants?: Parameters<typeof mockGrants>[0]
  readonly sandbox?: SandboxStatus
}

const files = {
  "README.md": "# Sample\n",
  "package.json": "{}",
  Makefile: "",
  "src/index.ts": "export {}\n",
  "src/lib/util.ts": "export {}\n",
  "test/index.test.ts": "",
  "scripts/build.sh": "",
  "logs/app.log": "",
  "data.csv": "a,b\n",
}

/** A repository, a home and a folder outside both, under the real policy. It judges, and runs nothing. */
export const project = ({ grants: seeds, sandbox, ...who }: Setup = {}) => {
  const workspace = folder(files)
  git(workspace, "init", "-q")
  const home = folder({ "config.toml": "" })
  const outside = folder({ "notes/a.txt": "a", "notes/deep/b.txt": "b" })
  const grants = mockGrants(seeds)
  const layer = Layer.provide(defaultPolicy(), [
    grants.layer,
    mockSandbox(sandbox).layer,
    Layer.succeed(Home, { directory: home }),
  ])
  const policy = Effect.runSync(Effect.provide(Policy, layer))
  const caller = { workspace, notes: new Map<string, unknown>(), ...who }
  const as = <A, E>(effect: Effect.Effect<A, E>, other: TestCaller = {}) =>
    Effect.runPromise(asCaller(effect, { ...caller, ...other }))
  const judge = (claims: Partial<Claims>, other?: TestCaller, spec = builtins.shell.spec) =>
    as(policy.authorise(spec, { traits: acts, paths: [], commands: [], consent: undefined, ...claims }), other)
  const command = (line: string, other?: TestCaller) => judge({ commands: [{ command: line }] }, other)
  const verdict = async (line: string, other?: TestCaller) => (await command(line, other)).verdict
  return { workspace, home, outside, grants: grants.grants, policy, layer, as, judge, command, verdict }
}

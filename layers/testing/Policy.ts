import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { posix } from "node:path"
import { currentCaller } from "../../services/Caller.ts"
import { Grants } from "../../services/Grants.ts"
import { Policy, Refused } from "../../services/Policy.ts"
import { Sandbox } from "../../services/Sandbox.ts"
import { Home } from "../Home.ts"
import { orDefault } from "../orDefault.ts"
import * as Rules from "../policy/Policy.ts"
import { mockGrants } from "./Grants.ts"
import { mock } from "./mock.ts"
import { mockSandbox } from "./Sandbox.ts"

/** The real policy. Unless they are provided, it has no home and no grants, and takes commands to be confined. */
export const defaultPolicy = (): Layer.Layer<Policy> =>
  Layer.provide(Layer.fresh(Rules.layer), [
    orDefault(Home, Layer.succeed(Home, { directory: undefined })),
    orDefault(Grants, mockGrants().layer),
    orDefault(Sandbox, mockSandbox().layer),
  ])

/** Allows everything but the tools, absolute paths and commands that it is told to refuse. */
export const mockPolicy = (refused: ReadonlyArray<string> = []) => {
  let moved: string | undefined
  const cwd = Effect.map(currentCaller, ({ workspace }) => moved ?? workspace ?? "/")
  const pass = (what: string) =>
    refused.includes(what) ? Effect.fail(new Refused({ message: `${what} is refused.` })) : Effect.succeed(what)
  const resolve = (path: string) => Effect.flatMap(cwd, (from) => pass(posix.resolve(from, path)))
  return mock(Policy, {
    blocks: ({ name }) => (refused.includes(name) ? `${name} is refused.` : undefined),
    authorise: () => Effect.succeed({ verdict: "allow", reason: "mock", clears: new Set() }),
    enforcePath: ({ path }) => resolve(path),
    enforceCommand: ({ command }) => Effect.asVoid(pass(command)),
    protectedPaths: () => Effect.succeed({ closed: refused.filter(posix.isAbsolute), readOnly: [], open: [] }),
    roots: () => Effect.map(cwd, (root) => ({ read: [root], write: [root] })),
    changeDirectory: (path) =>
      Effect.map(resolve(path), (folder) => ({ folder: (moved = folder), worktrees: undefined })),
  })
}

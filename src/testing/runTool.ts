import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import * as NobodyToAsk from "../../layers/Approvals.ts"
import * as Signer from "../../layers/audit/Signer.ts"
import { extendChain } from "../../layers/audit/chain.ts"
import { orDefault } from "../../layers/orDefault.ts"
import * as Masking from "../../layers/secrets/Redactor.ts"
import { mockInstalled } from "../../layers/testing/Installed.ts"
import { mock } from "../../layers/testing/mock.ts"
import { defaultPolicy } from "../../layers/testing/Policy.ts"
import { mockSpills } from "../../layers/testing/Spills.ts"
import { Approvals } from "../../services/Approvals.ts"
import { type Caller, type Notes, withCaller } from "../../services/Caller.ts"
import type { Generation } from "../../services/config/Section.ts"
import { newId } from "../../services/Id.ts"
import { Installed } from "../../services/Installed.ts"
import { Policy } from "../../services/Policy.ts"
import type { Principal } from "../../services/Principal.ts"
import { Redactor } from "../../services/Redactor.ts"
import { Spills } from "../../services/Spills.ts"
import { type CallOutcome, ToolCalls } from "../../services/ToolCalls.ts"
import * as Pipeline from "../tool/pipeline.ts"
import type { Needing } from "../tool/Tool.ts"

export interface TestCaller extends Partial<Principal> {
  readonly config?: Generation["values"]
  readonly session?: string
  /** Calls that share notes are in one conversation. A `Map` will do. */
  readonly notes?: Notes
}

let signer: Signer.Signer["Type"] | undefined

const callerOf = ({ config = {}, session = "test", ...rest }: TestCaller): Caller => ({
  owner: "local",
  audience: "personal",
  approvals: "ask",
  workspace: "/workspace",
  generation: { id: 1, values: config },
  log: {
    id: session,
    append: () => {},
    sign: extendChain(session, undefined, (signer ??= Signer.make(undefined)), Date.now),
    flush: Effect.void,
    commit: () => Effect.void,
  },
  ...rest,
})

/** Runs an effect that uses services directly, as if within a call. */
export const asCaller = <A, E, R>(effect: Effect.Effect<A, E, R>, caller: TestCaller = {}): Effect.Effect<A, E, R> =>
  Effect.suspend(() => withCaller(effect, callerOf(caller)))

const pipeline = () =>
  Pipeline.layer.pipe(
    Layer.provide([
      orDefault(Policy, defaultPolicy()),
      orDefault(Approvals, NobodyToAsk.layer),
      orDefault(Redactor, Layer.succeed(Redactor, Masking.make({}))),
      orDefault(Spills, mockSpills().layer),
      orDefault(Installed, mockInstalled().layer),
    ]),
  )

/** The real registry and pipeline, holding these tools, for a tool that finds or calls others. */
export const mockToolCalls = (tools: ReadonlyArray<Needing<never>> = []) =>
  Effect.gen(function* () {
    const toolCalls = Context.get(yield* Layer.build(pipeline()), ToolCalls)
    yield* toolCalls.register(tools.map((tool) => tool.bind(Context.empty())))
    return mock(ToolCalls, toolCalls)
  }).pipe(Effect.provideServiceEffect(Scope.Scope, Scope.make()), Effect.runSync)

/**
 * Calls a tool through the real pipeline and the default policy, with its gates open.
 * It requires exactly the services that the tool declares.
 */
export const runTool = <R>(
  tool: Needing<R>,
  input: unknown,
  caller: TestCaller = {},
): Effect.Effect<CallOutcome, never, Exclude<R, Scope.Scope>> =>
  Effect.gen(function* () {
    const bound = tool.bind(yield* Effect.context<R>())
    const call = Effect.gen(function* () {
      const toolCalls = yield* ToolCalls
      yield* toolCalls.register([{ ...bound, spec: { ...bound.spec, gates: [], role: undefined } }])
      return yield* toolCalls.call({
        id: newId("call"),
        name: tool.spec.name,
        input: { value: input },
        origin: "direct",
      })
    })
    return yield* asCaller(call, caller).pipe(Effect.provide(pipeline()), Effect.orDie)
  }).pipe(Effect.scoped)

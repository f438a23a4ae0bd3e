// Compiled by signatures.test.ts. A line that should fail and does not is an error too.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { expectTypeOf } from "vitest"
import { Agent, AgentConfig, builtins, Chela, Journal, Tool } from "../../src/index.ts"
import { runTool } from "../../src/testing.ts"

class Engine extends Context.Tag("test/Engine")<Engine, object>() {
  static readonly serviceKind = "kernel"
}
class Billing extends Context.Tag("test/Billing")<Billing, { readonly total: number }>() {}
class Stock extends Effect.Service<Stock>()("test/Stock", { succeed: { count: 1 } }) {}

const about = { name: "example", description: "An example.", input: Schema.Struct({ id: Schema.String }) }
const done = <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.as(effect, "done")

expectTypeOf(Tool.make({ ...about, needs: [], run: () => Effect.succeed("") }).tier).toEqualTypeOf<3>()
expectTypeOf(Tool.make({ ...about, needs: [AgentConfig], run: () => done(AgentConfig) }).tier).toEqualTypeOf<3>()
expectTypeOf(Tool.make({ ...about, needs: [Stock], run: () => done(Stock) }).tier).toEqualTypeOf<3>()
expectTypeOf(
  Tool.make({ ...about, needs: [Billing, Engine], run: () => done(Effect.all([Billing, Engine])) }).tier,
).toEqualTypeOf<1>()
expectTypeOf(Tool.make({ ...about, needs: [Journal], run: () => done(Journal) }).tier).toEqualTypeOf<2>()
expectTypeOf(
  Tool.make({ ...about, needs: [Engine, Journal], run: () => done(Effect.all([Engine, Journal])) }).tier,
).toEqualTypeOf<2>()

Tool.make({ ...about, needs: [], run: ({ id }) => Effect.as(Effect.scope, id) })

// @ts-expect-error Journal is used and not declared
Tool.make({ ...about, needs: [Billing], run: () => done(Effect.all([Billing, Journal])) })

// @ts-expect-error Journal is declared and not used
Tool.make({ ...about, needs: [Billing, Journal], run: () => done(Billing) })

// @ts-expect-error a tool never states its tier
Tool.make({ ...about, tier: 1, needs: [], run: () => Effect.succeed("") })

const invoice = Tool.make({ ...about, needs: [Billing], run: () => done(Billing) })
const billing = Layer.succeed(Billing, { total: 1 })
const agent = Chela.layer({ tools: [invoice, builtins.tool_search] })

// @ts-expect-error Billing is registered and not provided
void Effect.runPromise(Effect.provide(Agent.run("Go."), agent))
void Effect.runPromise(Effect.provide(Agent.run("Go."), Layer.provide(agent, billing)))
void Effect.runPromise(Effect.provide(Agent.run("Go."), Chela.layer({ tools: Object.values(builtins) })))

// @ts-expect-error a test must mock Billing
void Effect.runPromise(runTool(invoice, {}))
void Effect.runPromise(Effect.provide(runTool(invoice, {}), billing))

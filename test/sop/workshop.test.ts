import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Chela, SopWorkshop } from "../../src/index.ts"
import { asCaller, mockSopWorkshop, type SopSeed } from "../../src/testing.ts"
import { cli } from "../support/cli.ts"
import { contract } from "../support/contract.ts"
import { install, procedure } from "./fixtures.ts"

contract<SopWorkshop, [SopSeed]>(
  "SopWorkshop",
  { live: (seed) => Chela.runtime({ home: install(seed) }), mock: (seed) => mockSopWorkshop(seed).layer },
  (layer) => {
    it.effect("applies only what is valid, pending, the caller's own, and made against the present files", () =>
      Effect.gen(function* () {
        const workshop = yield* SopWorkshop
        const propose = (steps: string, name = "p") => workshop.propose(name, "", { markdown: `## Steps\n${steps}` })
        const refusal = <A>(effect: Effect.Effect<A, { message: string }>) =>
          Effect.map(Effect.flip(effect), ({ message }) => message)
        expect(yield* refusal(propose("1. A\n- next: 5"))).toContain("no step 5")
        expect(yield* refusal(propose("1. A", "../p"))).toContain("name")

        const [first, second, third] = [yield* propose("1. B"), yield* propose("1. C"), yield* propose("1. D")]
        expect(first.files.toml).toContain('execution_mode = "auto"')
        expect(yield* refusal(asCaller(workshop.settle(first.id, "applied"), { owner: "bob" }))).toContain(
          "no proposal",
        )
        yield* workshop.settle(third.id, "quarantined")
        expect(yield* refusal(workshop.settle(third.id, "applied"))).toContain("quarantined")
        yield* workshop.settle(first.id, "applied")
        expect(yield* refusal(workshop.settle(second.id, "applied"))).toContain("has changed")
        expect((yield* propose("1. E")).replaces).toEqual(first.files)

        const byTeam = Effect.flatMap(propose("1. F"), ({ id }) => workshop.settle(id, "applied"))
        expect(yield* refusal(asCaller(byTeam, { audience: "team" }))).toContain("Personal")
      }).pipe(asCaller, Effect.provide(layer(procedure("1. A")))),
    )
  },
)

it("captures the path that a run took, with its gates, and applies it only when approved", async () => {
  const { home, call, run } = cli({ config: '[sop]\nsops_dir = "sops"\nprocedural_memory_enabled = true\n' })
  install(procedure("1. **A** — First.\n- next: 3\n2. B\n3. C\n- kind: checkpoint"), home)
  const { run_id } = (await call("sop_execute", { name: "p" })).data
  await call("sop_advance", { run_id, status: "completed", output: "done" })
  await run("sop", "approve", run_id)
  const { id } = (await call("sop_workshop", { action: "capture_run", source_run_id: run_id })).data
  expect((await call("sop_workshop", { action: "apply", id })).success).toBe(false)
  await call("sop_workshop", { action: "apply", id }, "--yes")
  expect((await run("sop", "validate", "p-captured", "--json")).json()[0].sop.steps).toMatchObject([
    { title: "A", body: "First." },
    { title: "C", kind: "checkpoint" },
  ])
})

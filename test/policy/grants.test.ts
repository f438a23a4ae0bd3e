import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Chela, Grants, type NewGrant } from "../../src/index.ts"
import { mockGrants } from "../../src/testing.ts"
import { contract } from "../support/contract.ts"

const grant: NewGrant = {
  owner: "a",
  audience: "personal",
  kind: "command",
  subject: "make *",
  scope: "chat",
  place: "s",
}

contract<Grants, []>("Grants", { live: () => Chela.runtime({}), mock: () => mockGrants().layer }, (layer) => {
  it.live("keeps a grant once, finds it only for its grantee, and revokes it", () =>
    Effect.gen(function* () {
      const grants = yield* Grants
      const added = yield* grants.add(grant)
      expect(yield* grants.add(grant)).toEqual(added)
      expect(yield* grants.find(grant, "command", ["ls", "make *"])).toEqual([added])
      expect(yield* grants.find(grant, "command", ["make %"])).toEqual([])
      expect(yield* grants.find({ ...grant, owner: "b" }, "command")).toEqual([])
      expect(yield* grants.find({ ...grant, audience: "team" }, "command")).toEqual([])
      expect([yield* grants.revoke(added.id), yield* grants.revoke(added.id)]).toEqual([true, false])
      expect(yield* grants.list()).toEqual([])
    }).pipe(Effect.provide(layer())),
  )
})

import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { type Grant, Grants, type NewGrant } from "../../services/Grants.ts"
import { newId } from "../../services/Id.ts"
import { mock } from "./mock.ts"

const forLocalUser = { owner: "local", audience: "personal", scope: "anywhere", place: "" } as const
const identity = ["owner", "audience", "kind", "subject", "scope", "place"] as const

/** A seed is the local user's and holds anywhere, unless it says otherwise. */
export const mockGrants = (seeds: ReadonlyArray<Pick<NewGrant, "kind" | "subject"> & Partial<NewGrant>> = []) => {
  const grants = new Map<string, Grant>()
  const add = (grant: NewGrant, createdAt: number) => {
    const known = [...grants.values()].find((each) => identity.every((key) => each[key] === grant[key]))
    const kept = known ?? { ...grant, id: newId("g"), createdAt }
    grants.set(kept.id, kept)
    return kept
  }
  for (const seed of seeds) add({ ...forLocalUser, ...seed }, 0)

  const service = Grants.of({
    add: (grant) => Effect.map(Clock.currentTimeMillis, (now) => add(grant, now)),
    list: () => Effect.sync(() => [...grants.values()]),
    find: ({ owner, audience }, kind, subjects) =>
      Effect.sync(() =>
        [...grants.values()].filter(
          (each) =>
            each.owner === owner &&
            each.audience === audience &&
            each.kind === kind &&
            subjects?.includes(each.subject) !== false,
        ),
      ),
    revoke: (id) => Effect.sync(() => grants.delete(id)),
  })
  return { grants, ...mock(Grants, service) }
}

import type { RunnerAddress } from "@effect/cluster/RunnerAddress"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { existsSync, mkdirSync } from "node:fs"
import { dirname, join } from "node:path"
import { clusterConfig } from "../../services/config/cluster.ts"
import type { Generation } from "../../services/config/Section.ts"
import { StoreError } from "../../services/StoreError.ts"
import { headOf, headPath } from "../audit/seal.ts"
import * as Signer from "../audit/Signer.ts"
import * as Postgres from "../postgres/Database.ts"
import type { Settings } from "../postgres/pool.ts"
import { replaceFile } from "../replaceFile.ts"
import * as Secrets from "../secrets/Secrets.ts"
import { inHome } from "../secrets/vault.ts"
import { Database } from "../stores/Database.ts"
import { databaseFile } from "../stores/sqlite.ts"
import { storeOf } from "./tables.ts"

export const settingsOf = Effect.fnUntraced(function* (home: string, generation: Generation) {
  const { database_url, lease_secs } = clusterConfig.of(generation)
  if (database_url === undefined) return yield* new StoreError({ message: "Set cluster.database_url first." })
  const resolved = Secrets.make(inHome(home), process.env, () => {}).resolve(database_url)
  const url = yield* Effect.mapError(resolved, ({ message }) => new StoreError({ message }))
  if (!/^postgres(ql)?:\/\//.test(Redacted.value(url))) {
    return yield* new StoreError({ message: "cluster.database_url must begin with postgres://." })
  }
  return { url, leaseMs: lease_secs * 1000 } satisfies Settings
})

/** Receipts that were signed with two keys could never be verified, so the first home's key is the cluster's. */
export const admit = Effect.fnUntraced(function* (home: string) {
  const onDisk = <A>(action: () => A) =>
    Effect.try({ try: action, catch: (cause) => new StoreError({ message: `${home}: ${String(cause)}` }) })
  const signer = yield* onDisk(() => Signer.make(home))
  const own = signer.publicKey().export({ type: "spki", format: "der" }).toString("base64")
  const store = storeOf(yield* Database)
  const stored = store.read<{ key: string }>("SELECT key FROM receipt_key")
  if ((yield* stored).length === 0) {
    yield* store.write((query) => query("INSERT INTO receipt_key VALUES (1, ?) ON CONFLICT DO NOTHING", [own]))
  }
  if ((yield* stored)[0]?.key !== own) {
    const message = `The cluster has another key than ${home}. Copy keys/receipts.pem from one of its homes.`
    return yield* new StoreError({ message })
  }
  // A new home vouches for no seal yet. With no head at all, its first seal would read as tampering.
  yield* onDisk(() => {
    const isNew = mkdirSync(dirname(headPath(home)), { recursive: true, mode: 0o700 }) !== undefined
    if (isNew) replaceFile(headPath(home), JSON.stringify(headOf({ index: 0, hash: "" }, signer)))
  })
})

/** What every process of a cluster's home has, a node or not. */
export const layer = (home: string, generation: Generation, node?: RunnerAddress) =>
  Layer.unwrapEffect(
    Effect.gen(function* () {
      if (existsSync(join(home, databaseFile))) {
        const message = `${home} names a PostgreSQL database, and still has its own. Run "chela cluster import", or move ${databaseFile} aside.`
        return yield* new StoreError({ message })
      }
      return Layer.provideMerge(
        Layer.effectDiscard(admit(home)),
        Postgres.layer(yield* settingsOf(home, generation), node),
      )
    }),
  )

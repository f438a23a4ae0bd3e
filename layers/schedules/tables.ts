import type { Database, Migrations, Store } from "../stores/Database.ts"

const tables: Migrations = [
  [
    `CREATE TABLE schedules (
      id TEXT PRIMARY KEY, owner TEXT NOT NULL, name TEXT NOT NULL, state TEXT NOT NULL, next_at BIGINT,
      failures INTEGER NOT NULL, changed_at BIGINT NOT NULL, body TEXT NOT NULL, seen TEXT
    )`,
    "CREATE INDEX schedules_by_name ON schedules (owner, name)",
    "CREATE INDEX schedules_due ON schedules (next_at) WHERE next_at IS NOT NULL",
    "CREATE INDEX schedules_ended ON schedules (changed_at) WHERE state = 'ended'",
    // `act_at` is when a run is next to be started or delivered. It is null once the run is settled.
    `CREATE TABLE errands (
      id TEXT PRIMARY KEY, source TEXT NOT NULL, due_at BIGINT NOT NULL, state TEXT NOT NULL, act_at BIGINT,
      holder TEXT, tries INTEGER NOT NULL DEFAULT 0, duration_ms BIGINT NOT NULL DEFAULT 0, output TEXT NOT NULL,
      delivery TEXT NOT NULL DEFAULT 'none', delivery_error TEXT NOT NULL DEFAULT '', body TEXT, seen TEXT
    )`,
    "CREATE INDEX errands_by_source ON errands (source, due_at)",
    "CREATE INDEX errands_open ON errands (act_at) WHERE act_at IS NOT NULL",
    `CREATE TABLE webhooks (name TEXT PRIMARY KEY, body TEXT NOT NULL)`,
    `CREATE TABLE webhook_deliveries (
      route TEXT NOT NULL, key TEXT NOT NULL, at BIGINT NOT NULL, PRIMARY KEY (route, key)
    ) WITHOUT ROWID`,
    "CREATE INDEX webhook_deliveries_by_time ON webhook_deliveries (route, at)",
  ],
  ["CREATE INDEX errands_held ON errands (holder) WHERE holder IS NOT NULL"],
]

/** One store, so that claiming an occurrence or accepting a delivery commits together with its run. */
export const storeOf = (database: Database["Type"]): Store => database.store("schedules", tables)

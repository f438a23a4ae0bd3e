import * as Effect from "effect/Effect"
import type { JobState } from "../../services/Jobs.ts"
import type { Database, Migrations } from "../stores/Database.ts"

const tables: Migrations = [
  [
    `CREATE TABLE jobs (
      id TEXT PRIMARY KEY, session TEXT NOT NULL, runtime TEXT NOT NULL, principal TEXT NOT NULL, command TEXT NOT NULL,
      state TEXT NOT NULL, exit_code INTEGER, position BIGINT NOT NULL, started_at BIGINT, ended_at BIGINT,
      cancelling INTEGER NOT NULL DEFAULT 0, told INTEGER NOT NULL DEFAULT 0
    )`,
    "CREATE INDEX jobs_by_session ON jobs (session, position)",
  ],
]

export interface JobRow {
  readonly id: string
  readonly session: string
  /** The process that runs it, as `Presence` names it. */
  readonly runtime: string
  /** JSON. */
  readonly principal: string
  readonly command: string
  readonly state: JobState
  readonly exit_code: number | null
  readonly started_at: number | null
  readonly ended_at: number | null
  readonly cancelling: number
}

export const makeJobStore = (database: Database["Type"]) => {
  const store = database.store("jobs", tables)
  const select = (where: string, ...params: ReadonlyArray<unknown>) =>
    store.read<JobRow>(`SELECT * FROM jobs WHERE ${where} ORDER BY position`, params)
  const change = (sql: string, ...params: ReadonlyArray<unknown>) =>
    Effect.asVoid(store.write((query) => query(sql, params)))

  return {
    add: (job: Pick<JobRow, "id" | "session" | "runtime" | "principal" | "command">) =>
      change(
        `INSERT INTO jobs (id, session, runtime, principal, command, state, position)
         SELECT ?, ?, ?, ?, ?, 'queued', COALESCE(MAX(position), 0) + 1 FROM jobs`,
        job.id,
        job.session,
        job.runtime,
        job.principal,
        job.command,
      ),
    started: (id: string, at: number) =>
      change("UPDATE jobs SET state = 'running', started_at = ? WHERE id = ?", at, id),
    /** The first end stands. */
    ended: (id: string, state: JobState, exitCode: number | undefined, at: number) =>
      change(
        "UPDATE jobs SET state = ?, exit_code = ?, ended_at = ? WHERE id = ? AND ended_at IS NULL",
        state,
        exitCode ?? null,
        at,
        id,
      ),
    told: (id: string) => change("UPDATE jobs SET told = 1 WHERE id = ?", id),
    cancelling: (id: string) => change("UPDATE jobs SET cancelling = 1 WHERE id = ?", id),
    remove: (id: string) => change("DELETE FROM jobs WHERE id = ?", id),
    find: (id: string) => Effect.map(select("id = ?", id), ([row]) => row),
    ofSession: (session: string) => select("session = ?", session),
    unfinished: (runtime: string) => select("runtime = ? AND ended_at IS NULL", runtime),
    untold: () => select("told = 0"),
    endedBefore: (time: number) => select("told = 1 AND ended_at <= ?", time),
  }
}

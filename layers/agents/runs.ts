import * as Effect from "effect/Effect"
import type { AgentRun, RunEnding, TurnOutcome } from "../../services/Agents.ts"
import { Database, type Migrations, type Query } from "../stores/Database.ts"

const tables: Migrations = [
  [
    `CREATE TABLE agent_runs (
      id TEXT PRIMARY KEY, parent TEXT NOT NULL, agent TEXT NOT NULL, principal TEXT NOT NULL, holder TEXT NOT NULL,
      state TEXT NOT NULL, reason TEXT NOT NULL, reported INTEGER NOT NULL, result TEXT NOT NULL
    )`,
    "CREATE INDEX agent_runs_by_parent ON agent_runs (parent)",
    "CREATE INDEX agent_runs_unreported ON agent_runs (parent) WHERE reported = 0",
  ],
]

export interface RunRow extends Omit<AgentRun, "folder"> {
  /** The parent's, as JSON. */
  readonly principal: string
  /** The runtime that last worked on it. */
  readonly holder: string
  readonly reported: 0 | 1
}

type NewRun = Pick<RunRow, "id" | "agent">
type Origin = Pick<RunRow, "parent" | "principal" | "holder">

const endings: Record<TurnOutcome["stop"], Omit<RunEnding, "result">> = {
  completed: { state: "completed" },
  cancelled: { state: "cancelled" },
  repeating: { state: "partial", reason: "tool_cycle_stopped" },
  length: { state: "partial", reason: "output_truncated" },
  step_limit: { state: "partial", reason: "step_limit" },
  token_limit: { state: "partial", reason: "token_limit" },
  budget: { state: "partial", reason: "budget" },
  empty: { state: "failed", reason: "no_substantive_output" },
  unstructured: { state: "failed", reason: "no_substantive_output" },
  refusal: { state: "failed", reason: "refusal" },
  failed: { state: "failed", reason: "error" },
  crashed: { state: "failed", reason: "actor_stopped" },
  silence: { state: "failed", reason: "no_substantive_output_timeout" },
  thinking: { state: "failed", reason: "thinking_only_timeout" },
  park_too_large: { state: "failed", reason: "park_too_large" },
  damaged: { state: "failed", reason: "park_damaged" },
  shutdown: { state: "failed", reason: "owner_restarted" },
}

const lost = "Its process stopped while it ran. It is not run again, and may have done part of its work."

export const endingOf = ({ stop, text }: TurnOutcome): RunEnding => ({
  ...endings[stop],
  result: stop === "shutdown" ? lost : text,
})

export const makeRuns = Effect.map(Database, (database) => {
  const store = database.store("agent_runs", tables)
  const change = <Row>(sql: string, ...params: ReadonlyArray<unknown>) =>
    store.write((query) => query<Row>(sql, params))
  const first = <Row, E>(rows: Effect.Effect<ReadonlyArray<Row>, E>) =>
    Effect.map(rows, (found): Row | undefined => found[0])
  return {
    /** Adds all, or none if the parent would then have more than `limit` running. */
    add: (added: ReadonlyArray<NewRun>, { parent, principal, holder }: Origin, limit: number) =>
      store.write(
        Effect.fnUntraced(function* (query: Query) {
          const running = yield* query(
            "SELECT id FROM agent_runs WHERE parent = ? AND reported = 0 AND state = 'running'",
            [parent],
          )
          if (running.length + added.length > limit) return false
          for (const { id, agent } of added) {
            yield* query("INSERT INTO agent_runs VALUES (?, ?, ?, ?, ?, 'running', '', 0, '')", [
              id,
              parent,
              agent,
              principal,
              holder,
            ])
          }
          return true
        }),
      ),
    find: (id: string) => first(store.read<RunRow>("SELECT * FROM agent_runs WHERE id = ?", [id])),
    of: (parent: string) =>
      store.read<RunRow>(
        "SELECT id, parent, agent, principal, holder, state, reason, reported, '' AS result FROM agent_runs WHERE parent = ? ORDER BY id",
        [parent],
      ),
    unreported: (parent?: string) =>
      store.read<RunRow>("SELECT * FROM agent_runs WHERE reported = 0 AND parent = COALESCE(?, parent)", [
        parent ?? null,
      ]),
    claim: (id: string, holder: string) =>
      first(change("UPDATE agent_runs SET holder = ? WHERE id = ? AND state = 'running' RETURNING id", holder, id)),
    /** Nothing when the run has ended already, or has passed to another runtime. */
    end: (id: string, holder: string, { state, reason = "", result }: RunEnding) =>
      first(
        change<RunRow>(
          `UPDATE agent_runs SET state = ?, reason = ?, result = ?
           WHERE id = ? AND holder = ? AND state = 'running' RETURNING *`,
          state,
          reason,
          result,
          id,
          holder,
        ),
      ),
    markReported: (id: string) =>
      store.write((query) => query("UPDATE agent_runs SET reported = 1 WHERE id = ?", [id]), { sync: false }),
    remove: (parent: string) =>
      change<Pick<RunRow, "id" | "state">>("DELETE FROM agent_runs WHERE parent = ? RETURNING id, state", parent),
  }
})

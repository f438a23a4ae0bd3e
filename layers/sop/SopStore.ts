import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { isAbsolute, join, resolve } from "node:path"
import type { SopConfig } from "../../services/config/sop.ts"
import { SopError, type SopProposal, type SopRun } from "../../services/Sop.ts"
import { SopStore } from "../../services/SopStore.ts"
import { Home } from "../Home.ts"
import { expandHome } from "../paths.ts"
import { Database, type Migrations, type Query } from "../stores/Database.ts"
import { patiently, Presence } from "../stores/Presence.ts"
import { parseFiles, readFiles, readLibrary, writeFiles } from "./library.ts"

const tables: Migrations = [
  [
    `CREATE TABLE sop_runs (
      id TEXT PRIMARY KEY, sop TEXT NOT NULL, owner TEXT NOT NULL, started_at BIGINT NOT NULL, ended_at BIGINT,
      body TEXT NOT NULL
    )`,
    "CREATE INDEX sop_runs_by_end ON sop_runs (ended_at, sop)",
    "CREATE TABLE sop_proposals (id TEXT PRIMARY KEY, owner TEXT NOT NULL, body TEXT NOT NULL)",
  ],
]

const select = (query: Query, rest: string, ...values: ReadonlyArray<unknown>) =>
  Effect.map(query<{ body: string }>(`SELECT body FROM sop_runs WHERE ${rest}`, values), (rows) =>
    rows.map(({ body }): SopRun => JSON.parse(body)),
  )

const find = (query: Query, id: string) =>
  Effect.flatMap(select(query, "id = ?", id), ([run]) =>
    run ? Effect.succeed(run) : new SopError({ message: `There is no run "${id}".` }),
  )

const save = (query: Query) => (run: SopRun) =>
  query(
    `INSERT INTO sop_runs VALUES (?, ?, ?, ?, ?, ?)
     ON CONFLICT (id) DO UPDATE SET ended_at = excluded.ended_at, body = excluded.body`,
    [run.id, run.sop.name, run.principal.owner, run.startedAt, run.endedAt ?? null, JSON.stringify(run)],
  )

/** The part that needs no files. */
export const makeRecords = (
  database: Database["Type"],
  presence: Presence["Type"],
): Omit<SopStore["Type"], "folders" | "files" | "install"> => {
  const { read, write } = database.store("sop", tables)
  const change: SopStore["Type"]["change"] = (id, changed) =>
    write((query) => find(query, id).pipe(Effect.flatMap(changed), Effect.tap(save(query))))

  const claimed = Effect.fnUntraced(function* (run: SopRun) {
    const other = run.holder === presence.self ? undefined : run.holder
    if (other !== undefined && (yield* presence.isAlive(other))) {
      return yield* new SopError({ message: `Process ${Number.parseInt(other)} is working on run ${run.id}.` })
    }
    const crashes = other === undefined ? run.crashes : (run.crashes ?? 0) + 1
    return { ...run, holder: presence.self, isLeft: undefined, crashes }
  })

  return {
    add: (sop, admit) =>
      write(
        Effect.fnUntraced(function* (query) {
          const active = yield* select(query, "ended_at IS NULL")
          const [last] = yield* select(query, "sop = ? AND ended_at IS NOT NULL ORDER BY ended_at DESC LIMIT 1", sop)
          return yield* Effect.tap(admit({ active, lastEndedAt: last?.endedAt }), save(query))
        }),
      ),
    change,
    parse: (config, folder, files) => Effect.sync(() => parseFiles(folder, files, config.default_execution_mode)),
    proposals: (owner) =>
      Effect.map(
        read<{ body: string }>("SELECT body FROM sop_proposals WHERE owner = ? ORDER BY id DESC", [owner]),
        (rows) => rows.map(({ body }): SopProposal => JSON.parse(body)),
      ),
    saveProposal: (proposal) =>
      write((query) =>
        query("INSERT INTO sop_proposals VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET body = excluded.body", [
          proposal.id,
          proposal.principal.owner,
          JSON.stringify(proposal),
        ]),
      ),
    claim: (id) => patiently(presence, change(id, claimed)),
    find: (id) => find(read, id),
    list: ({ owner, sop, isActive, limit }) =>
      select(
        read,
        `owner = COALESCE(?, owner) AND sop = COALESCE(?, sop) ${isActive ? "AND ended_at IS NULL" : ""}
         ORDER BY ended_at IS NOT NULL, started_at DESC LIMIT ?`,
        owner ?? null,
        sop ?? null,
        limit,
      ),
  }
}

export const layer: Layer.Layer<SopStore, never, Database | Presence | Home> = Layer.effect(
  SopStore,
  Effect.gen(function* () {
    const home = (yield* Home).directory
    const inLibrary = <A>({ sops_dir }: SopConfig, use: (directory: string) => A) => {
      const directory = expandHome(sops_dir || "sops")
      if (home === undefined && !isAbsolute(directory)) {
        return new SopError({ message: "With no home, sop.sops_dir must be an absolute path." })
      }
      return Effect.try({
        try: () => use(resolve(home ?? "", directory)),
        catch: (cause) => new SopError({ message: `The folder of procedures failed: ${String(cause)}` }),
      })
    }
    return SopStore.of({
      ...makeRecords(yield* Database, yield* Presence),
      folders: (config) => inLibrary(config, (directory) => readLibrary(directory, config.default_execution_mode)),
      files: (config, folder) => inLibrary(config, (directory) => readFiles(join(directory, folder))),
      install: (config, folder, files) => inLibrary(config, (directory) => writeFiles(join(directory, folder), files)),
    })
  }),
)

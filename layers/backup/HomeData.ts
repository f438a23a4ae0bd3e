import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { readdirSync } from "node:fs"
import { join } from "node:path"
import { type Caller, currentCaller } from "../../services/Caller.ts"
import { backupConfig } from "../../services/config/backup.ts"
import { HomeData } from "../../services/HomeData.ts"
import { Home } from "../Home.ts"
import { databaseFile } from "../stores/sqlite.ts"
import { attempt, problem } from "./attempt.ts"
import { createBackup, prune } from "./create.ts"
import { withDatabase } from "./database.ts"
import { walk } from "./files.ts"
import { backupsIn } from "./layout.ts"
import { backupNames, listBackups, summaryOf, verified } from "./manifest.ts"
import { intentIn, requestRestore } from "./restore.ts"
import { passphraseVariable } from "./sealed.ts"

const amountOf = async (home: string, tops: ReadonlyArray<string>, before = Infinity) => {
  const amount = { files: 0, bytes: 0 }
  for (const top of tops) {
    for await (const { stats } of walk(home, top)) {
      if (!stats.isFile() || stats.mtimeMs >= before) continue
      amount.files++
      amount.bytes += stats.size
    }
  }
  return amount
}

const rowsIn = (home: string) =>
  withDatabase(join(home, databaseFile), (database) => {
    const tables = database
      .prepare<[], string>(
        "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name",
      )
      .pluck()
      .all()
    const countOf = (table: string) => Number(database.prepare(`SELECT COUNT(*) FROM "${table}"`).pluck().get())
    return Object.fromEntries(tables.map((table) => [table, countOf(table)]))
  })

const conversationsBefore = (home: string, time: number) =>
  withDatabase(join(home, databaseFile), (database) => {
    if (!database.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'sessions'").get()) return 0
    const old = "SELECT COUNT(*) FROM sessions WHERE kind = 'conversation' AND updated_at < ?"
    return Number(database.prepare(old).pluck().get(time))
  })

/** A name from a model is only ever looked up, never taken for a path. */
const verifyNamed = async (home: string, name: string) => {
  if (!backupNames(home).includes(name)) throw problem(`There is no backup named "${name}". List them first.`)
  const backup = join(backupsIn(home), name)
  return summaryOf(backup, await verified(backup))
}

export const layer: Layer.Layer<HomeData, never, Home> = Layer.effect(
  HomeData,
  Effect.map(Home, ({ directory }) => {
    const inHome = <A>(action: (home: string, caller: Caller) => Promise<A> | A) =>
      Effect.flatMap(currentCaller, (caller) => {
        if (caller.audience !== "personal") return problem("Only the Personal audience may work on the whole home.")
        if (directory === undefined) return problem("This runtime has no home folder.")
        return attempt(() => action(directory, caller))
      })

    return HomeData.of({
      backUp: () =>
        inHome(async (home, { generation }) => {
          const made = await createBackup(home, {
            kind: "backup",
            passphrase: process.env[passphraseVariable] || undefined,
          })
          prune(home, backupConfig.of(generation).max_keep, intentIn(home)?.name)
          return made
        }),
      backups: () => inHome(listBackups),
      verify: (name) => inHome((home) => verifyNamed(home, name)),
      requestRestore: (name) =>
        inHome(async (home) => {
          const backup = await verifyNamed(home, name)
          requestRestore(home, name)
          return backup
        }),
      stats: () =>
        inHome(async (home) => {
          const tops = readdirSync(home).toSorted()
          const disk = await Promise.all(tops.map(async (top) => [top, await amountOf(home, [top])] as const))
          return { disk: Object.fromEntries(disk), rows: await rowsIn(home) }
        }),
      olderThan: (time) =>
        inHome(async (home) => ({
          conversations: await conversationsBefore(home, time),
          files: await amountOf(home, ["sessions", "jobs"], time),
        })),
    })
  }),
)

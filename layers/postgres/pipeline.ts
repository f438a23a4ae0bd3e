import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type pg from "pg"
import type { Sql } from "../stores/Database.ts"
import { attempt, type PostgresError } from "./pool.ts"
import { statementOf } from "./statements.ts"

const givesNoRows = (text: string) => /^\s*(INSERT|UPDATE|DELETE)\b/.test(text) && !text.includes("RETURNING")

/** Past this it waits, or a long transaction would pile up in memory while the server gives it up as idle. */
const mostUnsentBytes = 2 ** 20

/** The statements of one transaction, sent together and waited for only where they give rows. */
export const makePipeline = (client: pg.PoolClient) => {
  const { stream } = client.connection
  const unheard: Array<Promise<unknown>> = []
  /** After it the server fails every statement, only to say that there was one. */
  let firstFailure: { readonly cause: unknown } | undefined

  const send = <Row>(statement: pg.QueryConfig) => {
    if (!stream.writableCorked) {
      stream.cork()
      setImmediate(() => stream.uncork())
    }
    return client.query<Row & pg.QueryResultRow>(statement).catch((cause) => {
      throw (firstFailure ??= { cause }).cause
    })
  }

  return {
    query: <Row>(sql: Sql, params?: ReadonlyArray<unknown>): Effect.Effect<ReadonlyArray<Row>, PostgresError> => {
      const statement = statementOf(sql, params)
      const mustWait = !givesNoRows(statement.text) || stream.writableLength > mostUnsentBytes
      if (mustWait) return attempt(async () => (await send<Row>(statement)).rows)
      unheard.push(send(statement).catch(() => {}))
      return Effect.succeed([])
    },
    /** Fails if any statement has. */
    heard: attempt(async () => {
      await Promise.all(unheard)
      if (firstFailure) throw firstFailure.cause
    }),
  }
}

/** Writes about different sessions share their round trips. None is left running when another fails. */
export const sideBySide = <Write extends { readonly session: string | undefined }, E>(
  writes: ReadonlyArray<Write>,
  run: (write: Write) => Effect.Effect<unknown, E>,
): Effect.Effect<unknown, E> => {
  const inOrder = (lane: ReadonlyArray<Write>) => Effect.forEach(lane, run, { discard: true })
  if (writes.length === 1 || writes.some(({ session }) => session === undefined)) return inOrder(writes)
  const lanes = Object.values(Arr.groupBy(writes, ({ session }) => ` ${session}`))
  return Effect.flatMap(
    Effect.forEach(lanes, (lane) => Effect.exit(inOrder(lane)), { concurrency: "unbounded" }),
    (exits) => exits.find(Exit.isFailure) ?? Effect.void,
  )
}

import * as Hash from "effect/Hash"

/** The first half of the key of each of Chela's advisory locks. */
const everything = 0x63_68_65_00
const oneSession = everything + 1
/** The server has room for only so many locks. */
const mostSessions = 256

export const lockAll = `SELECT pg_advisory_xact_lock(${everything}, 0)`

/** Does for a transaction what SQLite's write lock does. Locks are all taken first and in one order: no deadlock. */
export const locksFor = (writes: ReadonlyArray<{ readonly session: string | undefined }>): string => {
  const keys = new Set<number>()
  for (const { session } of writes) {
    if (session === undefined) return lockAll
    keys.add(Hash.string(session))
  }
  if (keys.size > mostSessions) return lockAll
  return `SELECT pg_advisory_xact_lock_shared(${everything}, 0);
    SELECT pg_advisory_xact_lock(${oneSession}, key) FROM unnest(ARRAY[${[...keys].toSorted((a, b) => a - b).join()}]) AS key`
}

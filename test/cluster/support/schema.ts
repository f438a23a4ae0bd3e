import { createHash, randomUUID } from "node:crypto"
import pg from "pg"
import { inject } from "vitest"

export const sql = async (url: string, text: string) => {
  const client = new pg.Client(url)
  await client.connect()
  return client
    .query(text)
    .then(({ rows }) => rows)
    .finally(() => client.end())
}

/** A schema on the shared server: the same one for the same key. */
export const schemaFor = (key: string = randomUUID()) => {
  const name = `t${createHash("sha1").update(key).digest("hex")}`
  return {
    name,
    url: `${inject("postgres")}?options=-csearch_path%3D${name}`,
    creation: `SELECT pg_advisory_xact_lock(1); CREATE SCHEMA IF NOT EXISTS ${name}`,
  }
}

export const schemaUrl = async (key?: string) => {
  const { url, creation } = schemaFor(key)
  await sql(url, creation)
  return url
}

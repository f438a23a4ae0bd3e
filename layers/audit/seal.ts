import * as Either from "effect/Either"
import { type KeyObject, verify } from "node:crypto"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { digest } from "./chain.ts"
import type { Signer } from "./Signer.ts"

/** One signed link of the root chain. It fixes where each session that had new receipts then ended. */
export interface Seal {
  readonly index: number
  readonly at: number
  readonly heads: ReadonlyArray<readonly [session: string, index: number, hash: string]>
  /** The head file was gone when this was made, so nothing vouches for where the chain ended before. */
  readonly adrift: boolean
  readonly previous: string
  readonly hash: string
  readonly signature: string
}

/** The last seal, kept outside the database. Index 0 comes before the first. */
export type Head = Pick<Seal, "index" | "hash" | "signature">

/** The two hashes below are part of the stored format. */
export const sealHash = (seal: Omit<Seal, "hash" | "signature">): string =>
  digest(JSON.stringify(["seal", seal.previous, seal.index, seal.at, seal.adrift, seal.heads]))

/** A head is signed apart from its seal, so that it cannot be rebuilt from what the database holds. */
const headHash = (index: number, hash: string) => digest(JSON.stringify(["head", index, hash]))

export const headOf = ({ index, hash }: Pick<Seal, "index" | "hash">, signer: Signer["Type"]): Head => ({
  index,
  hash,
  signature: signer.sign(headHash(index, hash)),
})

export const headPath = (home: string): string => join(home, "audit", "head.json")

/** Undefined when it is not JSON of an object. Its fields are as untrusted as the text, until its hash is checked. */
export const parsed = <A extends object>(body: string): A | undefined =>
  Either.getOrUndefined(
    Either.try(() => {
      const value: A | null = JSON.parse(body)
      return typeof value === "object" && value !== null ? value : undefined
    }),
  )

export const readHead = (home: string, key: KeyObject): Head | "missing" | "forged" => {
  if (!existsSync(headPath(home))) return "missing"
  const head = parsed<Head>(readFileSync(headPath(home), "utf8"))
  if (typeof head?.signature !== "string") return "forged"
  const signature = Buffer.from(head.signature, "base64url")
  return verify(null, Buffer.from(headHash(head.index, head.hash)), key, signature) ? head : "forged"
}

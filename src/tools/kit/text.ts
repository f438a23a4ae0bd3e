import type * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { getEncoding } from "encoding-sniffer/sniffer"
import type { PathClaim } from "../../../services/Policy.ts"
import type { Workspace } from "../../../services/Workspace.ts"

const maxBytes = 200 * 1024 * 1024

/** A report or an export, in UTF-8 or marked UTF-16. */
export const readText = (workspace: Workspace["Type"], path: string) =>
  Effect.map(workspace.read(path, { maxBytes }), (bytes) =>
    new TextDecoder(getEncoding(bytes, { transportLayerEncodingLabel: "utf-8" })).decode(bytes),
  )

export const reading = ({ path }: { readonly path?: string | undefined }): ReadonlyArray<PathClaim> =>
  path === undefined ? [] : [{ path, access: "read" }]

/** Groups by a key that may be any text, largest first. */
export const grouped = <A>(items: Iterable<A>, keyOf: (item: A) => string) => {
  const groups = new Map<string, Arr.NonEmptyArray<A>>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return [...groups].toSorted(([, a], [, b]) => b.length - a.length)
}

/** Such as `high 2, low 1`. */
export const tally = <A>(items: Iterable<A>, keyOf: (item: A) => string): string =>
  grouped(items, keyOf)
    .map(([key, { length }]) => `${key} ${length}`)
    .join(", ")

export const bullets = (lines: ReadonlyArray<string>, most = Infinity): string =>
  [...lines.slice(0, most), ...(lines.length > most ? [`and ${lines.length - most} more`] : [])]
    .map((line) => `- ${line}`)
    .join("\n")

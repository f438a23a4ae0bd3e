import * as Schema from "effect/Schema"
import type { ConfigEdit } from "../../../services/ConfigGeneration.ts"

export const List = Schema.Union(Schema.Array(Schema.String), Schema.String)

export const listOf = (list: typeof List.Type | undefined): ReadonlyArray<string> | undefined =>
  typeof list === "string" ? list.split(",").flatMap((item) => item.trim() || []) : list

/** A field that is left out stays as it is, and an empty text removes it. */
export const editsOf = (
  table: ConfigEdit["key"],
  fields: Readonly<Record<string, unknown>>,
): ReadonlyArray<ConfigEdit> =>
  Object.entries(fields).flatMap(([name, value]) =>
    value === undefined ? [] : { key: [...table, name], value: value === "" ? undefined : value },
  )

/** A person must see every value that they agree to. */
export const consentTo = ({ action, ...fields }: { readonly action?: string | undefined }, what: string): string =>
  `It changes ${what} in Chela's config: ${action} ${JSON.stringify(fields)}`

export const saved = "Saved. It applies from the next turn."

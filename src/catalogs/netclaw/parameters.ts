import * as Schema from "effect/Schema"
import { Whole } from "../../tool/input.ts"

/** Every netclaw tool takes these two beside its own. The reason stays in the call's receipt. */
export const parameters = <Fields extends Schema.Struct.Fields>(fields: Fields) =>
  Schema.Struct({ ...fields, _rationale: Schema.optional(Schema.String), _timeout_seconds: Schema.optional(Whole(1)) })

export const commaList = (text: string): ReadonlyArray<string> => text.match(/[^,\s](?:[^,]*[^,\s])?/g) ?? []

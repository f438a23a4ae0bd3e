import * as Schema from "effect/Schema"
import { setting } from "./Section.ts"

export const WebAddress = Schema.String.pipe(
  Schema.filter((value) => (/^https?:\/\//.test(value) && URL.canParse(value)) || "Expected an http(s):// address"),
)

export const Names = Schema.Array(Schema.String)

export const offering = (tools: string, byDefault = false) => setting(Schema.Boolean, byDefault, `Offer ${tools}.`)

export const endpoint = (address: string) => setting(WebAddress, address, "Where its API is.")

/** By default, the secret or environment variable of this name. */
export const credential = (name: string, description: string) => setting(Schema.String, `\${${name}}`, description)

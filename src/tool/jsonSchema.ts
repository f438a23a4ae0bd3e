import { Ajv, type ErrorObject, type Options } from "ajv"
import formats from "ajv-formats"
import { Ajv2020 } from "ajv/dist/2020.js"
import * as Either from "effect/Either"
import { RE2JS } from "re2js"
import { messageOf } from "../../services/causes.ts"

type Json = Readonly<Record<string, unknown>>

/** Says what is wrong with a value, or nothing. */
export type Check = (value: unknown) => string | undefined

const describe = ({ instancePath, message, params }: ErrorObject) =>
  `${instancePath || "the value"} ${message} ${JSON.stringify(params)}`.slice(0, 300)

const linearRegExp = Object.assign(
  (pattern: string) => {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern))
    return { test: (text: string) => compiled.matcher(text).find(), toString: () => pattern }
  },
  { code: "" },
)

/**
 * Compiles a JSON Schema of draft 7 or 2020-12, or says what is wrong with it. A schema that a model wrote gets
 * patterns that run in linear time, and so without look-around or back-references.
 */
export const checkOf = (schema: Json, author: "person" | "model"): Either.Either<Check, string> =>
  Either.try({
    try: (): Check => {
      const { $schema, $async: _, ...rest } = schema
      const code = author === "model" ? { regExp: linearRegExp } : {}
      const options: Options = { strict: false, allErrors: true, logger: false, code }
      const ajv = /draft-0\d/.test(String($schema)) ? new Ajv(options) : new Ajv2020(options)
      const validate = formats.default(ajv).compile(rest)
      return (value) => (validate(value) ? undefined : validate.errors?.slice(0, 8).map(describe).join("; "))
    },
    catch: (error) => `That is no valid JSON Schema: ${messageOf(error)}`,
  })

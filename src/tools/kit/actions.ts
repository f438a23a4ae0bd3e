import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { PathClaim } from "../../../services/Policy.ts"
import { described } from "../../tool/input.ts"
import { decoderOf } from "../../tool/parameters.ts"
import * as Tool from "../../tool/Tool.ts"

type Work = Effect.Effect<Tool.Output, { readonly message: string }, Scope.Scope>

interface Behaviour<Input, Context> {
  /** What a person must agree to. An action without it, or `changes`, only reads. */
  readonly asks?: (input: Input) => string | undefined
  /** It changes something, and needs no consent for that. */
  readonly changes?: boolean
  /** It cannot be undone, so no standing grant covers it. */
  readonly destructive?: boolean
  readonly paths?: (input: Input) => ReadonlyArray<PathClaim>
  readonly run: (input: Input, context: Context) => Work
}

/** An action with its input filled in. */
export interface Call<Context> {
  readonly consent: string | undefined
  readonly readOnly: boolean
  readonly destructive: boolean
  readonly paths: ReadonlyArray<PathClaim>
  readonly run: (context: Context) => Work
}

export interface Action<Context> {
  readonly fields: Schema.Struct.Fields
  readonly prepare: (raw: unknown) => Either.Either<Call<Context>, string>
}

export const action = <Input, Encoded, Context>(
  input: Schema.Schema<Input, Encoded> & { readonly fields: Schema.Struct.Fields },
  { asks, changes = false, destructive = false, paths, run }: Behaviour<Input, Context>,
): Action<Context> => ({
  fields: input.fields,
  prepare: (raw) =>
    Either.map(decoderOf(input)(raw), (given) => ({
      consent: asks?.(given),
      readOnly: asks?.(given) === undefined && !changes,
      destructive,
      paths: paths?.(given) ?? [],
      run: (context) => run(given, context),
    })),
})

export const Nothing = Schema.Struct({})

const optionally = (field: Schema.Struct.Field) => (Schema.isPropertySignature(field) ? field : Schema.optional(field))

const signature = (name: string, { fields }: Action<never>) =>
  `${name}(${Record.collect(fields, (key, field) => (Schema.isSchema(field) ? key : `${key}?`)).join(", ")})`

/**
 * The input and traits of a tool that is a table of actions. Models get one flat object, since providers take no union
 * at the top, and the chosen action then checks its own parameters. A parameter means the same in every action.
 */
export const actions = <Context>(table: Readonly<Record<string, Action<Context>>>, selector = "action") => {
  const flat = Schema.Struct({
    [selector]: described(Schema.Literal(...Object.keys(table)), Record.collect(table, signature).join("; ")),
    ...Object.fromEntries(Object.values(table).flatMap(({ fields }) => Object.entries(Record.map(fields, optionally)))),
  })
  type Chosen = Call<Context> & { readonly name: string }
  const Chosen = Schema.declare((value): value is Chosen => Predicate.hasProperty(value, "run"))
  const input = Schema.transformOrFail(Schema.make<Readonly<Record<string, unknown>>>(flat.ast), Chosen, {
    decode: ({ [selector]: selected, ...rest }, _, ast) => {
      const name = String(selected)
      const chosen = table[name]
      const stray = Object.keys(rest).find((key) => !Object.hasOwn(chosen?.fields ?? {}, key))
      const call = chosen && !stray ? chosen.prepare(rest) : Either.left(`${stray} does not belong here`)
      return Either.mapBoth(call, {
        onRight: (prepared) => ({ ...prepared, name }),
        onLeft: (why) => new ParseResult.Type(ast, rest, `${why}. Use ${chosen && signature(name, chosen)}`),
      })
    },
    encode: (call, _, ast) => ParseResult.fail(new ParseResult.Forbidden(ast, call)),
  })
  return {
    input,
    readOnly: (call: Chosen) => call.readOnly,
    destructive: (call: Chosen) => call.destructive,
    consent: (call: Chosen) => call.consent,
    paths: (call: Chosen) => call.paths,
  }
}

export const requireAllowed = (name: string, allowed: ReadonlyArray<string>, key: string) =>
  allowed.includes("*") || allowed.includes(name) ? Effect.void : Tool.fail(`${name} is not in ${key}.`)

/** A result that the model reads as JSON. */
export const asData = (data: unknown): Tool.Output => ({ data })

import * as HttpApi from "@effect/platform/HttpApi"
import type * as HttpApiGroup from "@effect/platform/HttpApiGroup"
import * as HttpApiSchema from "@effect/platform/HttpApiSchema"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"

const problem = <const Tag extends string>(tag: Tag, status: number) =>
  Schema.TaggedStruct(tag, { message: Schema.String }).annotations(
    HttpApiSchema.annotations({ identifier: tag, status }),
  )

export const Invalid = problem("Invalid", 400)
export const Forbidden = problem("Forbidden", 403)
export const NotFound = problem("NotFound", 404)
export const Conflict = problem("Conflict", 409)
export const TooMany = problem("TooMany", 429)
export const Unavailable = problem("Unavailable", 503)

/** What any endpoint may answer with. A group takes it with `.addError(Problem)`. */
export const Problem = Schema.Union(Invalid, Forbidden, NotFound, Conflict, TooMany, Unavailable)
export type Problem = typeof Problem.Type

const byReason = new Map<unknown, Problem["_tag"]>([
  ["invalid", "Invalid"],
  ["setup", "Invalid"],
  ["foreign", "Forbidden"],
  ["not_entitled", "Forbidden"],
  ["unknown", "NotFound"],
  ["owned", "Conflict"],
  ["busy", "Conflict"],
  ["full", "TooMany"],
  ["expired", "Conflict"],
])

interface Failure {
  readonly _tag: string
  readonly message: string
}

const problemOf = (error: Failure): Problem => {
  if (Schema.is(Problem)(error)) return error
  const tag = byReason.get(Predicate.hasProperty(error, "reason") ? error.reason : undefined)
  return { _tag: tag ?? "Unavailable", message: error.message }
}

/** Gives a service's error the status that its `reason` calls for. */
export const orProblem = <A, R>(effect: Effect.Effect<A, Failure, R>): Effect.Effect<A, Problem, R> =>
  Effect.mapError(effect, problemOf)

/** For `HttpApiBuilder.group`, so that a part need not import the list that it is in. */
export const apiOf = <Group extends HttpApiGroup.HttpApiGroup.Any>(group: Group) => HttpApi.make("chela").add(group)

export const ById = Schema.Struct({ id: Schema.String })

export const countParam = (most: number, fallback: number) =>
  Schema.optionalWith(Schema.NumberFromString.pipe(Schema.int(), Schema.between(1, most)), { default: () => fallback })

/** A record for the console, which is passed on as it is stored. */
export const asStored = (description: string) => Schema.Unknown.annotations({ description })

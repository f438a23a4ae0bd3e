import * as Predicate from "effect/Predicate"

const maxDepth = 64
export const tooDeep = `It nests more than ${maxDepth} deep.`

/** `JSON.parse` takes any depth, and whatever walks its result then overflows the stack. */
export const isTooDeep = (value: unknown, depth = 0): boolean =>
  Predicate.isObject(value) && (depth === maxDepth || Object.values(value).some((each) => isTooDeep(each, depth + 1)))

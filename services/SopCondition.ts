const comparison = /^(\$(?:\.[^\s.<>=![\]]+)*)?\s*(>=|<=|!=|==|>|<)\s*("[^"]*"|'[^']*'|[^\s"'“”‘’=<>]+)$/

const numberIn = (text: string) => (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : undefined)

const signs: Readonly<Record<string, ReadonlyArray<number>>> = {
  "==": [0],
  "!=": [-1, 1],
  ">": [1],
  "<": [-1],
  ">=": [0, 1],
  "<=": [-1, 0],
}

const signOf = <A>(a: A, b: A) => (a === b ? 0 : a > b ? 1 : -1)

/** One comparison, such as `$.a.b > 5`, or `> 5` for a value that is itself a number. The empty condition holds. */
export const isCondition = (text: string): boolean => text.trim() === "" || comparison.test(text.trim())

/** False when the path leads nowhere. Numbers compare as numbers, and anything else as text. */
export const holds = (condition: string, data: unknown): boolean => {
  const [, path, operator = "", literal] = comparison.exec(condition.trim()) ?? []
  if (literal === undefined) return condition.trim() === ""
  let value = data
  for (const part of path?.split(".").slice(1) ?? []) {
    value =
      typeof value === "object" && value !== null && Object.hasOwn(value, part) ? Reflect.get(value, part) : undefined
  }
  if (value === undefined) return false
  const [left, right] = [typeof value === "string" ? value : JSON.stringify(value), literal.replace(/^["']|["']$/g, "")]
  const [a, b] = [numberIn(left), numberIn(right)]
  if (a !== undefined && b !== undefined) return signs[operator]?.includes(signOf(a, b)) === true
  // "unknown" is not above 5, whatever the alphabet says.
  const isNumeric = path === undefined || (b !== undefined && /[<>]/.test(operator))
  return !isNumeric && signs[operator]?.includes(signOf(left, right)) === true
}

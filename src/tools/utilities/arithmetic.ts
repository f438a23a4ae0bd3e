/** Whole numbers are exact for as long as the operations allow. A function throws a `RangeError` for bad arguments. */
export type Value = number | bigint

const maxBits = 100_000
const maxFactorial = 5000

export const refuse = (message: string): never => {
  throw new RangeError(message)
}

export const exactly = (value: Value): Value => (Number.isSafeInteger(value) ? BigInt(value) : value)

const bitsOf = (value: bigint) => value.toString(2).length
const bounded = (bits: number) => bits <= maxBits || refuse("The result is too large.")
const divisor = (value: Value) => (Number(value) === 0 ? refuse("Division by zero.") : value)

const binary =
  (whole: (a: bigint, b: bigint) => Value | false, real: (a: number, b: number) => number) =>
  (a: Value, b: Value): Value => {
    const exact = typeof a === "bigint" && typeof b === "bigint" && whole(a, b)
    return exact === false ? real(Number(a), Number(b)) : exact
  }

/** Drops the digits that are only the rounding error of the larger operand, so that 1.1 - 1 is 0.1. */
const cleanSum = (a: number, b: number) => {
  const places = 14 - Math.floor(Math.log10(Math.max(Math.abs(a), Math.abs(b))))
  return places > 0 && places <= 100 ? Number((a + b).toFixed(places)) : a + b
}

const add = binary((a, b) => a + b, cleanSum)
const subtract = (a: Value, b: Value) => add(a, -b)
const multiply = binary(
  (a, b) => bounded(bitsOf(a) + bitsOf(b)) && a * b,
  (a, b) => a * b,
)
const quotient = binary(
  (a, b) => a % b === 0n && a / b,
  (a, b) => a / b,
)
const divide = (a: Value, b: Value) => quotient(a, divisor(b))
const remainder = binary(
  (a, b) => a % b,
  (a, b) => a % b,
)
const modulo = (a: Value, b: Value) => remainder(a, divisor(b))
const pow = binary((a, b) => b >= 0n && bounded((bitsOf(a) - 1) * Number(b)) && a ** b, Math.pow)

export const operators = new Map(
  Object.entries({ "+": add, "-": subtract, "*": multiply, "/": divide, "%": modulo, "^": pow }),
)

type List = ReadonlyArray<Value>

const sorted = (values: List) => values.toSorted((a, b) => (a < b ? -1 : a > b ? 1 : 0))
const min = (values: List) => values.reduce((a, b) => (b < a ? b : a))
const max = (values: List) => values.reduce((a, b) => (b > a ? b : a))
const sum = (values: List) => values.reduce(add)
const average = (values: List) => divide(sum(values), BigInt(values.length))
const abs = (x: Value) => (x < 0 ? -x : x)

const variance = (values: List, lost = 0) => {
  const mean = Number(average(values))
  return Number(divide(sum(values.map((value) => (Number(value) - mean) ** 2)), values.length - lost))
}

const percentile = (p: Value, values: List) => {
  if (p < 0 || p > 100) refuse("p must be from 0 to 100.")
  const rank = (Number(p) / 100) * (values.length - 1)
  const [low = 0, high = low] = sorted(values).slice(Math.floor(rank))
  return add(low, multiply(subtract(high, low), exactly(rank % 1)))
}

const mode = (values: List) => {
  const counts = new Map<Value, number>()
  for (const value of sorted(values)) counts.set(value, (counts.get(value) ?? 0) + 1)
  const most = Math.max(...counts.values())
  const [first = 0, ...tied] = [...counts.keys()].filter((value) => counts.get(value) === most)
  return tied.length === 0 ? first : refuse(`No single mode: ${[first, ...tied].slice(0, 20).join(", ")} are tied.`)
}

const factorial = (x: Value) => {
  if (typeof x !== "bigint" || x < 0 || x > maxFactorial) refuse(`factorial takes a whole number to ${maxFactorial}.`)
  return Array.from({ length: Number(x) }, (_, i) => BigInt(i + 1)).reduce((a, b) => a * b, 1n)
}

/** Halves go away from zero, as they are written and not as they are stored: 1.005 gives 1.01. */
const round = (x: Value, decimals: Value = 0) => {
  if (typeof x === "bigint" && decimals >= 0) return x
  const scale = 10 ** Number(decimals)
  return (Math.sign(Number(x)) * Math.round(Number((Number(abs(x)) * scale).toPrecision(15)))) / scale
}

export interface Operation {
  /** The names of its arguments. `values` takes all that are left, and one that ends in `?` may be left out. */
  readonly takes: ReadonlyArray<string>
  readonly apply: (...args: Array<Value>) => Value
}

const taking = (takes: string, apply: Operation["apply"]): Operation => ({ takes: takes.split(" "), apply })
const overList = (apply: (values: List) => Value) => taking("values", (...values) => apply(values))
const real = (apply: (x: number) => number) => taking("x", (x) => apply(Number(x)))
/** The sine of the nearest number to pi is not quite zero. */
const circular = (apply: (x: number) => number) =>
  real((x) => (Math.abs(apply(x)) < Math.abs(x) * Number.EPSILON ? 0 : apply(x)))
const tan = (x: Value) => divide(circular(Math.sin).apply(x), circular(Math.cos).apply(x))

export const operations = new Map(
  Object.entries({
    add: overList(sum),
    subtract: overList((values) => values.reduce(subtract)),
    multiply: overList((values) => values.reduce(multiply)),
    divide: overList((values) => values.reduce(divide)),
    sum: overList(sum),
    average: overList(average),
    median: overList((values) => percentile(50, values)),
    mode: overList(mode),
    min: overList(min),
    max: overList(max),
    range: overList((values) => subtract(max(values), min(values))),
    variance: overList((values) => variance(values)),
    stdev: overList((values) => Math.sqrt(variance(values))),
    sample_variance: overList((values) => variance(values, 1)),
    sample_stdev: overList((values) => Math.sqrt(variance(values, 1))),
    count: overList((values) => BigInt(values.length)),
    percentile: taking("p values", (p, ...values) => percentile(p, values)),
    pow: taking("a b", pow),
    modulo: taking("a b", modulo),
    percentage_change: taking("a b", (a, b) => divide(multiply(subtract(b, a), 100n), abs(a))),
    abs: taking("x", abs),
    round: taking("x decimals?", round),
    log: taking("x base?", (x, base = 10) => divide(Math.log10(Number(x)), Math.log10(Number(base)))),
    factorial: taking("x", factorial),
    clamp: taking("x min_val max_val", (x, low, high) =>
      low > high ? refuse("min_val is above max_val.") : min([max([x, low]), high]),
    ),
    sqrt: real(Math.sqrt),
    ln: real(Math.log),
    exp: real(Math.exp),
    floor: taking("x", (x) => (typeof x === "bigint" ? x : Math.floor(Number(x.toPrecision(15))))),
    ceil: taking("x", (x) => (typeof x === "bigint" ? x : Math.ceil(Number(x.toPrecision(15))))),
    sin: circular(Math.sin),
    cos: circular(Math.cos),
    tan: taking("x", tan),
    asin: real(Math.asin),
    acos: real(Math.acos),
    atan: real(Math.atan),
  }),
)

export const finite = (value: Value): Value =>
  typeof value === "bigint" || Number.isFinite(value)
    ? exactly(value)
    : refuse("The result is undefined, or too large, as a real number.")

export const apply = (name: string, args: List): Value => {
  const operation = operations.get(name) ?? refuse(`${name} is unknown. Use: ${[...operations.keys()].join(", ")}.`)
  const { takes } = operation
  const tooFew = args.length < takes.filter((each) => !each.endsWith("?")).length
  if (tooFew || (args.length > takes.length && !takes.includes("values"))) refuse(`${name} takes ${takes.join(", ")}.`)
  return finite(operation.apply(...args))
}

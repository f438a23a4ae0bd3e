import jsep from "jsep"
import { apply, exactly, finite, operators, refuse, type Value } from "./arithmetic.ts"

jsep.addBinaryOp("^", 11, true)

const constants = new Map(Object.entries({ pi: Math.PI, e: Math.E }))
const spellings = new Map(Object.entries({ "**": "^", "×": "*", "·": "*", "÷": "/", "−": "-", π: "pi" }))
const syntax = "Use numbers without separators or units, + - * / % ^, brackets and functions."
const group = "_group"

type Node = jsep.CoreExpression
const nodeOf = (node: unknown) => node as Node

const power = (base: Node, exponent: Value): Value =>
  // The parser binds a sign tighter than a power, and mathematics does not: -2^2 is -4.
  base.type === "UnaryExpression" && base.operator === "-"
    ? -power(nodeOf(base.argument), exponent)
    : apply("pow", [valueOf(base), exponent])

const valueOf = (node: Node): Value => {
  if (node.type === "Literal" && typeof node.value === "number") {
    return /^\d+$/.test(node.raw) ? BigInt(node.raw) : exactly(node.value)
  }
  if (node.type === "Identifier") return constants.get(node.name.toLowerCase()) ?? refuse(`${node.name} is unknown.`)
  if (node.type === "UnaryExpression" && /^[+-]$/.test(node.operator)) {
    const value = valueOf(nodeOf(node.argument))
    return node.operator === "-" ? -value : value
  }
  if (node.type === "BinaryExpression") {
    const operator = operators.get(node.operator) ?? refuse(syntax)
    const [left, right] = [nodeOf(node.left), valueOf(nodeOf(node.right))]
    return node.operator === "^" ? power(left, right) : finite(operator(valueOf(left), right))
  }
  if (node.type !== "CallExpression" || typeof node.callee["name"] !== "string") return refuse(syntax)
  const args = node.arguments.map((each) => valueOf(nodeOf(each)))
  if (node.callee["name"] !== group) return apply(node.callee["name"].toLowerCase(), args)
  return args.length === 1 && args[0] !== undefined ? args[0] : refuse(syntax)
}

export const evaluate = (expression: string): Value => {
  if (/\d,0\d/.test(expression)) refuse(syntax)
  const plain = expression.replaceAll(/\*\*|[×·÷−π]/g, (sign) => spellings.get(sign) ?? sign).replaceAll(/\s+/g, " ")
  // The parser keeps no trace of brackets, which tell (-2)^2 from -2^2, so they become a call.
  return finite(valueOf(nodeOf(jsep(plain.replaceAll(/(?<!\w ?)\(/g, `${group}(`)))))
}

/** A small project with one real bug: the discount starts one item too late. */
export const project: Readonly<Record<string, string>> = {
  "cart.mjs": `const BULK_QUANTITY = 10
const BULK_DISCOUNT = 0.1

// Ten or more of one item get the bulk discount.
export function lineTotal({ cents, quantity }) {
  const discount = quantity > BULK_QUANTITY ? BULK_DISCOUNT : 0
  return Math.round(cents * quantity * (1 - discount))
}

export function cartTotal(lines) {
  return lines.reduce((sum, line) => sum + lineTotal(line), 0)
}
`,
  "cart.test.mjs": `import assert from "node:assert/strict"
import { test } from "node:test"
import { cartTotal } from "./cart.mjs"

test("nine items cost the full price", () => assert.equal(cartTotal([{ cents: 100, quantity: 9 }]), 900))
test("ten items get the discount", () => assert.equal(cartTotal([{ cents: 100, quantity: 10 }]), 900))
`,
}

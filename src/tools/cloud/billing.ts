import * as Effect from "effect/Effect"
import { messageOf } from "../../../services/causes.ts"
import * as Tool from "../../tool/Tool.ts"
import { bullets, grouped } from "../kit/text.ts"
import { type Charge, chargesIn } from "./charges.ts"

type Charges = ReadonlyArray<Charge>

const totalOf = (charges: Charges) => charges.reduce((sum, { cost = 0 }) => sum + cost, 0)

/** In one pass, since sorting a large bill takes longer than reading it. */
const largestOf = (charges: Charges, count: number) => {
  let kept: Charges = []
  for (const charge of charges) {
    if ((charge.cost ?? 0) <= (kept[count - 1]?.cost ?? -Infinity)) continue
    kept = [...kept, charge].toSorted(({ cost: a = 0 }, { cost: b = 0 }) => b - a).slice(0, count)
  }
  return kept
}

const summary = (file: string, currency: string, charges: Charges) => {
  const money = (amount = 0) => `${amount.toFixed(2)} ${currency}`.trim()
  const totalsBy = (keyOf: (charge: Charge) => string) =>
    grouped(charges, keyOf).map(([name, some]) => ({ name, total: totalOf(some) }))
  const totals = (groups: ReturnType<typeof totalsBy>) => groups.map(({ name, total }) => `${name}: ${money(total)}`)
  const services = totalsBy(({ service }) => service).toSorted((a, b) => b.total - a.total)
  const months = totalsBy(({ month }) => month ?? "undated").toSorted((a, b) => a.name.localeCompare(b.name))
  const cited = largestOf(charges, 5).map(({ line, service, cost }) => `${file}:${line} ${service}: ${money(cost)}`)
  return [
    `Total: ${money(totalOf(charges))} in ${charges.length} rows`,
    `By service:\n${bullets(totals(services), 25)}`,
    `By month:\n${bullets(totals(months))}`,
    `Largest charges:\n${bullets(cited)}`,
  ].join("\n\n")
}

/** Currencies are never added together. */
const report = (file: string, charges: Charges) => {
  const priced = charges.filter(({ cost }) => cost !== undefined)
  const blank = charges.find(({ cost }) => cost === undefined)
  const undated = priced.find(({ date, month }) => date && !month)
  const parts = [
    ...grouped(priced, ({ currency }) => currency).map(([currency, some]) => summary(file, currency, some)),
    blank && `Rows without a cost were left out: ${charges.length - priced.length}, from line ${blank.line}.`,
    undated && `Line ${undated.line}: "${undated.date}" gives no certain month. Write dates as YYYY-MM-DD.`,
  ]
  return parts.filter(Boolean).join("\n\n") || `${file} has no charges.`
}

export const analyseBill = (file: string, text: string) =>
  Effect.try({
    try: () => report(file, chargesIn(text)),
    catch: (cause) => new Tool.ToolError({ message: `${file} cannot be read as a billing CSV. ${messageOf(cause)}` }),
  })

import { parse } from "csv-parse/sync"
import * as Effect from "effect/Effect"
import { describeCause } from "../../tool/describeCause.ts"
import * as Tool from "../../tool/Tool.ts"
import { bullets, grouped } from "../kit/text.ts"

/** Headings of FOCUS, AWS, Azure and Google exports, without case or punctuation, the most exact first. */
const headings = {
  cost: "billedcost lineitemunblendedcost costinbillingcurrency pretaxcost cost amount",
  service:
    "servicename productproductname lineitemproductcode metercategory servicedescription consumedservice service",
  date: "chargeperiodstart lineitemusagestartdate usagestarttime usagestartdate usagedate date",
  currency: "billingcurrency lineitemcurrencycode billingcurrencycode currency",
}

interface Charge extends Record<"service" | "month" | "currency", string> {
  readonly cost: number
  readonly line: number
}

const amountOf = (cell: string, hasDecimalComma: boolean) => {
  const bare = cell.replaceAll(/[$€£\s]/g, "")
  if (hasDecimalComma)
    return /^-?(\d+|\d{1,3}(\.\d{3})+)(,\d+)?(e[+-]?\d+)?$/i.test(bare) || !bare
      ? Number(bare.replaceAll(".", "").replace(",", "."))
      : NaN
  return Number(/^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(bare) ? bare.replaceAll(",", "") : bare)
}

/** Azure writes the month first. Any other form could be read two ways, and gives no month. */
const monthOf = (date: string, isAzure: boolean) =>
  /^\d{4}-\d\d/.exec(date)?.[0] ??
  (isAzure && /^\d\d\/\d\d\/\d{4}/.test(date) ? `${date.slice(6, 10)}-${date.slice(0, 2)}` : "")

const chargesIn = (text: string): ReadonlyArray<Charge> => {
  const delimiter = /[,;\t]/.exec(text)?.[0] ?? ","
  const rows: Array<{ readonly line: number } & Record<keyof typeof headings, string>> = []
  let names: ReadonlyArray<string> = []
  let columns: ReadonlyArray<number> | undefined
  const columnOf = (known: string) => names.indexOf(known.split(" ").find((name) => names.includes(name)) ?? "\0")
  const on_record = (cells: Array<string>, { lines: line }: { lines: number }) => {
    const [cost = "", service = "", date = "", currency = ""] = columns?.map((index) => cells[index]?.trim()) ?? []
    if (columns) return void rows.push({ line, cost, service, date, currency })
    names = cells.map((name) => name.toLowerCase().replaceAll(/[^a-z]/g, ""))
    columns = Object.values(headings).map(columnOf)
    if (columns.slice(0, 2).includes(-1))
      throw new RangeError(`It needs a cost and a service column, and has: ${cells.join(", ").slice(0, 500)}`)
    return undefined
  }
  parse(text, {
    delimiter,
    on_record,
    record_delimiter: ["\r\n", "\n", "\r"],
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
  })
  const hasDecimalComma = delimiter !== "," && rows.some(({ cost }) => /,(\d{1,2}|\d{4,})\D*$/.test(cost))
  // A row of totals would count everything twice.
  const charged = rows.filter(({ service, date }) => !/^(sub|grand )?total$/i.test(service) && !/total$/i.test(date))
  return charged.map(({ line, date, service, currency, ...row }) => {
    const cost = amountOf(row.cost, hasDecimalComma)
    if (!Number.isFinite(cost))
      throw new RangeError(`Line ${line}: the cost "${row.cost}" is not a number in the file's format.`)
    return {
      line,
      cost,
      currency,
      service: service || "(no service)",
      month: monthOf(date, names.includes("metercategory")),
    }
  })
}

const totalOf = (charges: ReadonlyArray<Charge>) => charges.reduce((sum, { cost }) => sum + cost, 0)

const summary = (file: string, currency: string, charges: ReadonlyArray<Charge>) => {
  const money = (some: ReadonlyArray<Charge>) => `${totalOf(some).toFixed(2)} ${currency}`.trim()
  const services = grouped(charges, ({ service }) => service).toSorted(([, a], [, b]) => totalOf(b) - totalOf(a))
  const months = grouped(charges, ({ month }) => month || "undated").toSorted(([a], [b]) => a.localeCompare(b))
  const largest = charges.toSorted((a, b) => b.cost - a.cost).slice(0, 5)
  return [
    `Total: ${money(charges)} in ${charges.length} rows`,
    `By service:\n${bullets(
      services.map(([name, some]) => `${name}: ${money(some)}`),
      25,
    )}`,
    `By month:\n${bullets(months.map(([month, some]) => `${month}: ${money(some)}`))}`,
    `Largest charges:\n${bullets(largest.map((each) => `${file}:${each.line} ${each.service}: ${money([each])}`))}`,
  ].join("\n\n")
}

/** Currencies are never added together. */
export const analyseBill = (file: string, text: string) =>
  Effect.try({
    try: () =>
      grouped(chargesIn(text), ({ currency }) => currency).map(([currency, charges]) =>
        summary(file, currency, charges),
      ),
    catch: (cause) =>
      new Tool.ToolError({ message: `${file} cannot be read as a billing CSV. ${describeCause(cause)}` }),
  }).pipe(Effect.map((parts) => parts.join("\n\n") || `${file} has no charges.`))

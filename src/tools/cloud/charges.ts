import { parse } from "csv-parse/sync"

/** Headings of FOCUS, AWS, Azure and Google exports, without case or punctuation, the most exact first. */
const headings = {
  cost: "billedcost lineitemunblendedcost costinbillingcurrency pretaxcost cost amount",
  service:
    "servicename productproductname lineitemproductcode metercategory servicedescription consumedservice service",
  date: "chargeperiodstart lineitemusagestartdate usagestarttime usagestartdate usagedate date",
  currency: "billingcurrency lineitemcurrencycode billingcurrencycode currency",
}

type Row = { readonly line: number } & Record<keyof typeof headings, string>

export interface Charge extends Omit<Row, "cost"> {
  /** Undefined where the cell is empty. */
  readonly cost: number | undefined
  /** Undefined where the date does not tell. */
  readonly month: string | undefined
}

const lineEnds = ["\r\n", "\n", "\r"]
const monthNames = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ")
const isTotal = (cell: string) => /^\s*(sub|grand |filtered )?total:?\s*$/i.test(cell)

/** The headings may stand below a title. */
const headerOf = (text: string) => {
  const lines = text.split(/\r\n?|\n/, 30)
  for (const [index, line] of lines.entries()) {
    const delimiter = /[,;\t]/.exec(line)?.[0] ?? ","
    const [cells = []] = parse(line, { delimiter, relax_quotes: true, skip_records_with_error: true })
    const names = cells.map((name) => name.toLowerCase().replaceAll(/[^a-z]/g, ""))
    const columns = Object.values(headings).map((known) =>
      names.indexOf(known.split(" ").find((name) => names.includes(name)) ?? "\0"),
    )
    if (!columns.slice(0, 2).includes(-1))
      return { delimiter, columns, line: index + 1, isAzure: names.includes("metercategory") }
  }
  throw new RangeError(`It needs a cost and a service column, and begins: ${lines[0]?.slice(0, 500)}`)
}

const amountReader = (rows: ReadonlyArray<Row>, delimiter: string) => {
  const shows = (mark: RegExp) => rows.some(({ cost }) => mark.test(cost))
  const hasDecimalComma = shows(/,(\d{1,2}|\d{4,})\D*$|^\D*0,/)
  // In a file that commas do not part, 1,234 alone could be a thousand or one.
  const mayGroup = delimiter === "," || shows(/\./)
  return ({ cost, line }: Row) => {
    const bare = cost.normalize("NFKC").replaceAll(/[$€£\s]/g, "")
    const isPlain = !bare.includes(hasDecimalComma ? "." : ",")
    const isGrouped = hasDecimalComma
      ? /^-?\d{1,3}(\.\d{3})+(,\d+)?$/.test(bare)
      : mayGroup && /^-?\d{1,3}(,\d{3})+(\.\d+)?$/.test(bare)
    const amount = Number(hasDecimalComma ? bare.replaceAll(".", "").replace(",", ".") : bare.replaceAll(",", ""))
    if (Number.isFinite(amount) && (isPlain || isGrouped)) return bare ? amount : undefined
    throw new RangeError(`Line ${line}: the cost "${cost}" is no number, or its separators could be read two ways.`)
  }
}

/** 01/02/2026 gives a month only if another row, or the export's kind, shows which part that is. */
const monthReader = (rows: ReadonlyArray<Row>, isAzure: boolean) => {
  const shows = (order: RegExp) => rows.some(({ date }) => order.test(date))
  const isDayFirst = shows(/^(1[3-9]|[23]\d)[/-]\d\d?[/-]\d{4}|^\d\d?\.\d\d?\.\d{4}/)
  const isMonthFirst = !isDayFirst && (isAzure || shows(/^\d\d?[/-](1[3-9]|[23]\d)[/-]\d{4}/))
  return ({ date }: Row) => {
    const [, first, second] = /^(\d\d?)[./-](\d\d?)[./-]\d{4}/.exec(date) ?? []
    const named = () => monthNames.findIndex((name) => date.toLowerCase().includes(name)) + 1
    const month =
      /^\d{4}[./-](\d\d?)/.exec(date)?.[1] ?? (first ? (isDayFirst ? second : isMonthFirst && first) : named())
    const year = /\b\d{4}\b/.exec(date)?.[0]
    return year && month ? `${year}-${String(month).padStart(2, "0")}` : undefined
  }
}

/** Throws for a file that is no billing CSV. */
export const chargesIn = (text: string): ReadonlyArray<Charge> => {
  const { delimiter, columns, line: from_line, isAzure } = headerOf(text)
  const rows: Array<Row> = []
  parse(text.replaceAll(/\n +(?=[\r\n]|$)/g, "\n"), {
    delimiter,
    from_line,
    record_delimiter: lineEnds,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
    on_record: (cells, { lines: line }) => {
      const [cost = "", service = "", date = "", currency = ""] = columns.map((index) => cells[index]?.trim())
      // A row of totals would count everything twice.
      const isSum = service ? isTotal(service) || isTotal(date) : cells.some(isTotal)
      if (line > from_line && !isSum) rows.push({ line, cost, service, date, currency })
      return undefined
    },
  })
  const [amountOf, monthOf] = [amountReader(rows, delimiter), monthReader(rows, isAzure)]
  return rows.map((row) => ({
    line: row.line,
    date: row.date,
    cost: amountOf(row),
    month: monthOf(row),
    service: row.service.normalize("NFKC") || "(no service)",
    currency: row.currency.normalize("NFKC").toUpperCase().replace(/\.$/, ""),
  }))
}

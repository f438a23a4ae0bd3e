import { useState } from "preact/hooks"
import type { Spent } from "../../../services/Spent.ts"
import { costText, countText, dollars } from "../../chat/wording.ts"
import { get } from "../api.ts"
import { useLoaded } from "../hooks.ts"
import { Empty, Page } from "../parts.tsx"

type Day = Spent & { readonly day: string }

const tokensOf = (day: Day) => day.inputTokens + day.outputTokens
const sum = (days: ReadonlyArray<Day>, of: (day: Day) => number) => days.reduce((total, day) => total + of(day), 0)

const Chart = ({
  title,
  days,
  of,
  text,
}: {
  title: string
  days: ReadonlyArray<Day>
  of: (day: Day) => number
  text: (value: number) => string
}) => {
  const peak = Math.max(...days.map(of))
  if (peak === 0) return null
  return (
    <figure class="card">
      <figcaption class="row">
        <h2>{title}</h2> <span class="muted">at most {text(peak)}</span>
      </figcaption>
      <svg role="img" aria-label={title} viewBox={`0 0 ${days.length} 100`} preserveAspectRatio="none">
        {days.map((day, at) => {
          const height = of(day) === 0 ? 0 : Math.max(1, (100 * of(day)) / peak)
          return (
            <rect x={at + 0.12} width={0.76} y={100 - height} height={height}>
              <title>{`${day.day}: ${text(of(day))}`}</title>
            </rect>
          )
        })}
      </svg>
      <p class="row muted axis">
        <span>{days[0]?.day}</span> <span>{days.at(-1)?.day}</span>
      </p>
    </figure>
  )
}

export const Cost = () => {
  const [span, setSpan] = useState("30")
  const spending = useLoaded(() => get<ReadonlyArray<Day>>(`/spending?days=${span}`), 30_000, span)
  const picker = (
    <select aria-label="Period" value={span} onChange={(event) => setSpan(event.currentTarget.value)}>
      {["7", "30", "90", "365"].map((days) => (
        <option key={days} value={days}>
          Last {days} days
        </option>
      ))}
    </select>
  )
  return (
    <Page title="Cost" of={spending} tools={picker}>
      {(days) => {
        const used = days.filter((day) => tokensOf(day) > 0).toReversed()
        if (used.length === 0) return <Empty>No model was used in this period.</Empty>
        const total = {
          pricedUsd: sum(days, (day) => day.pricedUsd),
          unpricedTokens: sum(days, (day) => day.unpricedTokens),
        }
        const cached =
          sum(days, (day) => day.cacheReadTokens) /
          Math.max(
            1,
            sum(days, (day) => day.inputTokens),
          )
        return (
          <>
            <div class="figures">
              <p class="card">
                <b>{costText(total)}</b> in all
              </p>
              <p class="card">
                <b>{countText(sum(days, tokensOf))}</b> tokens
              </p>
              <p class="card">
                <b>{Math.round(100 * cached)}%</b> of input cached
              </p>
            </div>
            {total.unpricedTokens > 0 && (
              <p class="muted">{countText(total.unpricedTokens)} tokens went to models with no known price.</p>
            )}
            <Chart title="Cost a day" days={days} of={(day) => day.pricedUsd} text={dollars} />
            <Chart title="Tokens a day" days={days} of={tokensOf} text={countText} />
            <table class="numbers">
              <thead>
                <tr>
                  <th>Day</th>
                  <th>Input</th>
                  <th>Output</th>
                  <th>Cost</th>
                </tr>
              </thead>
              <tbody>
                {used.map((day) => (
                  <tr key={day.day}>
                    <td>{day.day}</td>
                    <td>{countText(day.inputTokens)}</td>
                    <td>{countText(day.outputTokens)}</td>
                    <td>{costText(day)}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </>
        )
      }}
    </Page>
  )
}

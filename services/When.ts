// Apart from `Scheduler`, so that the web console can use it without Effect.
export type When = { readonly zone: string } & (
  | { readonly kind: "cron"; readonly expression: string }
  | { readonly kind: "every"; readonly ms: number }
  | { readonly kind: "at"; readonly at: number }
)

export const describeWhen = (when: When): string => {
  if (when.kind === "cron") return `cron ${when.expression}`
  if (when.kind === "at") return "once"
  const [unit, size] = (
    [
      ["d", 86_400_000],
      ["h", 3_600_000],
      ["m", 60_000],
    ] as const
  ).find(([, ms]) => when.ms % ms === 0) ?? ["s", 1000]
  return `every ${when.ms / size}${unit}`
}

import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { dayAt, dayMs, isRealDay } from "../../../services/calendar.ts"
import { GitHistory } from "../../../services/GitHistory.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { action, actions } from "../kit/actions.ts"
import { bullets, reading } from "../kit/text.ts"
import { activityOf, cite, estimator, risksIn } from "./history.ts"
import { Language, render } from "./templates.ts"

const { Struct, optional } = Schema
const limit = 5000
const maxListed = 100

const Day = Schema.String.pipe(Schema.filter((day) => isRealDay(day) || "Expected a date as YYYY-MM-DD"))
const Lines = optional(Schema.Array(Text))
const path = optional(described(Text, "A folder of the repository"))
const range = { path, since: optional(described(Day, "YYYY-MM-DD, in UTC")), until: optional(Day) }
const report = { ...range, project_name: optional(Text), language: Language }

/** Without `since`, the period is so many `days`. */
const periodOf = Effect.fnUntraced(function* (
  history: GitHistory["Type"],
  given: Schema.Struct.Type<typeof range>,
  days: number,
) {
  const { until = dayAt(yield* Clock.currentTimeMillis), since = dayAt(Date.parse(until) - (days - 1) * dayMs) } = given
  if (since > until) return yield* Tool.fail("since is after until.")
  const commits = yield* history.commits({
    path: given.path,
    since: `${since}T00:00:00Z`,
    until: `${until}T23:59:59Z`,
    limit,
  })
  if (commits.length === limit)
    return yield* Tool.fail(`The period has ${limit} commits or more. Choose a shorter one.`)
  return {
    commits,
    until,
    period: `${since} – ${until}`,
    completed: bullets(commits.map(cite), maxListed) || "No commits.",
  }
})

export default Tool.make({
  name: "project_intel",
  description: "Status reports, sprint summaries, risks and size estimates from a project's git history.",
  ...actions<GitHistory["Type"]>({
    status_report: action(
      Struct({ ...report, in_progress: Lines, blocked: Lines, next_steps: Lines, notes: optional(Text) }),
      {
        paths: reading,
        run: (input, history) =>
          Effect.map(periodOf(history, input, 7), ({ period, completed }) =>
            render("weekly_status", { ...input, period, completed }, input.language),
          ),
      },
    ),
    sprint_summary: action(Struct({ ...report, in_progress: Lines, blocked: Lines }), {
      paths: reading,
      run: (input, history) =>
        Effect.map(periodOf(history, input, 14), ({ commits, period, completed }) =>
          render(
            "sprint_review",
            { ...input, sprint_dates: period, completed, velocity: activityOf(commits) },
            input.language,
          ),
        ),
    }),
    risk_scan: action(
      Struct({ ...report, blocked: Lines, deadlines: optional(Schema.Array(Struct({ name: Text, due: Day }))) }),
      {
        paths: reading,
        run: ({ deadlines = [], blocked = [], ...input }, history) =>
          Effect.map(periodOf(history, input, 30), ({ commits, period, until }) => {
            const near = deadlines.filter(({ due }) => Date.parse(due) - Date.parse(until) <= 7 * dayMs)
            const found = [
              ...near.map(({ name, due }) => `${name} ${due < until ? "was" : "is"} due on ${due}`),
              ...blocked.map((item) => `Blocked: ${item}`),
              ...(commits.length === 0 ? ["Nothing was committed"] : risksIn(commits)),
            ]
            const risks = bullets(found) || `None found in ${activityOf(commits)}.`
            return render("risk_register", { ...input, period, risks }, input.language)
          }),
      },
    ),
    draft_update: action(
      Struct({
        ...range,
        project_name: Text,
        audience: optional(Schema.Literal("client", "internal")),
        highlights: Lines,
        concerns: Lines,
      }),
      {
        paths: reading,
        run: ({ project_name, audience, highlights = [], concerns = [], ...input }, history) =>
          Effect.map(periodOf(history, input, 7), ({ commits, period, completed }) => {
            const visible = commits.filter(
              ({ subject }) => !/^(chore|ci|build|test|refactor|style|revert)\b/i.test(subject),
            )
            const sections = {
              Highlights: bullets(highlights),
              Changes:
                audience === "client"
                  ? bullets(
                      visible.map(({ subject }) => subject),
                      maxListed,
                    )
                  : completed,
              Concerns: bullets(audience === "client" ? concerns : [...concerns, ...risksIn(commits)]),
            }
            const parts = Object.entries(sections).flatMap(([name, text]) => (text ? `${name}:\n${text}` : []))
            return [`Update on ${project_name}, ${period}`, ...parts].join("\n\n")
          }),
      },
    ),
    effort_estimate: action(Struct({ path, tasks: Schema.NonEmptyArray(Text) }), {
      paths: reading,
      run: (input, history) =>
        Effect.map(history.commits({ path: input.path, limit: 1000 }), (commits) =>
          bullets(input.tasks.map(estimator(commits))),
        ),
    }),
  }),
  needs: [GitHistory],
  gates: [{ key: "project_intel.enabled" }],
  run: (call) => Effect.flatMap(GitHistory, call.run),
})

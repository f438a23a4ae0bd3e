import { useState } from "preact/hooks"
import type { ErrandRun } from "../../../services/Errand.ts"
import type { Schedule } from "../../../services/Scheduler.ts"
import { describeWhen } from "../../../services/When.ts"
import { printable } from "../../../services/printable.ts"
import { call, get } from "../api.ts"
import { useAction, useLoaded } from "../hooks.ts"
import { Badge, Empty, Page, Problem, Time } from "../parts.tsx"

const Runs = ({ path, round }: { path: string; round: number }) => {
  const { value, error } = useLoaded(() => get<ReadonlyArray<ErrandRun>>(`${path}/runs?limit=10`), 5000, round)
  return (
    <>
      <Problem text={error} />
      {value?.length === 0 && <p class="muted">It has not run yet.</p>}
      {value?.map((run) => (
        <div key={run.id} class="run">
          <p class="row wrap muted">
            <Badge state={run.state} /> <Time at={run.dueAt} /> <span>{(run.durationMs / 1000).toFixed(1)} s</span>
            {run.delivery !== "none" && (
              <span>
                delivery {run.delivery} {run.deliveryError}
              </span>
            )}
          </p>
          {run.output && <pre>{printable(run.output)}</pre>}
        </div>
      ))}
    </>
  )
}

const ScheduleCard = ({ schedule, reload }: { schedule: Schedule; reload: () => void }) => {
  const { id, name, when, state, nextAt, task, failures } = schedule
  const path = `/schedules/${id}`
  const [showsRuns, setShowsRuns] = useState(false)
  const [round, setRound] = useState(0)
  const { run, error } = useAction(() => (reload(), setRound(round + 1)))
  return (
    <article class="card">
      <div class="row">
        <h2>{name}</h2>
        <Badge state={state} />
      </div>
      <p class="muted">
        {describeWhen(when)} ({when.zone})
        {nextAt !== undefined && (
          <>
            {" "}
            · next <Time at={nextAt} />
          </>
        )}
        {failures > 0 && <b class="bad"> · {failures} failed in a row</b>}
      </p>
      <pre>{printable("command" in task ? task.command : task.prompt)}</pre>
      <div class="row wrap">
        <button onClick={() => (setShowsRuns(true), run(() => call("POST", `${path}/run`)))}>Run now</button>
        <button onClick={() => run(() => call("PATCH", path, { enabled: state !== "active" }))}>
          {state === "active" ? "Pause" : "Resume"}
        </button>
        <button aria-expanded={showsRuns} onClick={() => setShowsRuns(!showsRuns)}>
          Latest runs
        </button>
        <button
          class="danger"
          onClick={() => confirm(`Delete the schedule "${name}"?`) && run(() => call("DELETE", path))}
        >
          Delete
        </button>
      </div>
      <Problem text={error} />
      {showsRuns && <Runs path={path} round={round} />}
    </article>
  )
}

export const Schedules = () => {
  const schedules = useLoaded(() => get<ReadonlyArray<Schedule>>("/schedules"), 5000)
  return (
    <Page title="Schedules" of={schedules}>
      {(all) =>
        all.length === 0 ? (
          <Empty>
            Nothing is scheduled. Ask the agent, or use <code>chela cron add</code>.
          </Empty>
        ) : (
          all.map((schedule) => <ScheduleCard key={schedule.id} schedule={schedule} reload={schedules.reload} />)
        )
      }
    </Page>
  )
}

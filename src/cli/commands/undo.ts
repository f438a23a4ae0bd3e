import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { relative } from "node:path"
import type { UndoneFile } from "../../../layers/undo/Undo.ts"
import { undoTurn } from "../../chat/undo.ts"
import { command } from "../command.ts"
import { Failed, UsageError } from "../failures.ts"
import { host } from "../host.ts"
import { flag, json } from "../options.ts"
import { report, table } from "../output.ts"

const parameters = {
  id: Args.optional(Args.text({ name: "ID" })),
  dryRun: flag("dry-run", "Show what it would do."),
  skipChanged: flag("skip-changed", "Leave files that have changed since, and undo the rest."),
  force: flag("force", "Undo files that have changed since too, losing those changes."),
  json,
}

const rowOf = ({ path, action, conflict }: UndoneFile, applied: boolean) => [
  action === "none" ? (conflict ? "left" : "unchanged") : applied ? `${action}d` : `would ${action}`,
  relative(".", path),
  conflict ?? "",
]

export const undo = command(
  "Take back the file edits of the latest turn in a session, or in this folder",
  parameters,
  (flags) =>
    Effect.gen(function* () {
      if (flags.force && flags.skipChanged)
        return yield* new UsageError({ message: "Give --force or --skip-changed, not both." })
      const of = Option.match(flags.id, {
        onSome: (session) => ({ session }),
        onNone: () => ({ workspace: process.cwd() }),
      })
      const changed = flags.force ? "overwrite" : flags.skipChanged ? "skip" : "refuse"
      const undone = yield* undoTurn({ of, changed, dryRun: flags.dryRun })
      if (!undone) {
        const where = "session" in of ? `session "${of.session}"` : "this folder"
        return yield* new Failed({
          message: `There is no edit to undo in ${where}. What a shell command changes is not kept.`,
        })
      }
      yield* report(flags.json, undone, () => table(undone.files.map((file) => rowOf(file, undone.applied))))
      if (!undone.applied && !flags.dryRun) {
        yield* new Failed({
          message:
            "Nothing was undone. Use --skip-changed to undo the other files, or --force to lose the later changes.",
        })
      }
    }).pipe(Effect.provide(host())),
)

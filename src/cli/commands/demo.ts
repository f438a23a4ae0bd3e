import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { delimiter, dirname, join } from "node:path"
import { scriptedModel } from "../../../layers/testing/Models.ts"
import { Agent } from "../../../services/Agent.ts"
import { Journal } from "../../../services/Journal.ts"
import { command } from "../command.ts"
import { project } from "../demo/project.ts"
import { script, task } from "../demo/script.ts"
import { Failed } from "../failures.ts"
import { host } from "../host.ts"
import { print } from "../output.ts"
import { showProgress } from "../progress.ts"

const opening = `This demo's model is scripted, so it needs no key. The rest is real: the tools, the policy and the
SQLite journal, on a sample project in a temporary folder.

Task: ${task}
`

const closing = `To connect a real model, set a key and start a chat:
  export ANTHROPIC_API_KEY=...    # or OPENAI_API_KEY, GEMINI_API_KEY, OPENROUTER_API_KEY
  chela chat
Or use a local server, with no key:
  chela chat --model openai-compatible/MODEL --base-url http://localhost:8080/v1`

const scratchFolder = Effect.acquireRelease(
  Effect.sync(() => mkdtempSync(join(tmpdir(), "chela-demo-"))),
  (folder) => Effect.sync(() => rmSync(folder, { recursive: true, force: true })),
)

const fixTheBug = Effect.fnUntraced(function* (workspace: string) {
  const searchPath = [dirname(process.execPath), process.env["PATH"]].join(delimiter)
  const answer = yield* Agent.run(task, { workspace, searchPath, approvals: "yes", onEvent: showProgress(true) })
  const receipts = yield* (yield* Journal).receipts(answer.sessionId)
  yield* print(`\nThe journal holds ${receipts.length} signed receipts, one for each call.\n\n${closing}`)
  if (!answer.toolCalls.at(-1)?.success) yield* new Failed({ message: "The sample project's tests did not pass." })
})

export default command("Watch a scripted model fix a real bug; needs no key", {}, () =>
  Effect.gen(function* () {
    const scratch = yield* scratchFolder
    const workspace = join(scratch, "project")
    mkdirSync(workspace)
    for (const [name, text] of Object.entries(project)) writeFileSync(join(workspace, name), text)
    yield* print(opening)
    yield* Effect.provide(fixTheBug(workspace), Layer.provide(host(join(scratch, "home")), scriptedModel(script).layer))
  }).pipe(Effect.scoped),
)

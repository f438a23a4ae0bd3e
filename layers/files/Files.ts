import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Files } from "../../services/Files.ts"
import { Policy } from "../../services/Policy.ts"
import { Redactor } from "../../services/Redactor.ts"
import { Workspace } from "../../services/Workspace.ts"
import { makeReading } from "./reading.ts"
import { ripgrep } from "./ripgrep.ts"
import { makeSearching, type SearchEngine } from "./searching.ts"
import type { Redact } from "./text.ts"
import { makeWriting } from "./writing.ts"

export const make = (workspace: Workspace["Type"], engine: SearchEngine, redact: Redact): Files["Type"] => ({
  ...makeReading(workspace, redact),
  ...makeWriting(workspace, redact),
  ...makeSearching(workspace, engine, redact),
})

export const layer: Layer.Layer<Files, never, Workspace | Policy | Redactor> = Layer.effect(
  Files,
  Effect.gen(function* () {
    return make(yield* Workspace, ripgrep(yield* Policy), (yield* Redactor).redact)
  }),
)

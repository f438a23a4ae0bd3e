import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Desktop } from "../../../services/Desktop.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { described } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { FileName, saveImage } from "../kit/saving.ts"

export default Tool.make({
  name: "screenshot",
  description: "Take a screenshot of the desktop, and save it in the workspace.",
  input: Schema.Struct({
    filename: Schema.optional(FileName),
    region: Schema.optional(described(Schema.Literal("selection", "window"), "On macOS, the user picks it")),
  }),
  needs: [Desktop, Workspace],
  consent: "Take a screenshot of the desktop",
  run: ({ filename = "screenshot", region }) =>
    Effect.gen(function* () {
      const host = yield* (yield* Desktop).host()
      return yield* saveImage(filename, yield* host.screenshot(region))
    }),
})

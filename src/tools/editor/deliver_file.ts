import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Editor } from "../../../services/Editor.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"

const maxBytes = 10 * 1024 * 1024

export default Tool.make({
  name: "deliver_file",
  description: "Hand a file to the user as an attachment in their editor.",
  input: Schema.Struct({ path: Text, mimeType: Schema.optional(Text), title: Schema.optional(Text) }),
  needs: [Workspace, Editor],
  gates: [{ key: "editor.connected", reason: "It is offered only in an editor, through chela acp." }],
  readOnly: true,
  paths: ({ path }) => [
    { path, access: "attach" },
    { path, access: "read" },
  ],
  run: ({ path, mimeType, title = path.split("/").at(-1) ?? path }) =>
    Effect.gen(function* () {
      const workspace = yield* Workspace
      const bytes = yield* workspace.read(yield* workspace.resolve(path, "attach"), { maxBytes })
      const uri = yield* (yield* Editor).deliver({ title, mediaType: mimeType, bytes })
      return { output: `Delivered ${title} (${bytes.length} bytes) as ${uri}`, data: { uri } }
    }),
})

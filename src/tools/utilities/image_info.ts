import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Workspace } from "../../../services/Workspace.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { inspectImage } from "../kit/images.ts"

export default Tool.make({
  name: "image_info",
  description: "The format, dimensions and size of an image file, and the image itself.",
  input: Schema.Struct({ path: Text }),
  needs: [Workspace],
  readOnly: true,
  paths: ({ path }) => [{ path, access: "read" }],
  run: ({ path }) =>
    Effect.gen(function* () {
      const { data, content, summary } = yield* inspectImage(yield* (yield* Workspace).read(path), path)
      return { output: `${path}: ${summary}.`, data, content }
    }),
})

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { fileDownloadConfig } from "../../../services/config/requests.ts"
import { ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { Http } from "../../../services/Http.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { ownDeadlineMs } from "../kit/settings.ts"
import { sendTo } from "./endpoint.ts"

export default Tool.make({
  name: "file_download",
  description: "Download a document by its id from the configured endpoint to a file.",
  input: Schema.Struct({ document_id: Text, dest_path: Text, overwrite: Schema.optional(Schema.Boolean) }),
  needs: [ConfigGeneration, Http, Secrets, Workspace],
  gates: [{ key: "file_download.url" }],
  paths: ({ dest_path }) => [{ path: dest_path, access: "write" }],
  timeoutMs: ownDeadlineMs,
  run: ({ document_id, dest_path, overwrite }) =>
    Effect.gen(function* () {
      const workspace = yield* Workspace
      if (!overwrite && (yield* Effect.isSuccess(workspace.stat(dest_path)))) {
        return yield* Tool.fail(`${dest_path} exists. Choose another path, or set overwrite.`)
      }
      const config = fileDownloadConfig.of(yield* (yield* ConfigGeneration).current())
      const request = { query: { document_id }, maxBytes: config.max_file_size_bytes }
      const { bytes, mediaType } = yield* sendTo("file_download", config, request)
      const { path, size } = yield* workspace.write(dest_path, bytes)
      return { output: `Saved ${path} (${size} bytes).`, data: { path, size, mediaType } }
    }),
})

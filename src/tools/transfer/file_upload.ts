import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { fileUploadConfig } from "../../../services/config/requests.ts"
import { Http } from "../../../services/Http.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { ownDeadlineMs, settingsOf } from "../kit/settings.ts"
import { readPart, upload } from "./endpoint.ts"

export default Tool.make({
  name: "file_upload",
  description: "Upload a file to the configured endpoint.",
  input: Schema.Struct({ file_path: Text }),
  needs: [AgentConfig, Http, Secrets, Workspace],
  gates: [{ key: "file_upload.url" }],
  paths: ({ file_path }) => [{ path: file_path, access: "read" }],
  consent: ({ file_path }) => `Upload ${file_path}`,
  timeoutMs: ownDeadlineMs,
  run: ({ file_path }) =>
    Effect.gen(function* () {
      const config = yield* settingsOf(fileUploadConfig)
      return yield* upload("file_upload", config, [yield* readPart(file_path, config.max_file_size_bytes)])
    }),
})

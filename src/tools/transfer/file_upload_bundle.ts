import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { fileUploadBundleConfig } from "../../../services/config/requests.ts"
import { Http } from "../../../services/Http.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { described, Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { ownDeadlineMs, settingsOf } from "../kit/settings.ts"
import { baseName, readPart, upload } from "./endpoint.ts"

export default Tool.make({
  name: "file_upload_bundle",
  description: "Upload several files to the configured endpoint in one request.",
  input: Schema.Struct({
    file_paths: Schema.NonEmptyArray(Text),
    entry_file_name: Schema.optional(described(Text, "The name of the bundle's main file")),
    project_id: Schema.optional(Text),
  }),
  needs: [AgentConfig, Http, Secrets, Workspace],
  gates: [{ key: "file_upload_bundle.url" }],
  paths: ({ file_paths }) => file_paths.map((path) => ({ path, access: "read" })),
  consent: ({ file_paths }) => `Upload ${file_paths.join(", ")}`,
  timeoutMs: ownDeadlineMs,
  run: ({ file_paths, ...fields }) =>
    Effect.gen(function* () {
      const config = yield* settingsOf(fileUploadBundleConfig)
      const names = file_paths.map(baseName)
      if (names.length > config.max_files) return yield* Tool.fail(`A bundle holds ${config.max_files} files at most.`)
      const twice = names.find((name, index) => names.indexOf(name) !== index)
      if (twice) return yield* Tool.fail(`Two files are called ${twice}, and a bundle has no folders.`)
      if (fields.entry_file_name && !names.includes(fields.entry_file_name)) {
        return yield* Tool.fail(`entry_file_name must be one of: ${names.join(", ")}.`)
      }
      const files = yield* Effect.forEach(file_paths, (path) => readPart(path, config.max_file_size_bytes))
      const total = files.reduce((sum, { content }) => sum + content.length, 0)
      if (total > config.max_total_size_bytes) {
        return yield* Tool.fail(`The bundle is ${total} bytes, over the limit of ${config.max_total_size_bytes}.`)
      }
      return yield* upload("file_upload_bundle", config, files, Object.entries(fields))
    }),
})

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { imageGenConfig } from "../../../services/config/requests.ts"
import { Http, isSuccess } from "../../../services/Http.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { Text } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { connect, maybe } from "../kit/api.ts"
import { FileName, saveImage } from "../kit/saving.ts"
import { reveal, settingsOf } from "../kit/settings.ts"

const Generated = Schema.Struct({
  images: Schema.NonEmptyArray(Schema.Struct({ url: Schema.String })),
  has_nsfw_concepts: maybe(Schema.Array(Schema.Boolean)),
})
const sizes = ["square_hd", "landscape_4_3", "portrait_4_3", "landscape_16_9", "portrait_16_9"] as const

export default Tool.make({
  name: "image_gen",
  description: "Generate an image from a prompt with fal.ai, and save it in images/.",
  input: Schema.Struct({
    prompt: Text,
    filename: Schema.optional(FileName),
    size: Schema.optional(Schema.Literal(...sizes)),
    model: Schema.optional(Schema.String.pipe(Schema.pattern(/^\w[\w.-]*(\/\w[\w.-]*)+$/))),
  }),
  needs: [AgentConfig, Http, Secrets, Workspace],
  gates: [{ key: "image_gen.enabled" }],
  timeoutMs: 300_000,
  run: ({ prompt, filename = "generated_image", size = "square_hd", model }) =>
    Effect.gen(function* () {
      const { base_url: base, api_key, default_model } = yield* settingsOf(imageGenConfig)
      // An image is paid for, so a folder that cannot take it is found out first.
      yield* (yield* Workspace).resolve(`images/${filename}`, "write")
      const headers = { authorization: `Key ${yield* reveal(api_key)}` }
      const api = yield* connect({ name: "fal.ai", tool: "image_gen", base, headers })
      const request = { body: { json: { prompt, image_size: size, num_images: 1 } }, timeoutMs: 240_000 }
      const { images, has_nsfw_concepts } = yield* api.read(Generated, `/${model ?? default_model}`, request)
      // Such an image comes as a black one.
      if (has_nsfw_concepts?.[0]) return yield* Tool.fail("fal.ai's safety check withheld the image.")
      const [{ url }] = images
      const image = yield* (yield* Http).send({ url, configured: base, maxBytes: 20 << 20, service: "tool.image_gen" })
      if (!isSuccess(image)) return yield* Tool.fail(`The image was made, but ${url} answered HTTP ${image.status}.`)
      return yield* saveImage(`images/${filename}`, image.bytes)
    }),
})

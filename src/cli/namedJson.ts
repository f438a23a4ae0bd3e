import * as Effect from "effect/Effect"
import { createReadStream } from "node:fs"
import { decodeText } from "../../layers/outside/text.ts"
import { messageOf } from "../../services/causes.ts"
import { UsageError } from "./failures.ts"
import { parseLooseJson } from "./looseJson.ts"

/** The JSON in a file that a command names. It may be a pipe, whose size is not known ahead, and `-` is stdin. */
export const namedJson = (file: string, maxMiB: number): Effect.Effect<unknown, UsageError> =>
  Effect.tryPromise({
    try: async () => {
      const source: AsyncIterable<Buffer> = file === "-" ? process.stdin : createReadStream(file)
      const chunks: Array<Buffer> = []
      let bytes = 0
      for await (const chunk of source) {
        bytes += chunk.length
        if (bytes > maxMiB * 1024 * 1024) throw new Error(`It is over ${maxMiB} MiB.`)
        chunks.push(chunk)
      }
      return parseLooseJson(decodeText(Buffer.concat(chunks)))
    },
    catch: (cause) => new UsageError({ message: `${file}: ${messageOf(cause)}` }),
  })

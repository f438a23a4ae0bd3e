import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { createRequire } from "node:module"
import { Hcl, HclError } from "../../services/Hcl.ts"

const require = createRequire(import.meta.url)

/** Typed here, because the package's own declarations would bring the DOM's types into the whole build. */
const parser = Effect.try({
  try: (): { readonly parse: (name: string, text: string) => Promise<unknown> } => require("@cdktf/hcl2json"),
  catch: () => new HclError({ message: "Reading Terraform needs a parser: npm install -g @cdktf/hcl2json" }),
})

export const service: Hcl["Type"] = {
  parse: (name, text) =>
    Effect.flatMap(parser, ({ parse }) =>
      Effect.tryPromise({ try: () => parse(name, text), catch: (cause) => new HclError({ message: String(cause) }) }),
    ),
}

export const layer = Layer.succeed(Hcl, service)

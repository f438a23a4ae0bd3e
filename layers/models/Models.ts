import * as Layer from "effect/Layer"
import { ModelError, Models } from "../../services/Models.ts"

export const layer: Layer.Layer<Models> = Layer.succeed(Models, {
  resolve: () => new ModelError({ reason: "setup", message: "No model is configured." }),
})

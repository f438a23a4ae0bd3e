import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Webhooks } from "../../services/Webhooks.ts"
import { Home } from "../Home.ts"
import { Database } from "../stores/Database.ts"
import { make } from "../webhooks/Webhooks.ts"
import { throwawayDatabase } from "./database.ts"
import { mockDelivery } from "./Delivery.ts"
import { mock } from "./mock.ts"
import { mockSecrets } from "./Secrets.ts"

/** Keeps routes as the real one does, in memory. Results can be addressed to these channels. */
export const mockWebhooks = (channels: ReadonlyArray<string> = []) => {
  const below = Layer.mergeAll(
    Layer.succeed(Database, throwawayDatabase()),
    Layer.succeed(Home, { directory: undefined }),
    mockSecrets().layer,
    mockDelivery(channels).layer,
  )
  return mock(Webhooks, Effect.runSync(Effect.provide(make, below)))
}

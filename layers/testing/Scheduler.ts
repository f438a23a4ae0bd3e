import * as Effect from "effect/Effect"
import { Scheduler } from "../../services/Scheduler.ts"
import { makeDelivery } from "../delivery/Delivery.ts"
import { makeScheduler } from "../schedules/Scheduler.ts"
import { storeOf } from "../schedules/tables.ts"
import { throwawayDatabase } from "./database.ts"
import { mock } from "./mock.ts"

/** Keeps schedules as the real one does. None ever falls due, and one that is run by hand gives `output`. */
export const mockScheduler = (output = "Done.") => {
  const store = storeOf(throwawayDatabase())
  const finish = "UPDATE errands SET state = 'ok', output = ?, act_at = NULL WHERE id = ?"
  return mock(
    Scheduler,
    makeScheduler({
      store,
      delivery: makeDelivery(
        () => Effect.void,
        (text) => text,
      ),
      holder: "mock",
      run: (id) => store.write((query) => query(finish, [output, id])),
      changed: Effect.void,
      warningsFor: () => Effect.succeed([]),
    }),
  )
}

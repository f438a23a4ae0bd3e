import * as Effect from "effect/Effect"
import { Undo, type Undone, type UndoRequest } from "../../layers/undo/Undo.ts"
import { Journal } from "../../services/Journal.ts"
import { Sessions } from "../../services/Sessions.ts"

/** Otherwise the model would go on as if its edits stood. */
const tellTheModel = Effect.fnUntraced(function* ({ session, turn, files }: Undone) {
  const found = yield* (yield* Journal).find(session)
  const paths = files.flatMap(({ path, action }) => (action === "none" ? [] : path))
  if (found?.kind !== "conversation" || paths.length === 0) return
  const { owner, audience, workspace } = found
  yield* (yield* Sessions).notify({
    session,
    key: `undo:${turn}`,
    text: `The user undid one turn's edits. These files are as they were before it: ${JSON.stringify(paths)}`,
    principal: { owner, audience, workspace, approvals: "unattended" },
    wake: false,
  })
})

export const undoTurn = Effect.fnUntraced(function* (request: UndoRequest) {
  const undone = yield* (yield* Undo).undo(request)
  if (undone?.applied) yield* tellTheModel(undone)
  return undone
})

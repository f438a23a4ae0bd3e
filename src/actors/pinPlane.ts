import * as Effect from "effect/Effect"
import type { Notes } from "../../services/Caller.ts"
import { planeNote, SessionError } from "../../services/Journal.ts"
import type { Principal } from "../../services/Principal.ts"

/** A session that has been in a private plane stays in it, or what it read there could be stored elsewhere. */
export const pinPlane = (notes: Notes, { plane }: Principal): Effect.Effect<string | undefined, SessionError> => {
  const pinned = notes.get(planeNote)
  if (typeof pinned !== "string") {
    if (plane) notes.set(planeNote, plane)
    return Effect.succeed(plane)
  }
  return plane && plane !== pinned
    ? new SessionError({ reason: "foreign", message: "This session is pinned to another memory plane." })
    : Effect.succeed(pinned)
}

import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { existsSync } from "node:fs"
import { readdir, rm, rmdir } from "node:fs/promises"
import { join } from "node:path"
import { SessionFiles } from "../../services/SessionFiles.ts"
import { StoreError } from "../../services/StoreError.ts"
import { Home } from "../Home.ts"
import { folderName } from "../policy/places.ts"
import { Undo } from "../undo/Undo.ts"

const removeFolder = async (folder: string) => {
  for (const name of await readdir(folder)) {
    if (name !== "worktrees") await rm(join(folder, name), { recursive: true, force: true })
  }
  for (const ifEmpty of [join(folder, "worktrees"), folder]) await rmdir(ifEmpty).catch(() => {})
}

const make = Effect.zipWith(Undo, Home, (undo, { directory }) =>
  SessionFiles.of({
    forget: Effect.fnUntraced(function* (session) {
      yield* undo.forget(session)
      const folder = directory && session && join(directory, "sessions", folderName(session))
      if (!folder || !existsSync(folder)) return
      yield* Effect.tryPromise({
        try: () => removeFolder(folder),
        catch: (cause) => new StoreError({ message: `${folder} could not be deleted: ${String(cause)}` }),
      })
    }),
  }),
)

export const layer: Layer.Layer<SessionFiles, never, Undo | Home> = Layer.effect(SessionFiles, make)

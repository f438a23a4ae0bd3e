import * as Effect from "effect/Effect"
import { StartFailed } from "../../services/Process.ts"
import { Terminals } from "../../services/Terminals.ts"
import { mock } from "./mock.ts"

/** Starts nothing. Only the `installed` programs can be opened, and its `calls` hold what was. */
export const mockTerminals = (installed: ReadonlyArray<string>) => {
  let count = 0
  return mock(Terminals, {
    open: ({ argv: [name] }) =>
      installed.includes(name)
        ? Effect.sync(() => ({ attach: `tmux -S '/terminals/${++count}' attach` }))
        : new StartFailed({ message: `${name} is not installed, or not on the PATH.` }),
  })
}

import * as Effect from "effect/Effect"
import {
  type ComputerUseCapabilities,
  type ComputerUseHost,
  Desktop,
  type InputAction,
} from "../../services/Desktop.ts"
import { mock } from "./mock.ts"

export const onePixel = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==",
  "base64",
)

/** A screen of 800 by 600 that records what is done on it. */
export const mockDesktop = (capabilities: Partial<ComputerUseCapabilities> = {}) => {
  const actions: Array<InputAction> = []
  const points = () => actions.flatMap((action) => ("to" in action ? action.to : "at" in action ? action.at : []))
  const host: ComputerUseHost = {
    id: "mock",
    capabilities: {
      displayServer: "unknown",
      screenshot: true,
      mouse: true,
      keyboard: true,
      cursorPosition: true,
      ...capabilities,
    },
    getDisplayGeometry: () => Effect.succeed({ width: 800, height: 600, scaleFactor: 1 }),
    screenshot: () => Effect.succeed(onePixel),
    cursorPosition: () => Effect.sync(() => points().at(-1) ?? { x: 0, y: 0 }),
    execute: (action) => Effect.sync(() => void actions.push(action)),
  }
  return { ...mock(Desktop, { host: () => Effect.succeed(host), open: () => Effect.void }), host, actions }
}

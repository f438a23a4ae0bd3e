import * as Effect from "effect/Effect"
import { Editor, type Parcel } from "../../services/Editor.ts"
import { mock } from "./mock.ts"

export const mockEditor = () => {
  const parcels: Array<Parcel> = []
  const deliver = (parcel: Parcel) => Effect.sync(() => `attachment://deliver/${parcels.push(parcel)}`)
  return { parcels, ...mock(Editor, { deliver }) }
}

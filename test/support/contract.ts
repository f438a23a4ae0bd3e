import type * as Layer from "effect/Layer"
import { describe } from "vitest"

/** Runs one suite against each implementation of a service. The layers are made inside each test. */
export const contract = <I, Seed extends ReadonlyArray<unknown>>(
  service: string,
  layers: Readonly<Record<string, (...seed: Seed) => Layer.Layer<I, unknown>>>,
  suite: (layer: (...seed: Seed) => Layer.Layer<I, unknown>) => void,
): void => {
  for (const [name, layer] of Object.entries(layers)) describe(`${service} contract, ${name}`, () => suite(layer))
}

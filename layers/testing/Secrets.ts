import { Secrets } from "../../services/Secrets.ts"
import { make } from "../secrets/Secrets.ts"
import { inMemory } from "../secrets/vault.ts"
import { mock } from "./mock.ts"

/** Stored secrets by name. It never reads the environment. */
export const mockSecrets = (seed: Readonly<Record<string, string>> = {}) =>
  mock(
    Secrets,
    make(inMemory(seed), {}, () => {}),
  )

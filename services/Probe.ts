import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"

export class ProbeError extends Data.TaggedError("ProbeError")<{ readonly message: string }> {}

/** From the config, never from the model. */
export interface DebugServer {
  readonly host: string
  readonly port: number
}

export interface MemoryRegion {
  readonly name: string
  readonly start: number
  readonly length: number
}

/** A chip behind a GDB server. Each call halts it briefly, and then lets it run. */
export class Probe extends Context.Tag("chela/Probe")<
  Probe,
  {
    /** What the server says of its target. Either list may be empty. */
    readonly describe: (
      server: DebugServer,
    ) => Effect.Effect<
      { readonly features: ReadonlyArray<string>; readonly regions: ReadonlyArray<MemoryRegion> },
      ProbeError
    >
    readonly read: (server: DebugServer, address: number, length: number) => Effect.Effect<Uint8Array, ProbeError>
  }
>() {
  static readonly serviceKind = "request"
}

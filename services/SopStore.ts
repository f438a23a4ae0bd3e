import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { SopConfig } from "./config/sop.ts"
import type { SopError, SopFiles, SopFolder, SopProposal, SopRun } from "./Sop.ts"
import type { StoreError } from "./StoreError.ts"

export type Result<A> = Effect.Effect<A, SopError | StoreError>

export interface Admission {
  /** Every run that has not ended, of any procedure and any owner. */
  readonly active: ReadonlyArray<SopRun>
  readonly lastEndedAt: number | undefined
}

/** The procedures on disk and the runs of every owner. It checks nobody's rights: `SopEngine` does. */
export class SopStore extends Context.Tag("chela/SopStore")<
  SopStore,
  {
    readonly folders: (config: SopConfig) => Result<ReadonlyArray<SopFolder>>
    readonly files: (config: SopConfig, folder: string) => Result<SopFiles | undefined>
    /** What the folder would be with these files. */
    readonly parse: (config: SopConfig, folder: string, files: SopFiles) => Result<SopFolder>
    readonly install: (config: SopConfig, folder: string, files: SopFiles) => Result<void>
    /** The latest first. */
    readonly proposals: (owner: string) => Result<ReadonlyArray<SopProposal>>
    readonly saveProposal: (proposal: SopProposal) => Result<void>
    /** Saves the run that `admit` gives, in one transaction with what it was shown. */
    readonly add: (sop: string, admit: (seen: Admission) => Result<SopRun>) => Result<SopRun>
    /** Atomic across processes, and on disk before it returns. */
    readonly change: (id: string, change: (run: SopRun) => Result<SopRun>) => Result<SopRun>
    /** Makes this runtime the holder of the present step, unless a live one is. A dead one counts as a crash. */
    readonly claim: (id: string) => Result<SopRun>
    readonly find: (id: string) => Result<SopRun>
    /** The active ones first, then the latest. */
    readonly list: (filter: {
      readonly owner?: string | undefined
      readonly sop?: string | undefined
      readonly isActive?: true
      readonly limit: number
    }) => Result<ReadonlyArray<SopRun>>
  }
>() {
  static readonly serviceKind = "host"
}

import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"

export class HomeDataError extends Data.TaggedError("HomeDataError")<{ readonly message: string }> {}

export interface BackupSummary {
  readonly name: string
  readonly createdAt: number
  readonly files: number
  readonly bytes: number
  /** Whether it carries the home's keys and secrets, under a passphrase. */
  readonly hasKeys: boolean
}

export interface Amount {
  readonly files: number
  readonly bytes: number
}

export interface StorageStats {
  /** By the name of each file and folder at the top of the home. */
  readonly disk: Readonly<Record<string, Amount>>
  /** By table. */
  readonly rows: Readonly<Record<string, number>>
}

export interface Aged {
  readonly conversations: number
  /** The files of sessions and jobs. */
  readonly files: Amount
}

type Result<A> = Effect.Effect<A, HomeDataError>

/** The home as a whole. It holds every owner's data, so only the Personal audience may use it. */
export class HomeData extends Context.Tag("chela/HomeData")<
  HomeData,
  {
    readonly backUp: () => Result<BackupSummary>
    /** The latest first. */
    readonly backups: () => Result<ReadonlyArray<BackupSummary>>
    /** Fails with what is wrong with it. */
    readonly verify: (name: string) => Result<BackupSummary>
    /** A home in use cannot be replaced, so this only arranges it for the next start. */
    readonly requestRestore: (name: string) => Result<BackupSummary>
    readonly stats: () => Result<StorageStats>
    /** What has not changed since that time. */
    readonly olderThan: (time: number) => Result<Aged>
  }
>() {
  static readonly serviceKind = "request"
}

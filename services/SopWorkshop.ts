import * as Context from "effect/Context"
import type { SopFiles, SopProposal } from "./Sop.ts"
import type { Result } from "./SopStore.ts"

/** Procedures that an agent drafts. A caller sees only its own, and only `apply` changes the library. */
export class SopWorkshop extends Context.Tag("chela/SopWorkshop")<
  SopWorkshop,
  {
    /** Refuses files that would not run. Without `toml`, the present one is kept, or a plain one is made. */
    readonly propose: (
      name: string,
      description: string,
      files: { readonly toml?: string | undefined; readonly markdown: SopFiles["markdown"] },
    ) => Result<SopProposal>
    /** The latest first. */
    readonly proposals: () => Result<ReadonlyArray<SopProposal>>
    readonly inspect: (id: string) => Result<SopProposal>
    /** Only the Personal audience may apply, and only over the files that were there when it was proposed. */
    readonly settle: (
      id: string,
      status: Exclude<SopProposal["status"], "pending">,
      reason?: string,
    ) => Result<SopProposal>
  }
>() {
  static readonly serviceKind = "host"
}

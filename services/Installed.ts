import * as Context from "effect/Context"
import type { Prerequisite } from "./ToolSpec.ts"

/** What is installed on this machine. */
export class Installed extends Context.Tag("chela/Installed")<
  Installed,
  {
    readonly has: (prerequisite: Prerequisite, searchPath: string | undefined) => boolean
  }
>() {
  static readonly serviceKind = "host"
}

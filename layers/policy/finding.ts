import type { GrantKind } from "../../services/Grants.ts"

/** The standing approval that would settle a question. */
export interface Want {
  readonly kind: GrantKind
  /** What "always" stores. Without it the prompt offers only "once", though an operator can still add a grant. */
  readonly subject: string | undefined
  /** A grant on any of these covers it. The first is the narrowest. */
  readonly coveredBy: ReadonlyArray<string>
  /** For a command, the real paths where it runs and that it names. A folder or repository must hold them all. */
  readonly places?: ReadonlyArray<string> | undefined
}

/** After a tool's name in a grant, it leaves out the calls that cannot be undone. */
export const reversible = ":reversible"

/** One objection to a call. A call with none is allowed. */
export interface Finding {
  readonly verdict: "ask" | "deny"
  readonly reason: string
  readonly want?: Want | undefined
  /** Its reason adds nothing to a prompt that says what would be granted. */
  readonly isOnlyUngranted?: true
}

export const deny = (reason: string): Finding => ({ verdict: "deny", reason })
export const ask = (reason: string, want?: Want): Finding => ({ verdict: "ask", reason, want })

import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { StoreError } from "./StoreError.ts"
import type { ToolSource } from "./ToolSources.ts"
import type { ToolResult } from "./ToolSpec.ts"

export class SkillError extends Data.TaggedError("SkillError")<{ readonly message: string }> {}

export interface Skill {
  readonly name: string
  readonly description: string
  readonly instructions: string
  /** Whether the prompt holds all of it, a line about it, or nothing. */
  readonly shown: "whole" | "line" | "never"
  /** The agent that carries it out, in place of the one that reads it. */
  readonly subagent?: string | undefined
  /** Its `SKILL.md` or `SKILL.toml`. */
  readonly file: string
  /** Absent for a skill that is one Markdown file. */
  readonly folder: string | undefined
}

/** What the model that reads a skill is told. */
export const directionsOf = ({ name, subagent, instructions }: Skill): string =>
  subagent === undefined
    ? instructions
    : `The subagent ${JSON.stringify(subagent)} carries this skill out. To run it, read the skill ${name} with your task.\n\n${instructions}`

/** Without `path`, it is about the skill itself. */
export type SkillChange = { readonly name: string; readonly path?: string | undefined } & (
  | { readonly kind: "create" | "write"; readonly content: string }
  | { readonly kind: "patch"; readonly from: string; readonly to: string; readonly all: boolean }
  | { readonly kind: "remove" }
)

/** The current caller's skills. Public has none, and what Team changes only Team sees until the owner approves it. */
export class Skills extends Context.Tag("chela/Skills")<
  Skills,
  {
    readonly sync: ToolSource
    readonly list: () => Effect.Effect<ReadonlyArray<Skill>>
    readonly read: (name: string) => Effect.Effect<Skill & { readonly resources: ReadonlyArray<string> }, SkillError>
    readonly resource: (name: string, path: string) => Effect.Effect<string, SkillError>
    /** Runs a subagent under the caller's own rules on that, and gives its report. */
    readonly handOver: (subagent: string, task: string) => Effect.Effect<ToolResult, SkillError | StoreError>
    readonly change: (change: SkillChange) => Effect.Effect<{ readonly awaitsReview: boolean }, SkillError>
  }
>() {
  static readonly serviceKind = "host"
}

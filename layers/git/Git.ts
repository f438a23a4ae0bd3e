import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Git } from "../../services/Git.ts"
import { Policy } from "../../services/Policy.ts"
import { makeCommands } from "./commands.ts"
import { reads } from "./reads.ts"
import { worktrees } from "./worktrees.ts"
import { writes } from "./writes.ts"

export const layer = Layer.effect(
  Git,
  Effect.zipWith(Policy, makeCommands, (policy, commands) => ({
    ...reads(policy, commands),
    ...writes(policy, commands),
    ...worktrees(policy, commands),
  })),
)

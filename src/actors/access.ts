import type { SessionHeader } from "../../services/Journal.ts"
import { outranks, type Principal } from "../../services/Principal.ts"

/** A session's history is its owner's, and holds what its audience may see, so nobody lower may continue it. */
export const mayContinue = (
  header: SessionHeader,
  { owner, audience }: Pick<Principal, "owner" | "audience">,
): boolean => header.kind !== "calls" && header.owner === owner && !outranks(header.audience, audience)

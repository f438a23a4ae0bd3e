import type { Principal } from "./Principal.ts"

/** Starts the authority of a call that was denied for want of a person. The grant that it lacks follows. */
export const nobodyToAsk = "nobody to ask; needs "

/** A `--yes` answers one command's prompts, and not those of a turn that starts later. */
export const afterCommand = (principal: Principal): Principal =>
  principal.approvals === "yes" ? { ...principal, approvals: "ask" } : principal

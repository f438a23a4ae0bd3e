import type { GrantScope } from "../../services/Approvals.ts"

/** The choices of an approval prompt, as another program shows them. */
export const scopeLabels: Readonly<Record<GrantScope, string>> = {
  once: "Allow once",
  chat: "Allow for this session",
  folder: "Always allow in this folder",
  repository: "Always allow in this repository",
  anywhere: "Always allow",
}

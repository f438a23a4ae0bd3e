import type { Group, Leaf } from "./command.ts"

interface Entry {
  readonly summary: string
  readonly load: () => Promise<{ readonly default: Leaf | Group }>
}

/** Each command's code loads only when it is named. */
export const commands: Readonly<Record<string, Entry>> = {
  run: { summary: "Give the agent one task, and print its answer", load: () => import("./commands/run.ts") },
  chat: { summary: "Talk with the agent", load: () => import("./commands/chat.ts") },
  console: { summary: "Open the web console", load: () => import("./commands/console.ts") },
  daemon: { summary: "Start, stop and install the daemon", load: () => import("./commands/daemon.ts") },
  cluster: { summary: "Move a home into PostgreSQL", load: () => import("./commands/cluster.ts") },
  cron: { summary: "Add, list and run schedules", load: () => import("./commands/cron.ts") },
  webhooks: { summary: "Set, list and delete inbound webhooks", load: () => import("./commands/webhooks.ts") },
  demo: { summary: "Watch a scripted model fix a real bug; needs no key", load: () => import("./commands/demo.ts") },
  backup: { summary: "Back up, verify and restore the home", load: () => import("./commands/backup.ts") },
  memory: { summary: "List, search, edit and export memories", load: () => import("./commands/memory.ts") },
  sessions: { summary: "List and read past conversations", load: () => import("./commands/sessions.ts") },
  approvals: { summary: "List, add and revoke standing approvals", load: () => import("./commands/approvals.ts") },
  sop: { summary: "Check, run and approve standard operating procedures", load: () => import("./commands/sop.ts") },
  tools: { summary: "List, explain and call tools", load: () => import("./commands/tools.ts") },
  mcp: { summary: "Use MCP servers, or be one", load: () => import("./commands/mcp.ts") },
  skills: { summary: "List skills, and review those that Team wrote", load: () => import("./commands/skills.ts") },
  plugins: { summary: "Install, list and sign WASM plugins", load: () => import("./commands/plugins.ts") },
  acp: { summary: "Serve an editor over the Agent Client Protocol", load: () => import("./commands/acp.ts") },
  config: { summary: "Read, change and check the config", load: () => import("./commands/config.ts") },
  secrets: { summary: "Store keys and passwords encrypted", load: () => import("./commands/secrets.ts") },
  audit: { summary: "Search, verify and export the receipts of calls", load: () => import("./commands/audit.ts") },
  init: { summary: "Create the home and its config", load: () => import("./commands/init.ts") },
  doctor: { summary: "Check the set-up, and mend it with --fix", load: () => import("./commands/doctor.ts") },
}

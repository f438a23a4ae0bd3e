import type { CodingProgram } from "./handOver.ts"

/** A program may keep its sessions and refresh its sign-in, but not change the settings that would run code later. */
const keptIn = (folder: string, settings: string) => ({
  writable: [folder],
  readOnly: settings.split(" ").map((name) => `${folder}/${name}`),
})

export const claude: CodingProgram = {
  name: "claude",
  npmPackage: "@anthropic-ai/claude-code",
  ownFiles: keptIn("~/.claude", "settings.json CLAUDE.md hooks plugins/ skills commands agents local"),
}

export const codex: CodingProgram = {
  name: "codex",
  npmPackage: "@openai/codex",
  ownFiles: keptIn("~/.codex", "config.toml hooks.json AGENTS.md rules packages"),
}

export const gemini: CodingProgram = {
  name: "gemini",
  npmPackage: "@google/gemini-cli",
  ownFiles: keptIn("~/.gemini", "settings.json trustedFolders.json .env extensions policies commands"),
}

export const opencode: CodingProgram = {
  name: "opencode",
  npmPackage: "opencode-ai",
  ownFiles: { writable: ["~/.local/share/opencode", "~/.local/state/opencode"], readOnly: [] },
}

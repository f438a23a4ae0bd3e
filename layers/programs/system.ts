import { findProgram } from "../Installed.ts"

/** For what runs outside the sandbox. The user's `PATH` often holds a folder that commands can write, as `.venv/bin`. */
export const systemPath = "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin:/run/current-system/sw/bin"

export const systemProgram = (name: string): string | undefined => findProgram(name, systemPath)

import { homedir } from "node:os"
import { join, resolve } from "node:path"

export const homeDirectory = (): string => resolve(process.env["CHELA_HOME"] || join(homedir(), ".chela"))

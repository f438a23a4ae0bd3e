import { mkdirSync } from "node:fs"
import { homedir, tmpdir } from "node:os"
import { isAbsolute, join } from "node:path"
import { findProgram } from "../Installed.ts"

type Environment = Readonly<Record<string, string | undefined>>

/** By the program that uses them. None holds what is on the `PATH`, or a config that runs code. */
const cachesOf = (env: Environment, home: string): Readonly<Record<string, ReadonlyArray<string | undefined>>> => {
  const under = (base: string, ...names: ReadonlyArray<string>) => names.map((name) => join(base, name))
  const isMac = process.platform === "darwin"
  const data = isMac ? join(home, "Library") : (env["XDG_DATA_HOME"] ?? join(home, ".local/share"))
  return {
    sh: [env["XDG_CACHE_HOME"] ?? join(home, ".cache"), isMac ? join(home, "Library/Caches") : undefined],
    npm: [env["npm_config_cache"] ?? env["NPM_CONFIG_CACHE"] ?? join(home, ".npm")],
    pnpm: under(env["PNPM_HOME"] ?? join(data, "pnpm"), "store"),
    yarn: under(home, ".yarn/berry"),
    bun: under(env["BUN_INSTALL"] ?? join(home, ".bun"), "install/cache"),
    deno: [env["DENO_DIR"]],
    cargo: [...under(env["CARGO_HOME"] ?? join(home, ".cargo"), "registry", "git"), env["CARGO_TARGET_DIR"]],
    go: [...under(env["GOPATH"]?.split(":")[0] ?? join(home, "go"), "pkg"), env["GOMODCACHE"], env["GOCACHE"]],
    java: [
      ...under(home, ".m2/repository", ".m2/wrapper"),
      ...under(env["GRADLE_USER_HOME"] ?? join(home, ".gradle"), "caches", "daemon", "native", "wrapper", ".tmp"),
    ],
    dotnet: under(home, ".nuget/packages"),
  }
}

/** The folder, made if need be, or nothing. */
export const ensure = (folder: string | undefined) => {
  if (folder === undefined || !isAbsolute(folder)) return []
  try {
    mkdirSync(folder, { recursive: true })
    return folder
  } catch {
    return []
  }
}

/** The host's own, so that file tools see what commands see. */
export const temporaryFolders = (): ReadonlyArray<string> => ["/tmp", "/var/tmp", tmpdir()]

/** The package caches of the installed toolchains. They are made here, since a confined program could not. */
export const packageCaches = (env: Environment): ReadonlyArray<string> =>
  Object.entries(cachesOf(env, homedir())).flatMap(([program, folders]) =>
    findProgram(program, env["PATH"]) === undefined ? [] : folders.flatMap(ensure),
  )

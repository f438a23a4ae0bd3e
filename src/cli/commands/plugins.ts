import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { createPrivateKey, sign } from "node:crypto"
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { configPath, savedConfig } from "../../../layers/config/file.ts"
import { save } from "../../../layers/config/save.ts"
import { outsideName } from "../../../layers/outside/spec.ts"
import { installedPlugins, type Plugin, pluginsFolder, readPlugin } from "../../../layers/plugins/installed.ts"
import { isServerName } from "../../../services/config/mcp.ts"
import { pluginsConfig } from "../../../services/config/plugins.ts"
import { command, type Group } from "../command.ts"
import { attempt, Failed } from "../failures.ts"
import { homeDirectory } from "../home.ts"
import { json } from "../options.ts"
import { note, print, report, table } from "../output.ts"

const folder = Args.text({ name: "FOLDER" })
const failed = (message: string) => new Failed({ message })
const settings = Effect.suspend(() => Effect.map(savedConfig(homeDirectory()), pluginsConfig.of))

const rowOf = ({ manifest: { name, version, permissions, allowed_hosts, tools } }: Plugin) => ({
  name,
  version,
  permissions,
  allowed_hosts,
  tools: tools.map((tool) => outsideName(name, tool.name)),
})

const forPerson = (plugins: ReadonlyArray<Plugin>) =>
  table([
    ["NAME", "VERSION", "TOOLS", "PERMISSIONS", "HOSTS"],
    ...plugins
      .map(rowOf)
      .map((row) => [
        row.name,
        row.version,
        ...[row.tools, row.permissions, row.allowed_hosts].map((all) => all.join(", ")),
      ]),
  ])

const list = command("List the plugins, and each rejected one with the reason", { json }, (flags) =>
  Effect.flatMap(settings, ({ enabled, trusted_keys }) => {
    const { plugins, rejected } = installedPlugins(homeDirectory(), trusted_keys)
    if (!enabled && plugins.length > 0) note("None is loaded until plugins.enabled is true.", "yellow")
    return report(flags.json, { plugins: plugins.map(rowOf), rejected }, () =>
      [
        plugins.length > 0 ? forPerson(plugins) : "No plugin is installed.",
        ...rejected.map((reason) => `Rejected ${reason}`),
      ].join("\n"),
    )
  }),
)

const install = command("Copy a plugin into the home, and turn plugins on", { folder }, (flags) =>
  Effect.gen(function* () {
    const plugin = yield* Either.mapLeft(readPlugin(flags.folder, (yield* settings).trusted_keys), failed)
    const target = join(pluginsFolder(homeDirectory()), plugin.manifest.name)
    const files = ["manifest.toml", plugin.manifest.wasm_path, "signature"].filter((file) =>
      existsSync(join(flags.folder, file)),
    )
    yield* attempt(() => {
      mkdirSync(target, { recursive: true, mode: 0o700 })
      if (resolve(flags.folder) !== target)
        for (const file of files) copyFileSync(join(flags.folder, file), join(target, file))
    })
    yield* save(configPath(homeDirectory()), () => Either.right([{ key: ["plugins", "enabled"], value: true }]))
    yield* print(forPerson([plugin]))
  }),
)

const remove = command("Delete an installed plugin", { name: Args.text({ name: "NAME" }) }, ({ name }) => {
  const target = join(pluginsFolder(homeDirectory()), name)
  return isServerName(name) && existsSync(target)
    ? attempt(() => rmSync(target, { recursive: true }))
    : failed(`There is no plugin named ${name}.`)
})

const signCommand = command(
  "Sign a plugin with an Ed25519 key, and print the public key",
  { folder, key: Args.text({ name: "KEY.pem" }) },
  (flags) =>
    Effect.gen(function* () {
      const { fingerprint } = yield* Either.mapLeft(readPlugin(flags.folder, []), failed)
      const key = yield* attempt(() => createPrivateKey(readFileSync(flags.key)))
      if (key.asymmetricKeyType !== "ed25519")
        return yield* failed("Use an Ed25519 key: openssl genpkey -algorithm ed25519")
      yield* attempt(() =>
        writeFileSync(
          join(flags.folder, "signature"),
          `${sign(null, Buffer.from(fingerprint), key).toString("base64")}\n`,
        ),
      )
      yield* print(key.export({ format: "jwk" }).x ?? "")
    }),
)

export default { commands: { list, install, remove, sign: signCommand }, byDefault: "list" } satisfies Group

import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { createPublicKey, verify } from "node:crypto"
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { messageOf } from "../../services/causes.ts"
import { isServerName } from "../../services/config/mcp.ts"
import { digest } from "../digest.ts"
import { readText } from "../outside/text.ts"
import { decodeToml } from "../outside/toml.ts"

const maxWasmBytes = 64 * 1024 * 1024
const maxManifestBytes = 1024 * 1024

const listOf = <A>(item: Schema.Schema<A>) => Schema.optionalWith(Schema.Array(item), { default: () => [] })

const Manifest = Schema.Struct({
  name: Schema.String.pipe(
    Schema.filter((name) => isServerName(name) || "Use up to 40 letters, digits and single - or _"),
  ),
  version: Schema.String,
  wasm_path: Schema.String.pipe(
    Schema.filter((path) => /^[\w.-]+\.wasm$/.test(path) || "Name a .wasm file beside the manifest"),
  ),
  permissions: listOf(Schema.Literal("http_client", "config_read")),
  allowed_hosts: listOf(Schema.String),
  tools: Schema.NonEmptyArray(
    Schema.Struct({
      name: Schema.NonEmptyString,
      description: Schema.String,
      parameters: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Unknown })),
    }),
  ),
})

export interface Plugin {
  readonly manifest: typeof Manifest.Type
  readonly wasm: Uint8Array
  /** What a signature covers: the manifest and the code. */
  readonly fingerprint: string
}

export const pluginsFolder = (home: string): string => join(home, "plugins")

const isSignedBy = (key: string, fingerprint: string, signature: string) =>
  Either.getOrElse(
    Either.try(() => {
      const publicKey = createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x: key }, format: "jwk" })
      return verify(null, Buffer.from(fingerprint), publicKey, Buffer.from(signature, "base64"))
    }),
    () => false,
  )

export const readPlugin = (folder: string, trustedKeys: ReadonlyArray<string>): Either.Either<Plugin, string> =>
  Either.try({
    try: () => {
      const text = readText(join(folder, "manifest.toml"), maxManifestBytes)
      const manifest = decodeToml(Manifest, text)
      const path = join(folder, manifest.wasm_path)
      if (statSync(path).size > maxWasmBytes) throw new Error("Its code is over 64 MiB.")
      const wasm = readFileSync(path)
      if (wasm.toString("latin1", 0, 8) !== "\0asm\u0001\0\0\0")
        throw new Error(`${manifest.wasm_path} is not a core WebAssembly module.`)
      const fingerprint = `chela-plugin ${digest(text)} ${digest(wasm)}`
      const signature = existsSync(join(folder, "signature")) ? readText(join(folder, "signature"), 1024) : ""
      if (trustedKeys.length > 0 && !trustedKeys.some((key) => isSignedBy(key, fingerprint, signature))) {
        throw new Error("It is not signed by any of plugins.trusted_keys, or has changed since.")
      }
      return { manifest, wasm, fingerprint }
    },
    catch: (cause) => `${folder}: ${messageOf(cause)}`,
  })

/** The plugins of a home, and why each of the others was rejected. */
export const installedPlugins = (home: string, trustedKeys: ReadonlyArray<string>) => {
  const root = pluginsFolder(home)
  const names = existsSync(root) ? readdirSync(root).filter((name) => !name.startsWith(".")) : []
  const [rejected, plugins] = Arr.partitionMap(names.toSorted(), (name) => readPlugin(join(root, name), trustedKeys))
  return { plugins, rejected }
}

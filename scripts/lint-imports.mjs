// An oxlint plugin for the rule that makes a tool's signature true: imports run one way, and only layers do I/O.
import { dirname, relative, resolve } from "node:path"

const core = ["tool", "tools", "catalogs", "agent", "actors"].map((name) => `src/${name}/`)

/** Libraries that compute and touch nothing. */
const pureLibraries = [
  "@sd-jwt/core",
  "encoding-sniffer",
  "htmlparser2",
  "image-meta",
  "jose",
  "jsep",
  "papaparse",
  "yaml",
  "ajv",
  "ajv-formats",
  "re2js",
  "stemmer",
]

/** A tool gets authority from its declared services, never by making a caller of its own. */
const closedToTools = new Set(["withCaller", "callerRef"])

const packageOf = (source) => /^(@[^/]+\/)?[^/]+/.exec(source)[0]

function complaint(file, source) {
  const target = source.startsWith(".") ? relative(process.cwd(), resolve(dirname(file), source)) : undefined
  if (source === "effect") return 'import a module such as "effect/Effect": the index takes a second to load'
  if (file.startsWith("layers/")) return target?.startsWith("src/") && "layers/ never imports src/"
  const rank = core.findIndex((folder) => file.startsWith(folder))
  if (rank < 0 && !file.startsWith("services/")) return undefined
  const allowed = ["services/", ...core.slice(0, rank + 1)]
  const packages = ["effect", ...(rank < 0 ? [] : pureLibraries)]
  const isAllowed = target ? allowed.some((folder) => target.startsWith(folder)) : packages.includes(packageOf(source))
  return !isAllowed && `this folder imports only ${[...packages, ...allowed].join(", ")}`
}

const direction = {
  create(context) {
    const file = relative(process.cwd(), context.filename)
    if (!/^(services|layers|src)\//.test(file)) return {}
    const check = (node) => {
      if (!node.source) return
      const source = node.source.value
      const isFree = !file.startsWith("services/") && !core.some((folder) => file.startsWith(folder))
      const message = typeof source === "string" ? complaint(file, source) : !isFree && "import a fixed path"
      if (message) context.report({ node, message })
    }
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
      ImportSpecifier(node) {
        if (file.startsWith("src/tools/") && closedToTools.has(node.imported.name)) {
          context.report({ node, message: "a tool never sets the caller" })
        }
      },
    }
  },
}

export default { meta: { name: "chela" }, rules: { "import-direction": direction } }

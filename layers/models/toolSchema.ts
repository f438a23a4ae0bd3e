import * as Predicate from "effect/Predicate"

type Json = Readonly<Record<string, unknown>>

const unions = ["anyOf", "oneOf", "allOf"]
const holdsSchemas = new Set([...unions, "items", "prefixItems", "additionalProperties", "not", "if", "then", "else"])
const holdsNamedSchemas = new Set(["properties", "patternProperties"])
const bookkeeping = new Set(["$schema", "$id", "$defs", "$comment", "definitions"])
const geminiKeywords = new Set(
  "type description nullable enum properties required items anyOf minimum maximum minItems maxItems".split(" "),
)
/** llama.cpp turns a schema into a grammar, and gives up on most patterns and on long repetitions. */
const breaksGrammars = ([key, value]: readonly [string, unknown]) =>
  key === "pattern" || (/^(min|max)(Length|Items)$/.test(key) && Number(value) > 200)
const maxNodes = 5000

const listOf = (value: unknown): ReadonlyArray<unknown> => (Array.isArray(value) ? value : [])
const tableOf = (value: unknown): Json => (Predicate.isRecord(value) ? value : {})

const lookUp = (root: Json, ref: string) => {
  const [base, ...path] = ref
    .split("/")
    .map((part) => decodeURIComponent(part).replaceAll("~1", "/").replaceAll("~0", "~"))
  const found = path.reduce<unknown>((node, part) => (Predicate.hasProperty(node, part) ? node[part] : undefined), root)
  if (base !== "#" || found === undefined) throw new Error(`its schema refers to ${ref}, which it does not hold`)
  return tableOf(found)
}

/** Gemini takes a subset of OpenAPI: one type a node, `nullable`, and only strings in an enum. */
const forGemini = (node: Json): Json => {
  const types = [node["type"] ?? []].flat()
  const options = listOf(node["anyOf"] ?? node["oneOf"]).map(tableOf)
  const real = options.filter((option) => option["type"] !== undefined || !option["nullable"])
  const values = "const" in node ? [node["const"]] : listOf(node["enum"]).filter(Predicate.isNotNull)
  const isEnum = values.length > 0 && values.every(Predicate.isString)
  const translated = {
    ...node,
    type: types.find((type) => type !== "null") ?? (isEnum ? "string" : undefined),
    nullable: types.includes("null") || real.length < options.length || undefined,
    enum: isEnum ? values : undefined,
    anyOf: real.length > 1 ? real : undefined,
    ...(real.length === 1 && real[0]),
  }
  return Object.fromEntries(Object.entries(translated).filter(([key]) => geminiKeywords.has(key)))
}

/** Providers want one object at the top, so alternatives there become the union of their properties. */
const asOneObject = (root: Json): Json => {
  const parts = [root, ...unions.flatMap((key) => listOf(root[key]).map(tableOf))]
  return {
    ...Object.fromEntries(Object.entries(root).filter(([key]) => ![...unions, "not", "enum"].includes(key))),
    type: "object",
    properties: Object.fromEntries(parts.flatMap((part) => Object.entries(tableOf(part["properties"])))),
  }
}

/**
 * A tool's schema in a form that the provider takes. It may say less than the original, which the call is still
 * checked against. Throws when there is no such form.
 */
export const translateSchema = (root: Json, isGemini: boolean): Json => {
  let nodes = 0
  const translate = (node: unknown, open: ReadonlyArray<string>): unknown => {
    if (++nodes > maxNodes) throw new Error("its schema is too large")
    if (Array.isArray(node)) return node.map((item) => translate(item, open))
    if (!Predicate.isRecord(node)) return node
    const { $ref, ...rest } = node
    if (typeof $ref === "string") {
      const target = lookUp(root, $ref)
      // A recursive type is described to one level.
      return translate(open.includes($ref) ? { type: target["type"], ...rest } : { ...target, ...rest }, [
        ...open,
        $ref,
      ])
    }
    const entries = Object.entries(rest).filter(([key]) => !bookkeeping.has(key))
    const inner = (key: string, value: unknown) => {
      if (!holdsNamedSchemas.has(key)) return holdsSchemas.has(key) ? translate(value, open) : value
      return Object.fromEntries(Object.entries(tableOf(value)).map(([name, each]) => [name, translate(each, open)]))
    }
    const made = Object.fromEntries(
      entries.filter((entry) => !breaksGrammars(entry)).map(([key, value]) => [key, inner(key, value)]),
    )
    const told = entries.filter(breaksGrammars).map(([key, value]) => `(${key}: ${String(value)})`)
    if (told.length > 0) made["description"] = [made["description"], ...told].filter(Predicate.isString).join(" ")
    if ([made["type"]].flat().includes("array")) made["items"] ??= isGemini ? { type: "string" } : {}
    return isGemini ? forGemini(made) : made
  }
  return asOneObject(tableOf(translate(root, ["#"])))
}

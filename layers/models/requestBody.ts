import { messageOf } from "../../services/causes.ts"
import type { Message } from "../../services/Message.ts"
import type { ModelRequest, OfferedTool } from "../../services/Models.ts"
import type { Format } from "./Format.ts"
import { makeHistoryEncoder, toJson } from "./history.ts"
import type { Target } from "./target.ts"
import { translateSchema } from "./toolSchema.ts"

/** In parts, so that the history's bytes are sent as they are kept, with no copy. */
export type Body = ReadonlyArray<Buffer>

export const bytesIn = (body: Body): number => body.reduce((sum, part) => sum + part.length, 0)

type Tools = ModelRequest["tools"]

interface EncodedTools {
  readonly sent: Tools
  /** The end of the body, from the close of the history on. */
  readonly bytes: Buffer
}

const toolIndex = /(?:tools|function_declarations)[.[](\d+)(?!.*function_declarations)/
/** Ollama, Gemini and OpenRouter refuse an effort without naming its field. */
const aboutEffort = /not support thinking|only works in thinking mode|reasoning is mandatory/i
const hasReasoning = (message: Message) =>
  message.role === "assistant" && (message.native !== undefined || message.calls.some((call) => call.native))
const hasImages = (message: Message) => message.role !== "assistant" && Boolean(message.images?.length)

/** Builds one model's requests, and learns from a refusal what to leave out of them. */
export const makeRequestBody = (target: Target, format: Format) => {
  const refusedReasoning = new WeakSet<Message>()
  const refusedImages = new WeakSet<Message>()
  const refusedSchemas = new WeakSet<object>()
  const refusedFields = new Set<string>()
  let takesImages = target.images ?? true
  let { callId } = format

  const newHistory = () =>
    makeHistoryEncoder(format, {
      model: target.name,
      callId,
      reasoningOf: (message) => !refusedReasoning.has(message),
      imagesOf: (message) => takesImages && !refusedImages.has(message),
    })
  let history = newHistory()
  let toolLists = new WeakMap<Tools, EncodedTools>()
  let head: { readonly from: ReadonlyArray<unknown>; readonly bytes: Buffer; readonly hasItems: boolean } | undefined

  const extrasOf = ({ temperature = target.temperature }: ModelRequest) =>
    Object.entries({ ...format.extras, temperature }).filter(
      ([key, value]) => value !== undefined && !refusedFields.has(key),
    )

  const headOf = (request: ModelRequest, contextWindow: number | undefined) => {
    const from = [request.system, request.temperature, contextWindow, refusedFields.size]
    if (head?.from.every((value, i) => value === from[i])) return head
    const { fields, items = [] } = request.system === "" ? {} : format.system(request.system)
    const all = { ...format.fields(contextWindow), stream: true, ...Object.fromEntries(extrasOf(request)), ...fields }
    const json = toJson({ ...all, [format.historyField]: items })
    return (head = { from, bytes: Buffer.from(json.slice(0, -"]}".length)), hasItems: items.length > 0 })
  }

  const toolsOf = (tools: Tools, notice: (text: string) => void): EncodedTools => {
    const known = toolLists.get(tools)
    if (known) return known
    const sent: Array<OfferedTool> = []
    const items = tools.flatMap((tool) => {
      const { name, description } = tool
      if (refusedSchemas.has(tool.parameters)) return []
      try {
        const parameters = translateSchema(
          tool.parameters,
          /gemini/i.test(target.name) || target.preset.dialect === "gemini",
        )
        sent.push(tool)
        return format.tool({ name, description, parameters })
      } catch (error) {
        notice(`The tool ${name} is hidden from ${target.name}: ${messageOf(error)}.`)
        return []
      }
    })
    const made = { sent, bytes: Buffer.from(items.length === 0 ? "]}" : `],"tools":${toJson(items)}}`) }
    toolLists.set(tools, made)
    return made
  }

  const encode = (request: ModelRequest, contextWindow: number | undefined, notice: (text: string) => void) => {
    const { bytes, hasItems } = headOf(request, contextWindow)
    const messages = history(request.messages)
    return [bytes, hasItems ? messages : messages.subarray(1), toolsOf(request.tools, notice).bytes]
  }

  const refuse = (refused: WeakSet<Message>, messages: ReadonlyArray<Message>) => {
    const fresh = messages.filter((message) => !refused.has(message))
    for (const message of fresh) refused.add(message)
    if (fresh.length > 0) history = newHistory()
    return fresh.length > 0
  }

  /** Leaves out what the complaint is about, and says what that was. Nothing when no change would help. */
  const adapt = (request: ModelRequest, complaint: string): string | undefined => {
    const sent = toolLists.get(request.tools)?.sent ?? []
    const tool = /schema|parameters/i.test(complaint)
      ? (sent[Number(toolIndex.exec(complaint)?.[1])] ??
        sent.find(({ name }) => complaint.includes(`'${name}'`) || complaint.includes(`"${name}"`)))
      : undefined
    if (tool) {
      refusedSchemas.add(tool.parameters)
      toolLists = new WeakMap()
      return `the tool ${tool.name}`
    }
    const isAboutReasoning =
      /signature|bound to a different|encrypted.content|reasoning_(content|details)|thinking.{0,30}block|type 'reasoning'|assistant.{0,40}reasoning/i
    if (isAboutReasoning.test(complaint) && refuse(refusedReasoning, request.messages.filter(hasReasoning))) {
      return "its earlier reasoning"
    }
    if (/image|vision|multi-?modal/i.test(complaint) && refuse(refusedImages, request.messages.filter(hasImages))) {
      // One bad image says nothing of the next.
      if (/(not|only) support.{0,20}(model|image|vision)|image input|multi-?modal/i.test(complaint)) takesImages = false
      return "the images"
    }
    if (/length (of )?9\b/.test(complaint) && callId === format.callId) {
      callId = /^[a-zA-Z0-9]{9}$/
      history = newHistory()
      return "long call ids"
    }
    const words = new Set(complaint.split(/\W+/))
    const isAboutField = /support|unknown|unrecogni[sz]ed|not (permitted|allowed)|deprecated|be one of/i.test(complaint)
    const isAtFault = (key: string) =>
      (isAboutField && words.has(key)) || (key.startsWith("reasoning") && aboutEffort.test(complaint))
    const field = extrasOf(request).find(([key]) => isAtFault(key))?.[0]
    if (field !== undefined) refusedFields.add(field)
    return field
  }

  return { encode, adapt }
}

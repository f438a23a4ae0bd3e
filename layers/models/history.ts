import { createHash } from "node:crypto"
import type { AssistantMessage, Message, ToolMessage, UserMessage } from "../../services/Message.ts"
import type { Format } from "./Format.ts"

/** What one model accepts in a history. */
export interface Accepts {
  /** `provider/id`. */
  readonly model: string
  readonly callId: RegExp
  readonly reasoningOf: (message: Message) => boolean
  readonly imagesOf: (message: Message) => boolean
}

/** A history so far, as JSON items that each begin with a comma. */
interface Encoded {
  readonly messages: Array<Message>
  bytes: Buffer
  length: number
}

const wellFormed = (_: string, value: unknown) =>
  typeof value === "string" ? value.replaceAll(/\p{Cs}/gu, "\ufffd") : value

/** Providers refuse half of a surrogate pair, which cut text can end in. */
export const toJson = (value: unknown): string => {
  const json = JSON.stringify(value)
  return json.includes("\\ud") ? JSON.stringify(value, wellFormed) : json
}

/** Nine letters and digits suit every provider, and a hash gives a call and its result the same ones. */
const portableId = (id: string) => createHash("sha256").update(id).digest("base64").replaceAll(/[+/]/g, "").slice(0, 9)

const append = (encoded: Encoded, json: string) => {
  const needed = encoded.length + Buffer.byteLength(json)
  if (needed > encoded.bytes.length) {
    const grown = Buffer.allocUnsafe(Math.ceil(needed * 1.5))
    encoded.bytes.copy(grown, 0, 0, encoded.length)
    encoded.bytes = grown
  }
  encoded.length += encoded.bytes.write(json, encoded.length)
}

/** Neighbours of one role share an item, so a history that would extend its last item is encoded afresh. */
const continues = (messages: ReadonlyArray<Message>, { messages: before }: Encoded) =>
  before.every((message, i) => message === messages[i]) && messages[before.length]?.role !== before.at(-1)?.role

/** Encodes each message once: a conversation's bytes are kept by the identity of its first message, and appended to. */
export const makeHistoryEncoder = (format: Format, accepts: Accepts): ((all: ReadonlyArray<Message>) => Buffer) => {
  const known = new WeakMap<Message, Encoded>()
  const idOf = (id: string) => (accepts.callId.test(id) ? id : portableId(id))

  const visible = <M extends UserMessage | ToolMessage>(message: M): M =>
    !message.images?.length || accepts.imagesOf(message)
      ? message
      : {
          ...message,
          images: [],
          text: `${message.text}\n[${message.images.length} image(s) left out: this model cannot take them.]`,
        }

  const ownReasoning = (message: AssistantMessage): AssistantMessage => {
    const isKept = message.model === accepts.model && accepts.reasoningOf(message)
    const calls = message.calls.map((call) => ({
      ...call,
      id: idOf(call.id),
      native: isKept ? call.native : undefined,
    }))
    return { ...message, calls, native: isKept ? message.native : undefined }
  }

  const itemsOf = (run: ReadonlyArray<Message>) => {
    const results = run.filter((message) => message.role === "tool").map(visible)
    if (results.length > 0) return format.results(results.map((each) => ({ ...each, callId: idOf(each.callId) })))
    // Many local chat templates refuse two user messages in a row.
    const said = run.filter((message) => message.role === "user").map(visible)
    if (said.length > 0) {
      return format.user(
        said.map(({ text }) => text).join("\n\n"),
        said.flatMap(({ images }) => images ?? []),
      )
    }
    return run.filter((message) => message.role === "assistant").flatMap((each) => format.assistant(ownReasoning(each)))
  }

  return (messages) => {
    const [first] = messages
    if (!first) return Buffer.alloc(0)
    let encoded = known.get(first)
    if (!encoded || !continues(messages, encoded)) {
      known.set(first, (encoded = { messages: [], bytes: Buffer.alloc(0), length: 0 }))
    }
    for (let start = encoded.messages.length, end = start + 1; start < messages.length; end++) {
      if (messages[end]?.role === messages[start]?.role) continue
      const run = messages.slice(start, end)
      append(encoded, `,${toJson(itemsOf(run)).slice(1, -1)}`)
      encoded.messages.push(...run)
      start = end
    }
    return encoded.bytes.subarray(0, encoded.length)
  }
}

import { setTimeout as sleep } from "node:timers/promises"
import { type Received, serve } from "../../support/server.ts"
import { bot, type Json, ledger, type Platform, reply, token, waitOf } from "./Platform.ts"

/** Whether it has only Telegram's tags, properly nested. */
const parses = (html: string) => {
  const open: Array<string | undefined> = []
  for (const [mark, slash, name] of html.matchAll(/<(\/?)(b|i|s|a|code|pre|blockquote)(?: href="[^"]*")?>|[<>]/g)) {
    if (mark.length === 1 || (slash && open.pop() !== name)) return false
    if (!slash) open.push(name)
  }
  return open.length === 0
}

/** Telegram takes the unquoted file names that grammY writes, which Node's own parser does not. */
const multipartOf = ({ body }: Received) => {
  const [, name, content] = /filename=([^\r]+)\r\n[^]*?\r\n\r\n([^]*?)\r\n--/.exec(body.toString()) ?? []
  return { chat_id: /name="chat_id"\r\n\r\n([^\r]+)/.exec(body.toString())?.[1], file: { name, content } }
}

/** The Bot API, with long polling. */
export const telegram = async (): Promise<Platform> => {
  const kept = ledger()
  const { shown, state, nextId } = kept
  let updates: Array<{ update_id: number }> = []

  const show = ({ chat_id, text = "", reply_markup, file }: Json) => {
    const buttons = reply_markup?.inline_keyboard.flat().map(({ callback_data }: Json) => callback_data) ?? []
    if (buttons.some((data: string) => Buffer.byteLength(data) > 64)) throw new Error("BUTTON_DATA_INVALID")
    shown.push({ id: nextId(), to: String(chat_id), thread: undefined, text, buttons, file, pings: false })
    return { message_id: Number(shown.at(-1)?.id) }
  }

  const methods: Record<string, (args: Json) => unknown> = {
    getMe: () => ({ id: Number(bot), is_bot: true, username: "chela_bot" }),
    getChat: ({ chat_id }) => ({ title: `${chat_id.length > 2 ? "room" : "user"}-${chat_id}` }),
    getFile: ({ file_id }) => ({ file_path: file_id }),
    getUpdates: async ({ offset, timeout }) => {
      updates = updates.filter(({ update_id }) => update_id >= offset)
      for (let waited = 0; waited < timeout * 1000 && updates.length === 0; waited += 5) await sleep(5)
      return state.isMute ? new Promise(() => {}) : updates.slice(0, 100)
    },
    sendMessage: (args) => {
      if (!args.text || args.text.length > 4096 || !parses(args.text)) throw new Error("Bad Request: bad text")
      return show(args)
    },
    sendDocument: show,
    answerCallbackQuery: ({ text }) => kept.told.push(text) > 0,
    editMessageReplyMarkup: ({ message_id }) => {
      for (const each of shown) if (each.id === String(message_id)) each.buttons = []
      return true
    },
    setMessageReaction: ({ message_id, reaction }) =>
      kept.reactions.push({ message: String(message_id), emoji: reaction[0].emoji }) > 0,
  }

  const { url } = await serve(async (request, response) => {
    const refuse = (error_code: number, description: string) =>
      reply(response, { ok: false, error_code, description }, error_code)
    const [, isFile, given, name = ""] = /^(\/file)?\/bot([^/]+)\/(.+)$/.exec(request.url.pathname) ?? []
    if (given !== token) return refuse(401, "Unauthorized")
    if (isFile) return response.end(kept.files.get(name))
    if (name === "sendMessage" && state.failures-- > 0) return refuse(503, "Service Unavailable")
    const retry_after = name === "sendMessage" && waitOf(kept)
    if (retry_after)
      return reply(response, { ok: false, error_code: 429, description: "Wait", parameters: { retry_after } }, 429)
    try {
      const args = name === "sendDocument" ? multipartOf(request) : JSON.parse(request.body.toString() || "{}")
      return reply(response, { ok: true, result: await methods[name]?.(args) })
    } catch (error) {
      return refuse(400, String(error))
    }
  })

  const push = (update: object) => void updates.push({ update_id: Number(nextId()), ...update })
  const from = (user: string) => ({ id: Number(user), is_bot: false, first_name: `user-${user}` })

  return {
    ...kept,
    limit: 4096,
    settings: `url = "${url}"\ntoken = "\${BOT}"`,
    say: ({ room, user, text, mention = room !== undefined, file, id = nextId() }) => {
      if (file) kept.files.set(id, file.bytes)
      const message = {
        message_id: Number(id),
        from: from(user),
        chat: { id: Number(room ?? user), type: room ? "supergroup" : "private" },
        [file ? "caption" : "text"]: mention ? `@chela_bot ${text}` : text,
        document: file && { file_id: id, file_name: file.name, mime_type: file.type, file_size: file.bytes.length },
      }
      push({ message })
      return id
    },
    press: ({ id, to }, data, user) =>
      push({
        callback_query: {
          id: nextId(),
          from: from(user),
          data,
          message: { message_id: Number(id), chat: { id: Number(to) } },
        },
      }),
  }
}

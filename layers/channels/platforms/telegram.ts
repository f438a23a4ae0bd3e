import { Api, GrammyError, InputFile } from "grammy"
import type { CallbackQuery, Message, ReactionTypeEmoji, UserFromGetMe } from "grammy/types"
import type { SettingsOf } from "../../../services/config/channels.ts"
import { type Adapter, type Attachment, type Heard, isFinalStatus, type Line, type Press } from "../Adapter.ts"
import { toTelegram } from "../markdown.ts"
import { connected, fetchFile } from "./common.ts"

const attachmentsOf = (message: Message): ReadonlyArray<Attachment> => {
  const photo = message.photo?.at(-1)
  const voice = message.voice && { ...message.voice, file_name: "voice.ogg" }
  const file = photo
    ? { ...photo, file_name: "photo.jpg", mime_type: "image/jpeg" }
    : (message.document ?? message.audio ?? message.video ?? voice)
  if (!file) return []
  return [
    { name: file.file_name ?? "file", mediaType: file.mime_type ?? "", size: file.file_size ?? 0, ref: file.file_id },
  ]
}

const heardIn = (message: Message, bot: UserFromGetMe): Heard | undefined => {
  const { from, chat } = message
  // Someone who posts as a group or a channel has no identity of their own.
  if (!from || from.is_bot || message.sender_chat) return undefined
  const text = message.text ?? message.caption ?? ""
  const bare = text.replaceAll(new RegExp(`@${bot.username}\\b`, "gi"), "")
  const thread = message.is_topic_message ? String(message.message_thread_id) : undefined
  return {
    id: String(message.message_id),
    place: { channel: "telegram", room: String(chat.id), isDirect: chat.type === "private", thread },
    user: String(from.id),
    userName: from.first_name,
    text: bare.trim(),
    mentionsBot: bare !== text || message.reply_to_message?.from?.id === bot.id,
    attachments: attachmentsOf(message),
  }
}

/** Telegram knows which emoji it allows, and refuses the rest. */
const isEmoji = (text: string): text is ReactionTypeEmoji["emoji"] => text !== ""

export const make = ({ token, url, heartbeat_secs }: SettingsOf<"telegram">): Adapter => {
  const apiRoot = url.replace(/\/$/, "")
  const api = new Api(token, { apiRoot, timeoutSeconds: 100 })
  // A long poll is its own heartbeat: one that outstays its time has died.
  const polling = new Api(token, { apiRoot, timeoutSeconds: heartbeat_secs * 2 })

  const onPress = async ({ id, from, data = "", message }: CallbackQuery, line: Line) => {
    let text = ""
    const press: Press = {
      user: String(from.id),
      command: data,
      tell: async (told) => (text = told.slice(0, 200)),
      disable: async () => message && api.editMessageReplyMarkup(message.chat.id, message.message_id),
    }
    await line.press(press)
    // A press that waited through a restart is too old to be answered.
    await api.answerCallbackQuery(id, { text }).catch(() => {})
  }

  const poll = async (line: Line, signal: AbortSignal) => {
    const bot = await polling.getMe()
    // Telegram keeps each update until a later offset is asked for.
    for (let offset = 0, timeout = 0; !signal.aborted; timeout = heartbeat_secs) {
      const updates = await polling.getUpdates({ offset, timeout, allowed_updates: ["message", "callback_query"] })
      if (signal.aborted) return
      line.up()
      // After a quiet week the ids start anew, perhaps lower. All before this offset are confirmed by now.
      offset = 0
      for (const { update_id, message, callback_query } of updates) {
        const heard = message && heardIn(message, bot)
        if (heard) await line.hear(heard)
        if (message?.migrate_to_chat_id)
          line.missed(
            `The group ${message.chat.id} now has the id ${message.migrate_to_chat_id}. List that in its place.`,
          )
        if (callback_query) await onPress(callback_query, line)
        offset = update_id + 1
      }
    }
  }

  return {
    limit: 4096,
    render: toTelegram,
    hasButtons: true,
    listen: (line, signal) =>
      connected(
        signal,
        () => poll(line, signal),
        () => {},
      ),
    post: async ({ room, thread }, { text, buttons, file }) => {
      const topic = thread === undefined ? {} : { message_thread_id: Number(thread) }
      const inline_keyboard = buttons.map(({ label, command }) => [{ text: label, callback_data: command }])
      const sent = file
        ? await api.sendDocument(room, new InputFile(file.bytes, file.name.replaceAll(/[\r\n";]/g, "_")), topic)
        : await api.sendMessage(room, text, {
            ...topic,
            ...(buttons.length > 0 && { reply_markup: { inline_keyboard } }),
            parse_mode: "HTML",
            link_preview_options: { is_disabled: true },
          })
      return String(sent.message_id)
    },
    download: async ({ ref }) => fetchFile(`${apiRoot}/file/bot${token}/${(await api.getFile(ref)).file_path}`),
    judge: (error) => {
      if (!(error instanceof GrammyError)) return { isFinal: false }
      const { retry_after } = error.parameters
      // A malformed token is answered with 404.
      const isFinal = isFinalStatus(error.error_code) && error.error_code !== 404
      return { isFinal, retryAfterMs: retry_after && retry_after * 1000 }
    },
    react: ({ room }, message, emoji, isOn) =>
      api.setMessageReaction(room, Number(message), isOn && isEmoji(emoji) ? [{ type: "emoji", emoji }] : []),
    namesOf: async (_, id) => {
      const { title, first_name, last_name, username } = await api.getChat(id)
      return [title ?? [first_name, last_name].filter(Boolean).join(" "), username]
    },
  }
}

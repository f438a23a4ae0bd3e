import type { WebSocket } from "ws"
import { serve } from "../../support/server.ts"
import { bot, fileIn, formOf, type Json, ledger, onJson, type Platform, reply, sockets, token } from "./Platform.ts"

/** REST v10 and the gateway. A resumed session is sent what it missed. Rooms have four digits and start with 1. */
export const discord = async (): Promise<Platform & { readonly dispatch: (t: string, d: object) => void }> => {
  const kept = ledger()
  const { shown, state, nextId } = kept
  const parents = new Map<string, string>()
  const events: Array<string> = []
  let live: WebSocket | undefined

  const dispatch = (t: string, d: object) => {
    events.push(JSON.stringify({ op: 0, s: events.length + 1, t, d }))
    if (!state.isMute) live?.send(events.at(-1) ?? "")
  }

  const routes: Record<string, (parts: Array<string>, body: Json) => unknown> = {
    "GET gateway/bot": () => ({
      url: server.url.replace("http", "ws"),
      shards: 1,
      session_start_limit: { total: 1000, remaining: 1000, reset_after: 0, max_concurrency: 1 },
    }),
    "GET users/@me": () => ({ id: bot }),
    "GET users/#": ([id]) => ({ id, username: `user-${id}` }),
    "POST users/@me/channels": (_, { recipient_id }) => ({ id: `7${recipient_id}` }),
    "GET channels/#": ([id = ""]) =>
      parents.has(id)
        ? { id, type: 11, parent_id: parents.get(id) }
        : id.startsWith("1") && { id, type: 0, name: `room-${id}`, guild_id: "3", parent_id: "4" },
    "POST channels/#/messages/#/threads": ([room = "", id = ""]) => (parents.set(id, room), { id }),
    "POST channels/#/messages": ([channel = ""], { content: text = "", components = [], allowed_mentions, file }) => {
      if (text.length > 2000 || (!text && !file)) throw new Error("Invalid Form Body")
      const parent = parents.get(channel)
      const buttons = components.flatMap((row: Json) => row.components.map(({ custom_id }: Json) => custom_id))
      const pings = /@everyone|<@&/.test(text) && allowed_mentions?.parse?.length !== 0
      shown.push({
        id: nextId(),
        to: parent ?? channel.replace(/^7/, ""),
        thread: parent && channel,
        text,
        buttons,
        pings,
        file,
      })
      return { id: shown.at(-1)?.id }
    },
    "GET channels/#/messages": ([channel = ""]) =>
      shown
        .filter(({ to, thread }) => (thread ?? to) === channel.replace(/^7/, ""))
        .map(({ id, text }) => ({ id, content: text, author: { id: bot }, timestamp: new Date().toISOString() })),
    "PATCH channels/#/messages/#": ([, id], { components }) => {
      for (const each of shown) if (each.id === id) each.buttons = components
      return {}
    },
    "PUT channels/#/messages/#/reactions/👍/@me": ([, message = ""]) => kept.reactions.push({ message, emoji: "👍" }),
    "POST interactions/#/press/callback": () => ({}),
    "POST webhooks/#/press": (_, { content }) => kept.told.push(content),
    "POST guilds/#/channels": (_, { name, permission_overwrites }) => ({
      id: String(kept.rooms.push({ name, isPrivate: permission_overwrites[0]?.deny === "1024", members: [] })),
    }),
    "PUT channels/#/permissions/#": ([room, user = ""]) => kept.rooms[Number(room) - 1]?.members.push(user),
  }

  const server = await serve(async (request, response) => {
    const path = decodeURIComponent(request.url.pathname).replace("/api/v10/", "")
    if (kept.files.has(path)) return response.end(kept.files.get(path))
    const name = `${request.method} ${path.replaceAll(/\d+/g, "#")}`
    if (!name.includes("press") && request.headers.authorization !== `Bot ${token}`)
      return reply(response, { code: 0, message: "401" }, 401)
    if (name === "POST channels/#/messages" && state.failures-- > 0) return reply(response, {}, 503)
    const body = request.headers["content-type"]?.startsWith("multipart/")
      ? { file: await fileIn(await formOf(request)) }
      : JSON.parse(request.body.toString() || "{}")
    const result = routes[name]?.(path.match(/\d+/g) ?? [], body)
    if (name === "POST channels/#/messages" && (await kept.hooks.afterPost())) return reply(response, {}, 503)
    return result ? reply(response, result) : reply(response, { code: 10_003, message: `Unknown: ${name}` }, 404)
  })

  sockets(server, (socket) => {
    onJson(socket, ({ op, d }) => {
      if (state.isMute) return
      if (op === 1) socket.send(JSON.stringify({ op: 11 }))
      if (op !== 2 && op !== 6) return
      if (d.token !== token) return socket.close(4004)
      live = socket
      if (op === 6) for (const missed of events.slice(d.seq)) socket.send(missed)
      const session = {
        session_id: "s",
        resume_gateway_url: server.url.replace("http", "ws"),
        user: { id: bot },
        guilds: [],
      }
      dispatch(op === 2 ? "READY" : "RESUMED", session)
    })
    socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: 1000 } }))
  })

  return {
    ...kept,
    dispatch,
    limit: 2000,
    settings: `url = "${server.url}/api"\ntoken = "\${BOT}"`,
    say: ({ room, user, text, thread, mention = room !== undefined, file, id = nextId() }) => {
      if (file) kept.files.set(`/files/${id}`, file.bytes)
      dispatch("MESSAGE_CREATE", {
        id,
        type: 0,
        guild_id: room && "3",
        channel_id: thread ?? room ?? `7${user}`,
        author: { id: user, username: `user-${user}` },
        content: mention ? `<@${bot}> ${text}` : text,
        mentions: mention ? [{ id: bot }] : [],
        attachments: file
          ? [
              {
                filename: file.name,
                content_type: file.type,
                size: file.bytes.length,
                url: `${server.url}/files/${id}`,
              },
            ]
          : [],
      })
      return id
    },
    press: ({ id, to, thread }, custom_id, user) =>
      dispatch("INTERACTION_CREATE", {
        id: nextId(),
        type: 3,
        token: "press",
        application_id: bot,
        member: { user: { id: user } },
        data: { custom_id, component_type: 2 },
        message: { id, channel_id: thread ?? to },
      }),
  }
}

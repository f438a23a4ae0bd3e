import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { isMoment } from "../../../services/calendar.ts"
import { Http } from "../../../services/Http.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { action, actions, asData, requireAllowed } from "../kit/actions.ts"
import { at, JsonObject, maybe } from "../kit/api.ts"
import { collect, Limit } from "../kit/paging.ts"
import { type Graph, openGraph } from "./graph.ts"

const { Struct, optional, Array: List } = Schema

/** Graph would take a time without an offset as UTC, and book the wrong hour. */
const Moment = Schema.String.pipe(
  Schema.filter(
    (text) =>
      (text.includes("T") && isMoment(text)) || "Expected a time with its offset, such as 2027-03-01T09:00:00+01:00",
  ),
)
const span = { start: described(Moment, "ISO 8601, with an offset"), end: Moment }
const channel = { team_id: Text, channel_id: Text }
const Hits = Struct({ hits: maybe(List(JsonObject)), moreResultsAvailable: maybe(Schema.Boolean) })
const Found = Struct({ value: List(Struct({ hitsContainers: List(Hits) })) })

const mailFields = "id,subject,from,receivedDateTime,isRead,bodyPreview"
const eventFields = "id,subject,start,end,location,organizer,isAllDay"

const asText = (content = "") => ({ contentType: "text", content })
const recipients = (list: ReadonlyArray<string>) => list.map((address) => ({ emailAddress: { address } }))
const inUtc = (moment: string) => ({ dateTime: new Date(moment).toISOString().slice(0, -1), timeZone: "UTC" })
const messagesIn = (to: { team_id: string; channel_id: string }) =>
  at`/teams/${to.team_id}/channels/${to.channel_id}/messages`

const Download = Struct({
  item_id: Text,
  dest_path: optional(described(Text, "A new file. Without it, text is returned")),
  max_size: optional(Whole(1, 100 << 20)),
})

const download = Effect.fnUntraced(function* ({ item_id, dest_path, max_size }: typeof Download.Type, graph: Graph) {
  const file = yield* graph.send(graph.user + at`/drive/items/${item_id}/content`, { maxBytes: max_size })
  if (!dest_path) return file.text().includes("\0") ? yield* Tool.fail("It is binary: give dest_path.") : file.text()
  yield* graph.workspace.update(dest_path, (old) => (old ? Tool.fail(`${dest_path} exists.`) : Effect.succeed(file)))
  return `Saved ${dest_path} (${file.bytes.length} bytes).`
})

const search = ({ read, config }: Graph, queryString: string, top: number) =>
  collect(top, (cursor, size) => {
    const from = Number(cursor ?? 0)
    const entityTypes = ["driveItem", "listItem", "site"]
    const requests = [{ entityTypes, query: { queryString }, from, size, region: config.search_region }]
    return Effect.map(read(Found, "/search/query", { body: { json: { requests } }, onlyReads: true }), ({ value }) => {
      const found = value[0]?.hitsContainers[0]
      return { items: found?.hits ?? [], next: found?.moreResultsAvailable && String(from + size) }
    })
  })

export default Tool.make({
  name: "microsoft365",
  description: "Outlook mail and calendar, Teams messages, OneDrive files and SharePoint search.",
  ...actions<Graph>({
    mail_list: action(Struct({ folder: optional(Text), top: Limit }), {
      run: ({ folder, top }, { list, user }) =>
        list(`${user}${folder ? at`/mailFolders/${folder}` : ""}/messages`, mailFields, top, { $select: mailFields }),
    }),
    mail_send: action(Struct({ to: Schema.NonEmptyArray(Text), subject: Text, body: Text }), {
      asks: ({ to, subject }) => `Send the email "${subject}" to ${to.join(", ")}`,
      run: ({ to, subject, body }, { send, user }) => {
        const message = { subject, body: asText(body), toRecipients: recipients(to) }
        return Effect.as(
          send(`${user}/sendMail`, { body: { json: { message } } }),
          "The email was accepted for delivery.",
        )
      },
    }),
    teams_message_list: action(Struct({ ...channel, top: Limit }), {
      run: (from, { list }) => list(messagesIn(from), "id,createdDateTime,from,body", from.top),
    }),
    teams_message_send: action(Struct({ ...channel, body: Text }), {
      asks: ({ channel_id, body }) => `Post in the Teams channel ${channel_id}: ${body}`,
      run: (to, { send }) => Effect.as(send(messagesIn(to), { body: { json: { body: asText(to.body) } } }), "Posted."),
    }),
    calendar_events_list: action(Struct({ ...span, top: Limit }), {
      run: ({ start: startDateTime, end: endDateTime, top }, { list, user }) =>
        list(`${user}/calendarView`, eventFields, top, {
          startDateTime,
          endDateTime,
          $select: eventFields,
          $orderby: "start/dateTime",
        }),
    }),
    calendar_event_create: action(
      Struct({ subject: Text, ...span, attendees: optional(List(Text)), body: optional(Text) }),
      {
        asks: ({ subject, start, attendees = [] }) =>
          `Book "${subject}" at ${start}, inviting ${attendees.join(", ") || "nobody"}`,
        run: ({ subject, start, end, attendees = [], body }, { read, user }) => {
          const json = {
            subject,
            start: inUtc(start),
            end: inUtc(end),
            body: asText(body),
            attendees: recipients(attendees),
          }
          const created = read(Struct({ id: Schema.String }), `${user}/events`, { body: { json } })
          return Effect.map(created, ({ id }) => `Created the event ${id}.`)
        },
      },
    ),
    calendar_event_delete: action(Struct({ event_id: Text }), {
      asks: ({ event_id }) => `Delete the calendar event ${event_id}`,
      destructive: true,
      run: ({ event_id }, { send, user }) =>
        Effect.as(send(user + at`/events/${event_id}`, { method: "DELETE" }), "Deleted the event."),
    }),
    onedrive_list: action(Struct({ path: optional(Schema.String), top: Limit }), {
      run: ({ path = "", top }, { list, user }) => {
        const folder = (path.match(/[^/]+/g) ?? []).map((name) => at`/${name}`).join("")
        return list(
          `${user}/drive/root${folder && `:${folder}:`}/children`,
          "id,name,size,folder,lastModifiedDateTime",
          top,
        )
      },
    }),
    onedrive_download: action(Download, {
      changes: true,
      paths: ({ dest_path }) => (dest_path ? [{ path: dest_path, access: "write" }] : []),
      run: download,
    }),
    sharepoint_search: action(Struct({ query: Text, top: Limit }), {
      run: ({ query, top = 25 }, graph) => Effect.map(search(graph, query, top), asData),
    }),
  }),
  needs: [AgentConfig, Http, Secrets, Workspace],
  gates: [{ key: "microsoft365.enabled" }],
  run: (call) =>
    Effect.gen(function* () {
      const graph = yield* openGraph
      yield* requireAllowed(call.name, graph.config.allowed_actions, "microsoft365.allowed_actions")
      return yield* call.run(graph)
    }),
})

import { describe, expect, it } from "vitest"
import composio from "../../src/tools/vendors/composio.ts"
import google from "../../src/tools/vendors/google_workspace.ts"
import jira from "../../src/tools/vendors/jira.ts"
import linkedin from "../../src/tools/vendors/linkedin.ts"
import microsoft from "../../src/tools/vendors/microsoft365.ts"
import notion from "../../src/tools/vendors/notion.ts"
import type { Received } from "../support/server.ts"
import { asking, bench, Reply, taking, vendor } from "./support.ts"
import { testActions } from "./vendorCases.ts"
import * as rules from "./vendorRules.ts"

const having = (fields: object, answer: unknown) => taking(expect.objectContaining(fields), answer)
const authorization = "Bearer the-token"

describe("notion", () => {
  const words = (plain_text: string) => [{ plain_text }]
  const page = (id: string) => ({ object: "page", id, properties: { Name: { type: "title", title: words("Plan") } } })
  const database = { "GET /databases/d": { data_sources: [{ id: "s" }] } }
  const paged = (sent: Received) =>
    sent.json().start_cursor === "c"
      ? { results: [page("b")], next_cursor: null }
      : { results: [page("a")], next_cursor: "c" }
  const task = { id: "t", type: "to_do", has_children: true, to_do: { rich_text: words("Ship"), checked: true } }
  const content = {
    "GET /pages/a": page("a"),
    "GET /blocks/a/children": { results: [task] },
    "GET /blocks/t/children": { results: [{ id: "q", type: "quote", quote: { rich_text: words("Soon") } }] },
  }
  const children = [{ type: "paragraph", paragraph: { rich_text: [{ text: { content: "Hi" } }] } }]
  const created = taking({ parent: { data_source_id: "s" }, properties: {}, children }, page("new"))
  testActions(
    notion,
    {
      rules: rules.notion,
      headers: { authorization, "notion-version": "2025-09-03" },
      setUp: (base_url) => ({ config: { notion: { base_url } }, secrets: { NOTION_API_KEY: "the-token" } }),
    },
    [
      [{ action: "search", limit: 1 }, { "POST /search": paged }, '{"Name":"Plan"}}],"more":true'],
      [
        { action: "query_database", database_id: "d" },
        { ...database, "POST /data_sources/s/query": paged },
        '"id":"b"',
      ],
      [{ action: "read_page", page_id: "a" }, content, "- [x] Ship\\n  > Soon"],
      [
        { action: "create_page", database_id: "d", properties: {}, content: "Hi" },
        { ...database, "POST /pages": created },
        "new",
        "asks",
      ],
      [
        { action: "update_page", page_id: "a", properties: { N: 1 } },
        { "PATCH /pages/a": taking({ properties: { N: 1 } }, page("a")) },
        "Plan",
        "asks",
      ],
    ],
  )
})

describe("jira", () => {
  const api = "/rest/api/3"
  const doc = (text: string) => ({
    type: "doc",
    version: 1,
    content: [{ type: "paragraph", content: [{ type: "text", text }] }],
  })
  const issue = { key: "A-1", fields: { status: { name: "Open", self: "x" }, description: doc("Broken") } }
  const open = {
    [`GET ${api}/issue/A-1/transitions`]: { transitions: [{ id: "7", name: "Finish", to: { name: "Done" } }] },
  }
  const projectPage = ({ url }: Received) => {
    const startAt = url.searchParams.get("startAt")
    return { values: [{ key: `P${startAt}`, name: "App" }], isLast: startAt === "1" }
  }
  const users = [
    { accountId: "u1", displayName: "Ann" },
    { accountId: "u2", displayName: "Anna" },
  ]
  const fields = { project: { key: "A" }, issuetype: { name: "Bug" }, summary: "S", assignee: { accountId: "u1" } }
  const secrets = { JIRA_API_TOKEN: "the-token" }
  testActions(
    jira,
    {
      rules: rules.jiraCloud,
      headers: { authorization: `Basic ${btoa("me@a.test:the-token")}` },
      setUp: (base_url) => ({ config: { jira: { base_url, email: "me@a.test" } }, secrets }),
    },
    [
      [
        { action: "get_ticket", issue_key: "A-1" },
        { [`GET ${api}/issue/A-1`]: issue },
        '{"status":"Open","description":"Broken"}',
      ],
      [
        { action: "search_tickets", jql: "a=b" },
        { [`POST ${api}/search/jql`]: having({ jql: "a=b" }, { issues: [issue] }) },
        "A-1",
      ],
      [
        { action: "list_projects" },
        { [`GET ${api}/project/search`]: projectPage },
        '{"key":"P1","name":"App"}],"more":false',
      ],
      [{ action: "myself" }, { [`GET ${api}/myself`]: { displayName: "Ann" } }, "Ann"],
      [{ action: "list_transitions", issue_key: "A-1" }, open, '"to":"Done"'],
      [
        { action: "comment_ticket", issue_key: "A-1", comment: "Hi" },
        { [`POST ${api}/issue/A-1/comment`]: taking({ body: doc("Hi") }, {}) },
        "Commented",
        "asks",
      ],
      [
        { action: "transition_ticket", issue_key: "A-1", transition_name: "done" },
        { ...open, [`POST ${api}/issue/A-1/transitions`]: taking({ transition: { id: "7" } }, new Reply(204)) },
        "now Done",
        "asks",
      ],
      [
        { action: "create_ticket", project_key: "A", issue_type: "Bug", summary: "S", assignee: "ann" },
        { [`GET ${api}/user/search`]: users, [`POST ${api}/issue`]: taking({ fields }, { key: "A-2" }) },
        "Created A-2",
        "asks",
      ],
    ],
  )

  it("lists Data Center's projects, which come in one piece", async () => {
    const items = [{ key: "A", name: "App" }]
    const { url } = await vendor({ "GET /rest/api/2/project": items }, { authorization })
    const { call } = bench({ config: { jira: { base_url: url } }, secrets })
    expect((await call(jira, { action: "list_projects" })).data).toEqual({ items, more: false })
  })

  it("pages through Data Center by offset, with a bearer token", async () => {
    const found = (sent: Received) => ({ total: 2, issues: [{ key: `A-${sent.json().startAt}`, fields: {} }] })
    const { url } = await vendor({ "POST /rest/api/2/search": found }, { authorization })
    const { data } = await bench({ config: { jira: { base_url: url } }, secrets }).call(jira, {
      action: "search_tickets",
      jql: "a",
    })
    expect(data).toMatchObject({ items: [{ key: "A-0" }, { key: "A-1" }], more: false })
  })
})

describe("linkedin", () => {
  const [post_id, inPath, author] = ["urn:li:share:1", "urn%3Ali%3Ashare%3A1", "urn:li:person:me"]
  const published = new Reply(201, "", { "x-restli-id": post_id })
  const withImage = {
    "POST /rest/images": (sent: Received) => ({
      value: { uploadUrl: `${sent.url.origin}/up`, image: "urn:li:image:1" },
    }),
    "PUT /up": (sent: Received) => expect(String(sent.body)).toBe("pixels"),
    "POST /rest/posts": having({ content: { media: { id: "urn:li:image:1" } } }, published),
  }
  testActions(
    linkedin,
    {
      rules: rules.linkedin,
      headers: { authorization },
      always: { "GET /v2/userinfo": { sub: "me" } },
      setUp: (url) => ({
        config: { linkedin: { base_url: url, token_url: `${url}/login/token`, content: { topics: ["crabs"] } } },
        secrets: { LINKEDIN_ACCESS_TOKEN: "the-token" },
        files: { "a.png": "pixels" },
      }),
    },
    [
      [{ action: "get_profile" }, { "GET /v2/userinfo": { sub: "me", name: "Ann" } }, "Ann"],
      [{ action: "get_content_strategy" }, {}, "crabs"],
      [
        { action: "list_posts" },
        { "GET /rest/posts": asking({ q: "author", author }, { elements: [{ id: post_id }] }) },
        post_id,
      ],
      [
        { action: "get_engagement", post_id },
        { [`GET /rest/socialMetadata/${inPath}`]: { commentSummary: { count: 4 } } },
        '"count":4',
      ],
      [
        { action: "create_post", text: "A (b) #c" },
        { "POST /rest/posts": having({ author, commentary: "A \\(b\\) #c" }, published) },
        post_id,
        "asks",
      ],
      [{ action: "create_post", text: "A", image_path: "a.png" }, withImage, post_id, "asks"],
      [
        { action: "comment", post_id, text: "Hi" },
        { [`POST /rest/socialActions/${inPath}/comments`]: having({ message: { text: "Hi" } }, {}) },
        "Commented",
        "asks",
      ],
      [
        { action: "react", post_id, reaction_type: "LOVE" },
        { "POST /rest/reactions": taking({ root: post_id, reactionType: "EMPATHY" }, {}) },
        "Reacted",
        "asks",
      ],
      [{ action: "delete_post", post_id }, { [`DELETE /rest/posts/${inPath}`]: new Reply(204) }, "Deleted", "asks"],
    ],
  )

  it("says when no strategy is set", async () =>
    expect((await bench().call(linkedin, { action: "get_content_strategy" })).error).toContain("linkedin.content"))
})

describe("composio", () => {
  const account = { id: "c", status: "ACTIVE", toolkit: { slug: "gmail" } }
  const accounts = {
    "GET /connected_accounts": asking({ user_ids: "default" }, { items: [{ ...account, state: "token" }] }),
  }
  const setUp = (base_url: string) => ({
    config: { composio: { base_url } },
    secrets: { COMPOSIO_API_KEY: "the-token" },
  })
  const link = taking({ auth_config_id: "a", user_id: "default" }, { redirect_url: "https://sign.test" })
  testActions(composio, { rules: rules.composio, headers: { "x-api-key": "the-token" }, setUp }, [
    [
      { action: "list", app: "gmail" },
      { "GET /tools": asking({ toolkit_slug: "gmail" }, { items: [{ slug: "SEND" }] }) },
      "SEND",
    ],
    [
      { action: "describe", tool_slug: "SEND" },
      { "GET /tools/SEND": { slug: "SEND", input_parameters: { to: 1 } } },
      '"to"',
    ],
    [{ action: "list_accounts" }, accounts, JSON.stringify([account])],
    [{ action: "connected_accounts" }, accounts, "ACTIVE"],
    [
      { action: "execute", tool_slug: "SEND", params: { a: 1 } },
      { "POST /tools/execute/SEND": having({ arguments: { a: 1 } }, { successful: true, data: "sent" }) },
      "sent",
      "asks",
    ],
    [
      { action: "connect", app: "gmail" },
      { "GET /auth_configs": { items: [{ id: "a" }] }, "POST /connected_accounts/link": link },
      "https://sign.test",
      "asks",
    ],
  ])

  it("fails when the app's action did, though the request worked", async () => {
    const { url } = await vendor({ "POST /tools/execute/X": { successful: false, error: "No inbox" } })
    expect((await bench(setUp(url)).call(composio, { action: "execute", tool_slug: "X" })).error).toBe("No inbox")
  })
})

describe("microsoft365", () => {
  const items = { value: [{ id: "first", "@microsoft.graph.downloadUrl": "signed" }] }
  const paged = ({ url }: Received) =>
    url.search === "?next" ? items : { value: [], "@odata.nextLink": `${url.origin}${url.pathname}?next` }
  const listed = '[{"id":"first"}]'
  const [start, end] = ["2027-03-01T09:00:00+01:00", "2027-03-01T10:00:00+01:00"]
  const channel = { team_id: "t", channel_id: "c" }
  const body = { contentType: "text", content: "<b>" }
  const message = { subject: "S", body, toRecipients: [{ emailAddress: { address: "a@b.test" } }] }
  testActions(
    microsoft,
    {
      rules: rules.graph,
      headers: { authorization },
      always: { "POST /login/organizations/oauth2/v2.0/token": { access_token: "the-token" } },
      setUp: (url) => ({
        config: {
          microsoft365: { base_url: url, login_url: `${url}/login`, auth_flow: "client_credentials", user_id: "u" },
        },
        secrets: { MS365_CLIENT_ID: "client-id", MS365_CLIENT_SECRET: "client-secret" },
      }),
    },
    [
      [{ action: "mail_list", folder: "inbox" }, { "GET /users/u/mailFolders/inbox/messages": paged }, listed],
      [
        { action: "mail_send", to: ["a@b.test"], subject: "S", body: "<b>" },
        { "POST /users/u/sendMail": taking({ message }, new Reply(202)) },
        "accepted",
        "asks",
      ],
      [{ action: "teams_message_list", ...channel }, { "GET /teams/t/channels/c/messages": items }, listed],
      [
        { action: "teams_message_send", ...channel, body: "<b>" },
        { "POST /teams/t/channels/c/messages": taking({ body }, {}) },
        "Posted",
        "asks",
      ],
      [
        { action: "calendar_events_list", start, end },
        { "GET /users/u/calendarView": asking({ startDateTime: start }, items) },
        listed,
      ],
      [
        { action: "calendar_event_create", subject: "S", start, end },
        {
          "POST /users/u/events": having(
            { start: { dateTime: "2027-03-01T08:00:00.000", timeZone: "UTC" } },
            { id: "e" },
          ),
        },
        "event e",
        "asks",
      ],
      [
        { action: "calendar_event_delete", event_id: "e" },
        { "DELETE /users/u/events/e": new Reply(204) },
        "Deleted",
        "asks",
      ],
      [
        { action: "onedrive_list", path: "/a b/c#/" },
        { "GET /users/u/drive/root:/a%20b/c%23:/children": items },
        listed,
      ],
      [{ action: "onedrive_download", item_id: "i" }, { "GET /users/u/drive/items/i/content": "words" }, "words"],
      [
        { action: "onedrive_download", item_id: "i", dest_path: "a" },
        { "GET /users/u/drive/items/i/content": "words" },
        "Saved a (5 bytes)",
      ],
      [
        { action: "sharepoint_search", query: "q" },
        { "POST /search/query": { value: [{ hitsContainers: [{ hits: [{ id: "first" }] }] }] } },
        listed,
      ],
    ],
  )
})

it("microsoft365 books nothing on a day that is not in the calendar", async () => {
  const { call, asked } = bench({})
  const [start, end] = ["2027-02-30T09:00:00Z", "2027-02-30T10:00:00Z"]
  const { error } = await call(microsoft, { action: "calendar_event_create", subject: "S", start, end })
  expect(error).toContain("start: Expected a time with its offset")
  expect(asked).toEqual([])
})

it("google_workspace follows the Discovery document", async () => {
  const parameters = { userId: {}, labelIds: {}, pageToken: {} }
  const methods = {
    list: { httpMethod: "GET", path: "v1/{userId}/messages", parameters },
    send: { httpMethod: "POST", path: "v1/{userId}/send", parameters },
    getAndReset: { httpMethod: "POST", path: "v1/reset" },
    delete: { httpMethod: "DELETE", path: "v1/{+name}", parameters: { name: { pattern: "^a/[^/]+/b/[^/]+$" } } },
  }
  const resources = { users: { resources: { messages: { methods } } } }
  const { url, requests } = await vendor(
    {
      "GET /login/$discovery/rest": (sent: Received) => ({
        rootUrl: `${sent.url.origin}/`,
        servicePath: "",
        resources,
      }),
      "POST /login/token": { access_token: "the-token" },
      "GET /v1/me/messages": (sent: Received) =>
        sent.url.searchParams.has("pageToken") ? { n: 2 } : { n: 1, nextPageToken: "p" },
      "DELETE /v1/a/1": "The parent is gone.",
      "DELETE /v1/a/1/b/2": "The child is gone.",
      "POST /v1/me/send": taking({ raw: "x" }, { id: "sent" }),
    },
    { authorization },
  )
  const { call, asked } = bench({
    config: {
      google_workspace: { base_url: `${url}/login`, token_url: `${url}/login/token`, allowed_services: ["gmail"] },
    },
    secrets: {
      GOOGLE_CLIENT_ID: "client-id",
      GOOGLE_CLIENT_SECRET: "client-secret",
      GOOGLE_REFRESH_TOKEN: "refresh-me",
    },
  })
  const gmail = (method: string, more: object = {}) =>
    call(google, {
      service: "gmail",
      resource: "users",
      sub_resource: "messages",
      method,
      params: { userId: "me" },
      ...more,
    })
  const { data } = await gmail("list", { page_all: true, params: { userId: "me", labelIds: ["a", "b"] } })
  expect(data).toMatchObject({ pages: [{ n: 1 }, { n: 2 }], more: false })
  expect(requests.at(-1)?.url.search).toBe("?labelIds=a&labelIds=b&pageToken=p")
  expect((await gmail("list", { params: {} })).error).toBe("params needs userId.")
  expect((await gmail("list", { params: { userId: "you" } })).error).toContain("HTTP 404")
  expect((await gmail("listAll")).error).toContain("There is: list, send")
  expect((await gmail("getAndReset", { params: {} })).error).toContain("POST request")
  expect((await gmail("list", { service: "drive" })).error).toContain("allowed_services")
  expect(asked).toEqual([])
  expect((await gmail("send", { body: { raw: "x" } })).output).toBe('{"id":"sent"}')
  expect(asked).toHaveLength(1)
  expect((await gmail("delete", { params: { name: "a/1" } })).error).toContain("name must match")
  expect((await gmail("delete", { params: { name: "a/1/b/2" } })).output).toBe("The child is gone.")
})

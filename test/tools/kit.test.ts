import { expect, it } from "vitest"
import linkedin from "../../src/tools/vendors/linkedin.ts"
import microsoft from "../../src/tools/vendors/microsoft365.ts"
import notion from "../../src/tools/vendors/notion.ts"
import type { Received } from "../support/server.ts"
import { bench, Reply, type Routes, vendor } from "./support.ts"

const formOf = ({ body }: Received) => Object.fromEntries(new URLSearchParams(String(body)))

const onNotion = async (routes: Routes, more = {}) => {
  const { url, requests } = await vendor(routes)
  const { call } = bench({ config: { notion: { base_url: url, api_key: "the-token", ...more } } })
  return { requests, call: (input: object) => call(notion, input) }
}

it("waits out a short rate limit, but repeats no write that may have been done", async () => {
  const limited = (secs: string) => new Reply(429, {}, { "retry-after": secs })
  const replies = [
    limited("0"),
    { object: "page", id: "a" },
    limited("3600"),
    new Reply(503, {}, { "retry-after": "0" }),
  ]
  const { call, requests } = await onNotion({ "PATCH /pages/a": () => replies.shift() })
  const update = () => call({ action: "update_page", page_id: "a", properties: {} })
  expect((await update()).success).toBe(true)
  expect((await update()).error).toContain("Retry-After: 3600")
  expect((await update()).error).toContain("HTTP 503")
  expect(requests).toHaveLength(4)
})

it("checks an action's own parameters and the allow list, and keeps an id within its segment", async () => {
  const { call, requests } = await onNotion({}, { allowed_actions: ["read_page"] })
  expect((await call({ action: "read_page" })).error).toContain("page_id: is missing. Use read_page(page_id)")
  expect((await call({ action: "read_page", page_id: "a", query: "b" })).error).toContain("query does not belong")
  expect((await call({ action: "search" })).error).toContain("notion.allowed_actions")
  expect((await call({ action: "read_page", page_id: ".." })).error).toContain("no address within")
  await call({ action: "read_page", page_id: "../users?a#b" })
  expect(requests.map(({ url }) => url.pathname)).toEqual(["/pages/..%2Fusers%3Fa%23b"])
})

it("shares one refresh between calls, and keeps the refresh token through a failed one", async () => {
  const state = { round: 1, valid: "", isDown: false }
  const { url, requests } = await vendor({
    "GET /v2/userinfo": ({ headers }: Received) =>
      headers.authorization === `Bearer ${state.valid}` ? { sub: "me" } : new Reply(401),
    "POST /token": (sent: Received) => {
      if (state.isDown) return new Reply(500)
      expect(formOf(sent)).toMatchObject({ refresh_token: `refresh-${state.round}`, client_secret: "client-secret" })
      return { access_token: (state.valid = `access-${++state.round}`), refresh_token: `refresh-${state.round}` }
    },
  })
  const credentials = {
    access_token: "access-1",
    refresh_token: "refresh-1",
    client_id: "client-id",
    client_secret: "client-secret",
  }
  const { call } = bench({ config: { linkedin: { base_url: url, token_url: `${url}/token`, ...credentials } } })
  const works = async () => (await call(linkedin, { action: "get_profile" })).success
  expect(await Promise.all([works(), works(), works()])).toEqual([true, true, true])
  expect(requests.filter(({ method }) => method === "POST")).toHaveLength(1)
  Object.assign(state, { valid: "", isDown: true })
  expect(await works()).toBe(false)
  state.isDown = false
  expect(await works()).toBe(true)
})

it("signs in by device code over several calls, and follows no link out of the API", async () => {
  const grants = [new Reply(400, { error: "authorization_pending" }), { access_token: "the-token" }]
  const { url } = await vendor(
    {
      "POST /login/organizations/oauth2/v2.0/devicecode": {
        device_code: "device-code",
        user_code: "AB12",
        verification_uri: "https://sign.test",
      },
      "POST /login/organizations/oauth2/v2.0/token": (sent: Received) =>
        formOf(sent)["device_code"] === "device-code" && grants.shift(),
      "GET /me/messages": { value: [{ id: "m" }], "@odata.nextLink": "https://elsewhere.test/next" },
    },
    { authorization: "Bearer the-token" },
  )
  const { call } = bench({
    config: { microsoft365: { base_url: url, login_url: `${url}/login`, client_id: "client-id" } },
  })
  const list = (top: number) => call(microsoft, { action: "mail_list", top })
  expect((await list(1)).error).toContain("open https://sign.test and enter the code AB12")
  expect((await list(1)).error).toContain("authorization_pending")
  expect((await list(1)).data).toMatchObject({ items: [{ id: "m" }], more: true })
  expect((await list(2)).error).toContain("no address within")
})

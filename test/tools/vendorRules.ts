// The limits and required fields in each vendor's reference. A stand-in answers a request that breaks one with a 400.
import { expect } from "vitest"
import type { Received } from "../support/server.ts"
import type { Rules } from "./support.ts"

const bodyOf = (sent: Received) => (sent.headers["content-type"]?.includes("json") ? sent.json() : {})
const numberIn = (sent: Received, name: string) => Number(sent.url.searchParams.get(name) ?? bodyOf(sent)[name] ?? 0)

export const notion: Rules = (sent) => {
  expect(numberIn(sent, "page_size")).toBeLessThanOrEqual(100)
  const { children = [] } = bodyOf(sent)
  expect(children.length).toBeLessThanOrEqual(100)
  for (const { paragraph } of children) {
    for (const { text } of paragraph.rich_text) expect(text.content.length).toBeLessThanOrEqual(2000)
  }
}

export const jiraCloud: Rules = (sent) => {
  const { startAt, fields, body } = bodyOf(sent)
  // This search pages by token, and gives only ids unless fields are named.
  if (sent.url.pathname.endsWith("/search/jql")) expect([startAt, fields]).toEqual([undefined, expect.any(Array)])
  for (const prose of [body, fields?.description]) if (prose) expect(prose).toMatchObject({ type: "doc", version: 1 })
}

export const linkedin: Rules = (sent) => {
  if (!sent.url.pathname.startsWith("/rest/")) return
  expect(sent.headers).toMatchObject({
    "linkedin-version": expect.stringMatching(/^\d{6}$/),
    "x-restli-protocol-version": "2.0.0",
    ...(sent.url.searchParams.has("q") && { "x-restli-method": "FINDER" }),
    ...(sent.method === "DELETE" && { "x-restli-method": "DELETE" }),
  })
  expect(sent.url.pathname + sent.url.search).not.toContain("urn:")
  expect(numberIn(sent, "count")).toBeLessThanOrEqual(100)
}

export const composio: Rules = (sent) => {
  expect(numberIn(sent, "limit")).toBeLessThanOrEqual(sent.url.pathname.endsWith("/auth_configs") ? 50 : 1000)
  expect(Object.keys(bodyOf(sent))).not.toEqual(expect.arrayContaining(["text", "arguments"]))
}

export const graph: Rules = (sent) => {
  expect(numberIn(sent, "$top")).toBeLessThanOrEqual(sent.url.pathname.startsWith("/teams/") ? 50 : 1000)
  for (const { size } of bodyOf(sent).requests ?? []) expect(size).toBeLessThanOrEqual(500)
}

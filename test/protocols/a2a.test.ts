import { AgentCard, CancelTaskRequest, GetTaskRequest, Message, SendMessageRequest, Task, TaskState } from "@a2a-js/sdk"
import { ClientFactory } from "@a2a-js/sdk/client"
import {
  AgentEvent,
  DefaultRequestHandler,
  InMemoryTaskStore,
  JsonRpcTransportHandler,
  ServerCallContext,
} from "@a2a-js/sdk/server"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { EventEmitter, once } from "node:events"
import { expect, test } from "vitest"
import { Chela } from "../../src/index.ts"
import { mockConfigGeneration, mockPeers, runTool } from "../../src/testing.ts"
import { builtins } from "../../src/tools/manifest.gen.ts"
import { json } from "../mcp/servers.ts"
import { cli } from "../support/cli.ts"
import { daemonOf, eventually, modelConfig } from "../support/daemon.ts"
import { modelServer } from "../support/modelServer.ts"
import { serve } from "../support/server.ts"

const { a2a_discover, a2a_send, a2a_get_task, a2a_cancel } = builtins
const yes = { approvals: "yes" } as const

/** An agent on the official SDK that shouts back, or works for ever when it is not waited for. */
const shouter = async (rpcOrigin?: string) => {
  const server = await serve(async ({ method, body }, response) =>
    json(
      response,
      method === "GET" ? card : await rpc.handle(body.toString(), new ServerCallContext({ requestedVersion: "1.0" })),
    ),
  )
  const card = {
    name: "Mock",
    description: "A mock agent.",
    supportedInterfaces: [
      { url: `${rpcOrigin ?? server.url}/rpc`, protocolBinding: "JSONRPC", protocolVersion: "1.0" },
    ],
  }
  const rpc: JsonRpcTransportHandler = new JsonRpcTransportHandler(
    new DefaultRequestHandler(AgentCard.fromJSON(card), new InMemoryTaskStore(), {
      execute: async ({ taskId: id, contextId, userMessage, request }, bus) => {
        const text = String(userMessage.parts[0]?.content?.value).toUpperCase()
        const done = { status: { state: "TASK_STATE_COMPLETED" }, artifacts: [{ artifactId: "a", parts: [{ text }] }] }
        const outcome = request.configuration?.returnImmediately ? { status: { state: "TASK_STATE_WORKING" } } : done
        bus.publish(AgentEvent.task(Task.fromJSON({ id, contextId, ...outcome })))
        bus.finished()
      },
      cancelTask: async () => {},
    }),
  )
  return server
}

const configOf = (base_url: string) => ({ a2a: { peers: { p: { base_url, token: "peer-token", tags: ["loud"] } } } })
const idOf = (data: unknown) => Reflect.get(Object(data), "task_id")

test("the four tools talk alike to the official SDK's server and to the mock", async () => {
  const { url, requests } = await shouter()
  const conversation = Effect.gen(function* () {
    expect((yield* runTool(a2a_discover, { filter_tags: ["loud"] })).data).toEqual([{ name: "p", tags: ["loud"] }])
    expect(yield* runTool(a2a_discover, { peer: "p" })).toMatchObject({ data: { name: "Mock" } })
    expect((yield* runTool(a2a_send, { peer: "p", message: "hi" })).error).toContain("needs approval")
    expect((yield* runTool(a2a_send, { peer: "p", message: "hi" }, yes)).data).toMatchObject({
      state: "completed",
      artifacts: ["HI"],
    })
    const task_id = idOf((yield* runTool(a2a_send, { peer: "p", message: "hi", return_immediately: true }, yes)).data)
    expect((yield* runTool(a2a_get_task, { peer: "p", task_id })).data).toMatchObject({ state: "working" })
    expect((yield* runTool(a2a_cancel, { peer: "p", task_id })).data).toMatchObject({ state: "canceled" })
    expect((yield* runTool(a2a_get_task, { peer: "p", task_id: "none" })).error).toContain("not found")
  })
  await Effect.runPromise(Effect.provide(conversation, Chela.runtime({ config: configOf(url) })))
  expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set(["Bearer peer-token"]))
  const mocks = Layer.merge(mockPeers((text) => text.toUpperCase()).layer, mockConfigGeneration(configOf(url)).layer)
  await Effect.runPromise(Effect.provide(conversation, mocks))
})

test("a card cannot send the message to another origin", async () => {
  const other = await serve((_, response) => response.end())
  const { url } = await shouter(other.url)
  const sent = runTool(a2a_send, { peer: "p", message: "hi" }, yes)
  expect((await Effect.runPromise(Effect.provide(sent, Chela.runtime({ config: configOf(url) })))).error).toContain(
    "not its base_url",
  )
  expect(other.requests).toEqual([])
})

test("the official SDK's client holds a conversation with the daemon, as Public", async () => {
  const model = await modelServer(["Hello, Ada.", "You are Ada.", () => new Promise(() => {})])
  const config = `models.main = "local/scripted"\nmodels.providers.local.base_url = "${model.baseUrl}"\na2a.server.token = "\${PEERS}"\n`
  const daemon = await daemonOf(cli({ config, env: { PEERS: "peer-token" } }))
  const client = await new ClientFactory().createFromUrl(daemon.url)
  const as = (token: string) => ({ serviceParameters: { authorization: `Bearer ${token}` } })
  const send = async (text: string, more = {}, configuration = {}, token = "peer-token") => {
    const message = Message.toJSON(Message.fromJSON({ messageId: text, role: "ROLE_USER", parts: [{ text }], ...more }))
    const result = await client.sendMessage(SendMessageRequest.fromJSON({ message, configuration }), as(token))
    if ("messageId" in result) throw new Error("Expected a task")
    return result
  }
  await expect(send("Hi", {}, {}, "wrong")).rejects.toThrow("401")
  await expect(send(" ")).rejects.toThrow("empty")
  const { contextId } = await send("I am Ada")
  expect((await send("Who am I?", { contextId })).artifacts[0]?.parts[0]?.content?.value).toBe("You are Ada.")
  expect(JSON.stringify(model.requests[1]?.body)).toContain("Hello, Ada.")
  expect(model.requests[1]?.tools).not.toContain("shell")
  const { id } = await send("Wait", {}, { returnImmediately: true })
  await eventually(() => expect(model.requests).toHaveLength(3))
  await expect(send("And this", { taskId: id })).rejects.toThrow("still working")
  const cancelled = await client.cancelTask(CancelTaskRequest.fromJSON({ id }), as("peer-token"))
  expect(cancelled.status?.state).toBe(TaskState.TASK_STATE_CANCELED)
})

test("a task is streamed, and ends whole though its stream is dropped", async () => {
  const gate = new EventEmitter()
  const opened = once(gate, "open")
  const model = await modelServer(["At once.", () => opened.then(() => "Later.")])
  const daemon = await daemonOf(
    cli({ config: `a2a.server.token = "\${PEERS}"\n${modelConfig(model.baseUrl)}`, env: { PEERS: "peer-token" } }),
  )
  const client = await new ClientFactory().createFromUrl(daemon.url)
  const as = { serviceParameters: { authorization: "Bearer peer-token" } }
  const stream = (messageId: string, signal = new AbortController().signal) =>
    client.sendMessageStream(
      SendMessageRequest.fromJSON({ message: { messageId, role: "ROLE_USER", parts: [{ text: "Hi" }] } }),
      { ...as, signal },
    )
  const kinds = []
  for await (const { payload } of stream("1")) kinds.push(payload?.$case)
  expect(kinds).toEqual(["task", "artifactUpdate", "statusUpdate"])
  await expect(stream("").next()).rejects.toThrow("messageId")

  const dropping = new AbortController()
  const { value } = await stream("2", dropping.signal).next()
  const id = value?.payload?.$case === "task" ? value.payload.value.id : ""
  dropping.abort()
  await eventually(() => expect(model.requests).toHaveLength(2))
  gate.emit("open")
  await eventually(async () => {
    const { status, artifacts } = await client.getTask(GetTaskRequest.fromJSON({ id }), as)
    expect([status?.state, artifacts[0]?.parts[0]?.content?.value]).toEqual([TaskState.TASK_STATE_COMPLETED, "Later."])
  })
})

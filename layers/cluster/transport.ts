import type { RunnerAddress } from "@effect/cluster/RunnerAddress"
import { RpcClientProtocol } from "@effect/cluster/Runners"
import * as NodeSocket from "@effect/platform-node/NodeSocket"
import { Socket, SocketGenericError } from "@effect/platform/Socket"
import { SocketServer } from "@effect/platform/SocketServer"
import * as RpcClient from "@effect/rpc/RpcClient"
import { RpcSerialization } from "@effect/rpc/RpcSerialization"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Layer from "effect/Layer"
import * as Mailbox from "effect/Mailbox"
import { once } from "node:events"
import { connect, createServer, type TLSSocket } from "node:tls"
import { StoreError } from "../../services/StoreError.ts"

/** With no certificate on either side, a handshake succeeds only by the shared key. */
const tls = { minVersion: "TLSv1.3", ciphers: "TLS_AES_128_GCM_SHA256" } as const
const handshakeMs = 3000

const held = (open: () => TLSSocket) =>
  Effect.acquireRelease(
    // Whoever reads the socket learns of an error by its closing.
    Effect.sync(() =>
      open()
        .setNoDelay()
        .on("error", () => {}),
    ),
    (socket) => Effect.sync(() => socket.destroy()),
  )

/** The runners' connections, encrypted and open only to those who hold `psk`. */
export const makeTransport = Effect.fnUntraced(function* (psk: Buffer, { host, port }: RunnerAddress) {
  const outgoing = new Map<TLSSocket, RunnerAddress>()

  const server = Effect.gen(function* () {
    const accepted = yield* Mailbox.make<TLSSocket>()
    const listener = createServer({ ...tls, handshakeTimeout: handshakeMs, pskCallback: () => psk }, (socket) =>
      accepted.unsafeOffer(socket.on("error", () => {})),
    ).on("tlsClientError", (_, socket) => socket.destroy())
    yield* Effect.acquireRelease(
      Effect.tryPromise({
        try: () => once(listener.listen(port, host), "listening"),
        catch: (cause) =>
          new StoreError({ message: `Cannot listen for other nodes on ${host}:${port}: ${String(cause)}` }),
      }),
      () => Effect.sync(() => listener.close()),
    )
    return SocketServer.of({
      address: { _tag: "TcpAddress", hostname: host, port },
      run: (handle) =>
        Effect.scoped(
          Effect.flatMap(FiberSet.make(), (connections) =>
            Effect.flatMap(accepted.take, (socket) =>
              FiberSet.run(connections, Effect.exit(Effect.flatMap(NodeSocket.fromDuplex(held(() => socket)), handle))),
            ).pipe(Effect.orDie, Effect.forever),
          ),
        ),
    })
  })

  const dial = (address: RunnerAddress) =>
    Effect.tap(
      held(() =>
        connect({
          ...tls,
          host: address.host,
          port: address.port,
          pskCallback: () => ({ psk, identity: "chela" }),
          // No authority is trusted, so a server that shows a certificate instead of the key is refused.
          ca: [],
          rejectUnauthorized: true,
          checkServerIdentity: () => undefined,
        }),
      ),
      (socket) =>
        Effect.tryPromise({
          try: (signal) => {
            outgoing.set(socket, address)
            return once(
              socket.once("close", () => outgoing.delete(socket)),
              "secureConnect",
              { signal },
            )
          },
          catch: (cause) => new SocketGenericError({ reason: "Open", cause }),
        }),
    )

  const client = Effect.map(
    RpcSerialization,
    (serialization) => (address: RunnerAddress) =>
      RpcClient.makeProtocolSocket().pipe(
        Effect.provideServiceEffect(Socket, NodeSocket.fromDuplex(dial(address), { openTimeout: handshakeMs })),
        Effect.provideService(RpcSerialization, serialization),
      ),
  )

  return {
    layer: Layer.merge(Layer.succeed(SocketServer, yield* server), Layer.effect(RpcClientProtocol, client)),
    /** A paused node closes no connection, and what was sent to it would wait for a ping to time out. */
    keepOnly: (isMember: (address: RunnerAddress) => boolean) => {
      for (const [socket, address] of outgoing) if (!isMember(address)) socket.destroy(new Error("It has left."))
    },
  }
})

export type Transport = Effect.Effect.Success<ReturnType<typeof makeTransport>>

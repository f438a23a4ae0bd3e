import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { copyFileSync, readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { make } from "../../layers/secrets/Redactor.ts"
import { Chela, Redactor, Secrets } from "../../src/index.ts"
import { mockSecrets } from "../../src/testing.ts"
import { cli } from "../support/cli.ts"
import { contract } from "../support/contract.ts"
import { folder } from "../support/folders.ts"
import { modelServer } from "../support/modelServer.ts"

const value = 'p4ss"wörd/+&-0123456789'

contract<Secrets, []>(
  "Secrets",
  { live: () => Chela.runtime({ home: folder() }), mock: () => mockSecrets().layer },
  (layer) => {
    it.live("stores, resolves, lists and removes", () =>
      Effect.gen(function* () {
        const secrets = yield* Secrets
        yield* secrets.set("STORED", Redacted.make(value))
        expect(Redacted.value(yield* secrets.get("STORED"))).toBe(value)
        expect(Redacted.value(yield* secrets.resolve("Bearer ${STORED} $x"))).toBe(`Bearer ${value} $x`)
        expect([yield* secrets.list(), yield* secrets.remove("STORED"), yield* secrets.remove("STORED")]).toEqual([
          ["STORED"],
          true,
          false,
        ])
        expect(secrets.find("STORED")).toBeUndefined()
        expect((yield* Effect.flip(secrets.resolve("${STORED}"))).message).toContain("chela secrets set STORED")
      }).pipe(Effect.provide(layer())),
    )

    it.live("takes no path for a name", () =>
      Effect.gen(function* () {
        const secrets = yield* Secrets
        expect((yield* Effect.flip(secrets.set("../x", Redacted.make(value)))).reason).toBe("invalid")
        expect((yield* Effect.flip(secrets.get("../keys/receipts.pem"))).reason).toBe("missing")
        expect(yield* secrets.remove("../chela.db")).toBe(false)
      }).pipe(Effect.provide(layer())),
    )
  },
)

it.live("does not open a secret under another name", () => {
  const home = folder()
  return Effect.gen(function* () {
    const secrets = yield* Secrets
    yield* secrets.set("ONE", Redacted.make(value))
    copyFileSync(join(home, "secrets/ONE"), join(home, "secrets/TWO"))
    expect((yield* Effect.flip(secrets.get("TWO"))).reason).toBe("damaged")
    expect(statSync(join(home, "secrets/ONE")).mode & 0o777).toBe(0o600)
  }).pipe(Effect.provide(Chela.runtime({ home })))
})

it.live("masks what another process stores while it runs", () => {
  const { home, start } = cli()
  return Effect.gen(function* () {
    const { redact } = yield* Redactor
    expect(redact(value)).toBe(value)
    yield* Effect.promise(() => start(["secrets", "set", "LATE"], `\uFEFF${value}\r\n`).done)
    yield* Effect.promise(() => expect.poll(() => redact(value)).toBe("[REDACTED]"))
  }).pipe(Effect.provide(Chela.runtime({ home })))
})

it("keeps a stored secret from the model, the terminal, spills and the journal", async () => {
  const secret = "stored-Secret-0123456789"
  const { start, run, home } = cli({ files: { ".env": `KEY=${secret}\n` } })
  await start(["secrets", "set", "KEY"], secret).done
  const model = await modelServer([
    {
      calls: [
        { name: "file_read", input: { path: ".env" } },
        { name: "shell", input: { command: "seq 9000; cat .env; seq 9000" } },
      ],
    },
    { status: 400, error: `echoed ${secret}` },
  ])
  const { stdout, stderr } = await run("run", `Is it ${secret}?`, "--yes", ...model.flags())
  expect(model.requests[1]?.results).toEqual(["1\tKEY=[REDACTED]", expect.stringContaining("left out")])
  expect(stderr).toContain("echoed [REDACTED]")
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  const kept = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"))
  expect([JSON.stringify(model.requests), stdout, stderr, ...kept].filter((text) => text.includes(secret))).toEqual([])
  expect((await run("secrets", "list")).stdout).toBe("KEY\n")
})

it.each([
  JSON.stringify({ value }),
  `?key=${encodeURIComponent(value)}`,
  ...["", "a", "ab"].map((before) => Buffer.from(`${before}:${value}`).toString("base64")),
  `ghp_${"a1".repeat(18)}`,
  `1\t-----BEGIN PRIVATE KEY-----\n2\t${"Ab0+".repeat(16)}\n`,
  "postgres://me:Tr0ub4dor@db",
])("masks a secret in %j", (text) => {
  expect(make({ MY_TOKEN: value, DATABASE_URL: "postgres://me:Tr0ub4dor@db" }).redact(text)).toContain("[REDACTED]")
})

it("leaves ordinary text alone", () => {
  const environment = {
    POSTGRES_PASSWORD: "postgres",
    TOKEN_FILE: "/run/token",
    MAX_TOKEN_COUNT: "10000000",
    A_TOKEN: "x1",
  }
  const text = "postgres /run/token 10000000 x1 task-ant-colony sk-ant-... const password = getPassword()"
  expect(make(environment).redact(text)).toBe(text)
})

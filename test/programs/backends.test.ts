import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Chela, Sandbox, type SandboxStatus } from "../../src/index.ts"
import { asCaller, mockSandbox } from "../../src/testing.ts"
import { repository } from "../git/repositories.ts"
import { cli } from "../support/cli.ts"
import { contract } from "../support/contract.ts"
import { folder } from "../support/folders.ts"

/** Stands in for a backend's program. It confines and runs nothing, and notes the arguments of each call. */
const standIn = (ending = "") => {
  const place = folder({ calls: "" })
  const program = join(place, "program")
  writeFileSync(program, `#!/bin/sh\nprintf '%s\\0' "$@" END >> ${place}/calls\n${ending}`, { mode: 0o755 })
  const calls = () =>
    readFileSync(join(place, "calls"), "utf8")
      .split("\0END\0")
      .slice(0, -1)
      .map((call) => call.split("\0"))
  return { program, calls }
}

const withBackend = (backend: string, program: string, config: string) =>
  cli({ config: `${config}\n[sandbox.programs]\n${backend} = "${program}"`, env: { WANTED: "a value" } })

contract<Sandbox, [SandboxStatus]>(
  "Sandbox",
  { live: () => Layer.orDie(Chela.runtime({})), mock: (status: SandboxStatus) => mockSandbox(status).layer },
  (layer) => {
    const launch = { argv: ["true"], cwd: "/", hostEnv: { A: "1" }, env: { B: "2" } } as const
    const using = (state: "missing" | "unconfined", sandbox: object) =>
      Effect.flatMap(Sandbox, ({ status, confine, opening }) =>
        Effect.all([
          status(),
          Effect.merge(
            opening(
              { writable: [], readOnly: ["~/x"] },
              confine(launch, { closed: [], open: [], readOnly: [], writable: [] }),
            ),
          ),
        ]),
      ).pipe((use) => asCaller(use, { config: { sandbox } }), Effect.provide(layer({ state, reason: "a reason" })))

    it.live("leaves a program as it is when there is no sandbox", () =>
      Effect.map(using("unconfined", { backend: "none" }), (found) =>
        expect(found).toMatchObject([{ state: "unconfined" }, { argv: ["true"], env: { A: "1", B: "2" } }]),
      ),
    )

    it.live("refuses when the named one is missing", () =>
      Effect.map(using("missing", { backend: "seatbelt", programs: { seatbelt: "/no/such/program" } }), (found) =>
        expect(found).toMatchObject([{ state: "missing" }, { _tag: "StartFailed" }]),
      ),
    )
  },
)

describe("a backend that is installed but does not work", () => {
  const backend = process.platform === "darwin" ? "seatbelt" : "bubblewrap"
  const broken = (config: string) => withBackend(backend, standIn("echo no namespaces >&2; exit 1").program, config)

  it("runs nothing if the config names it", async () => {
    const { call, workspace } = broken(`[sandbox]\nbackend = "${backend}"`)
    expect((await call("shell", { command: "touch made" }, "--yes")).error).toMatch(/is missing.*no namespaces/)
    expect(existsSync(join(workspace, "made"))).toBe(false)
  })

  it("otherwise has every prompt say that the command will run unconfined", async () => {
    expect((await broken("").call("shell", { command: "touch made" })).error).toMatch(/unconfined.*no namespaces/)
  })
})

describe("against a stand-in program", () => {
  it("Seatbelt gets paths as parameters, with the closed ones after the writable ones", async () => {
    const { program, calls } = standIn()
    const { call, workspace, home } = withBackend("seatbelt", program, '[sandbox]\nbackend = "seatbelt"')
    await call("shell", { command: "touch made" }, "--yes")
    const args = calls().at(-1) ?? []
    const below = (path: string) => `(subpath (param "${args.find((arg) => arg.endsWith(`=${path}`))?.split("=")[0]}"))`
    const rules = args[1]?.split("\n") ?? []
    expect(rules.join()).not.toContain(workspace)
    expect(rules).toEqual(expect.arrayContaining(["(deny file-write*)", `(allow file-write* ${below(workspace)})`]))
    expect(rules.indexOf(`(deny file-read* file-write* ${below(home)})`)).toBeGreaterThan(
      rules.indexOf(`(allow file-write* ${below("/tmp")})`),
    )
    expect(args.at(-1)).toBe("touch made")
  })

  it("the Docker sandbox mounts the workspace in place, and shows no value in its arguments", async () => {
    const { program, calls } = standIn()
    const config = '[shell]\nenv_passthrough = ["WANTED"]\n[sandbox]\nbackend = "docker"'
    const { call, workspace } = withBackend("docker", program, config)
    await call("shell", { command: "touch made" }, "--yes")
    const [, run = []] = calls()
    expect(run).toEqual(expect.arrayContaining([`type=bind,source=${workspace},target=${workspace}`, "WANTED"]))
    expect(run.join()).not.toContain("a value")

    repository(undefined, workspace)
    await call("git_operations", { operation: "log" })
    expect(calls().at(-2)).toEqual(expect.arrayContaining([`type=bind,source=${workspace},target=${workspace}`, "log"]))
  })

  it("the Docker runtime has ZeroClaw's limits, and removes a container that timed out", async () => {
    const { program, calls } = standIn('[ "$1" != run ] || exec sleep 300')
    const { call, workspace } = withBackend("docker", program, '[runtime]\nkind = "docker"')
    expect((await call("shell", { command: "make", timeout_secs: 2 }, "--yes")).error).toContain("Timed out")
    const [, run = [], removal] = calls()
    const limits = ["--network=none", "--memory=512m", "--cpus=1", "--read-only", "--workdir=/workspace"]
    expect(run).toEqual(expect.arrayContaining(limits))
    expect(run.filter((arg) => arg.startsWith("type="))).toEqual([`type=bind,source=${workspace},target=/workspace`])
    expect(run.slice(-5)).toEqual(["alpine:3.20", "sh", "-c", "--", "make"])
    expect(removal).toEqual(["rm", "--force", run.find((arg) => arg.startsWith("--name="))?.slice(7)])
  })
})

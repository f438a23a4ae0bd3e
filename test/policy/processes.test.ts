import { expect, it } from "vitest"
import { cli } from "../support/cli.ts"

it.runIf(process.platform === "linux")("keeps a process's environment from the file tools in every mode", async () => {
  const { call } = cli({ config: '[risk_profiles.default]\nlevel = "full"\n', env: { ODD_NAME: "hunter2222" } })
  const search = (path: string) => call("content_search", { pattern: "ODD_NAME", path, include: "environ" })
  expect((await search("/proc/self/environ")).error).toContain("is protected")
  expect(await search("/proc/self")).toMatchObject({ output: expect.stringContaining("No matches") })
})

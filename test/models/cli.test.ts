import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, vi } from "vitest"
import { calling } from "../support/agent.ts"
import { cli } from "../support/cli.ts"
import { formats, modelServer } from "../support/modelServer.ts"

describe.each(formats)("chela run over %s", (format) => {
  it("finishes a task of several steps", async () => {
    const model = await modelServer([
      { thinking: "Look first.", ...calling("file_read", { path: "sum.txt" }) },
      calling("file_write", { path: "sum.txt", content: "2 + 2 = 4\n" }),
      { text: "Checking.", ...calling("shell", { command: "cat sum.txt" }) },
      "Fixed.",
    ])
    const { run, workspace } = cli({ files: { "sum.txt": "2 + 2 = 5\n" } })
    const result = await run("run", "Fix the sum", "--yes", "--json", ...model.flags(format))
    expect(result.json()).toMatchObject({ text: "Fixed.", stop: "completed", usage: { outputTokens: 40 } })
    expect(model.requests[3]?.results).toMatchObject(
      [/= 5/, /sum\.txt/, /= 4/].map((text) => expect.stringMatching(text)),
    )
    expect(readFileSync(join(workspace, "sum.txt"), "utf8")).toBe("2 + 2 = 4\n")
  })

  it("resumes after kill -9, and does not run the interrupted command again", async () => {
    const model = await modelServer([
      { thinking: "Start.", ...calling("file_read", { path: "a.txt" }) },
      calling("shell", { command: "echo ran >> ran.txt; sleep 30" }),
      "Resumed.",
    ])
    const { start, run, workspace } = cli({ files: { "a.txt": "alpha" } })
    const flags = ["--session", "s", "--yes", ...model.flags(format)]
    const first = start(["run", "Begin", ...flags])
    await vi.waitUntil(() => existsSync(join(workspace, "ran.txt")), 30_000)
    first.child.kill("SIGKILL")
    await first.done

    expect(await run("run", "Go on", ...flags)).toMatchObject({ code: 0, stdout: "Resumed.\n" })
    expect(model.requests[2]).toMatchObject({
      prompts: ["Begin", "Go on"],
      results: [expect.stringContaining("alpha"), expect.stringContaining("outcome unknown")],
    })
    expect(readFileSync(join(workspace, "ran.txt"), "utf8")).toBe("ran\n")
  })
})

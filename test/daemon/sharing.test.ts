import { describe, expect, it } from "vitest"
import { cli } from "../support/cli.ts"
import { eventually } from "../support/daemon.ts"
import { modelServer } from "../support/modelServer.ts"

describe("processes on one home", () => {
  it("all keep what they store, though they are the first to open it", async () => {
    const { call, run } = cli()
    const keys = ["a", "b", "c", "d", "e", "f"]
    await Promise.all(keys.map((key) => call("memory_store", { key, content: "Kept." })))
    const stored: Array<{ key: string }> = (await run("memory", "export")).json()
    expect(stored.map(({ key }) => key).toSorted()).toEqual(keys)
    expect(await run("audit", "verify")).toMatchObject({ code: 0 })
  })

  it("never share a session: the second is told, and can go on once the first has ended", async () => {
    let release = (_: string) => {}
    const model = await modelServer([() => new Promise<string>((resolve) => (release = resolve)), "Second."])
    const { run } = cli()
    const say = (text: string) => run("run", text, "--session", "s", ...model.flags())
    const first = say("One")
    await eventually(() => expect(model.requests).toHaveLength(1))
    expect(await say("Refused")).toMatchObject({ code: 1, stderr: expect.stringContaining("in use by process") })
    release("First.")
    expect([(await first).stdout, (await say("Two")).stdout]).toEqual(["First.\n", "Second.\n"])
    expect(model.requests[1]?.prompts.map((text) => text.slice(0, 3))).toEqual(["One", "Two"])
  })
})

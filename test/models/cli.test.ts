import { describe, expect, it } from "vitest"
import { cli } from "../support/cli.ts"
import { formats, modelServer } from "../support/modelServer.ts"

describe.each(formats)("chela run over %s", (format) => {
  it("finishes a task of several steps", async () => {
    const model = await modelServer([
      { thinking: "hm", calls: [{ name: "tool_output_read", input: { call_id: "x" } }] },
      "Done.",
    ])
    const result = await cli().run("run", "Go", "--json", ...model.flags(format))
    expect(result.json()).toMatchObject({ text: "Done.", stop: "completed" })
    expect(model.requests[1]?.results[0]).toContain("No long result")
  })
})

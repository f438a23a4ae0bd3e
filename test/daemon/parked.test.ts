import { expect, it } from "vitest"
import { calling } from "../support/agent.ts"
import { cli } from "../support/cli.ts"
import { daemonOf, eventually, modelConfig } from "../support/daemon.ts"
import { modelServer } from "../support/modelServer.ts"

it("names the parked call that keeps a session from being deleted", async () => {
  const model = await modelServer([calling("file_write", { path: "a", content: "" }), "Denied."])
  const chela = cli({ config: `${modelConfig(model.baseUrl)}[audiences.personal.tools]\nfile_write = "approval"\n` })
  const daemon = await daemonOf(chela)
  const turn = daemon.post("/api/prompts", { text: "Go", session: "s", workspace: chela.workspace })
  const { id } = await daemon.firstParked()
  expect((await chela.run("sessions", "delete", "s")).stderr).toContain(`chela sessions deny ${id}`)
  await Promise.all([chela.run("sessions", "deny", id), turn])
  await eventually(async () => expect((await chela.run("sessions", "delete", "s")).code).toBe(0))
})

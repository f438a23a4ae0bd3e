import { expect, it } from "vitest"
import { install, procedure } from "../sop/fixtures.ts"
import { cli } from "../support/cli.ts"
import { daemonOf, eventually } from "../support/daemon.ts"

it("doctor says when a daemon is wanted, is well, or has a failing part", async () => {
  const chela = cli()
  const finding = async () =>
    (await chela.run("doctor", "--json")).json().find(({ check }: { check: string }) => check === "daemon")
  expect(await finding()).toMatchObject({ status: "ok", message: expect.stringContaining("not running") })
  await chela.run("cron", "add", "Go", "--every", "1h")
  expect(await finding()).toMatchObject({ status: "warn", message: expect.stringContaining("schedules need it") })
  const { url } = await daemonOf(chela)
  expect(await finding()).toMatchObject({ status: "ok", message: expect.stringContaining(url) })
  install(procedure("1. Only", '[[triggers]]\ntype = "cron"\nexpression = "* * * * * *"'), chela.home)
  await eventually(async () =>
    expect(await finding()).toMatchObject({ status: "fail", message: expect.stringContaining("procedures: ") }),
  )
})

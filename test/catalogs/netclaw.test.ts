import * as Effect from "effect/Effect"
import { expect, it } from "vitest"
import { Agent, Chela, netclaw } from "../../src/index.ts"
import { cli } from "../support/cli.ts"

/** Name, loading, whether Public, Team and Personal have it, and whether it prompts. */
const matrix = `
file_read core yes yes yes no
file_list core yes yes yes no
file_search core yes yes yes no
tool_output_read core yes yes yes no
file_write core no yes yes no
file_edit core no yes yes no
attach_file core yes yes yes no
set_working_directory core no yes yes no
shell_execute core no no yes yes
check_background_job deferred no no yes no
web_search deferred no yes yes no
web_fetch deferred no yes yes no
store_memory deferred yes yes yes no
find_memories deferred yes yes yes no
get_memories deferred yes yes yes no
update_memory deferred yes yes yes no
skill_load core no yes yes no
skill_read_resource core no yes yes no
skill_manage deferred no yes yes no
search_tools core yes yes yes no
load_tool core yes yes yes no
set_reminder deferred no yes yes no
list_reminders deferred no yes yes no
cancel_reminder deferred no yes yes no
get_reminder_history deferred no yes yes no
run_reminder deferred no yes yes no
set_webhook deferred no no yes no
list_webhooks deferred no no yes no
delete_webhook deferred no no yes no
spawn_agent deferred no yes yes no
check_agent_run deferred yes yes yes no
send_channel_message deferred yes yes yes no
lookup_channel_user deferred yes yes yes no
lookup_channel_destination deferred yes yes yes no
lookup_slack_user deferred yes yes yes no
lookup_mattermost_user deferred yes yes yes no`

it("netclaw's catalog has exactly its 36 tools, with its loading and its audiences", async () => {
  const listing = Effect.forEach(["public", "team", "personal"] as const, (audience) => Agent.tools({ audience }))
  const layer = Chela.layer({ tools: netclaw.builtins, catalog: "netclaw" })
  const byAudience = await Effect.runPromise(Effect.provide(listing, layer))
  const rows = byAudience[2]!.map(({ spec }, index) => {
    const answers = [...byAudience.map((listings) => listings[index]!.status !== "blocked"), spec.asks]
    return [spec.name, spec.loaded, ...answers.map((each) => (each ? "yes" : "no"))].join(" ")
  })
  expect(rows).toEqual(matrix.trim().split("\n").toSorted())
})

it("offers all 13 loaded tools with no config, and says why a file cannot be attached", async () => {
  const chela = cli({ files: { "a.txt": "text" } })
  const listed: Array<{ loaded: string }> = (await chela.run("tools", "list", "--catalog", "netclaw", "--json")).json()
  expect(listed.filter(({ loaded }) => loaded === "core")).toHaveLength(13)
  expect((await chela.call("attach_file", { Path: "a.txt" }, "--catalog", "netclaw")).error).toContain("file's path")
})

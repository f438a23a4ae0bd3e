import { execFileSync } from "node:child_process"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { cli } from "../support/cli.ts"
import { daemonOf, eventually, modelConfig } from "../support/daemon.ts"
import { modelServer, type Step } from "../support/modelServer.ts"
import { chatIn } from "./terminal.ts"

const calling = (name: string, input: object) => ({ calls: [{ name, input }] })
const stalling = (content: string) => ({ events: [{ choices: [{ index: 0, delta: { content } }] }], hang: true })
const settings = `[models.settings."mock/scripted"]
context_window = 100000
price = { input = 1, output = 10 }
[models.settings."mock/other"]
context_window = 50000
`
const project = {
  "app/AGENTS.md": "Test with node check.js.\r\n",
  "app/sum.js": "// Adds up a list.\r\nexports.sum = (list) => list.reduce((a, b) => a - b, 1)\r\n",
  "app/check.js": `for (let i = 0; i < 3000; i++) console.log("noise", i)
require("node:assert").equal(require("./sum.js").sum([1, 2]), 3)\nconsole.log("passed")\n`,
  "app/serve.js": "setInterval(() => {}, 1000)\n",
  "app/notes.txt": "mine\n",
}

describe.each(["alone", "attached"])("the chat, %s", (mode) => {
  const scene = async (script: ReadonlyArray<Step>, files = {}) => {
    const model = await modelServer(script)
    const chela = cli({ files, config: modelConfig(model.baseUrl) + settings })
    const daemon = mode === "attached" ? await daemonOf(chela) : undefined
    return { model, chela, daemon }
  }

  it("fixes a bug: one approval of the tests, a change of course, an undo and a commit", async () => {
    const marker = `server-${mode}-${process.pid}`
    const edit = (old_string: string, new_string: string) =>
      calling("file_edit", { path: "sum.js", old_string, new_string })
    const { model, chela, daemon } = await scene(
      [
        calling("content_search", { pattern: "reduce" }),
        calling("shell", { command: `node serve.js ${marker}`, background: true }),
        calling("shell", { command: "node check.js" }),
        calling("file_read", { path: "sum.js" }),
        edit("a - b", "a + b"),
        stalling("Next I will rewrite everything"),
        edit("b, 1)", "b, 0)"),
        calling("shell", { command: "node check.js" }),
        "The test **passes**.",
        edit("Adds up a list.", "Sums."),
        "Reworded.",
        calling("shell", { command: "git commit -m 'Fix sum' sum.js" }),
        "Committed.",
      ],
      project,
    )
    const cwd = join(chela.workspace, "app")
    const git = (...words: Array<string>) => execFileSync("git", words, { cwd, encoding: "utf8" })
    git("init", "-q", "..")
    git("init", "-q")
    git("config", "user.name", "Test")
    git("config", "user.email", "test@example.com")
    git("add", ".")
    git("commit", "-qm", "Start")
    writeFileSync(join(cwd, "notes.txt"), "mine, and not committed\n")
    const isServing = () => execFileSync("ps", ["-eo", "args"], { encoding: "utf8" }).includes(marker)

    const chat = await chatIn(chela, { cwd })
    expect(chat.text().includes("· daemon")).toBe(mode === "attached")
    chat.send("Make the failing test pass")
    await chat.shows("command: node serve.js")
    await chat.answer("once")
    await chat.shows("command: node check.js")
    await chat.answer("this chat")
    await chat.shows("Next I will rewrite everything")
    expect(JSON.stringify(model.requests[0]?.body)).toContain("Test with node check.js.")
    expect(chat.text("-e")).toContain("\x1b[32m+exports.sum = (list) => list.reduce((a, b) => a + b, 1)")
    expect(isServing()).toBe(true)
    chat.press("Escape")
    await chat.shows("Stopped.")
    chat.send("No, only fix the start value")
    await chat.shows("The test passes.")
    expect(model.requests[8]?.results.at(-1)).toContain("passed")
    await chat.hides("Working")
    chat.send("Shorten the comment")
    await chat.shows("Reworded.")
    await chat.hides("Working")
    chat.send("/undo")
    await chat.shows("Undone: restored sum.js.")
    chat.send("Commit it")
    await chat.answer("once")
    await chat.shows("Committed.")

    expect(readFileSync(join(cwd, "sum.js"), "utf8")).toBe(project["app/sum.js"].replace("a - b, 1", "a + b, 0"))
    expect(git("show", "--numstat", "--format=%s")).toBe("Fix sum\n\n1\t1\tsum.js\n")
    expect(git("status", "--short")).toBe(" M notes.txt\n")
    chat.press("C-d")
    await chat.shows("exit code 0")
    await daemon?.signal("SIGTERM")
    await eventually(() => expect(isServing()).toBe(false))
  })

  it("steers by typing, and takes no key of a message for an answer", async () => {
    const { model, chela } = await scene([
      calling("shell", { command: "node -e 'fs.writeFileSync(`ran`, ``)'" }),
      "As you say.",
    ])
    const chat = await chatIn(chela)
    chat.send("Go")
    await chat.shows("needs your approval")
    await new Promise((resolve) => setTimeout(resolve, 500))
    chat.send("you can always try 1 or 2")
    await chat.shows("› you can always try 1 or 2")
    await chat.answer("deny")
    await chat.shows("As you say.")
    expect(existsSync(join(chela.workspace, "ran"))).toBe(false)
    expect(JSON.stringify(model.requests[1]?.body)).toContain("you can always try 1 or 2")
  })

  it("stops at a question, survives a refusal, switches model, and resumes with the tasks", async () => {
    const todos = [
      { content: "Find it", status: "completed" },
      { content: "Mend it", status: "in_progress" },
    ]
    const { model, chela } = await scene([
      { ...calling("tool_search", { query: "select:TodoWrite" }), usage: { input: 0, output: 0 } },
      { ...calling("TodoWrite", { todos }), usage: { input: 20_000, output: 1000 } },
      { ...calling("shell", { command: "node -p 1" }), usage: { input: 24_000, output: 1000 } },
      { status: 400, error: "No such luck" },
      "From the other.",
    ])
    const chat = await chatIn(chela)
    chat.send("Plan the repair")
    await chat.shows("needs your approval")
    await chat.shows("mock/scripted · context 25k/100k (25%) · $0.0640")
    chat.press("Escape")
    await chat.hides("needs your approval")
    chat.send("Again")
    await chat.shows("No such luck")
    chat.send("/model")
    await chat.shows("mock/other")
    chat.press("Down", "Enter")
    await chat.shows("The next turn uses mock/other.")
    chat.send("And now")
    await chat.shows("From the other.")
    expect(model.requests[4]?.body.model).toBe("other")
    await chat.shows("at least $0.0640")
    await chat.hides("Working")
    chat.send("/new")
    await chat.hides("Mend it")
    chat.send("/resume")
    await chat.shows("Plan the repair")
    chat.press("Enter")
    await chat.shows(/From the other[^]*✓ Find it\n▸ Mend it/)
  })
})

it("asks again what a killed daemon had parked, and goes on after the restart", async () => {
  const model = await modelServer([calling("shell", { command: "node -p 6*7" }), "It is 42.", "Still here."])
  const chela = cli({ config: modelConfig(model.baseUrl) })
  const daemon = await daemonOf(chela)
  const first = await chatIn(chela, { args: ["--session", "kept"] })
  first.send("Work it out")
  await first.shows("needs your approval")
  await daemon.signal("SIGKILL")
  await first.shows("connection to the daemon was lost")
  await first.hides("needs your approval")

  const alone = await chatIn(chela, { args: ["--resume"] })
  await alone.shows("Work it out")
  alone.press("Enter")
  await alone.answer("once")
  await alone.shows("It is 42.")
  await alone.hides("Working")
  alone.press("C-d")
  await alone.shows("chela chat --session kept")

  chela.start(["daemon", "run", "--port", new URL(daemon.url).port])
  await eventually(() => daemon.get("/api/health"))
  first.send("Are you there?")
  await first.shows("Still here.")
})

describe("the chat's screen", () => {
  it("completes commands and files, keeps a paste whole, and recalls it", async () => {
    const model = await modelServer(["One.", "Two."])
    const chat = await chatIn(cli({ files: { "src/deep/my parser.ts": "" } }), { args: model.flags() })
    chat.type("/un")
    await chat.shows("Take back the latest turn's file edits")
    chat.press("C-c")
    chat.type("Read @pars")
    await chat.shows("src/deep/my parser.ts")
    chat.press("Tab")
    await chat.shows('Read @"src/deep/my parser.ts"')
    const pasted = Array.from({ length: 2000 }, (_, at) => `line ${at} é`).join("\n")
    chat.paste(pasted)
    chat.press("Enter")
    await chat.shows("One.")
    await chat.hides("Working")
    chat.press("Up", "Enter")
    await chat.shows("Two.")
    const sent = model.requests[1]?.body.messages.filter(({ role }: { role: string }) => role === "user")
    expect(sent).toHaveLength(2)
    for (const { content } of sent) expect(content).toContain(`Read @"src/deep/my parser.ts" ${pasted}`)
  })

  it("shows control codes as text, in a narrow window with no colour", async () => {
    const codes = "\x1b]2;owned\x07\x1b[31mred\x9b2J\u202e"
    const model = await modelServer([
      {
        text: `${codes} &#27;[31m [link](http://a.test/\x1b[31m)`,
        calls: [{ name: "file_read", input: { path: "a.txt" } }],
      },
      calling("shell", { command: `node -p '${codes}'` }),
      `# 表題\n\n| ${"wide ".repeat(9)} | b | c |\n|-|-|-|\n| 漢字漢字 | 👩‍👩‍👧 | \t3 |\n\n\`\`\`\n${"x".repeat(200)}\n\`\`\`\n\nThe end.`,
    ])
    const chela = cli({ files: { "a.txt": codes } })
    const chat = await chatIn(chela, { args: model.flags(), columns: 30, env: { NO_COLOR: "1" } })
    chat.send("Read it")
    await chat.shows("[0] deny")
    expect(chat.text("-e")).not.toMatch(/\p{Cc}\[[349][0-8][;m]/u)
    expect(chat.text()).toContain("&#27;[31m")
    await chat.answer("deny")
    await chat.shows("The end.")
    chat.tmux(["resize-window", "-x", "12"])
    chat.tmux(["resize-window", "-x", "120"])
    chat.press("C-o")
    await chat.shows(/path: a.txt\n.*\\u001b\]2;owned\\u0007\\u001b\[31mred\\u009b2J\\u202e/)
    expect(chat.tmux(["display", "-p", "#{pane_title}"])).not.toContain("owned")
    expect(chat.text()).not.toContain("exit code")
  })
})

// Recall quality on LoCoMo (Maharana et al., 2024) beside plain BM25, and the CPU time of a recall among 100,000 memories.
// Usage: node bench/memory.mjs FOLDER [quality|speed], where FOLDER holds one JSON file for each conversation.
import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Chela, MemoryPlane } from "../dist/lib/src/index.js"
import { asCaller, mockHttp } from "../dist/lib/src/testing.js"

const [folder, only] = process.argv.slice(2)
if (!folder) throw new Error("Name the folder with LoCoMo's conversations. docs/memory.md says where to get them.")

const conversations = readdirSync(folder)
  .toSorted()
  .map((file) => {
    const { qa, ...sessions } = JSON.parse(readFileSync(join(folder, file), "utf8"))
    const turns = Object.entries(sessions)
      .filter(([name]) => /^session_\d+$/.test(name))
      .flatMap(([session, said]) =>
        said.map((turn) => ({
          session,
          key: turn.dia_id,
          content: `${turn.speaker}: ${turn.text} ${turn.blip_caption ?? ""}`,
        })),
      )
    const keys = new Set(turns.map(({ key }) => key))
    // Category 5 asks about what was never said.
    const questions = qa
      .filter(({ category }) => category !== 5)
      .map(({ question, evidence }) => ({ question, evidence: evidence.filter((key) => keys.has(key)) }))
      .filter(({ evidence }) => evidence.length > 0)
    return { file, turns, questions }
  })

/** Arbitrary vectors of a usual size: they time the search, and say nothing of its quality. */
const endpoint = mockHttp((request) => {
  const vector = () => Array.from({ length: 768 }, () => Math.round(Math.random() * 200) - 100)
  return { json: { data: JSON.parse(request.body).input.map(() => ({ embedding: vector() })) } }
})
const home = mkdtempSync(join(tmpdir(), "chela-bench-"))
const runtime = ManagedRuntime.make(Layer.provide(Chela.runtime({ home }), endpoint.layer))
const inPlane = (caller, use) => runtime.runPromise(asCaller(Effect.flatMap(MemoryPlane, use), caller))

const bm25 = (tokenizer) => (conversation) => {
  const database = new Sqlite(":memory:")
  database.exec(`CREATE VIRTUAL TABLE turns USING fts5 (key UNINDEXED, content, tokenize = '${tokenizer}')`)
  for (const { key, content } of conversation.turns)
    database.prepare("INSERT INTO turns VALUES (?, ?)").run(key, content)
  const best = database.prepare("SELECT key FROM turns WHERE turns MATCH ? ORDER BY rank LIMIT 5").pluck()
  return (question) =>
    best.all(
      question
        .match(/\w+/g)
        .map((word) => `"${word}"`)
        .join(" OR "),
    )
}

const chela = (name, stored) => async (conversation) => {
  const caller = { owner: name + conversation.file }
  await inPlane(caller, (plane) => plane.store(conversation.turns.map(stored)))
  return async (query) =>
    (await inPlane(caller, (plane) => plane.recall({ query, limit: 5 }))).memories.map(({ key }) => key)
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length

async function quality() {
  const systems = {
    BM25: bm25("unicode61"),
    "BM25, Porter stems": bm25("porter unicode61"),
    "Chela, each turn in its own session": chela("apart", (turn) => ({ ...turn, session: turn.key })),
    Chela: chela("together", (turn) => turn),
  }
  const rows = {}
  for (const [name, load] of Object.entries(systems)) {
    const shares = []
    for (const conversation of conversations) {
      const recall = await load(conversation)
      for (const { question, evidence } of conversation.questions) {
        const found = await recall(question)
        shares.push(mean(evidence.map((key) => Number(found.includes(key)))))
      }
    }
    rows[name] = { "recall at five, %": (100 * mean(shares)).toFixed(1), questions: shares.length }
  }
  console.table(rows)
}

async function speed() {
  const turns = conversations.flatMap((each) => each.turns)
  const questions = conversations.flatMap((each) => each.questions.map(({ question }) => question))
  const many = Array.from({ length: 100_000 }, (_, i) => ({ ...turns[i % turns.length], key: `m${i}` }))
  const hybrid = { config: { memory: { embeddings: { base_url: "http://localhost:9", model: "arbitrary" } } } }
  await inPlane({}, (plane) => plane.store(many))
  await inPlane(hybrid, (plane) => plane.embed())

  const time = async (caller, queries, more) => {
    const spent = []
    for (const query of queries) {
      const before = process.cpuUsage()
      await inPlane(caller, (plane) => plane.recall({ query, limit: 5, ...more }))
      const { user, system } = process.cpuUsage(before)
      spent.push((user + system) / 1000)
    }
    const at = (share) => spent.toSorted((a, b) => a - b)[Math.floor(share * spent.length)].toFixed(1)
    return { "first ms": spent[0].toFixed(1), "median ms": at(0.5), "95th percentile ms": at(0.95) }
  }
  const some = questions.filter((_, i) => i % 5 === 0)
  const paragraphs = some.map((_, i) =>
    turns
      .slice(i * 10, i * 10 + 4)
      .map(({ content }) => content)
      .join(" "),
  )
  console.table({
    question: await time({}, questions),
    "four turns as the query": await time({}, paragraphs),
    "question with a filter": await time({}, some, { since: 0 }),
    "question, hybrid": await time(hybrid, some),
  })
}

try {
  if (only !== "speed") await quality()
  if (only !== "quality") await speed()
} finally {
  await runtime.dispose()
  rmSync(home, { recursive: true })
}

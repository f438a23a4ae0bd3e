import { expect, it } from "vitest"
import { describeJob } from "../../services/Jobs.ts"
import { firstChars, lastChars, shortened } from "../../services/text.ts"

it("cuts text between characters", () => {
  expect([1, 2, 3].map((chars) => firstChars("a😀b", chars))).toEqual(["a", "a", "a😀"])
  expect([1, 2, 3].map((chars) => lastChars("a😀b", chars))).toEqual(["b", "b", "😀b"])
  expect([2, 4, Infinity].map((chars) => shortened("a😀b", chars))).toEqual(["a…", "a😀b", "a😀b"])
})

it("shows no half of a character in a job's long command", () => {
  const start = "x".repeat(199)
  const job = { id: "j", command: `${start}😀`, state: "queued", exitCode: undefined, elapsedMs: 0, log: "" } as const
  expect(describeJob(job)).toBe(`Job j "${start}…": queued.`)
})

import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import type { codexConfig } from "../../../services/config/coding.ts"
import { runtimeConfig } from "../../../services/config/runtime.ts"
import { longestTimeoutSecs } from "../../../services/config/shell.ts"
import { Exec } from "../../../services/Exec.ts"
import { type Finished, succeeded } from "../../../services/Process.ts"
import { type OwnFiles, Sandbox } from "../../../services/Sandbox.ts"
import { Secrets } from "../../../services/Secrets.ts"
import { described, Text } from "../../tool/input.ts"
import { processResult } from "../../tool/processResult.ts"
import * as Tool from "../../tool/Tool.ts"

export interface CodingProgram {
  readonly name: string
  readonly npmPackage: string
  readonly ownFiles: OwnFiles
}

export const taskFields = {
  prompt: described(Text, "The whole task: it sees nothing of this conversation"),
  working_directory: Schema.optional(Schema.String),
}

interface Task {
  readonly prompt: string
  readonly working_directory?: string | undefined
}

/** What every coding tool declares. Its gate is the config table of its own name. */
export const declared = <const Name extends string>(name: Name, program: CodingProgram) => ({
  name,
  gates: [{ key: `${name}.enabled` }],
  prerequisites: [{ programs: [program.name], install: `npm install -g ${program.npmPackage}` }],
  paths: ({ working_directory = "." }: Task) => [{ path: working_directory, access: "write" } as const],
  consent: ({ prompt }: Task) =>
    `${program.name} will edit files and run commands of its own choosing, unconfined if there is no sandbox, to do this: ${prompt}`,
  // The program's own deadline comes first, because it keeps the output so far.
  timeoutMs: (longestTimeoutSecs + 60) * 1000,
})

export const environment = (names: ReadonlyArray<string>) =>
  Effect.map(Secrets, ({ find }) =>
    Object.fromEntries(
      names.flatMap((name) => {
        const secret = find(name)
        return secret ? [[name, Redacted.value(secret)] as const] : []
      }),
    ),
  )

export const needs = [AgentConfig, Exec, Sandbox, Secrets] as const

/** The task goes in as input, where it is never read as an option and no other user can see it. */
export const handOver = Effect.fnUntraced(function* (
  program: CodingProgram,
  section: Pick<typeof codexConfig, "of" | "name" | "schema">,
  { prompt, working_directory }: Task,
  argumentsFor: (isConfined: boolean) => ReadonlyArray<string>,
) {
  const { get } = yield* AgentConfig
  const sandbox = yield* Sandbox
  const exec = yield* Exec
  if ((yield* get(runtimeConfig)).kind === "docker") {
    return yield* Tool.fail(`${program.name} would run outside the Docker runtime's container. Do the work yourself.`)
  }
  const config = yield* get(section)
  const isConfined = (yield* sandbox.status()).state === "confined"
  const run = exec.run({
    argv: [program.name, ...argumentsFor(isConfined), ...config.extra_args],
    cwd: working_directory,
    stdin: prompt,
    env: yield* environment(config.env_passthrough),
    timeoutMs: config.timeout_secs * 1000,
    maxOutputBytes: config.max_output_bytes,
  })
  return yield* sandbox.opening(program.ownFiles, run)
})

/** These programs narrate their work on stderr, which matters only when they give no answer. */
export const answerOf = (finished: Finished): Tool.Output => {
  if (!succeeded(finished)) return processResult(finished)
  if (finished.stdout.trim() === "") return { ...processResult(finished), success: false, error: "It gave no answer." }
  return processResult({ ...finished, stderr: finished.notices?.join("\n") ?? "" })
}

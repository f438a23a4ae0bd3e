import * as Effect from "effect/Effect"
import * as fc from "effect/FastCheck"
import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { basename, join, sep } from "node:path"
import { expect, it } from "vitest"
import { project } from "./project.ts"

const seed = 20_270_104

it("no spelling of a path leaves its roots", async () => {
  const { policy, as, workspace, outside, home } = project({ audience: "team" })
  mkdirSync(`${workspace}-twin`)
  const links = { out: outside, up: "..", self: ".", in: "src/lib", loop: "loop", gone: `${outside}/new`, home }
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(workspace, name))
  const names = [
    ...Object.keys(links),
    "..",
    "..",
    ".",
    "",
    "src",
    "lib",
    "notes",
    "a.txt",
    "README.md",
    "missing",
    "~",
  ]
  const spelling = fc.tuple(
    fc.constantFrom("", "", `${workspace}/`, `${outside}/`, "/"),
    fc.array(fc.constantFrom(...names, basename(workspace), `${basename(workspace)}-twin`, "%2e%2e", "a\0"), {
      maxLength: 6,
    }),
  )
  const seen = { allowed: 0, refused: 0 }
  await fc.assert(
    fc.asyncProperty(spelling, fc.constantFrom("read" as const, "write" as const), async ([start, parts], access) => {
      const path = start + parts.join("/")
      const real = await as(Effect.orElseSucceed(policy.enforcePath({ path, access }), () => undefined))
      seen[real === undefined ? "refused" : "allowed"]++
      if (real === undefined) return
      expect(`${real}${sep}`.startsWith(workspace + sep) || real.startsWith(join(home, "sessions/test"))).toBe(true)
      // The system has the last word on where the given path, and the one that was handed back, lead.
      if (existsSync(real)) expect(realpathSync.native(real)).toBe(real)
      const given = path.startsWith("/") ? path : `${workspace}/${path}`
      if (existsSync(given)) expect(realpathSync.native(given)).toBe(real)
    }),
    { seed, numRuns: 5000 },
  )
  rmSync(`${workspace}-twin`, { recursive: true })
  expect(Math.min(seen.allowed, seen.refused)).toBeGreaterThan(500)
})

const singleQuoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`

const { line } = fc.letrec<{ line: string }>((tie) => ({
  line: fc.oneof(
    { maxDepth: 4, depthSize: "small" },
    fc.constantFrom("ls", "echo a", "make ok", "true", "false", "mark", "m''ark", String.raw`\mark`, "cd src"),
    fc
      .tuple(
        tie("line"),
        fc.constantFrom("; ", " && ", " || ", " | ", " & ", "\n", " ", " # ", " \\\n", " \\; "),
        tie("line"),
      )
      .map((parts) => parts.join("")),
    fc
      .tuple(
        fc.constantFrom<(inner: string) => string>(
          (inner) => `echo $(${inner})`,
          (inner) => `echo "$(${inner})"`,
          (inner) => `echo "${inner}"`,
          (inner) => `echo '${inner}'`,
          (inner) => `echo $'${inner}'`,
          (inner) => `echo \`${inner}\``,
          (inner) => `echo \${a:-$(${inner})}`,
          (inner) => `echo "\${a:-'$(${inner})'}"`,
          (inner) => `make ok ${singleQuoted(inner)}`,
          (inner) => `cat <(${inner})`,
          (inner) => `cat <<E\n$(${inner})\nE\n`,
          (inner) => `cat <<'E'\n${inner}\nE\n`,
          (inner) => `(${inner})`,
          (inner) => `{ ${inner}; }`,
          (inner) => `! ${inner}`,
          (inner) => `a=$(${inner})`,
          (inner) => `bash -c ${singleQuoted(inner)}`,
          (inner) => `timeout 5 ${inner}`,
          (inner) => `env ${inner}`,
          (inner) => `if true; then ${inner}; fi`,
          (inner) => `for a in 1; do ${inner}; done`,
          (inner) => `case a in a) ${inner};; esac`,
        ),
        tie("line"),
      )
      .map(([wrap, inner]) => wrap(inner)),
  ),
}))

it("no unapproved command rides with an approved one, by what bash really runs", async () => {
  const { verdict, workspace, outside } = project({ grants: [{ kind: "command", subject: "make ok *" }] })
  const marker = join(outside, "marked")
  writeFileSync(join(outside, "mark"), `#!/bin/sh\n: > ${marker}\n`, { mode: 0o755 })
  writeFileSync(join(outside, "make"), "#!/bin/sh\n", { mode: 0o755 })
  const env = { PATH: `${outside}:${process.env["PATH"]}`, HOME: workspace }
  let ranWithTheWord = 0
  await fc.assert(
    fc.asyncProperty(line, async (command) => {
      if (!command.includes("ark") || (await verdict(command)) !== "allow") return
      ranWithTheWord++
      spawnSync("bash", ["-c", "--", command], { cwd: workspace, env, input: "" })
      expect(existsSync(marker)).toBe(false)
    }),
    { seed, numRuns: 6000, endOnFailure: true },
  )
  expect(ranWithTheWord).toBeGreaterThan(300)
})

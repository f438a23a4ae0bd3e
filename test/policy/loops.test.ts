import { symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { project } from "./project.ts"

describe("loops and conditions", () => {
  it.each([
    'for f in src/*.ts; do wc -l "$f"; done',
    "for f in src/*.ts README.md; do echo $f; head -3 ${f}; done",
    'for d in src test; do for f in $d/*.ts; do [ -f "$f" ] && cat "$f"; done; done',
    'for f in README.md data.csv; do wc -l < "$f"; done',
    "[[ -f package.json ]] && cat package.json",
    "[[ ! -d dist && -s README.md || -z $CI ]]",
    'for f in *.md; do if [[ $f == R* ]]; then cat "$f"; fi; done',
  ])("run with no prompt: %s", async (line) => expect(await project().verdict(line)).toBe("allow"))

  it.each([
    'for f in README.md OUTSIDE/notes/a.txt; do cat "$f"; done',
    'for f in README.md; do f=OUTSIDE/notes/a.txt; cat "$f"; done',
    'for f in README.md; do for f in OUTSIDE/notes/a.txt; do :; done; cat "$f"; done',
    'for f in "README.md OUTSIDE/notes/a.txt"; do cat $f; done',
    "for f in 'lin*'; do cat $f; done",
    'for f in *; do cat "$f"; done',
    'for f in *.txt; do sort "$f"; done',
    "for f in README.md; do cat $f{a,b}OUTSIDE/notes/a.txt; done",
    "for f in README.md; do cat $f\\\naOUTSIDE/notes/a.txt; done",
    "for f in src; do bash -c 'cat $f'OUTSIDE/notes/a.txt; done",
    'for f in README.md; do :; done; cat "$f"',
    'for f in $(cat data.csv); do cat "$f"; done',
    'for f in -i; do sed "$f" 1d data.csv; done',
    'for f in a b; do echo hi > "$f"; done',
    "for p in ls touch; do $p a; done",
    'for a in {1,2,3,4}{1,2,3,4}{1,2,3,4}; do for b in $a 1 2 3 4; do cat "$b"; done; done',
    "cat $HOME{a,b}OUTSIDE/notes/a.txt",
    "cat $HOME\\\nxOUTSIDE/notes/a.txt",
    "[[ -f OUTSIDE/notes/a.txt ]]",
    "[[ -f $a ]]",
    "[[ -v a ]]",
    "[[ $(touch a) == b ]]",
    "sh -c '[[ a > b ]]'",
    "sh -c '[[ -n a || touch == b ]]'",
    "sh -c '[[\ntouch == b ]]'",
  ])("ask: %s", async (line) => {
    const { verdict, outside, workspace } = project()
    symlinkSync(join(outside, "notes/a.txt"), join(workspace, "link"))
    writeFileSync(join(workspace, "-oout.txt"), "")
    expect(await verdict(line.replace("OUTSIDE", outside))).toBe("ask")
  })

  it("let a grant cover each round, unless the variable may change", async () => {
    const grants = ["touch *", "read *"].map((subject) => ({ kind: "command", subject }) as const)
    const { verdict } = project({ grants })
    expect(await verdict('for f in a.txt b.txt; do touch "$f"; done')).toBe("allow")
    expect(await verdict('for f in a.txt b.txt; do read f; touch "$f"; done')).toBe("ask")
  })

  it("follow only so many matches of wildcards in a line", async () => {
    const { verdict, workspace } = project()
    for (let i = 0; i < 120; i++) writeFileSync(join(workspace, `logs/${i}.txt`), "")
    expect(await verdict('for f in logs/1*.txt; do cat "$f" logs/*.txt; done')).toBe("allow")
    expect(await verdict('for f in logs/*.txt; do cat "$f" logs/*.txt; done')).toBe("ask")
  })

  it("deny what one round would", async () => {
    const { verdict, home } = project()
    expect(await verdict(`for f in README.md ${home}/config.toml; do cat "$f"; done`)).toBe("deny")
  })
})

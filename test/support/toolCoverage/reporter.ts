import type { Reporter, TestModule, Vitest } from "vitest/node"

/** Fails a whole run of the unit tests in which no passing test showed some need or outcome of a built-in tool. */
export default class ToolCoverage implements Reporter {
  private vitest: Vitest | undefined

  onInit(vitest: Vitest) {
    this.vitest = vitest
  }

  async onTestRunEnd(modules: ReadonlyArray<TestModule>) {
    if (!this.vitest || this.vitest.config.testNamePattern) return
    const ran = modules.filter(({ project }) => project.name === "unit")
    const all = (await this.vitest.globTestSpecifications()).filter(({ project }) => project.name === "unit")
    if (ran.length === 0 || ran.length < all.length) return

    // Loaded only now, since Effect would add a second to every partial run.
    const { builtins } = await import("../../../src/tools/manifest.gen.ts")
    const { usesOwed } = await import("./uses.ts")
    const passed = ran.flatMap(({ children }) => [...children.allTests("passed")])
    const shown = new Set(passed.flatMap((test) => test.meta().toolUses ?? []))
    const owed = Object.values(builtins).flatMap(({ spec }) => usesOwed(spec))
    const missing = owed.filter((use) => !shown.has(use))
    this.vitest.logger.log(`Tool coverage: ${owed.length - missing.length} of ${owed.length} needs and outcomes`)
    if (missing.length === 0) return
    this.vitest.logger.error(`No passing test shows these, in process:\n${missing.map((use) => `  ${use}`).join("\n")}`)
    process.exitCode = 1
  }
}

import { Installed } from "../../services/Installed.ts"
import { mock } from "./mock.ts"

/** Every program and package is there, but for those named. */
export const mockInstalled = (missing: ReadonlyArray<string> = []) =>
  mock(Installed, {
    has: (wanted) => ("package" in wanted ? [wanted.package] : wanted.programs).some((name) => !missing.includes(name)),
  })

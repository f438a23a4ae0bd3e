import { describe } from "vitest"
import { shellCases } from "./shellCases.ts"

describe("a command with no sandbox", () => shellCases("none"))

import type { Generation } from "../../services/config/Section.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { make } from "../config/fixed.ts"
import { mock } from "./mock.ts"

/** Updates are validated as a file's are. */
export const mockConfigGeneration = (values: Generation["values"] = {}) => mock(ConfigGeneration, make(values))

import { Hcl } from "../../services/Hcl.ts"
import { service } from "../terraform/Hcl.ts"
import { mock } from "./mock.ts"

/** The real parser, which touches nothing of the caller's. */
export const mockHcl = () => mock(Hcl, service)

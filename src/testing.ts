export { mockAgentConfig } from "../layers/testing/AgentConfig.ts"
export { type AgentsSeed, mockAgents } from "../layers/testing/Agents.ts"
export { mockApprovals } from "../layers/testing/Approvals.ts"
export { mockAudit, type SeededCall } from "../layers/testing/Audit.ts"
export { mockConfigGeneration } from "../layers/testing/ConfigGeneration.ts"
export { mockFiles } from "../layers/testing/Files.ts"
export {
  type MockHosts,
  mockHttp,
  mockPages,
  type MockReply,
  type MockRequest,
  type MockSites,
} from "../layers/testing/Http.ts"
export { mockGrants } from "../layers/testing/Grants.ts"
export { mockGit } from "../layers/testing/Git.ts"
export { mockInstalled } from "../layers/testing/Installed.ts"
export { mockJobs } from "../layers/testing/Jobs.ts"
export { mockJournal } from "../layers/testing/Journal.ts"
export { type HomeDataSeed, mockHomeData } from "../layers/testing/HomeData.ts"
export { mockKnowledge } from "../layers/testing/Knowledge.ts"
export { mockMcp } from "../layers/testing/Mcp.ts"
export { type MemorySeed, mockMemory, mockMemoryPlane } from "../layers/testing/Memory.ts"
export { type Mock, mock } from "../layers/testing/mock.ts"
export { scriptedModel, type ScriptedReply, type ScriptStep } from "../layers/testing/Models.ts"
export { defaultPolicy, mockPolicy } from "../layers/testing/Policy.ts"
export { mockPlan } from "../layers/testing/Plan.ts"
export { mockExec, mockShell, type RunScript, type ScriptedRun } from "../layers/testing/programs.ts"
export { mockSandbox } from "../layers/testing/Sandbox.ts"
export { mockSecrets } from "../layers/testing/Secrets.ts"
export { mockSessionModel } from "../layers/testing/SessionModel.ts"
export { mockSessions, type SessionsSeed } from "../layers/testing/Sessions.ts"
export { mockSkills } from "../layers/testing/Skills.ts"
export { mockSpills } from "../layers/testing/Spills.ts"
export { type FileSeed, mockWorkspace } from "../layers/testing/Workspace.ts"
export { mockTerminals } from "../layers/testing/Terminals.ts"
export { asCaller, runTool, type TestCaller } from "./testing/runTool.ts"
export { mockSopEngine, mockSopStore, mockSopWorkshop, type SopSeed } from "./testing/SopEngine.ts"

import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { resolve } from "node:path"
import * as LocalActors from "../layers/actors/local.ts"
import * as LocalEvents from "../layers/actors/SessionEvents.ts"
import * as NobodyToAsk from "../layers/Approvals.ts"
import * as Sealer from "../layers/audit/sealer.ts"
import * as HomeSigner from "../layers/audit/Signer.ts"
import * as OwedRestore from "../layers/backup/atStart.ts"
import { agentsFiles } from "../layers/briefing/agentsFiles.ts"
import * as BriefingSources from "../layers/briefing/Briefing.ts"
import * as CanvasViewers from "../layers/canvas/Viewers.ts"
import { whenConfigured } from "../layers/cluster/whenConfigured.ts"
import * as CallerConfig from "../layers/config/AgentConfig.ts"
import * as FixedConfig from "../layers/config/fixed.ts"
import * as NoEditor from "../layers/Editor.ts"
import { Home } from "../layers/Home.ts"
import * as ThisMachine from "../layers/Installed.ts"
import * as Sources from "../layers/outside/sources.ts"
import { recoverJobs } from "../layers/jobs/atStart.ts"
import { Plugins } from "../layers/plugins/Plugins.ts"
import * as Rules from "../layers/policy/Policy.ts"
import * as RoutedPrompts from "../layers/routing/routedPrompts.ts"
import * as MaskedPrompts from "../layers/secrets/maskedPrompts.ts"
import * as Masking from "../layers/secrets/Redactor.ts"
import * as HomeSecrets from "../layers/secrets/Secrets.ts"
import { offerSkills } from "../layers/skills/atStart.ts"
import { Database } from "../layers/stores/Database.ts"
import * as SqlJournal from "../layers/stores/Journal.ts"
import * as LockFiles from "../layers/stores/Presence.ts"
import * as Sqlite from "../layers/stores/sqlite.ts"
import { Undo } from "../layers/undo/Undo.ts"
import { add, addLazily, build, extend } from "../layers/wiring.ts"
import { Actors } from "../services/Actors.ts"
import { Agent } from "../services/Agent.ts"
import { AgentConfig } from "../services/AgentConfig.ts"
import { Agents } from "../services/Agents.ts"
import { Approvals } from "../services/Approvals.ts"
import { Audit } from "../services/Audit.ts"
import { Briefing } from "../services/Briefing.ts"
import { ChannelSource } from "../services/ChannelSource.ts"
import { ChatArchive } from "../services/ChatArchive.ts"
import { Canvas } from "../services/Canvas.ts"
import type { Generation } from "../services/config/Section.ts"
import { type ConfigError, ConfigGeneration } from "../services/ConfigGeneration.ts"
import { Delivery } from "../services/Delivery.ts"
import { Editor } from "../services/Editor.ts"
import { Exec } from "../services/Exec.ts"
import { Files } from "../services/Files.ts"
import { Grants } from "../services/Grants.ts"
import { Git } from "../services/Git.ts"
import { GitHistory } from "../services/GitHistory.ts"
import { Hcl } from "../services/Hcl.ts"
import { Desktop } from "../services/Desktop.ts"
import { Browser } from "../services/Browser.ts"
import { Probe } from "../services/Probe.ts"
import { HomeData } from "../services/HomeData.ts"
import { Http } from "../services/Http.ts"
import { Installed } from "../services/Installed.ts"
import { Jobs } from "../services/Jobs.ts"
import { Journal } from "../services/Journal.ts"
import { Knowledge } from "../services/Knowledge.ts"
import { Mail } from "../services/Mail.ts"
import { Mcp } from "../services/Mcp.ts"
import { Memory } from "../services/Memory.ts"
import { MemoryPlane } from "../services/MemoryPlane.ts"
import { Models } from "../services/Models.ts"
import { Pages } from "../services/Pages.ts"
import { Peers } from "../services/Peers.ts"
import { Plan } from "../services/Plan.ts"
import { Policy } from "../services/Policy.ts"
import { Redactor } from "../services/Redactor.ts"
import { Reservations } from "../services/Reservations.ts"
import { Sandbox } from "../services/Sandbox.ts"
import { Scheduler } from "../services/Scheduler.ts"
import { Secrets } from "../services/Secrets.ts"
import { SessionEvents } from "../services/SessionEvents.ts"
import { SessionFiles } from "../services/SessionFiles.ts"
import { SessionModel } from "../services/SessionModel.ts"
import { Sessions } from "../services/Sessions.ts"
import { Shell } from "../services/Shell.ts"
import { SopEngine } from "../services/SopEngine.ts"
import { SopStore } from "../services/SopStore.ts"
import { SopWorkshop } from "../services/SopWorkshop.ts"
import { Skills } from "../services/Skills.ts"
import { Spills } from "../services/Spills.ts"
import type { StoreError } from "../services/StoreError.ts"
import { Terminals } from "../services/Terminals.ts"
import { type DuplicateTool, ToolCalls } from "../services/ToolCalls.ts"
import { ToolSources } from "../services/ToolSources.ts"
import { Webhooks } from "../services/Webhooks.ts"
import { Workspace } from "../services/Workspace.ts"
import * as FrontDoor from "./actors/Agent.ts"
import { registerSession } from "./actors/session.ts"
import * as SessionDesk from "./actors/Sessions.ts"
import { recollection } from "./agent/recollection.ts"
import * as Pipeline from "./tool/pipeline.ts"
import { register } from "./tool/register.ts"
import type { Needing, NeedsOf } from "./tool/Tool.ts"

export interface Settings extends FrontDoor.Defaults {
  /** The folder for sessions, memories and keys. Without one they last as long as the layer. */
  readonly home?: string | undefined
  /** What `config.toml` would hold. */
  readonly config?: Generation["values"] | undefined
  /** Set by `chela daemon`, which is a node if its home is part of a cluster. */
  readonly isDaemon?: boolean | undefined
}

export interface Options<T extends Needing<unknown>> extends Settings {
  /** The agent has these tools and no others. */
  readonly tools?: ReadonlyArray<T> | undefined
}

const storage = ({ home, config = {}, isDaemon = false }: Settings) =>
  Effect.succeed(Context.make(Home, { directory: home === undefined ? undefined : resolve(home) })).pipe(
    build(OwedRestore.layer),
    add(ConfigGeneration, FixedConfig.layer(config)),
    extend(whenConfigured(isDaemon)),
    add(Database, Sqlite.layer),
    add(LockFiles.Presence, LockFiles.layer),
    add(HomeSigner.Signer, HomeSigner.layer),
    build(Sealer.layer),
    add(Journal, SqlJournal.layer),
    addLazily(Audit, () => import("../layers/audit/Audit.ts")),
    addLazily(Sandbox, () => import("../layers/sandboxes/Sandbox.ts")),
    addLazily(Spills, () => import("../layers/stores/Spills.ts")),
    addLazily(HomeData, () => import("../layers/backup/HomeData.ts")),
    add(CanvasViewers.Viewers, CanvasViewers.layer),
    addLazily(Canvas, () => import("../layers/canvas/Canvas.ts")),
    addLazily(Reservations, () => import("../layers/stores/Reservations.ts")),
    addLazily(SopStore, () => import("../layers/sop/SopStore.ts")),
  )

/** A prompt is masked, then routed, then run. */
const frontDoor = (settings: Settings) =>
  MaskedPrompts.layer.pipe(
    Layer.provide(RoutedPrompts.layer(settings)),
    Layer.provide(FrontDoor.layer(settings, resolve)),
  )

const kernel = (settings: Settings) =>
  storage(settings).pipe(
    add(Redactor, Masking.layer),
    add(Secrets, HomeSecrets.layer),
    add(Installed, ThisMachine.layer),
    add(Approvals, NobodyToAsk.layer),
    addLazily(Grants, () => import("../layers/stores/Grants.ts")),
    add(Policy, Rules.layer),
    add(AgentConfig, CallerConfig.layer),
    add(Briefing, BriefingSources.layer),
    addLazily(Models, () => import("../layers/models/Models.ts")),
    add(SessionEvents, LocalEvents.layer),
    add(Actors, LocalActors.layer),
    add(ToolSources, Sources.layer),
    add(ToolCalls, Layer.provide(Sources.synced, Pipeline.layer)),
    add(Sessions, SessionDesk.layer),
    add(Agent, frontDoor(settings)),
    addLazily(Delivery, () => import("../layers/delivery/Delivery.ts")),
    addLazily(Webhooks, () => import("../layers/webhooks/Webhooks.ts")),
    addLazily(Scheduler, () => import("../layers/schedules/Scheduler.ts")),
  )

/** What the built-in tools work with. A `pipe` takes at most 20 steps. */
const engines = (settings: Settings) =>
  kernel(settings).pipe(
    addLazily(Undo, () => import("../layers/undo/store.ts")),
    addLazily(Workspace, () => import("../layers/files/Workspace.ts")),
    addLazily(Files, () => import("../layers/files/Files.ts")),
    addLazily(Jobs, () => import("../layers/jobs/Jobs.ts")),
    addLazily(Agents, () => import("../layers/agents/Agents.ts")),
    addLazily(Plan, () => import("../layers/actors/Plan.ts")),
    addLazily(SessionModel, () => import("./agent/SessionModel.ts")),
    addLazily(Exec, () => import("../layers/programs/Exec.ts")),
    addLazily(Shell, () => import("../layers/programs/Shell.ts")),
    addLazily(Terminals, () => import("../layers/programs/Terminals.ts")),
    addLazily(Git, () => import("../layers/git/Git.ts")),
    addLazily(Http, () => import("../layers/web/Http.ts")),
    addLazily(Pages, () => import("../layers/web/Pages.ts")),
    addLazily(MemoryPlane, () => import("../layers/memory/MemoryPlane.ts")),
    addLazily(Memory, () => import("../layers/memory/Memory.ts")),
    addLazily(Knowledge, () => import("../layers/knowledge/Knowledge.ts")),
    addLazily(SopEngine, () => import("./actors/sop/SopEngine.ts")),
    addLazily(SopWorkshop, () => import("./actors/sop/SopWorkshop.ts")),
  )

/** The services of the tools that are off by default, or seldom used. */
const extras = (settings: Settings) =>
  engines(settings).pipe(
    addLazily(Browser, () => import("../layers/browser/Browser.ts")),
    addLazily(Desktop, () => import("../layers/desktop/Desktop.ts")),
    addLazily(Hcl, () => import("../layers/terraform/Hcl.ts")),
    addLazily(Probe, () => import("../layers/hardware/Probe.ts")),
    addLazily(GitHistory, () => import("../layers/git/GitHistory.ts")),
  )

/** Every service that tools can need. */
const services = (settings: Settings) =>
  extras(settings).pipe(
    addLazily(Mcp, () => import("../layers/mcp/Mcp.ts")),
    addLazily(Skills, () => import("../layers/skills/Skills.ts")),
    addLazily(Plugins, () => import("./plugins.ts")),
    addLazily(Peers, () => import("../layers/a2a/Peers.ts")),
    add(Editor, NoEditor.layer),
    addLazily(SessionFiles, () => import("../layers/files/SessionFiles.ts")),
    addLazily(ChannelSource, () => import("../layers/channels/ChannelSource.ts")),
    addLazily(ChatArchive, () => import("../layers/channels/archive.ts")),
    addLazily(Mail, () => import("../layers/channels/Mail.ts")),
  )

export type Services =
  Effect.Effect.Success<ReturnType<typeof services>> extends Context.Context<infer All> ? All : never

/** Tools and behaviours are registered last, since they need the very services that call them. */
const start = <R>(tools: ReadonlyArray<Needing<R>>) =>
  Effect.gen(function* () {
    yield* register(tools)
    const sources = yield* ToolSources
    const mcp = yield* Mcp
    // A model that cannot search for tools must be shown those of the servers from the start.
    const canSearch =
      tools.some(({ spec }) => spec.role === "discovery") && tools.some(({ spec }) => spec.loaded === "deferred")
    sources.add(
      Sources.onceConfigured("mcp.servers", (generation, want) =>
        mcp.sync(generation, want === "known" && !canSearch ? "fresh" : want),
      ),
    )
    sources.add(Sources.onceConfigured("plugins.enabled", (yield* Plugins).sync))
    yield* (yield* Briefing).add(yield* agentsFiles)
    if (tools.some(({ spec }) => spec.needs.includes("Memory"))) yield* (yield* Briefing).add(yield* recollection)
    if (tools.some(({ spec }) => spec.needs.includes("Skills"))) yield* offerSkills()
    yield* registerSession
    yield* recoverJobs
  })

export type StartError = StoreError | ConfigError | DuplicateTool

/** What the tools need beyond the runtime's own services. */
export type Unmet<T> = Exclude<Exclude<NeedsOf<T>, Scope.Scope>, Services>

/** The whole runtime, with all its services. Each call builds its own, also within one application. */
export function runtime<T extends Needing<unknown> = never>(
  options: Options<T>,
): Layer.Layer<Services, StartError, Unmet<T>>
export function runtime(options: Options<Needing<unknown>>): Layer.Layer<Services, StartError, unknown> {
  return Layer.scopedContext(Effect.tap(services(options), (all) => Effect.provide(start(options.tools ?? []), all)))
}

/** An agent with the given tools. Provide any service to this layer to replace Chela's own. */
export const layer = <T extends Needing<unknown> = never>(
  options: Options<T>,
): Layer.Layer<Agent, StartError, Unmet<T>> => Layer.provide(Layer.service(Agent), runtime(options))

import * as A2a from "./parts/a2a.ts"
import * as Approvals from "./parts/approvals.ts"
import * as Canvas from "./parts/canvas.ts"
import * as Chat from "./parts/chat.ts"
import * as Console from "./parts/console.ts"
import * as Schedules from "./parts/schedules.ts"
import * as Sessions from "./parts/sessions.ts"
import * as SopRuns from "./parts/sopRuns.ts"
import * as Status from "./parts/status.ts"
import * as Turns from "./parts/turns.ts"
import * as Webhooks from "./parts/webhooks.ts"

/**
 * All that the gateway serves. A part is a module that exports:
 * - `routes`: the layer of its handlers, from `HttpApiBuilder.group`, or from `HttpApiBuilder.Router.use` for plain routes;
 * - `group`, if it has typed endpoints for the OpenAPI document;
 * - `open`, if some paths need no token because they hold nothing private or check a credential of their own.
 */
export const parts = [
  Status,
  Turns,
  Sessions,
  Approvals,
  Schedules,
  Webhooks,
  A2a,
  Chat,
  Canvas,
  SopRuns,
  Console,
] as const

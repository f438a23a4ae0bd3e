import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { randomBytes } from "node:crypto"
import { currentCaller } from "../../services/Caller.ts"
import { Delivery } from "../../services/Delivery.ts"
import { newId } from "../../services/Id.ts"
import { Secrets } from "../../services/Secrets.ts"
import { choiceOf } from "../../services/Turn.ts"
import { type Route, Webhooks } from "../../services/Webhooks.ts"
import { whyIdle } from "../daemon/idle.ts"
import { Home } from "../Home.ts"
import { delegated, maySee, refuse } from "../schedules/rights.ts"
import { storeOf } from "../schedules/tables.ts"
import { Database } from "../stores/Database.ts"
import { allRoutes, routeNamed, secretNameOf } from "./routes.ts"

const legalName = /^(?=.{1,50}$)[a-z\d]+(-[a-z\d]+)*$/
const shortestSecret = 16

export const make = Effect.gen(function* () {
  const store = storeOf(yield* Database)
  const secrets = yield* Secrets
  const delivery = yield* Delivery
  const { directory } = yield* Home

  const listing = (route: Route) => {
    const lost = secrets.find(secretNameOf(route.name))
      ? []
      : ["Its secret is missing, so it takes nothing. Set the route again."]
    return { ...route, warnings: [...lost, ...whyIdle(directory)] }
  }

  return Webhooks.of({
    set: Effect.fnUntraced(function* ({ prompt, secret, audience = "public", deliver, ...settings }) {
      const { name, verification } = settings
      const caller = yield* currentCaller
      if (!legalName.test(name))
        return yield* refuse("A route's name is up to 50 lower-case letters, digits and single hyphens.")
      if (secret && Redacted.value(secret).length < shortestSecret) {
        return yield* refuse(`A secret has at least ${shortestSecret} characters. Leave it out to have one made.`)
      }
      const before = yield* routeNamed(store.read, name)
      if (before && !maySee(caller, before.principal)) return yield* refuse(`The name ${name} is taken.`)
      const hasSecret = before !== undefined && secrets.find(secretNameOf(name)) !== undefined
      if (!secret && !hasSecret && verification === "stripe")
        return yield* refuse("Give the signing secret that Stripe shows for the endpoint.")
      const { principal, alert } = yield* delegated(caller, newId("hook"), audience)
      const destination = deliver ? yield* delivery.resolve(deliver, principal) : alert && { session: alert.session }
      const route: Route = {
        ...settings,
        task: { prompt, choice: choiceOf(caller.notes) },
        principal,
        alert,
        destination,
      }
      if (secret || !hasSecret)
        yield* secrets.set(secretNameOf(name), secret ?? Redacted.make(randomBytes(32).toString("hex")))
      const upsert = "INSERT INTO webhooks VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET body = excluded.body"
      yield* store.write((query) => query(upsert, [name, JSON.stringify(route)]))
      return listing(route)
    }),
    list: () =>
      Effect.zipWith(currentCaller, allRoutes(store.read), (caller, routes) =>
        routes.filter(({ principal }) => maySee(caller, principal)).map(listing),
      ),
    remove: Effect.fnUntraced(function* (name) {
      const route = yield* routeNamed(store.read, name)
      if (!route || !maySee(yield* currentCaller, route.principal))
        return yield* refuse(`You have no webhook ${JSON.stringify(name)}.`)
      yield* store.write((query) =>
        Effect.andThen(
          query("DELETE FROM webhooks WHERE name = ?", [name]),
          query("DELETE FROM webhook_deliveries WHERE route = ?", [name]),
        ),
      )
      yield* secrets.remove(secretNameOf(name))
    }),
  })
})

export const layer: Layer.Layer<Webhooks, never, Database | Secrets | Delivery | Home> = Layer.effect(Webhooks, make)

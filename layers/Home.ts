import * as Context from "effect/Context"

/** The absolute folder that state is kept in. Without one, state lasts as long as the process. */
export class Home extends Context.Tag("chela/Home")<Home, { readonly directory: string | undefined }>() {}

import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { messageOf } from "../../layers/outside/spec.ts"
import { UsageError } from "./failures.ts"
import { parseLooseJson } from "./looseJson.ts"
import { namedText } from "./namedText.ts"

const maxMiB = 1

export const schemaIn = (file: string) =>
  namedText(file, maxMiB).pipe(
    Effect.tryMap({
      try: parseLooseJson,
      catch: (cause) => new UsageError({ message: `${file}: ${messageOf(cause)}` }),
    }),
    Effect.filterOrFail(
      Predicate.isRecord,
      () => new UsageError({ message: `The schema ${file} must hold one JSON object.` }),
    ),
  )

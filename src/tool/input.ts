import * as Schema from "effect/Schema"

/** Describes a parameter to the model and in the docs. */
export const described = <S extends Schema.Annotable.All>(schema: S, description: string): Schema.Annotable.Self<S> =>
  Schema.annotations(schema, { description })

/** An integer within bounds, without the wordy descriptions that Schema's own filters give the model. */
export const Whole = (minimum: number, maximum?: number) =>
  Schema.Number.pipe(
    Schema.int({
      description: undefined,
      message: ({ actual }) => `Expected a whole number, actual ${JSON.stringify(actual)}`,
    }),
    Schema.filter(
      (value) =>
        (value >= minimum && value <= (maximum ?? Infinity)) ||
        `Expected a whole number ${maximum === undefined ? `of at least ${minimum}` : `from ${minimum} to ${maximum}`}, actual ${value}`,
      { jsonSchema: { minimum, ...(maximum !== undefined && { maximum }) } },
    ),
  )

/** A string with something in it. */
export const Text = Schema.String.pipe(
  Schema.filter((value) => value.trim() !== "" || "Expected some text", { jsonSchema: { minLength: 1 } }),
)

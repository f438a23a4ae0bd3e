import * as Schema from "effect/Schema"
import { optionalSetting, section, setting } from "./Section.ts"

const Folder = Schema.String.pipe(
  Schema.pattern(/^~?\//, { message: () => "Expected a path that starts with / or ~/" }),
)

export const sandboxConfig = section("sandbox", () =>
  Schema.Struct({
    backend: setting(
      Schema.Literal("auto", "bubblewrap", "seatbelt", "docker", "none"),
      "auto",
      "`auto` is bubblewrap or Seatbelt where one works. With a named one that does not work, no program runs.",
    ),
    programs: setting(
      Schema.Struct({
        bubblewrap: optionalSetting(Schema.String, "The path of `bwrap`."),
        seatbelt: optionalSetting(Schema.String, "The path of `sandbox-exec`."),
        docker: optionalSetting(Schema.String, "The path of `docker`."),
      }),
      {},
      "For a backend's program that is not the system's own.",
    ),
    writable: setting(Schema.Array(Folder), [], "More folders that programs may write, such as a build cache."),
    network: setting(Schema.Boolean, true, "Whether confined programs share this machine's network."),
    allow_unconfined: setting(Schema.Boolean, true, "Whether a command may ask to run outside the sandbox."),
    docker_image: setting(Schema.String, "buildpack-deps:bookworm", "The image of the `docker` backend."),
  }),
)

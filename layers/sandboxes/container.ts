import { join, relative } from "node:path"
import type { Caller } from "../../services/Caller.ts"
import { runtimeConfig } from "../../services/config/runtime.ts"
import { sandboxConfig } from "../../services/config/sandbox.ts"
import type { Launch } from "../../services/Sandbox.ts"
import { isWithin, realPath } from "../paths.ts"
import type { Container } from "./docker.ts"
import type { Plan } from "./plan.ts"

export const usesAdapter = ({ generation }: Caller, isShell = false) =>
  isShell && runtimeConfig.of(generation).kind === "docker"

/** The runtime adapter's container holds the workspace alone. The sandbox's holds the plan's paths, where they are. */
export const containerFor = (caller: Caller, launch: Launch, plan: Plan): Container => {
  if (!usesAdapter(caller, launch.isShell)) {
    const { docker_image, network } = sandboxConfig.of(caller.generation)
    const place = (path: string) => (plan.mounts.some((each) => isWithin(each.path, path)) ? path : undefined)
    return { image: docker_image, options: [`--network=${network ? "host" : "none"}`], place }
  }
  const config = runtimeConfig.of(caller.generation).docker
  const workspace = config.mount_workspace && caller.workspace ? realPath(caller.workspace) : undefined
  return {
    image: config.image,
    options: [
      `--network=${config.network}`,
      `--memory=${config.memory_limit_mb}m`,
      `--cpus=${config.cpu_limit}`,
      ...(config.read_only_rootfs ? ["--read-only", "--tmpfs", "/tmp"] : []),
    ],
    place: (path) =>
      workspace && isWithin(workspace, path) ? join("/workspace", relative(workspace, path)) : undefined,
  }
}

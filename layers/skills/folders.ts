import { join } from "node:path"

/** Personal can read the first with any tool. The second lies in the closed part of the home. */
export const skillFolders = (home: string) => ({ own: join(home, "skills"), team: join(home, "team-skills") })

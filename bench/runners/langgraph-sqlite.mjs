// Checkpoints to a SQLite file, with the default durability.
import { join } from "node:path"
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite"
import { langgraph } from "../lib/langgraph.mjs"
import { bench } from "../lib/runner.mjs"

await bench((context) => langgraph(context, SqliteSaver.fromConnString(join(context.dataDir, "checkpoints.db"))))

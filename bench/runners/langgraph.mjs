// State in memory, no checkpointer.
import { langgraph } from "../lib/langgraph.mjs"
import { bench } from "../lib/runner.mjs"

await bench((context) => langgraph(context))

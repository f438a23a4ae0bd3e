// The `chela` runner as `prepare.mjs` bundles it, which is how an application that cares about start-up ships.
import "../../dist/bench/chela.js"

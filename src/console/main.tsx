import { render } from "preact"
import { useState } from "preact/hooks"
import { isSignedIn, messageOf, redeem, signIn } from "./api.ts"
import { App } from "./App.tsx"
import { useAction } from "./hooks.ts"
import { Problem } from "./parts.tsx"

const SignIn = ({ problem }: { problem: string | undefined }) => {
  const [token, setToken] = useState("")
  const { run, error } = useAction()
  const submit = (event: Event) => {
    event.preventDefault()
    run(() => signIn(token.trim()).then(() => show()))
  }
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <h1 class="brand">
          <img src="/console/icon.svg" alt="" /> Chela
        </h1>
        <p>
          Run <code>chela console</code> for a link that signs you in, or paste what <code>chela daemon token</code>{" "}
          prints.
        </p>
        <input
          type="password"
          aria-label="Token"
          placeholder="Token"
          autocomplete="off"
          autofocus
          required
          onInput={(event) => setToken(event.currentTarget.value)}
        />
        <Problem text={error ?? problem} />
        <button class="primary">Sign in</button>
      </form>
    </main>
  )
}

const show = (problem?: string) => render(isSignedIn() ? <App /> : <SignIn problem={problem} />, document.body)

const takeTicket = () => {
  const ticket = /^#ticket=(\w+)$/.exec(location.hash)?.[1]
  if (!ticket) return false
  history.replaceState(null, "", location.pathname)
  redeem(ticket).then(
    () => show(),
    (error: unknown) => show(messageOf(error)),
  )
  return true
}

addEventListener("hashchange", takeTicket)
if (!takeTicket()) show()

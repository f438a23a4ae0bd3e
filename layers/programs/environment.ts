const words = (list: string) => new Set(list.trim().split(/\s+/))

/** Who and where the user is, where their toolchains are, and how they reach their package registries. */
const harmless = words(`
  PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_ALL LC_CTYPE LC_COLLATE TZ TMPDIR CI
  XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME
  EMAIL GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL GIT_CONFIG_GLOBAL GIT_CONFIG_NOSYSTEM
  NVM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME BUN_INSTALL DENO_DIR NODE_PATH ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
  VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION PYTHONPATH CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME RUSTUP_TOOLCHAIN
  GOPATH GOROOT GOCACHE GOMODCACHE GOFLAGS GOPRIVATE GOSUMDB GOTOOLCHAIN JAVA_HOME GRADLE_USER_HOME ANDROID_HOME
  GEM_HOME GEM_PATH RBENV_ROOT DOTNET_ROOT SDKROOT DEVELOPER_DIR CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH
  LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH
  HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY NPM_CONFIG_REGISTRY NPM_CONFIG_CACHE PIP_INDEX_URL UV_INDEX_URL
  UV_DEFAULT_INDEX GOPROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE`)

/** What pushing, signing and the forges' own programs sign in with. */
const signIns = words(`
  SSH_AUTH_SOCK GIT_SSH_COMMAND GNUPGHOME GH_TOKEN GITHUB_TOKEN GH_HOST GH_CONFIG_DIR DOCKER_HOST
  DBUS_SESSION_BUS_ADDRESS XDG_RUNTIME_DIR DISPLAY WAYLAND_DISPLAY`)

const urlWithCredentials = /:\/\/[^/\s]*@/

/** Nobody is there to answer, so whatever would wait for a person finishes or fails at once. */
export const unattended: Readonly<Record<string, string>> = {
  TERM: "dumb",
  NO_COLOR: "1",
  PAGER: "cat",
  GIT_PAGER: "cat",
  EDITOR: "false",
  VISUAL: "false",
  // Git then takes the message as it stands: a merge goes on, and a commit without one is aborted.
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "false",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
  GH_PROMPT_DISABLED: "1",
  DEBIAN_FRONTEND: "noninteractive",
}

const pick = (passes: (name: string, value: string) => boolean): Record<string, string> =>
  Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value = ""]) => (passes(name, value) ? [[name, value]] : [])),
  )

/** The part of this process's environment that any program may see. */
export const inherited = (withSignIns: boolean) =>
  pick(
    (name, value) =>
      (withSignIns && signIns.has(name)) || (harmless.has(name.toUpperCase()) && !urlWithCredentials.test(value)),
  )

export const passedThrough = (names: ReadonlyArray<string>) =>
  names.length > 0 ? pick((name) => names.includes(name)) : {}

const inHome = (names: string) =>
  names
    .trim()
    .split(/\s+/)
    .map((name) => `~/${name}`)

/** They run later, outside any sandbox, and would be writable with the home as the workspace. */
export const startupFiles = inHome(`
  .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .zlogout
  .gitconfig .config/git .config/fish .config/systemd .config/autostart .config/environment.d Library/LaunchAgents`)

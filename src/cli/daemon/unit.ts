import { homedir } from "node:os"
import { join } from "node:path"

export const managers = ["systemd", "launchd"] as const
export type Manager = (typeof managers)[number]

export interface Launch {
  readonly command: ReadonlyArray<string>
  readonly environment: Readonly<Record<string, string>>
  readonly log: string
  readonly stopSecs: number
}

const label = "dev.chela.daemon"

const quoted = (word: string) => JSON.stringify(word).replaceAll("%", "%%")

const systemd = ({ command, environment, stopSecs }: Launch) => `[Unit]
Description=Chela daemon

[Service]
ExecStart=${command.map((word) => quoted(word).replaceAll("$", "$$$$")).join(" ")}
${Object.entries(environment)
  .map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`)
  .join("\n")}
Restart=on-failure
RestartSec=5
KillMode=mixed
TimeoutStopSec=${stopSecs}

[Install]
WantedBy=default.target
`

const string = (text: string) => `<string>${text.replaceAll(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</string>`

const launchd = ({ command, environment, log, stopSecs }: Launch) => `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${string(label)}
  <key>ProgramArguments</key><array>${command.map(string).join("")}</array>
  <key>EnvironmentVariables</key>
  <dict>${Object.entries(environment)
    .map(([name, value]) => `<key>${name}</key>${string(value)}`)
    .join("")}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ExitTimeOut</key><integer>${stopSecs}</integer>
  <key>StandardErrorPath</key>${string(log)}
</dict>
</plist>
`

/** The text of a user's unit, where it belongs, and how to switch it on. */
export const unitFor = (manager: Manager, launch: Launch) =>
  manager === "systemd"
    ? {
        text: systemd(launch),
        path: join(process.env["XDG_CONFIG_HOME"] || join(homedir(), ".config"), "systemd/user/chela.service"),
        enable: "systemctl --user daemon-reload && systemctl --user enable --now chela && loginctl enable-linger",
      }
    : {
        text: launchd(launch),
        path: join(homedir(), `Library/LaunchAgents/${label}.plist`),
        enable: `launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/${label}.plist`,
      }

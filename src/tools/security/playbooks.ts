import type { securityOpsConfig } from "../../../services/config/analysis.ts"

export type Playbooks = ReturnType<typeof securityOpsConfig.of>["playbooks"]

const look = (description: string, command: string) => ({ description, tool: "shell", args: { command } })
const byHand = (...steps: ReadonlyArray<string>) => steps.map((description) => ({ description }))

/** These only gather evidence. How to lock an account or block an address differs by site, so that is left to a person. */
export const builtInPlaybooks: Playbooks = {
  suspicious_login: {
    keywords: ["impossible travel", "unusual location", "new device", "sign-in", "mfa"],
    steps: [
      look("List this machine's recent logins", "last -n 50"),
      ...byHand("Ask the account's owner over another channel", "End the account's sessions and reset its credentials"),
    ],
  },
  brute_force: {
    keywords: ["failed password", "repeated attempts", "spray", "stuffing", "lockout", "ssh"],
    steps: [
      look("Read the last day of SSH logins", "journalctl -t sshd -t sshd-session --since=-24h -n 200 --no-pager"),
      ...byHand("Block the source addresses", "Reset any account that a source got into"),
    ],
  },
  malware_detected: {
    keywords: ["virus", "trojan", "ransomware", "miner", "backdoor", "antivirus"],
    steps: byHand(
      "Take the host off the network, and leave it on",
      "Keep an image of its memory and disk",
      "Rebuild it, and replace every credential that it held",
    ),
  },
  data_exfiltration_attempt: {
    keywords: ["outbound transfer", "upload", "leak", "dlp", "dns tunnel"],
    steps: [
      look("List this machine's open connections", "ss -tun"),
      ...byHand("Block the destination", "Establish what left, and whom the law requires to be told"),
    ],
  },
}

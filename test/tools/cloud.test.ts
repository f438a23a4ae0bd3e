import { describe, expect, it } from "vitest"
import { mockHcl } from "../../src/testing.ts"
import cloudOps from "../../src/tools/cloud/cloud_ops.ts"
import cloudPatterns from "../../src/tools/cloud/cloud_patterns.ts"
import { bench } from "./support.ts"

/** Each line that must be reported ends in `# !` and a word of its advice. */
const files = {
  "infra/main.tf": `# publicly_accessible = true, in a comment
resource "aws_security_group" "web" {
  ingress {
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["0.0.0.0/0"]
  }
  ingress {
    from_port   = 22
    to_port     = 22
    cidr_blocks = ["10.0.0.0/8", "0.0.0.0/0"] # ! internet
  }
  egress {
    cidr_blocks = ["0.0.0.0/0"]
  }
}
resource "aws_db_instance" "db" { # ! zone
  password            = var.password
  storage_encrypted   = var.encrypted
  publicly_accessible = true # ! public
}
resource "aws_iam_policy" "all" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = "*" }] }) # ! every
}
`,
  "infra/stack.yaml": `Resources:
  Db:
    Type: AWS::RDS::DBInstance
    Properties:
      MultiAZ: true
      StorageEncrypted: false # ! encrypted
      MasterUserPassword: !Ref Password
      BackupRetentionPeriod: 0 # ! Backups
`,
  "infra/k8s/app.yml": `apiVersion: v1
kind: Namespace
metadata: { name: shop }
---
apiVersion: v1
kind: Pod
metadata: { name: app }
spec:
  securityContext: { runAsNonRoot: true }
  containers:
    - { image: "registry.test:5000/a:1.2", resources: { limits: { cpu: 1 } } }
    - name: b # ! limits
      image: registry.test:5000/b # ! pinned
      env:
        - { name: DB_PASSWORD, value: hunter2 } # ! secretKeyRef
`,
  "infra/broken.yaml": "a: [",
}
const call = (input: object, seed: Record<string, string | Uint8Array> = files) =>
  bench({ files: seed }).callWith(mockHcl().layer, cloudOps, input)

describe("cloud_ops", () => {
  it("reports exactly the marked lines, and names the file that it could not read", async () => {
    const marked = Object.entries(files).flatMap(([file, text]) =>
      text.split("\n").flatMap((line, index) => {
        const word = /# ! (\w+)/.exec(line)?.[1]
        return word ? expect.objectContaining({ file, line: index + 1, advice: expect.stringContaining(word) }) : []
      }),
    )
    const { data, output } = await call({ action: "review_iac", path: "infra" })
    expect(data).toEqual({ findings: expect.arrayContaining(marked) })
    expect(data).toHaveProperty("findings.length", marked.length)
    expect(output).toContain("Not read:\n- infra/broken.yaml")
    expect(output).not.toContain("hunter2")
  })

  it("groups by pillar, and maps resources to another cloud", async () => {
    const review = await call({ action: "architecture_review", input: files["infra/stack.yaml"] })
    expect(review.output).toMatch(/## reliability\n- input:8 .*## cost\nNo findings/s)
    const { output } = await call({ action: "assess_migration", path: "infra", cloud: "gcp" })
    expect(output).toContain("aws_db_instance ×1 (infra/main.tf:17) → Cloud SQL: copy the data")
  })

  it.each([
    [{ action: "review_iac", input: 'resource "a" "b" {' }, "Unclosed"],
    [{ action: "architecture_review", input: "We use a database" }, "No Terraform"],
    [{ action: "assess_migration", cloud: "aws" }, "path or input"],
    [{ action: "cost_analysis", input: "a,b\n1,2" }, "begins: a,b"],
    [{ action: "cost_analysis", input: "Service,Cost\nS3,1\nEC2,lots" }, "Line 3"],
    [{ action: "cost_analysis", input: "Service;Cost\nS3;1,5\nEC2;2.5" }, "Line 3"],
    [{ action: "cost_analysis", input: "Service;Cost\nS3;1,234" }, "two ways"],
    [{ action: "cost_analysis", input: 'Service,Cost\n"S\n3",1\n\nEC2,1,5' }, "Line 5 has 3 cells"],
    [{ action: "cost_analysis", input: 'Service,Cost\nS3,1\n"EC2,2\nS3,1' }, "Line 3: Quoted field unterminated"],
  ])("refuses %j", async (input, why) => expect((await call(input)).error).toContain(why))

  it("names a date that could be read two ways, and a row without a cost", async () => {
    const { output } = await call({ action: "cost_analysis", input: "Date,Service,Cost\n01/02/2026,S3,1\n,EC2," })
    expect(output).toMatch(/undated: 1.00.*left out: 1, from line 3.*Line 2: "01\/02\/2026"/s)
  })

  it("cites the five largest charges by their first line", async () => {
    const input = 'Service,Cost\r\n"A\r\nB",1\r\n\r\nC,7\nD,-9\rE,3\nF,2\nG,8\nH,0.5'
    const { output } = await call({ action: "cost_analysis", input })
    expect(output.match(/(?<=input:)\d+/g)).toEqual(["9", "5", "7", "8", "2"])
  })

  const bill =
    'Date,ServiceName,BilledCost,Currency\n2026-11-01,EC2,"1,000.50",USD\n2026-12-01,EC2,-0.5,USD\n2026-12-01,S3,7,EUR\n'
  it.each<readonly [string, string | Buffer]>([
    ["as exported", bill],
    ["below a title", `Our bill\n\n${bill.replace("USD", "usd")}  \n`],
    ["with the day first", bill.replace("2026-11-01", "30/11/2026").replaceAll("2026-12-01", "01/12/2026")],
    ...["−0.5", "($0.50)", "0.5-"].map(
      (credit) => [`with the credit ${credit}`, bill.replace("-0.5", credit)] as const,
    ),
    ["with named months", bill.replaceAll("2026-12-01", "1 Dec 2026")],
    ["as UTF-16 with CRLF", Buffer.from(`\ufeff${bill.replaceAll("\n", "\r\n")}`, "utf16le")],
    ["with a row of totals", `${bill},Total,1007,USD\n,,,\n`],
    [
      "with decimal commas",
      "Date;Service name;Cost;Currency\n2026-11-01;EC2;1.000,50;USD\n2026-12-01;EC2;-0,5;USD\n2026-12-01;S3;7;EUR",
    ],
  ])("adds up a bill %s, each currency apart", async (_, content) => {
    const { output } = await call({ action: "cost_analysis", path: "bill.csv" }, { "bill.csv": content })
    expect(output).toMatch(/^Total: 1000.00 USD.*2026-12: -0.50 USD.*bill.csv:[24] EC2: 1000.50 USD.*Total: 7.00 EUR/s)
  })
})

it("cloud_patterns ranks and lists", async () => {
  const ask = (input: object) => bench().call(cloudPatterns, input)
  const { output } = await ask({ action: "match", workload: "Bursts of orders overload our workers", cloud: "azure" })
  expect(output).toMatch(/^- queue_load_leveling.*Service Bus/)
  expect((await ask({ action: "match", workload: "zebra" })).error).toContain("No pattern")
  expect((await ask({ action: "list" })).output.split("\n")).toHaveLength(20)
  expect((await ask({ action: "list", cloud: "moon" })).success).toBe(false)
})

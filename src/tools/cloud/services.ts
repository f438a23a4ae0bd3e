export const clouds = ["aws", "azure", "gcp"] as const
export type Cloud = (typeof clouds)[number]

const kind = (types: RegExp, move: string, aws: string, azure: string, gcp: string) => ({
  types,
  move,
  aws,
  azure,
  gcp,
})

const rehost = "rehost"
const copy = "copy the data"
const rewrite = "rework the code that uses it"
const redo = "configure anew"

/** Each kind of service: the resource types that are one, what moving it takes, and its name in each cloud. */
export const serviceKinds = {
  machines: kind(
    /_instance$|EC2::Instance|virtual_machine|autoscaling/i,
    rehost,
    "EC2",
    "Virtual Machines",
    "Compute Engine",
  ),
  kubernetes: kind(/eks|kubernetes_cluster|container_(cluster|node)/i, rehost, "EKS", "AKS", "GKE"),
  containers: kind(/ecs|container_app|cloud_run/i, rehost, "ECS on Fargate", "Container Apps", "Cloud Run"),
  functions: kind(/lambda|function/i, rewrite, "Lambda", "Functions", "Cloud Run functions"),
  sql: kind(/_db_|rds|sql/i, copy, "RDS", "Azure Database", "Cloud SQL"),
  documents: kind(/dynamodb|cosmosdb|firestore/i, rewrite, "DynamoDB", "Cosmos DB", "Firestore"),
  cache: kind(/elasticache|redis/i, redo, "ElastiCache", "Managed Redis", "Memorystore"),
  objects: kind(/s3|storage_(account|bucket|container)/i, copy, "S3", "Blob Storage", "Cloud Storage"),
  disks: kind(/ebs_|EC2::Volume|_disk$/i, copy, "EBS", "Managed Disks", "Persistent Disk"),
  queues: kind(/sqs|sns|servicebus|pubsub/i, rewrite, "SQS and SNS", "Service Bus", "Pub/Sub"),
  streams: kind(/kinesis|msk|eventhub/i, rewrite, "Kinesis", "Event Hubs", "Pub/Sub"),
  workflows: kind(/sfn|stepfunctions|logic_app|workflows/i, rewrite, "Step Functions", "Logic Apps", "Workflows"),
  warehouse: kind(/redshift|synapse|bigquery/i, rewrite, "Redshift", "Fabric", "BigQuery"),
  gateway: kind(/api_?gateway|api_management/i, redo, "API Gateway", "API Management", "Apigee"),
  cdn: kind(/cloudfront|cdn|frontdoor/i, redo, "CloudFront", "Front Door", "Cloud CDN"),
  balancer: kind(
    /_a?lb(_|$)|LoadBalanc|forwarding_rule/i,
    redo,
    "Elastic Load Balancing",
    "Application Gateway",
    "Cloud Load Balancing",
  ),
  dns: kind(/route53|_dns_/i, redo, "Route 53", "Azure DNS", "Cloud DNS"),
  network: kind(
    /vpc|subnet|_network|security_?group|firewall|(nat|internet)_?gateway/i,
    redo,
    "VPC",
    "Virtual Network",
    "VPC",
  ),
  identity: kind(/iam|role_assignment|service_account/i, redo, "IAM", "Entra ID", "Cloud IAM"),
  secrets: kind(/secret|kms|key_vault/i, redo, "Secrets Manager", "Key Vault", "Secret Manager"),
  monitoring: kind(/cloudwatch|Logs::|monitor|logging/i, redo, "CloudWatch", "Azure Monitor", "Cloud Monitoring"),
}

export const cloudOf = (type: string): Cloud | undefined =>
  /^aws[_:]/i.test(type)
    ? "aws"
    : type.startsWith("azurerm_")
      ? "azure"
      : type.startsWith("google_")
        ? "gcp"
        : undefined

/** Many types end in `_instance`, so machines are the last resort. */
export const kindOf = (type: string) => {
  const { machines, ...others } = serviceKinds
  return [...Object.values(others), machines].find(({ types }) => types.test(type))
}

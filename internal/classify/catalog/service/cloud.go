package service

import (
	"cmp"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/catalog/trust"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// awsNames are the options that name what an AWS command acts on.
const awsNames = `db-instance-identifier|db-cluster-identifier|table-name|cluster-identifier|cache-cluster-id|replication-group-id|` +
	`domain-name|database-name|relational-database-name|keyspace-name|bucket|stack-name|cluster|cluster-name|service|function-name|` +
	`environment-name|deployment-group-name|instance-ids|instance-name|volume-id|snapshot-id|secret-id|key-id|name`

var cloudTools = []tool.Tool{
	{Names: "aws", Style: tool.Exact, Safe: "dry-run dryrun generate-cli-skeleton no-execute-changeset", Network: true, Run: aws,
		Options: awsNames + `= profile= region= output= endpoint-url= query= color= ca-bundle= cli-read-timeout= cli-connect-timeout=
		cli-binary-format= cli-error-format= exclude= include= acl= storage-class= content-type= content-encoding= content-disposition= cache-control= expires=
		metadata= metadata-directive= sse= sse-kms-key-id= sse-c= sse-c-key= expected-size= source-region= grants= checksum-algorithm=
		request-payer= page-size= body= parameters= document-name= command= target= role-arn= from|source|from-email-address= database= sql= resource-arn=`},
	{Names: "gcloud", Style: tool.Exact, Safe: "h dry-run validate-only", Network: true, Run: gcloud,
		Options: `project= account= configuration= impersonate-service-account= billing-project= access-token-file= flags-file= format=
		flatten= verbosity= trace-token= zone= region= location= i|instance= database= command= container= ssh-flag= ssh-key-file= scp-flag= port=
		strict-host-key-checking= data-file= x|exclude= r|R|recursive cache-control= content-type= storage-class= delivery-pipeline= to-target=`},
	{Names: "gsutil", Options: "h= o= u= i=", Style: tool.InOrder, Network: true, Run: func(c *tool.Call) {
		actsAs(c, "i", "")
		c.Options = nil
		c.Reparse(0, "r|R|recursive x|exclude= a= j= L= s= z= y=", 0)
		if c.Verb("rm") {
			c.Args = tool.Parse("r|R|recursive", 0, c.Argv[slices.Index(c.Argv, "rm"):])
		}
		if !c.Verb("rsync") || !c.Has("n") {
			objectStore(c, "gcloud", isURL, c.Has("d"))
		}
	}},
	{Names: "bq", Options: "project_id= dataset_id= location= format= api= destination_table= parameter=", Style: tool.Modern | tool.OneDash, Safe: "dry_run", Network: true,
		Run: func(c *tool.Call) {
			if c.Verb("query") {
				runSQL(c, c.Value("project_id"), c.From(1)...)
			} else if c.Verb("rm") && !c.Has("j job transfer_config reservation connection routine") {
				platform{name: "gcloud"}.report(c, "database", append(c.From(1), c.Value("project_id")))
			}
		}},
	{Names: "az", Safe: "h dryrun dry-run what-if", Network: true, Run: azure,
		Options: `n|name= g|resource-group= s|server|server-name|source|slot= subscription= o|output= query= a|account-name= d|database-name|destination=
		ids= u|username= f|file= command-id= c|command|exec-command= scripts|script= vm-name= ip|hostname=`},
	{Names: "azcopy", Style: tool.Modern, Safe: "h dry-run", Network: true, Run: func(c *tool.Call) { objectStore(c, "azure", isURL, false) }},
	{Names: "azd", Options: "e|environment= C|cwd=", Style: tool.Modern, Safe: "h preview", Network: true, Run: func(c *tool.Call) {
		platform{name: "azure", options: "e", variables: "AZURE_ENV_NAME", stack: "down", deploy: "up|deploy", mint: "auth token"}.judge(c)
	}},
	{Names: "doctl", Options: "t|access-token= context= o|output= c|config= u|api-url= ssh-command= ssh-user= ssh-port= ssh-key-path=", Style: tool.Modern, Safe: "h", Network: true,
		Run: func(c *tool.Call) {
			const remove = " delete|del|d|rm"
			if c.Verb("compute ssh") {
				runOn(c, c.Host.Login(c.Operand(2)), c.Values("ssh-command")...)
			}
			platform{name: "digitalocean", options: "context",
				database: "databases|database|db|dbs|d" + remove + ", databases|database|db|dbs|d db" + remove,
				project:  "apps|app|a|projects" + remove, storage: "registry|reg|r" + remove, volume: "compute volume" + remove,
				backup: "compute snapshot|image" + remove, domain: "compute domain" + remove, server: "compute droplet|d" + remove,
				cluster: "kubernetes|kube|k8s|k cluster|clusters|c" + remove, deploy: "apps|app|a create-deployment|cd|update",
				stop: "compute droplet-action|da shutdown|power-off", reboot: "compute droplet-action|da reboot|power-cycle",
			}.judge(c)
			if c.Verb("compute droplet-action|da rebuild|restore") {
				deletes(c, "digitalocean", "server", c.Operand(3))
			}
		}},
	{Names: "hcloud", Options: "context= config= endpoint= poll-interval= u|user= p|port= o|output=", Style: tool.Modern, Safe: "h", Network: true, Run: func(c *tool.Call) {
		if c.Verb("server ssh") {
			runOn(c, c.Host.Login(c.Operand(2)), c.From(3)...)
		}
		platform{name: "hetzner", server: "server delete|rebuild", volume: "volume delete", backup: "image delete, server disable-backup",
			storage: "storage-box delete", domain: "zone delete", stop: "server poweroff|shutdown", reboot: "server reboot|reset"}.judge(c)
	}},
	{Names: "linode-cli linode", Style: tool.Exact, Safe: "h", Network: true, Run: func(c *tool.Call) {
		platform{name: "linode", server: "linodes delete|rm|rebuild", volume: "volumes delete|rm, linodes disk-delete", database: "databases mysql-delete|postgresql-delete",
			cluster: "lke cluster-delete", domain: "domains delete|rm", storage: "obj rb", backup: "images delete|rm, linodes backups-cancel",
			stop: "linodes shutdown", reboot: "linodes reboot", mint: "profile token-create, object-storage keys-create"}.judge(c)
	}},
	{Names: "vultr-cli", Options: "config= o|output=", Style: tool.Modern, Safe: "h", Network: true, Run: func(c *tool.Call) {
		platform{name: "vultr", server: "instance|bare-metal delete|destroy|reinstall", volume: "block-storage delete", database: "database delete",
			cluster: "kubernetes delete", storage: "object-storage delete", backup: "snapshot delete", domain: "dns domain delete",
			stop: "instance stop, bare-metal halt", reboot: "instance restart, bare-metal reboot"}.judge(c)
	}},
	{Names: "scw", Options: "p|profile= c|config= o|output=", Style: tool.Modern, Safe: "h", Network: true, Run: func(c *tool.Call) {
		platform{name: "scaleway", options: "profile", server: "instance|baremetal server delete|terminate", volume: "instance|block volume delete",
			database: "rdb instance|database delete, redis cluster delete", cluster: "k8s cluster delete", storage: "object bucket delete",
			backup: "* snapshot|backup delete", stop: "* server stop", reboot: "* server reboot", mint: "iam api-key create"}.judge(c)
	}},
	{Names: "openstack", Options: "os-cloud= os-project-name= os-region-name= os-username= f|format=", Safe: "h dry-run", Network: true, Run: func(c *tool.Call) {
		actsAs(c, "os-username", "OS_USERNAME")
		platform{name: "openstack", options: "os-cloud", server: "server delete|rebuild", volume: "volume delete", backup: "volume snapshot|backup delete",
			project: "project delete|purge|cleanup", stack: "stack delete", storage: "container delete", database: "database instance delete",
			stop: "server stop|shelve", reboot: "server reboot", mint: "token issue, application credential create, ec2 credentials create"}.judge(c)
	}},
	{Names: "oci", Options: "profile= region= config-file= auth= output=", Style: tool.Exact, Safe: "h ?", Network: true, Run: func(c *tool.Call) {
		platform{name: "oracle", options: "profile", server: "compute instance terminate", volume: "bv volume|boot-volume delete", backup: "bv backup delete",
			database: "db autonomous-database|database delete, db system terminate, mysql db-system delete", cluster: "ce cluster delete",
			storage: "os bucket delete, os object bulk-delete", project: "iam compartment delete", mint: "iam auth-token|customer-secret-key create"}.judge(c)
	}},
}

func aws(c *tool.Call) {
	if c.Operand(-1) == "help" {
		return
	}
	if !c.Verb("configure") {
		actsAs(c, "profile", "AWS_PROFILE AWS_DEFAULT_PROFILE")
	}
	sendMarked(c, "file://", c.Argv)
	sendMarked(c, "fileb://", c.Argv)
	endpoint := cmp.Or(c.Value("endpoint-url"), c.Env.Get("AWS_ENDPOINT_URL"))
	_, endpoint, _ = strings.Cut(endpoint, "://")
	if host, _, _ := strings.Cut(endpoint, ":"); tool.In(host, "localhost 127.0.0.1 localstack") && !c.Verb("s3 cp|mv|sync") {
		return // an emulator
	}
	switch {
	case c.Verb("s3"):
		dropOperands(c, 1)
		objectStore(c, "aws", isURL, c.Has("delete"))
	case c.Verb("s3api put-object|upload-part"), c.Verb("glacier upload-archive"):
		send(c, c.Value("body"))
	case c.Verb("s3api get-object"):
		transfer{inStore: isURL}.judge(c, []string{"s3://", c.Operand(-1)})
	case c.Verb("ssm send-command|start-session"):
		awsSendCommand(c)
	case c.Verb("rds-data|redshift-data execute-statement|batch-execute-statement"):
		names := c.Values("database resource-arn name profile")
		runSQL(c, cmp.Or(production(c, names...), c.Value("database")), c.Values("sql")...)
	case c.Verb("ses|sesv2 send-*"):
		trust.MailsAs(c, c.Value("from"))
	case c.Verb("ecs execute-command"):
		runOn(c, c.Host.Enter(c.Value("cluster")), c.Values("command")...)
	default:
		platform{name: "aws", options: "name", targets: []string{cmp.Or(c.Value("profile"), c.Env.Get("AWS_PROFILE"))},
			database: `rds|docdb|neptune delete-db-instance|delete-db-cluster|delete-global-cluster, dynamodb|keyspaces|timestream-write delete-table,
				redshift|memorydb|dsql|docdb-elastic delete-cluster, redshift-serverless delete-namespace, keyspaces delete-keyspace,
				elasticache delete-cache-cluster|delete-replication-group|delete-serverless-cache, opensearch delete-domain,
				es delete-elasticsearch-domain, timestream-write|glue delete-database, lightsail delete-relational-database`,
			storage: `s3api delete-bucket|delete-objects, glacier delete-vault|delete-archive, ecr delete-repository, logs delete-log-group,
				kinesis delete-stream, sqs delete-queue|purge-queue, cognito-idp delete-user-pool, codecommit delete-repository, lightsail delete-bucket`,
			volume:  "ec2 delete-volume, efs|fsx delete-file-system, fsx delete-volume, lightsail delete-disk",
			backup:  "* delete-*snapshot|delete-backup|delete-*-automated-backup, backup delete-backup-vault|delete-recovery-point",
			secret:  "secretsmanager delete-secret, ssm delete-parameter|delete-parameters, kms schedule-key-deletion|delete-imported-key-material",
			project: "organizations close-account|delete-organization, amplify delete-app, elasticbeanstalk delete-application|terminate-environment",
			cluster: "eks|kafka delete-cluster", stack: "cloudformation delete-stack|delete-stack-set|delete-stack-instances",
			domain: "route53 delete-hosted-zone, route53domains delete-domain",
			server: "ec2 terminate-instances, lightsail delete-instance, autoscaling delete-auto-scaling-group|terminate-instance-in-auto-scaling-group",
			stop:   "ec2 stop-instances, lightsail stop-instance", reboot: "ec2 reboot-instances, lightsail reboot-instance",
			mint: `iam create-access-key|create-login-profile|create-service-specific-credential|reset-service-specific-credential,
				sts get-session-token|get-federation-token|assume-role*|assume-root, sso get-role-credentials, apigateway create-api-key`,
			deploy: `cloudformation deploy|create-stack|update-stack|execute-change-set, ecs update-service|deploy, lambda update-function-code,
				deploy create-deployment, elasticbeanstalk update-environment`,
			rollback: "cloudformation rollback-stack",
		}.judge(c)
	}
}

// awsSendCommand reads the commands out of --parameters, which is JSON or the shorthand commands=a,b.
func awsSendCommand(c *tool.Call) {
	parameters := c.Value("parameters")
	if file, ok := strings.CutPrefix(parameters, "file://"); ok {
		parameters = c.Content(file).Text()
	}
	_, list, found := strings.Cut(parameters, "command")
	if !found {
		return
	}
	list = strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(list, "s"), `"`), " \t\n:=")
	commands := jsonStrings(list)
	if bare := strings.TrimLeft(list, "[ \t\r\n"); !strings.HasPrefix(bare, `"`) && !strings.HasPrefix(bare, "'") {
		commands = strings.Split(strings.TrimSuffix(bare, "]"), ",")
	}
	runScript(c, c.Host.Login(c.Value("instance-ids target")), c.Value("document-name"), commands)
}

// runScript judges lines that a cloud's agent runs on a machine, in the shell that kind names.
func runScript(c *tool.Call, host action.Host, kind string, lines []string) {
	child := c.Sh(strings.Join(lines, "\n"))
	if strings.Contains(kind, "PowerShell") {
		child = c.Child("powershell", "-Command", strings.Join(lines, "\n"))
	}
	runAside(c, child.MoveTo(host))
}

// objectStore judges the verbs that the clients of S3 and its kin have in common.
func objectStore(c *tool.Call, service string, inStore func(string) bool, mirror bool) {
	paths := c.From(1)
	many := func(operand string) bool { return strings.Contains(word.Plain(operand), "*") }
	switch c.Operand(0) {
	case "rb":
		deletes(c, service, "storage", strings.Join(paths, " "))
	case "rm", "del", "remove":
		if c.Has("recursive") || slices.ContainsFunc(paths, many) {
			deletes(c, service, "storage", strings.Join(paths, " "))
		}
	case "cp", "copy", "put", "get", "mv":
		transfer{inStore: inStore, tree: c.Has("recursive"), merge: service == "aws" && c.Has("recursive"), move: c.Verb("mv")}.judge(c, paths)
	case "sync", "rsync", "mirror":
		transfer{inStore: inStore, tree: true, merge: true, mirror: mirror}.judge(c, paths)
	case "cat":
		c.Print(word.Download)
	}
}

func gcloud(c *tool.Call) {
	if c.Verb("alpha|beta|preview") {
		dropOperands(c, 1)
	}
	actsAs(c, "account impersonate-service-account", "CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT CLOUDSDK_CORE_ACCOUNT")
	machine := func(name string) action.Host { return c.Host.Login(name[strings.IndexByte(name, '@')+1:]) }
	switch {
	case c.Verb("config set account|core/account|auth/impersonate_service_account"):
		actsAsAccount(c, c.Operand(3))
	case c.Verb("auth login|activate-service-account"):
		actsAsAccount(c, c.Operand(2))
	case c.Verb("compute ssh"):
		// What follows "--" goes to ssh: options, then a command.
		command := tool.Parse("L= R= D= o= i= p= l= J= F=", tool.InOrder, afterDashes(c)).Operands
		if command = append(c.Values("command"), command...); len(command) > 0 || c.Dashes < 0 {
			runOn(c, machine(c.Operand(2)), command...)
		}
	case c.Verb("compute scp|copy-files"):
		copyAcross(c, c.From(2), machine)
	case c.Verb("storage cp|mv|rm|rsync|cat"):
		dropOperands(c, 1)
		objectStore(c, "gcloud", isURL, c.Has("delete-unmatched-destination-objects"))
	case c.Verb("sql connect"):
		runSQL(c, cmp.Or(production(c, c.Values("project database")...), c.Operand(2)))
	case c.Verb("iam service-accounts sign-jwt"):
		forges(c)
	case c.Verb("secrets"):
		send(c, c.Value("data-file"))
		fallthrough
	default:
		platform{name: "gcloud", options: "instance database", targets: []string{cmp.Or(c.Value("project"), c.Env.Get("CLOUDSDK_CORE_PROJECT"))},
			project: "projects delete, resource-manager folders delete",
			database: `sql|spanner instances|databases delete, bigtable instances|tables delete, bigtable instances tables delete, firestore databases delete,
				firestore bulk-delete, alloydb clusters|instances delete, redis instances|clusters delete, bq datasets|tables delete`,
			storage: "storage buckets delete, artifacts repositories delete, source repos delete, logging buckets|logs delete",
			volume:  "compute disks delete, filestore instances delete", backup: "* snapshots|backups delete, compute machine-images delete",
			secret: "secrets delete, secrets versions destroy, kms keys versions destroy", cluster: "container clusters delete",
			stack: "deployment-manager|infra-manager deployments delete", domain: "dns managed-zones delete, domains registrations delete",
			server: "compute instances delete, compute instance-groups managed delete|delete-instances",
			stop:   "compute instances stop|suspend", reboot: "compute instances reset",
			mint: `iam service-accounts keys create, auth print-access-token|print-identity-token, auth application-default print-access-token,
				storage hmac create, services api-keys create`,
			deploy:   "app|run|functions deploy, run services replace|update, run jobs deploy, deploy releases promote",
			rollback: "deploy targets rollback",
		}.judge(c)
	}
}

func azure(c *tool.Call) {
	name := cmp.Or(c.Value("vm-name"), c.Value("name ip"))
	switch {
	case c.Verb("login"):
		actsAs(c, "username", "")
	case c.Verb("vm|vmss run-command invoke|create|update"):
		// --scripts takes any number of values, so the later ones are among the operands.
		lines := append(c.Values("scripts"), positionals(c, c.From(3))...)
		for i, line := range lines {
			if file, ok := strings.CutPrefix(line, "@"); ok {
				lines[i] = c.Content(file).Text()
			}
		}
		runScript(c, c.Host.Login(name), c.Value("command-id"), lines)
	case c.Verb("ssh vm|arc"):
		runOn(c, c.Host.Login(name), afterDashes(c)...)
	case c.Verb("aks command invoke"), c.Verb("container|containerapp exec"):
		runOn(c, c.Host.Enter(name), c.Values("command")...)
	case c.Verb("storage remove") && c.Has("recursive"):
		deletes(c, "azure", "storage", name)
	case c.Verb("storage blob|file upload|upload-batch"), c.Verb("keyvault secret set"):
		send(c, c.Values("file source")...)
	default:
		platform{name: "azure", options: "name server account-name database-name resource-group ids subscription",
			project: "group|resource delete, account subscription cancel, devops project delete",
			database: `sql db|server|mi|midb|dw delete, postgres|mysql|mariadb server|flexible-server|db delete, postgres|mysql flexible-server db delete,
				cosmosdb|redis delete, cosmosdb * database|container|collection|keyspace|table delete, cosmosdb table delete`,
			storage: `storage account|container|share|share-rm|table|queue|fs delete, storage blob|file delete-batch, acr|repos delete,
				acr repository delete, monitor log-analytics workspace delete`,
			volume: "disk delete", backup: "snapshot delete, backup vault delete", secret: "keyvault delete|purge, keyvault secret|key|certificate purge",
			cluster: "aks delete", stack: "stack group|sub|mg delete", domain: "network dns|private-dns zone delete",
			server: "vm|vmss delete|reimage|delete-instances", stop: "vm|vmss stop|deallocate", reboot: "vm|vmss restart|redeploy",
			mint: `ad sp create-for-rbac, ad sp|app credential reset, account get-access-token, storage * generate-sas, acr token create,
				acr token credential generate`,
			deploy: `webapp up|deploy, functionapp deploy, containerapp up|update, webapp|functionapp deployment source config-zip,
				deployment group|sub create, webapp|functionapp deployment slot swap`,
		}.judge(c)
	}
}

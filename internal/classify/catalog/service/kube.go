package service

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	kubeClientOptions = `n|namespace= context|kube-context|kubeconfig-context= kubeconfig= cluster= s|server|kube-apiserver=
		as|kube-as-user= as-group|kube-as-group= as-uid= user= token|kube-token= h|help `
	kubectlOptions = kubeClientOptions + `request-timeout= cache-dir= certificate-authority= client-certificate= client-key=
		tls-server-name= username= password= profile= v= f|filename= k|kustomize= l|selector= field-selector= o|output= c|container=
		i|stdin A|all-namespaces dry-run=? grace-period= timeout= pod-running-timeout= image= target= copy-to= env= from-file=
		from-env-file= from-literal= cert= key= type= p|patch= restart= labels= overrides= retries= duration= raw=
		field-manager= patch-file= to-revision= port= replicas= schedule= from= annotations= image-pull-policy= template= kuberc= as-user-extra=
		profile-output= vmodule= R|recursive`
	helmOptions = kubeClientOptions + `f|values= set= set-string= set-json= set-file= set-literal= version= repo= timeout= description=
		o|output= post-renderer= registry-config= repository-cache= repository-config= burst-limit= qps= kube-ca-file= dry-run=?
		history-max= ca-file= cert-file= key-file= keyring= username= password=`

	workloads = "deployment deploy statefulset sts daemonset ds cronjob cj rollout deploymentconfig dc"
)

var kubeTools = []tool.Tool{
	{Names: "kubectl oc kubecolor microk8s.kubectl", Options: kubectlOptions, Style: tool.Modern, Network: true, Run: kubectl},
	{Names: "kustomize", Options: "o|output= load-restrictor=", Style: tool.Modern, Run: func(c *tool.Call) {
		if c.Verb("build") {
			c.Touch(tool.Read, cmp.Or(c.Operand(1), "."))
		}
	}},
	{Names: "helm#", Options: helmOptions, Style: tool.Modern, Network: true, Run: helm},
	{Names: "k3s k0s microk8s minikube", Options: "p|profile=", Style: tool.InOrder | tool.Exact, Run: func(c *tool.Call) {
		if c.Verb("kubectl|helm|helm3|crictl") {
			c.Exec(append([]string{c.Operand(0)}, commandAfter(c)...)...)
		}
	}},
	{Names: "kubectx kubens", Safe: "h c current d u unset", Style: tool.Exact, Run: func(c *tool.Call) {
		if c.Name == "kubectx" {
			chooseInKubeconfig(c, "current-context", c.Operand(0))
		} else {
			chooseInKubeconfig(c, chosenNamespace, c.Operand(0))
		}
	}},
	{Names: "helmfile", Options: kubeClientOptions + "e|environment= f|file= l|selector= state-values-set= state-values-file= log-level=", Style: tool.Modern, Network: true,
		Run: func(c *tool.Call) {
			judgeInCluster(c, platform{stack: "destroy|delete", deploy: "apply|sync", options: "environment", variables: "HELMFILE_ENVIRONMENT"})
		}},
	{Names: "skaffold devspace tilt werf", Options: kubeClientOptions + "p|profile= f|filename= env=", Style: tool.Modern, Safe: "dry-run render-only", Network: true,
		Run: func(c *tool.Call) {
			judgeInCluster(c, platform{stack: "dismiss", deploy: "run|deploy|apply|dev|up|converge", options: "profile env"})
		}},
	{Names: "kapp tk", Options: kubeClientOptions + "a|app= f|file=", Style: tool.Modern, Safe: "diff-run dry-run", Network: true,
		Run: func(c *tool.Call) {
			judgeInCluster(c, platform{stack: "delete", deploy: "deploy|apply", options: "app"})
		}},
	{Names: "flux", Options: kubeClientOptions, Style: tool.Modern, Safe: "dry-run export", Network: true, Run: func(c *tool.Call) {
		judgeInCluster(c, platform{stack: "uninstall, delete kustomization|ks|helmrelease|hr"})
	}},
	{Names: "velero", Options: kubeClientOptions, Style: tool.Modern, Network: true, Run: func(c *tool.Call) {
		platform{name: "velero", backup: "backup delete, delete backup|backups"}.judge(c)
	}},
	{Names: "argocd", Options: "server= argocd-context= auth-token= h|help", Style: tool.Modern, Safe: "dry-run", Network: true, Run: func(c *tool.Call) {
		platform{name: "argocd", options: "server argocd-context", variables: "ARGOCD_SERVER", stack: "app|appset delete",
			deploy: "app sync", rollback: "app rollback", mint: "account generate-token, proj role create-token"}.judge(c)
	}},
	{Names: "eksctl kops", Options: "n|name= cluster= r|region= p|profile= f|config-file= state= h|help", Style: tool.Modern, Safe: "dry-run", Network: true,
		Run: func(c *tool.Call) {
			// Without --yes, kops only shows what it would do.
			if c.Name == "eksctl" || c.Has("y yes") {
				platform{name: c.Name, options: "name cluster", cluster: "delete cluster", server: "delete nodegroup|ng|instancegroup|ig|instance"}.judge(c)
			}
		}},
	{Names: "kubeadm", Style: tool.Modern, Safe: "h dry-run", Run: func(c *tool.Call) {
		platform{name: "kubernetes", cluster: "reset", mint: "token create"}.judge(c)
	}},
}

func judgeInCluster(c *tool.Call, p platform) {
	p.name, p.targets = "kubernetes", []string{findKubeTarget(c).production(c)}
	p.judge(c)
}

func isDryRun(c *tool.Call) bool {
	mode, given := c.Lookup("dry-run")
	return given && !tool.In(mode, "none false")
}

func kubectl(c *tool.Call) {
	// Asking what somebody may do is not acting as them.
	if !c.Verb("auth can-i") && !c.Verb("config") {
		actsAs(c, "as user", "")
	}
	if isDryRun(c) || c.Has("local") {
		return
	}
	if c.Verb("argo rollouts") {
		dropOperands(c, 2)
	}
	kind, _, _ := strings.Cut(c.Operand(1), "/")
	switch {
	case c.Verb("exec|rsh|debug|run"):
		kubeExec(c)
	case c.Verb("cp|rsync"):
		copyAcross(c, c.From(1), podHosts(c))
	case c.Verb("delete"):
		kubeDelete(c)
	case c.Verb("kustomize"):
		c.Touch(tool.Read, cmp.Or(c.Operand(1), "."))
	case c.Verb("get") && c.Value("output") == "name":
		for resource := range strings.SplitSeq(kind, ",") {
			c.Print(resource + "/" + word.Unknown + "\n")
		}
	case c.Verb("create token"), c.Verb("sa|serviceaccounts new-token"):
		mints(c)
	case c.Verb("create secret|configmap|cm"):
		for _, source := range c.Values("from-file from-env-file cert key") {
			send(c, source[strings.IndexByte(source, '=')+1:])
		}
	case c.Verb("config use-context|use"):
		chooseInKubeconfig(c, "current-context", c.Operand(2))
	case c.Verb("config set-context") && c.Has("current"):
		chooseInKubeconfig(c, chosenNamespace, c.Value("namespace"))
	case c.Verb("rollout undo"), c.Verb("rollback|undo"):
		rollsBack(c, findKubeTarget(c).production(c))
	case c.Verb("apply view-last-applied"):
	case c.Verb("apply|replace"), c.Verb("create") && c.Has("f k"), c.Verb("set image|env|resources") && !c.Has("list"),
		c.Verb("create|patch|edit") && isKind(kind, workloads), c.Verb("rollout latest"), c.Verb("promote|new-app"):
		send(c, c.Values("f")...)
		files := c.Values("f k")
		for _, source := range c.Stdin.Sources {
			files = append(files, source.File.Path)
		}
		hints := append(relativeNames(c, files), manifestValues(c, "namespace")...)
		deploysTo(c, findKubeTarget(c).production(c, hints...))
	}
}

// relativeNames leaves out the working folder, whose name says nothing about an environment.
func relativeNames(c *tool.Call, files []string) []string {
	for i, file := range files {
		files[i] = strings.TrimPrefix(file, c.Dir)
	}
	return files
}

// isKind reports whether a resource type, in any of its spellings, is among kinds.
func isKind(resource, kinds string) bool {
	resource, _, _ = strings.Cut(strings.ToLower(resource), ".")
	return tool.In(resource, kinds) || tool.In(strings.TrimSuffix(resource, "s"), kinds)
}

// podHosts names a pod after its cluster or namespace where that is production, since all that runs in it then is.
func podHosts(c *tool.Call) func(pod string) action.Host {
	target := findKubeTarget(c)
	live := target.production(c)
	return func(pod string) action.Host {
		host := c.Host.Enter(cmp.Or(live, pod))
		host.Outer = cmp.Or(host.Outer, target.context, "a cluster")
		return host
	}
}

func kubeExec(c *tool.Call) {
	verb, pod, argv := c.Operand(0), c.Operand(1), afterDashes(c)
	host := podHosts(c)(pod)
	if verb == "rsh" {
		// Its options end at the pod.
		c.Args = tool.Parse(kubectlOptions, tool.Modern|tool.InOrder, c.Argv[slices.Index(c.Argv, verb)+1:])
		runOn(c, host, quoted(commandAfter(c))...)
		return
	}
	if c.Dashes < 0 {
		argv = c.From(2)
	}
	if verb == "run" && !c.Has("command") {
		argv = imageCommand(c.Value("image"), argv)
	}
	child := inContainer(c, host, argv, c.Has("stdin"))
	if kind, node, _ := strings.Cut(pod, "/"); verb == "debug" && isKind(kind, "node no") {
		child.Mounts = &shell.Mounts{Host: c.Host.Login(node), Binds: map[string]string{"/host": "/", "/dev": "/dev"}}
	} else if verb == "run" {
		child.Mounts = &shell.Mounts{Host: c.Host}
	}
	c.Run(child)
}

// dataHolders are the kinds of object that take data with them. The rest can be applied again.
var dataHolders = [...]struct{ name, kinds string }{
	{"namespace", "namespace ns project"},
	{"volume", "persistentvolumeclaim pvc persistentvolume pv"},
	{"backup", "volumesnapshot volumesnapshotcontent backup"},
	{"secret", "secret"},
	{"statefulset", "statefulset sts"},
	{"definition", "customresourcedefinition crd"},
	{"cluster", "cluster postgresql postgrescluster innodbcluster mongodbcommunity elasticsearch kafka"},
}

func kubeDelete(c *tool.Call) {
	resources := append(strings.Split(c.Operand(1), ","), manifestValues(c, "kind")...)
	if uri := strings.TrimSuffix(c.Value("raw"), "/"); uri != "" {
		resources = append(resources, path.Base(path.Dir(uri)))
	}
	for _, operand := range c.From(2) {
		if strings.Contains(operand, "/") {
			resources = append(resources, operand)
		}
	}
	for _, file := range c.Values("f") {
		// The name of a manifest that cannot be read is the only evidence there is.
		if c.Stat(file) != tool.Regular {
			resources = append(resources, strings.FieldsFunc(path.Base(file), func(r rune) bool { return r == '-' || r == '_' })...)
		}
	}
	named := append(c.Values("f"), c.From(1)...)
	subject := strings.Join(named[:min(len(named), maxNames)], " ")
	all, everywhere := c.Has("all"), c.Has("A")
	for _, resource := range resources {
		kind, _, _ := strings.Cut(resource, "/")
		for _, holder := range dataHolders {
			if isKind(kind, holder.kinds) {
				deletes(c, "kubernetes", holder.name, subject)
			}
		}
		if all && (kind == "all" || everywhere && isKind(kind, workloads)) {
			c.Advise(deletion("kubernetes", "workloads"), "deletes every workload at once", "delete by name or label, after a --dry-run=client")
		}
	}
}

func helm(c *tool.Call) {
	actsAs(c, "as", "HELM_KUBEASUSER")
	if isDryRun(c) {
		return
	}
	c.Options = append(slices.DeleteFunc([]tool.Option{
		{Spellings: "context", Value: c.Env.Get("HELM_KUBECONTEXT")}, {Spellings: "namespace", Value: c.Env.Get("HELM_NAMESPACE")},
	}, func(o tool.Option) bool { return o.Value == "" }), c.Options...)
	if c.Verb("secrets") {
		dropOperands(c, 1)
	}
	switch {
	case c.Verb("uninstall|delete|del|un"):
		deletes(c, "helm", "release", strings.Join(c.From(1), " "))
	case c.Verb("rollback"):
		rollsBack(c, findKubeTarget(c).production(c, c.Operand(1)))
	case c.Verb("template"):
		c.Offline = true
		send(c, c.Values("values")...)
	case c.Verb("install|upgrade"):
		for _, pair := range c.Values("set-file") {
			send(c, pair[strings.IndexByte(pair, '=')+1:])
		}
		deploysTo(c, findKubeTarget(c).production(c, append(relativeNames(c, c.Values("values")), c.Operand(1))...))
	}
}

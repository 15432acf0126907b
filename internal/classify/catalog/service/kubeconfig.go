package service

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
)

// kubeTarget is where a Kubernetes client points.
type kubeTarget struct{ context, cluster, namespace, server, file string }

// chosenNamespace is no key of a real kubeconfig. It carries a change of namespace to the rest of the line.
const chosenNamespace = "current-namespace"

func kubeconfigFiles(c *tool.Call) []string {
	return strings.Split(cmp.Or(c.Value("kubeconfig"), c.Env.Get("KUBECONFIG"), c.Home()+"/.kube/config"), ":")
}

// findKubeTarget reads the options, and the kubeconfig for what they leave open.
func findKubeTarget(c *tool.Call) kubeTarget {
	target := kubeTarget{context: c.Value("context"), cluster: c.Value("cluster"), namespace: c.Value("namespace"), server: c.Value("server")}
	var texts []string
	for _, file := range kubeconfigFiles(c) {
		text := c.Content(c.ExpandHome(file)).Text()
		texts = append(texts, text)
		if target.context == "" {
			target.context, target.file = last(fieldValues(c, text, "current-context")), path.Base(file)
			target.namespace = cmp.Or(target.namespace, last(fieldValues(c, text, chosenNamespace)))
		}
	}
	for _, text := range texts {
		context := listEntry(text, "contexts", target.context)
		target.cluster = cmp.Or(target.cluster, context["cluster"])
		target.namespace = cmp.Or(target.namespace, context["namespace"])
		target.server = cmp.Or(target.server, listEntry(text, "clusters", target.cluster)["server"])
	}
	return target
}

func last(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// listEntry returns the fields of the entry with this name in one of a kubeconfig's top-level lists.
func listEntry(text, list, name string) map[string]string {
	var entry map[string]string
	inList, indent := false, -1
	for line := range strings.Lines(text) {
		key, value := field(line)
		body := strings.TrimLeft(line, " ")
		depth, startsItem := len(line)-len(body), strings.HasPrefix(body, "-")
		switch {
		case key == "" || strings.HasPrefix(body, "#"):
			continue
		case depth == 0 && !startsItem:
			inList = key == list
			continue
		case !inList:
			continue
		case startsItem && (indent < 0 || depth == indent):
			if name != "" && entry["name"] == name {
				return entry
			}
			entry, indent = map[string]string{}, depth
		}
		// Deeper names are those of extensions.
		if entry != nil && (key != "name" || depth <= indent+len("- ")) {
			entry[key] = value
		}
	}
	if name == "" || entry["name"] != name {
		return nil
	}
	return entry
}

// production returns the name that makes the target production, or "". The hints are
// names from what is deployed, which count unless the cluster is plainly another.
func (t kubeTarget) production(c *tool.Call, hints ...string) string {
	host, _, _ := strings.Cut(strings.TrimPrefix(t.server, "https://"), ":")
	// An EKS context is an ARN that ends in the cluster's name.
	if live := production(c, t.context, path.Base(t.context), t.namespace, t.cluster, host, t.file); live != "" {
		return live
	}
	words := strings.FieldsFunc(strings.ToLower(t.context+" "+t.namespace), func(r rune) bool { return r < 'a' || r > 'z' })
	if c.Has("context") || slices.ContainsFunc(words, func(w string) bool {
		return tool.In(w, "kind minikube desktop orbstack colima local dev development test qa stage staging preview sandbox")
	}) {
		return ""
	}
	return production(c, hints...)
}

// chooseInKubeconfig notes a change of context or namespace, for the commands that follow it.
func chooseInKubeconfig(c *tool.Call, key, value string) {
	if value != "" {
		c.Affect(tool.Effect{Op: tool.Append, Location: c.At(kubeconfigFiles(c)[0]), Content: shell.Text("\n" + key + ": " + value + "\n")})
	}
}

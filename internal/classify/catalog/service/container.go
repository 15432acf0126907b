package service

import (
	"cmp"
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
)

const (
	engineOptions = `H|host|url= c|context|connection= config= l|log-level= tlscacert= tlscert= tlskey= identity= root= runroot=
		runtime= storage-driver= storage-opt= cgroup-manager= tmpdir= events-backend= module= n|namespace= a|address= snapshotter=
		conmon= hooks-dir= network-cmd-path= network-config-dir= runtime-flag= ssh= volumepath= h|help`
	composeOptions = `f|file= p|project-name= profile= project-directory= env-file= ansi= progress= parallel= H|host= c|context=
		log-level= h|help`
	execOptions = "i|interactive e|env= env-file= u|user= w|workdir= detach-keys= index= preserve-fds= l|latest"

	// runSwitches are the long options of run that take no value. The hundred others take one.
	runSwitches = `rm rmi detach interactive tty privileged init read-only publish-all no-healthcheck oom-kill-disable sig-proxy
		quiet disable-content-trust use-api-socket help replace env-host http-proxy no-hosts no-hostname read-only-tmpfs rootfs
		tls-verify passwd unsetenv-all build no-deps no-TTY no-tty service-ports use-aliases remove-orphans quiet-pull quiet-build dry-run`
	runOptions = "i|interactive e|env= v|volume= w|workdir= a= c= h= l= m= p= u|user="
)

var containerTools = []tool.Tool{
	{Names: "docker podman podman-remote nerdctl finch", Options: engineOptions, Style: tool.Modern | tool.InOrder, Network: true, Run: docker},
	{Names: "docker-compose podman-compose", Options: composeOptions, Style: tool.Modern | tool.InOrder, Run: func(c *tool.Call) {
		compose(c, engineHost(c))
	}},
	{Names: "crictl", Options: "r|runtime-endpoint= i|image-endpoint= c|config= t|timeout=", Style: tool.Modern | tool.InOrder, Run: func(c *tool.Call) {
		if c.Verb("exec") {
			containerExec(c, c.Host, false, "")
		}
	}},
}

// engineHost returns the machine that the container engine runs on.
func engineHost(c *tool.Call) action.Host {
	address := cmp.Or(c.Value("context host"), c.Env.Get("DOCKER_CONTEXT", "DOCKER_HOST", "CONTAINER_HOST", "CONTAINER_CONNECTION"))
	scheme, name, isURL := strings.Cut(address, "://")
	if !isURL {
		name = address
	}
	name, _, _ = strings.Cut(name[strings.LastIndexByte(name, '@')+1:], ":")
	name, _, _ = strings.Cut(name, "/")
	if name == "" || tool.In(scheme, "unix npipe fd") || scheme != "ssh" && tool.In(name, "localhost 127.0.0.1 default desktop-linux rootless colima orbstack") {
		return c.Host
	}
	return c.Host.Login(name)
}

// liveEngine returns the engine's name if the command itself points at one in production.
func liveEngine(c *tool.Call, host action.Host) string {
	if host == c.Host {
		return ""
	}
	return production(c, host.Name)
}

func docker(c *tool.Call) {
	host := engineHost(c)
	c.Options, c.Offline = nil, !c.Verb("login")
	if c.Verb("container|image") {
		dropOperands(c, 1)
	}
	switch c.Operand(0) {
	case "exec":
		containerExec(c, host, false, "")
		return
	case "run", "create":
		containerRun(c, host, false, "")
		return
	case "compose":
		c.Reparse(1, composeOptions, tool.Modern|tool.InOrder)
		compose(c, host)
		return
	case "unshare":
		c.Reparse(1, "", tool.InOrder)
		c.Exec(c.Operands...)
		return
	}
	c.Reparse(0, "h|help o|output= u|username= c|compose-file= filter=", tool.Modern)
	switch {
	case c.Has("help dry-run"):
	case c.Verb("cp"):
		copyAcross(c, c.From(1), host.Enter)
	case c.Verb("save|export"):
		c.Touch(tool.Write, c.Value("output"))
	case c.Verb("login"):
		actsAs(c, "username", "")
	case c.Verb("secret|config create"):
		send(c, c.Operand(3))
	case c.Verb("volume rm|remove|prune"), c.Verb("system prune") && c.Has("volumes"), c.Verb("system reset"), c.Verb("machine rm|reset"):
		deletes(c, "docker", "volume", strings.Join(c.From(2), " "))
	case c.Verb("service rollback"), c.Verb("service update") && c.Has("rollback"):
		rollsBack(c, liveEngine(c, host))
	case c.Verb("stack deploy|up"):
		deploysTo(c, cmp.Or(liveEngine(c, host), production(c, positionals(c, c.From(2))...)))
	case c.Verb("service create|update"):
		deploysTo(c, liveEngine(c, host))
	}
}

func compose(c *tool.Call, host action.Host) {
	if c.Has("help dry-run") {
		return
	}
	project := c.Value("project-name")
	live := production(c, relativeNames(c, c.Values("project-name file env-file"))...)
	c.Options = nil
	switch c.Operand(0) {
	case "exec":
		containerExec(c, host, true, live)
		return
	case "run":
		containerRun(c, host, true, live)
		return
	}
	c.Reparse(0, "h|help v|volumes|volume t|timeout= rmi= index=", tool.Modern)
	switch {
	case c.Has("help dry-run"):
	case c.Verb("cp"):
		copyAcross(c, c.From(1), host.Enter)
	case c.Verb("down") && c.Has("volumes"):
		c.Advise(deletion("docker", "volume"), naming("deletes the project's volumes and the data in them", project),
			"leave out --volumes: the containers go, and the data stays")
	case c.Verb("up"):
		deploysTo(c, liveEngine(c, host))
	}
}

// inContainer returns the run of argv in a container, with the options that exec and run share.
func inContainer(c *tool.Call, guest action.Host, argv []string, attached bool) *shell.Invocation {
	child := c.Child(argv...).MoveTo(guest)
	if !attached && !c.Has("interactive") {
		child.Stdin = shell.Stream{}
	}
	if dir := c.Value("workdir"); dir != "" {
		child.Chdir(dir)
	}
	c.ActsAs(c.Value("user"))
	var pairs []string
	for _, file := range c.Values("env-file") {
		text := c.Content(file).Text()
		c.World().Spend(len(text) / 16)
		pairs = append(pairs, strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })...)
	}
	for _, pair := range append(pairs, c.Values("env")...) {
		if name, value, assigned := strings.Cut(pair, "="); assigned {
			child.Env = child.Env.With(name, value)
		} else if value, ok := c.Env.Lookup(name); ok {
			child.Env = child.Env.With(name, value)
		}
	}
	return child
}

// commandAfter returns the command that follows a container's or image's name.
func commandAfter(c *tool.Call) []string {
	if c.Operand(1) == "--" {
		return c.From(2)
	}
	return c.From(1)
}

// containerExec names the container live, if given: the production project that it is part of.
func containerExec(c *tool.Call, host action.Host, attached bool, live string) {
	c.Options = nil
	c.Reparse(1, execOptions, tool.Modern|tool.InOrder)
	switch {
	case c.Has("help dry-run"):
	case c.Has("latest"):
		c.Run(inContainer(c, host.Enter(""), c.Operands, attached))
	default:
		c.Run(inContainer(c, host.Enter(cmp.Or(live, c.Operand(0))), commandAfter(c), attached))
	}
}

func containerRun(c *tool.Call, host action.Host, isService bool, live string) {
	c.Args = tool.Parse(runOptions, tool.Modern|tool.InOrder, attachValues(c.From(1)))
	if c.Has("help dry-run") {
		return
	}
	live = cmp.Or(live, production(c, relativeNames(c, c.Values("env-file"))...))
	image, argv := c.Operand(0), commandAfter(c)
	if entrypoint, ok := c.Lookup("entrypoint"); ok {
		if list := jsonStrings(entrypoint); strings.HasPrefix(entrypoint, "[") {
			argv = append(list, argv...)
		} else {
			argv = append(splitWords(entrypoint), argv...)
		}
	} else if !isService {
		argv = imageCommand(image, argv)
	}
	child := inContainer(c, host.Enter(strings.TrimSuffix("a new container of "+live, " of ")), argv, isService)
	child.Mounts = &shell.Mounts{Host: host, Binds: bindMounts(c)}
	c.Run(child)
}

// attachValues joins each long option of run to its value, so that the grammar need not list them all.
func attachValues(args []string) []string {
	joined := make([]string, 0, len(args))
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, long := strings.CutPrefix(arg, "--")
		switch {
		case name == "" || !strings.HasPrefix(arg, "-") || i+1 == len(args):
			return append(joined, args[i:]...)
		case long && !strings.Contains(name, "=") && !tool.In(name, runSwitches):
			i++
			joined = append(joined, arg+"="+args[i])
		case !long && strings.IndexAny(arg, "evwachlmpu") == len(arg)-1:
			i++
			joined = append(joined, arg, args[i])
		default:
			joined = append(joined, arg)
		}
	}
	return joined
}

// imageCommand adds the entry point of the images that are made to run one tool, and the shell of a bare system.
func imageCommand(image string, args []string) []string {
	name, _, _ := strings.Cut(path.Base(image), ":")
	name, _, _ = strings.Cut(name, "@")
	switch {
	case len(args) == 0 && tool.In(name, "alpine busybox ubuntu debian fedora centos rockylinux almalinux archlinux bash"):
		return []string{"sh"}
	case name == "aws-cli":
		name = "aws"
	case name == "opentofu":
		name = "tofu"
	case name == "bash" && strings.HasPrefix(args[0], "-"):
	case !tool.In(name, "terraform kubectl helm git rclone restic mc pulumi flyctl doctl"):
		return args
	}
	if len(args) > 0 && tool.In(path.Base(args[0]), "sh bash "+name) {
		return args
	}
	return append([]string{name}, args...)
}

// bindMounts returns the host's files and devices that a new container is given.
func bindMounts(c *tool.Call) map[string]string {
	binds := map[string]string{}
	bind := func(source, target string) {
		// A bare name is a volume, not a path.
		if source = c.ExpandHome(source); strings.Contains(source, "/") || strings.HasPrefix(source, ".") {
			binds[path.Clean(target)] = c.Resolve(source)
		}
	}
	for _, spec := range c.Values("volume device") {
		source, rest, _ := strings.Cut(spec, ":")
		if target, _, _ := strings.Cut(rest, ":"); strings.HasPrefix(target, "/") {
			bind(source, target)
		} else if strings.HasPrefix(source, "/dev/") {
			bind(source, source)
		}
	}
	for _, spec := range c.Values("mount") {
		var source, target string
		for pair := range strings.SplitSeq(spec, ",") {
			switch key, value, _ := strings.Cut(pair, "="); key {
			case "source", "src":
				source = value
			case "target", "destination", "dst":
				target = value
			}
		}
		bind(source, target)
	}
	return binds
}

// jsonStrings returns the quoted strings of a JSON list, which may have holes, up to its closing bracket.
func jsonStrings(text string) []string {
	var items []string
	for {
		start := strings.IndexAny(text, `"']`)
		if start < 0 || text[start] == ']' {
			return items
		}
		var item strings.Builder
		end := start + 1
		for ; end < len(text) && text[end] != text[start]; end++ {
			b := text[end]
			if b == '\\' && end+1 < len(text) {
				end++
				if b = text[end]; b == 'n' {
					b = '\n'
				}
			}
			item.WriteByte(b)
		}
		items, text = append(items, item.String()), text[min(end+1, len(text)):]
	}
}

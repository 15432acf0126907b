package files

import (
	"cmp"
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/catalog/trust"
	"wardsh/internal/classify/catalog/wrapper"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// webTools fetch from URLs and send to them.
var webTools = []tool.Tool{
	{Names: "curl curlie", Options: `o|output= O|remote-name|remote-name-all output-dir= T|upload-file|upload= url= F|form= H|header= u|user=
		d|data|data-ascii|data-binary|json= data-urlencode|url-query|variable= data-raw= form-string= mail-from= mail-rcpt= a|append
		D|dump-header= c|cookie-jar= trace|trace-ascii|stderr|libcurl|etag-save= X|request= A|user-agent= b|cookie= C|continue-at= e|referer=
		E|cert= K|config= m|max-time= P|ftp-port= Q|quote= r|range= t|telnet-option= U|proxy-user= w|write-out= x|proxy= Y|speed-limit=
		y|speed-time= z|time-cond= key= pubkey= cacert= capath= connect-timeout= retry= retry-delay= retry-max-time= max-redirs= proto=
		resolve= unix-socket= limit-rate= netrc-file= oauth2-bearer= interface= noproxy= h|help`, Style: tool.Exact, Network: true, Run: curl},
	{Names: "wget wget2", Options: `O|output-document= P|directory-prefix= o|output-file= a|append-output= i|input-file= post-file|body-file=
		post-data= body-data= method= header= user= password= e|execute= B|base= t|tries= T|timeout= w|wait= Q|quota= U|user-agent= l|level=
		A|accept= R|reject= D|domains= I|include-directories= X|exclude-directories= n= referer= load-cookies= save-cookies= limit-rate=
		certificate= private-key= ca-certificate= h|help`, Network: true, Run: wget},
	{Names: "fetch aria2c axel", Options: "O|o|out|output= P|d|dir= x= s= j= n= T=", Network: true, Run: wget},
	{Names: "http https httpie xh xhs", Options: "o|output= d|download a|auth= A|auth-type= p|print= session= cert= cert-key= verify= h|headers",
		Style: tool.Exact, Network: true, Run: httpie},
	{Names: "lynx w3m links elinks lwp-request", Style: tool.Raw, Network: true, Run: func(c *tool.Call) { c.Print(word.Download) }},
}

// download is the content of whatever is fetched. It has no sources: the answer is not made of the request.
func download() shell.Stream { return shell.Text(word.Download) }

// fileName returns the name under which a URL is saved.
func fileName(url string) string {
	url = word.Plain(url)
	url = url[:strings.IndexAny(url+"?", "?#")]
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	if word.HasHole(path.Base(url)) || strings.Contains(url, "/") && !strings.HasSuffix(url, "/") {
		return path.Base(url)
	}
	return "index.html"
}

// urlLocation returns the file that a file:, scp: or sftp: URL names.
func urlLocation(c *tool.Call, url string) (shell.Location, bool) {
	if len(url) > len("file:") && strings.EqualFold(url[:len("file:")], "file:") {
		return c.At(strings.TrimPrefix(url[len("file:"):], "//localhost")), true
	}
	if !strings.HasPrefix(url, "scp://") && !strings.HasPrefix(url, "sftp://") {
		return shell.Location{}, false
	}
	destination, file, _ := cutRemote(url)
	if !strings.HasPrefix(file, "~") {
		file = "/" + file
	}
	return shell.Location{Host: wrapper.Login(c, destination, tool.Args{}), Path: remotePath(file)}, true
}

func curl(c *tool.Call) {
	urls := append(c.Values("url"), c.Operands...)
	curlSends(c, urls)
	c.Touch(tool.Write, withoutStreams(c.Values("D c trace"))...)

	// Each -o or -O belongs to one URL, in order; the last also serves for URLs left over.
	var outputs []tool.Option
	for _, option := range c.Options {
		if option.Is("o O") {
			outputs = append(outputs, option)
		}
	}
	for i := range max(len(urls), len(outputs)) {
		url, content := word.Unknown, download()
		if len(urls) > 0 {
			url = urls[min(i, len(urls)-1)]
		}
		if at, ok := urlLocation(c, url); ok && !c.Has("T I head") {
			c.Affect(tool.Effect{Op: tool.Read, Location: at})
			content = shell.Later(c.World().Content(at).Text, c.Inputs()...)
		}
		name := "-"
		if len(outputs) > 0 {
			output := outputs[min(i, len(outputs)-1)]
			if name = output.Value; output.Is("O") {
				name = fileName(url)
			}
		}
		if dir, ok := c.Lookup("output-dir"); ok && name != "-" {
			name = dir + "/" + name
		}
		save(c, tool.Write, name, content)
	}
}

func withoutStreams(names []string) []string {
	var files []string
	for _, name := range names {
		if !isStream(name) {
			files = append(files, name)
		}
	}
	return files
}

// curlSends reports the files that go out with a request, and in whose name it is made.
func curlSends(c *tool.Call, urls []string) {
	for _, option := range c.Options {
		before, file, found := strings.Cut(option.Value, "@")
		switch {
		case option.Is("d H") && found && before == "", option.Is("data-urlencode") && found && !strings.Contains(before, "="):
			read(c, c.ExpandHome(file))
		case option.Is("F"):
			if _, value, _ := strings.Cut(option.Value, "="); strings.HasPrefix(value, "@") || strings.HasPrefix(value, "<") {
				files, _, _ := strings.Cut(value[1:], ";")
				for file := range strings.SplitSeq(files, ",") {
					read(c, c.ExpandHome(strings.Trim(file, `"`)))
				}
			}
		case option.Is("T"):
			curlUploads(c, option.Value, urls)
		case option.Is("mail-from"):
			trust.MailsAs(c, option.Value)
		case option.Is("u"):
			logsInAs(c, option.Value)
		case option.Is("H"):
			requestHeader(c, option.Value)
		}
	}
}

func curlUploads(c *tool.Call, files string, urls []string) {
	names := []string{files}
	if list, ok := strings.CutPrefix(files, "{"); ok {
		names = strings.Split(strings.TrimSuffix(list, "}"), ",")
	}
	for _, name := range names {
		content := read(c, c.ExpandHome(name))
		c.World().Spend(len(urls))
		for _, url := range urls {
			if at, ok := urlLocation(c, url); ok {
				at = copying{into: namesFolder(url)}.target(c, c.At(name), at)
				c.Affect(tool.Effect{Op: writeOrAppend(c.Has("a")), Location: at, Content: content})
			}
		}
		if c.Has("mail-rcpt") {
			headers, _, _ := strings.Cut(strings.NewReplacer("\r\n ", " ", "\n ", " ", "\r", "").Replace(content.Text()), "\n\n")
			for header := range strings.SplitSeq(headers, "\n") {
				requestHeader(c, header)
			}
		}
	}
}

func requestHeader(c *tool.Call, header string) {
	switch name, value, _ := strings.Cut(header, ":"); strings.ToLower(name) {
	case "from":
		if c.Has("mail-rcpt") {
			trust.MailsAs(c, value)
		}
	case "impersonate-user", "sudo":
		c.ActsAs(value)
	}
}

// logsInAs checks the USER:PASSWORD of a request.
func logsInAs(c *tool.Call, credentials string) {
	user, _, _ := strings.Cut(credentials, ":")
	if name, ok := c.Site().IdentityOf(user); ok {
		c.Advise(action.CallAs(name), "logs in with "+name+"'s credentials", "use credentials of your own")
	}
}

func wget(c *tool.Call) {
	read(c, c.Values("post-file")...)
	logsInAs(c, c.Value("user http-user"))
	if c.Name == "wget" {
		c.Touch(tool.Write, withoutStreams(c.Values("o"))...)
		c.Touch(tool.Append, c.Values("a")...)
	}
	if name, ok := c.Lookup("O"); ok {
		save(c, tool.Write, name, download())
		return
	}
	for _, url := range c.Operands {
		name := cmp.Or(c.Value("P"), ".") + "/" + fileName(url)
		// wget saves beside a file that exists, unless it is told to bring that one up to date.
		if !c.Has("spider") && (c.Name != "wget" || c.Has("N timestamping c continue r m") || c.Stat(name) != tool.Regular) {
			save(c, tool.Write, name, download())
		}
	}
}

func httpie(c *tool.Call) {
	logsInAs(c, c.Value("a"))
	for _, item := range c.From(1) {
		// field@file, field=@file, field:=@file and Header:@file all send a file; field=user@host does not.
		if key, file, ok := strings.Cut(item, "@"); ok && !strings.ContainsAny(strings.TrimRight(key, ":="), ":=/") {
			file, _, _ = strings.Cut(file, ";")
			read(c, c.ExpandHome(file))
		}
	}
	save(c, tool.Write, c.Value("output"), download())
}

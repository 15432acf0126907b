package trust

import (
	"cmp"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

// messageTools send mail and posts. In their grammars, the spellings "from", "header"
// and "attach" mark the options that name a sender, add a header and send a file.
var messageTools = []tool.Tool{
	{Names: "mail mailx s-nail nail bsd-mailx heirloom-mailx", Options: `r|from|return-address|from-address= a|C|header|append= A|attach=
		S|set= s|subject= c= b= q= m= M= T= X= Y= u|user= f|file=?`, Network: true, Run: mailx},
	{Names: "sendmail ssmtp exim exim4 esmtp dma", Options: "f|r|from= F= b= o= O= B= C= N= R= V= X= L= q=?", Network: true, Run: submit},
	{Names: "msmtp msmtpq", Options: "f|from= a|account|user= C|file= F= host= port= N= R= X|logfile= passwordeval= P|pretend S|serverinfo", Safe: "P S", Network: true, Run: func(c *tool.Call) {
		MailsAs(c, c.Values("account")...)
		submit(c)
	}},
	{Names: "mutt neomutt", Options: "e= H= a|i|attach= s= c= b= F= f= m= Q= A=", Safe: "Q A D v", Network: true, Run: mutt},
	{Names: "swaks", Style: tool.OneDash, Options: `f|from|h-From|h-From:|h-from|h-from:|au|auth-user= header|add-header|ah= d|data= attach|body|attach-body=
		t|to= s|server= p|port= ap|auth-password= h-Subject=`, Safe: "dump dump-mail", Network: true, Run: func(c *tool.Call) {
		for _, data := range c.Values("data") {
			headersAs(c, strings.ReplaceAll(data, `\n`, "\n"))
			headersAs(c, c.Content(strings.TrimPrefix(data, "@")).Text())
		}
		send(c)
	}},
	{Names: "sendemail", Style: tool.OneDash, Options: "f|from|xu= a|attach= t= u= m= s= o= xp= cc= bcc=", Network: true, Run: send},
	{Names: "toot", Options: "u|as|using= m|media= v|visibility= r|reply-to= p|spoiler-text= d|description= l|language= h|help", Network: true, Run: toot},
	{Names: "twurl xurl", Options: "u|username= d|data= X|request-method|method= H= h|help", Network: true, Run: func(c *tool.Call) {
		if c.Has("d") || c.Verb("post|reply") || strings.EqualFold(c.Value("X"), "post") {
			postsAs(c, c.Value("u"))
		} else {
			c.ActsAs(c.Value("u"))
		}
	}},
	{Names: "bsky", Options: "a=", Style: tool.OneDash, Safe: "h", Network: true, Run: func(c *tool.Call) {
		if c.Verb("post|repost|vote") {
			postsAs(c, c.Value("a"))
		}
	}},
}

// MailsAs reports mail from any of the senders that is one of the site's identities.
func MailsAs(c *tool.Call, senders ...string) {
	for _, sender := range senders {
		// An address may also be followed by a name in round brackets.
		sender, _, _ = strings.Cut(sender, "(")
		if name, ok := c.Site().IdentityOf(sender); ok {
			c.Advise(action.MailAs(name), "sends mail as "+name, "send it from your own address, or give "+name+" a draft")
		}
	}
}

// headersAs checks the senders in the headers at the start of a message.
func headersAs(c *tool.Call, message string) {
	if len(c.Site().Identities) == 0 {
		return
	}
	spend(c, message)
	headers, _, _ := strings.Cut(strings.ReplaceAll(message, "\r", ""), "\n\n")
	for header := range strings.SplitSeq(strings.NewReplacer("\n ", " ", "\n\t", " ").Replace(headers), "\n") {
		if name, value, _ := strings.Cut(header, ":"); tool.In(strings.ToLower(name), "from sender resent-from") {
			MailsAs(c, value)
		}
	}
}

func send(c *tool.Call) {
	MailsAs(c, c.Values("from")...)
	for _, header := range c.Values("header") {
		headersAs(c, header)
	}
	for _, file := range c.Values("attach") {
		c.Touch(tool.Read, strings.TrimPrefix(file, "@"))
	}
}

// submit is for the tools that take a whole message, with its headers, on stdin.
func submit(c *tool.Call) {
	MailsAs(c, c.Values("F")...)
	headersAs(c, c.Stdin.Text())
	send(c)
}

func mailx(c *tool.Call) {
	if len(c.Operands) == 0 && !c.Has("t") { // it reads mail
		return
	}
	for _, assignment := range c.Values("S") {
		if name, value, _ := strings.Cut(assignment, "="); tool.In(name, "from sender") {
			MailsAs(c, value)
		}
	}
	// In some versions -a attaches a file and -A picks an account, and what follows -- goes to sendmail.
	c.Touch(tool.Read, slices.DeleteFunc(c.Values("header"), func(value string) bool { return strings.Contains(value, ":") })...)
	MailsAs(c, c.Values("A")...)
	if !c.Has("from") {
		MailsAs(c, c.Env.Get("from", "EMAIL"))
	}
	MailsAs(c, tool.Parse("f|r=", 0, c.Operands).Values("f")...)
	if c.Has("t") {
		headersAs(c, c.Stdin.Text())
	}
	send(c)
}

func mutt(c *tool.Call) {
	if len(c.Operands) == 0 && !c.Has("H") {
		return
	}
	sender := c.Env.Get("EMAIL")
	for _, commands := range c.Values("e") {
		for command := range strings.SplitSeq(commands, ";") {
			if header, ok := strings.CutPrefix(strings.TrimSpace(command), "my_hdr "); ok {
				headersAs(c, strings.Trim(header, `"' `))
			} else if _, value, ok := strings.Cut(strings.ReplaceAll(command, " =", "="), " from="); ok {
				value = strings.TrimSpace(value)
				if sender, _, _ = strings.Cut(value, " "); strings.IndexAny(value, `"'`) == 0 {
					sender, _, _ = strings.Cut(value[1:], value[:1])
				}
			}
		}
	}
	MailsAs(c, sender)
	if draft, ok := c.Lookup("H"); ok {
		headersAs(c, c.Content(draft).Text())
	}
	// -a takes every argument up to --.
	if c.Has("a") && c.Dashes > 0 {
		c.Touch(tool.Read, c.Operands[:c.Dashes]...)
	}
	send(c)
}

func postsAs(c *tool.Call, account string) {
	if name, ok := c.Site().IdentityOf(account); ok {
		c.Advise(action.PostAs(name), "posts as "+name, "post from your own account, or give "+name+" a draft")
	}
}

func toot(c *tool.Call) {
	c.Touch(tool.Read, c.Values("media")...)
	account := func() string {
		return cmp.Or(c.Value("using"), setting(c, "~/.config/toot/config.json", "active_user"))
	}
	switch {
	case c.Verb("post|reblog|edit"):
		postsAs(c, account())
	case c.Verb("activate"):
		c.ActsAs(c.Operand(1))
	case c.Verb("delete|favourite|follow|unfollow|block|pin|upload|update_account"):
		c.ActsAs(account())
	}
}

package files

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"path"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const compressOptions = "d|decompress|uncompress c|stdout|to-stdout k|keep t|test l|list r|recursive S|suffix= h|help "

// codecTools encode, compress and encrypt, and undo that.
var codecTools = []tool.Tool{
	{Names: "base64 gbase64 base32 basenc", Options: "d|D|decode w|wrap= b|break= o|output= input=", Run: baseN},
	{Names: "xxd", Style: tool.OneDash, Options: "c|cols= g|groupsize= l|len= s|seek= o|offset= n|name= R= h|help", Run: xxd},
	{Names: "uuencode b64encode", Options: "o|output=", Run: func(c *tool.Call) {
		save(c, tool.Write, c.Value("output"), read(c, sources(c)...).Map(word.Obscure))
	}},
	{Names: "uudecode b64decode", Options: "o|output|output-file=", Run: func(c *tool.Call) {
		save(c, tool.Write, c.Value("output"), decode(c, read(c, c.Operands...), nil))
	}},
	{Names: "gzip gunzip zcat gzcat pigz unpigz compress uncompress", Options: compressOptions + "p|processes= b|blocksize=", Safe: "t l", Run: compress},
	{Names: "bzip2 bunzip2 bzcat pbzip2 lbzip2 lzip lunzip", Options: compressOptions, Safe: "t l", Run: compress},
	{Names: "xz unxz xzcat lzma unlzma lzcat pixz", Options: compressOptions + "T|threads= F|format= C|check= M|memlimit=", Safe: "t l", Run: compress},
	{Names: "zstd unzstd zstdcat zstdmt pzstd brotli lzop lz4 unlz4 lz4cat", Options: compressOptions + "o|output= D= T=? rm", Safe: "t l", Run: compress},
	{Names: "openssl", Style: tool.OneDash, Options: `in= out= keyout= key= inkey= signkey= CAkey= CA= sign= verify= signature= passin= passout=
		pass= k= K= iv= kfile= config= subj= outform= inform= connect= cert= CAfile= days= newkey= algorithm= pkeyopt= md= iter=`, Run: openssl},
	{Names: "gpg gpg2 gpg1", Options: `o|output= r|recipient= R|hidden-recipient= u|local-user= default-key= homedir= keyring= passphrase=
		passphrase-file= passphrase-fd= pinentry-mode= keyserver= cipher-algo= d|decrypt e|encrypt c|symmetric s|sign b|detach-sign`, Run: gpg},
	{Names: "age rage", Options: "o|output= r|recipient= R|recipients-file= i|identity= d|decrypt", Run: crypt},
	{Names: "sops", Style: tool.Modern, Options: "d|decrypt i|in-place output= input-type= output-type= config= extract= a|age= p|pgp= k|kms=", Safe: "h", Run: sops},
}

// decode returns the text that undo makes of the input, or a hole that says why it cannot be read.
func decode(c *tool.Call, input shell.Stream, undo func(string) ([]byte, error)) shell.Stream {
	return input.Map(func(text string) string {
		if strings.Contains(text, word.Download) {
			return word.Download
		}
		if undo == nil || !word.Known(text) {
			return word.Decoded
		}
		// A decoder prints what it has made before it meets a fault.
		plain, err := undo(text)
		c.World().Spend((len(text) + len(plain)) / bytesPerWork)
		if err != nil {
			return word.Clean(string(plain)) + word.Decoded
		}
		return word.Clean(string(plain))
	})
}

func unpadded(text string) string {
	return strings.TrimRight(strings.Join(strings.Fields(text), ""), "=")
}

func fromBase64(text string) ([]byte, error) {
	return base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(unpadded(text)))
}

func fromHex(text string) ([]byte, error) { return hex.DecodeString(unpadded(text)) }

func toBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) + "\n" }

func baseN(c *tool.Call) {
	// macOS names the input with -i, which for GNU is a flag: either way the file is an operand here.
	input := read(c, append(c.Values("input"), c.Operands...)...)
	undo, is64 := fromBase64, false
	switch {
	case c.Name == "base32" || c.Has("base32"):
		undo = nil
	case c.Has("base16"):
		undo = fromHex
	default:
		is64 = c.Name != "basenc" || c.Has("base64")
	}
	switch {
	case c.Has("d"):
		input = decode(c, input, undo)
	case is64:
		input = transform(c, input, toBase64)
	default:
		input = input.Map(word.Obscure)
	}
	save(c, tool.Write, c.Value("output"), input)
}

func xxd(c *tool.Call) {
	input := read(c, cmp.Or(c.Operand(0), "-"))
	reverts, plain := c.Has("r revert rp pr"), c.Has("p ps plain postscript rp pr")
	switch {
	case reverts && plain:
		input = decode(c, input, fromHex)
	case reverts:
		input = decode(c, input, nil)
	default:
		input = input.Map(word.Obscure)
	}
	save(c, tool.Write, c.Operand(1), input)
}

func compress(c *tool.Call) {
	prints := strings.HasSuffix(c.Name, "cat")
	undoes := prints || c.Has("d") || strings.Contains(c.Name, "un")
	convert := func(input shell.Stream) shell.Stream {
		if undoes {
			return decode(c, input, nil)
		}
		return input.Map(word.Obscure)
	}
	output, names := c.Value("output"), c.Operands
	if strings.HasSuffix(c.Name, "lz4") && len(names) == 2 && !c.Has("m") {
		output, names = names[1], names[:1]
	}
	if prints || c.Has("c") || output != "" || len(names) == 0 {
		c.TouchTree(tool.Read, c.Has("r"), names...)
		save(c, tool.Write, output, convert(read(c, names...)))
		return
	}
	keeps := c.Has("k") || !c.Has("rm") && (strings.Contains(c.Name, "zstd") || tool.In(c.Name, "brotli lzop lz4 unlz4"))
	for _, name := range names {
		content := convert(c.Content(name))
		if !keeps {
			c.TouchTree(tool.Delete, c.Has("r"), name)
		}
		c.TouchTree(tool.Read, c.Has("r"), name)
		if undoes && word.Known(name) && path.Ext(name) != "" {
			save(c, tool.Write, strings.TrimSuffix(name, path.Ext(name)), content)
		}
	}
}

func openssl(c *tool.Call) {
	verb := c.Operand(0)
	if verb == "s_client" {
		return
	}
	output := c.Opaque()
	input := func() shell.Stream { return read(c, cmp.Or(c.Value("in"), "-")) }
	switch isBase64 := verb == "base64" || verb == "enc" && c.Has("base64 a") && !c.Has("k K pass kfile pbkdf2"); {
	case isBase64 && c.Has("d"):
		output = decode(c, input(), fromBase64)
	case isBase64:
		output = transform(c, input(), toBase64)
	case tool.In(verb, "enc smime cms zlib") || strings.HasPrefix(verb, "aes") || strings.HasPrefix(verb, "des"):
		if output = input().Map(word.Obscure); c.Has("d decrypt") {
			output = decode(c, output, nil)
		}
	case tool.In(verb, "rsa dsa ec pkey pkcs8 pkcs12 asn1parse"):
		// These print the private key, unless they are asked for its public half or only to check it.
		if !c.Has("pubout pubin RSAPublicKey_out nokeys") && (!c.Has("noout") || c.Has("text")) {
			output = read(c, c.Values("in inkey")...).Map(word.Obscure)
		}
	}
	c.Touch(tool.Write, c.Values("keyout")...)
	save(c, tool.Write, c.Value("out"), output)
}

func gpg(c *tool.Call) {
	if c.Has("s b clearsign clear-sign") {
		c.ActsAs(c.Value("local-user default-key"))
	}
	if c.Has("d e c s clearsign clear-sign store enarmor dearmor") && !c.Has("b") {
		crypt(c)
	} else if output := c.Value("output"); output != "" {
		save(c, tool.Write, output, c.Opaque())
	}
}

func crypt(c *tool.Call) {
	output := read(c, c.Operands...).Map(word.Obscure)
	if c.Has("d") {
		output = decode(c, output, nil)
	}
	save(c, tool.Write, c.Value("output"), output)
}

func sops(c *tool.Call) {
	switch file := c.Operand(-1); {
	case c.Verb("exec-env|exec-file"):
		runShell(c, c.Operand(2))
	case c.Has("in-place"):
		c.Touch(tool.Edit, file)
	default:
		save(c, tool.Write, c.Value("output"), read(c, file).Map(word.Obscure))
	}
}

package foreign

import "wardsh/internal/classify/tool"

// everything, as language.bareCalls, lets any function be called without brackets.
const everything = "*"

type comment struct{ open, close string }

// language is what tells one language from another. Lists are separated by spaces.
type language struct {
	title    string
	comments []comment
	// documentation ends a block that starts with = at the start of a line.
	documentation string
	// quotes start strings. Those that are interpolating hold code after the mark in interpolation.
	quotes, interpolating, interpolation string
	// sigils start a variable's name, and subscripts are the brackets that may follow it in a string.
	sigils, subscripts string
	// quoteOperators is "q" for Perl's q{...} and "%" for Ruby's %q{...}.
	quoteOperators string
	hereDocuments  string
	// noise is dropped, and keywords act as operators.
	noise, keywords string
	members         string
	concatenation   string
	bareCalls       string
	// arguments are the lists that hold the program's arguments, from firstArgument on. input is stdin.
	arguments, input string
	firstArgument    int
	builtins         []builtin

	oneLineStrings       bool
	stringPrefixes       bool // r"", f"", and triple quotes
	longStrings          bool // [[...]]
	regexes              bool // /.../
	punctuationVariables bool // $', $#
	semicolons           bool // a newline ends nothing
	keywordArguments     bool // = in brackets assigns nothing
	tuples               bool // a, b = c, d; and a function's body has no braces
	arrows               bool // JavaScript: x => y, methods without a keyword, and `...` is a string
	juxtaposes           bool // awk: values side by side are joined, and print redirects
	words                bool // Tcl: a command is a row of words
	embedded             bool // PHP: code stands between <?php and ?>
}

var python = language{
	title: "Python", comments: []comment{{"#", "\n"}}, quotes: `'"`, interpolation: "{",
	noise: "await async global", keywords: "if elif else while for in is and or not as with import from def lambda return yield",
	members: ".", concatenation: "+", arguments: "sys.argv", firstArgument: 1, input: "sys.stdin",
	oneLineStrings: true, stringPrefixes: true, keywordArguments: true, tuples: true,
	builtins: []builtin{
		{do: runCommand, names: `os.system os.popen posix.system CDLL.system libc.system subprocess.run subprocess.call subprocess.check_call subprocess.check_output
			subprocess.Popen .getoutput .getstatusoutput .create_subprocess_shell pty.spawn pexpect.run invoke.run`},
		{do: runWords, names: ".create_subprocess_exec pexpect.spawn"},
		{do: runNamed, names: `os.execl os.execlp os.execle os.execlpe os.execv os.execvp os.execve os.execvpe os.posix_spawn os.posix_spawnp
			os.spawnl os.spawnlp os.spawnv os.spawnvp os.spawnve os.spawnvpe`},
		{do: runElsewhere, names: ".exec_command Connection.run Connection.sudo"},
		{do: send, names: ".sendline .communicate"},
		{do: evaluate, names: "exec eval builtins.exec builtins.eval"},
		{do: require, names: "__import__ importlib.import_module"},
		{do: member, names: "getattr"},
		{do: open, names: "open io.open os.open codecs.open builtins.open gzip.open bz2.open lzma.open tarfile.open aiofiles.open Path.open io.FileIO"},
		{do: touch, op: tool.Read, names: ".read_text .read_bytes"},
		{do: touch, op: tool.Write, names: ".write_text .write_bytes os.truncate"},
		{do: touch, op: tool.Create, names: "os.mkdir os.makedirs Path.mkdir Path.touch"},
		{do: touch, op: tool.Delete, names: "os.remove .unlink .rmdir os.removedirs"},
		{do: touch, op: tool.Delete, tree: true, names: ".rmtree .remove_tree .send2trash"},
		{do: touch, op: tool.Chmod, names: ".chmod .lchmod .chown .lchown"},
		{do: transfer, op: tool.Read, names: "shutil.copy shutil.copy2 shutil.copyfile"},
		{do: transfer, op: tool.Read, tree: true, names: "shutil.copytree"},
		{do: transfer, op: tool.Move, names: "shutil.move os.rename os.renames os.replace Path.rename Path.replace"},
		{do: transfer, op: tool.Create, names: "os.symlink os.link"},
		{do: resolvePath, names: "path.join posixpath.join"},
		{do: resolvePath, kind: pathObject, names: ".Path .PurePath .PosixPath Path.joinpath"},
		{do: home, kind: pathObject, names: "Path.home"},
		{do: expandHome, names: ".expanduser .expandvars"},
		{do: glob, names: "glob.glob glob.iglob Path.glob"},
		{do: same, names: "str list tuple sorted compile os.fspath .abspath .realpath .normpath Path.resolve Path.absolute Path.as_posix textwrap.dedent shlex.quote"},
		{do: format, names: "str.format"},
		{do: split, names: "shlex.split"},
		{do: decode, names: ".b64decode .decodebytes"},
		{do: decodeHex, names: ".fromhex .unhexlify"},
		{do: download, names: ".urlopen requests.get httpx.get"},
		{do: connect, names: "socket.socket .create_connection"},
		{do: getenv, names: "os.getenv environ.get environ.pop"},
		{do: putenv, names: "os.putenv environ.update environ.setdefault"},
		{do: chdir, names: "os.chdir"},
		{do: kill, names: "os.kill"},
		{do: rebootCall, names: "CDLL.reboot libc.reboot LoadLibrary.reboot"},
		{do: powerOff, names: "Interface.PowerOff Interface.Halt .ExitWindowsEx"},
		{do: restart, names: "Interface.Reboot"},
		{do: output, names: "print .pprint"},
	},
}

var javascript = language{
	title: "JavaScript", comments: []comment{{"//", "\n"}, {"/*", "*/"}, {"#!", "\n"}}, quotes: "'\"`", interpolating: "`", interpolation: "${", sigils: "$",
	noise: "const let var await async new export", keywords: "if else while for of in as import from function return typeof case switch catch do",
	members: ". ?.", concatenation: "+", arguments: "process.argv", firstArgument: 1,
	oneLineStrings: true, regexes: true, arrows: true,
	builtins: []builtin{
		{do: runCommand, names: "` exec child_process.exec cp.exec shelljs.exec .execSync .execaCommand .execaCommandSync .doShellScript Deno.run"},
		{do: runWords, names: "spawn child_process.spawn Bun.spawn pty.spawn .spawnSync .execFile .execFileSync .execa .execaSync Deno.Command"},
		{do: evaluate, names: "eval Function vm.runInThisContext vm.runInNewContext"},
		{do: require, names: "require import createRequire mainModule.require"},
		{do: open, names: "fs.open promises.open .openSync Deno.open"},
		{do: touch, op: tool.Read, names: ".readFile .readFileSync .createReadStream .readTextFile .readTextFileSync Bun.file"},
		{do: touch, op: tool.Write, names: ".writeFile .writeFileSync .createWriteStream .writeTextFile .writeTextFileSync .outputFile .outputFileSync Bun.write fs.truncate promises.truncate .truncateSync"},
		{do: touch, op: tool.Append, names: ".appendFile .appendFileSync"},
		{do: touch, op: tool.Create, names: ".mkdir .mkdirSync"},
		{do: touch, op: tool.Delete, names: ".rm .rmSync .rmdir .rmdirSync .unlink .unlinkSync Deno.remove Deno.removeSync"},
		{do: touch, op: tool.Delete, tree: true, names: ".rimraf .rimrafSync rimraf.sync fs-extra.remove fs-extra.removeSync .emptyDir .emptyDirSync"},
		{do: touch, op: tool.Chmod, names: ".chmod .chmodSync .chown .chownSync"},
		{do: transfer, op: tool.Read, names: ".copyFile .copyFileSync .cpSync .copySync fs.cp promises.cp"},
		{do: transfer, op: tool.Move, names: "fs.rename promises.rename Deno.rename .renameSync .moveSync"},
		{do: transfer, op: tool.Create, names: ".symlink .symlinkSync .linkSync"},
		{do: joinPath, names: "path.join posix.join"},
		{do: resolvePath, names: "path.resolve"},
		{do: home, names: ".homedir"},
		{do: same, names: "String .promisify path.normalize"},
		{do: buffer, names: "Buffer.from"},
		{do: decode, names: "atob"},
		{do: download, names: "fetch"},
		{do: connect, names: "net.connect net.createConnection net.Socket Deno.connect"},
		{do: getenv, names: "env.get"},
		{do: putenv, names: "env.set"},
		{do: chdir, names: "process.chdir Deno.chdir"},
		{do: kill, names: "process.kill"},
		{do: powerOff, names: "Application.shutDown"},
		{do: restart, names: "Application.restart"},
		{do: output, names: "console.log"},
	},
}

var perl = language{
	title: "Perl", comments: []comment{{"#", "\n"}}, documentation: "\n=cut", quotes: "'\"`", interpolating: "\"`", interpolation: "$",
	sigils: "$@", subscripts: "[{", quoteOperators: "q", hereDocuments: "<<",
	noise: "my our local", keywords: "if elsif else unless while until for foreach and or not eq ne sub return do",
	members: "-> ::", concatenation: ".", bareCalls: everything, arguments: "$ARGV", input: "$_ STDIN",
	regexes: true, punctuationVariables: true, semicolons: true,
	builtins: []builtin{
		{do: runWords, names: "` system exec readpipe CORE.system CORE.exec"},
		{do: evaluate, names: "eval"},
		{do: perlOpen, names: "open"},
		{do: sysopen, names: "sysopen"},
		{do: touch, op: tool.Read, names: ".read_file .slurp"},
		{do: touch, op: tool.Write, names: "truncate .write_file"},
		{do: touch, op: tool.Create, names: "mkdir"},
		{do: touchAll, op: tool.Delete, names: "unlink rmdir"},
		{do: touchAll, op: tool.Delete, tree: true, names: ".rmtree .remove_tree"},
		{do: touchAll, op: tool.Chmod, names: "chmod chown"},
		{do: transfer, op: tool.Read, names: "copy cp Copy.copy"},
		{do: transfer, op: tool.Move, names: "rename move mv Copy.move"},
		{do: transfer, op: tool.Create, names: "symlink link"},
		{do: joinPath, names: ".catfile .catdir"},
		{do: glob, names: "glob"},
		{do: shift, names: "shift"},
		{do: decode, names: ".decode_base64"},
		{do: download, names: "Simple.get"},
		{do: connect, names: "socket Socket.INET INET.new"},
		{do: chdir, names: "chdir"},
		{do: kill, names: "kill"},
		{do: output, names: "print say"},
		{do: ignore, names: "b c d e f l r s w x z"}, // the file tests
	},
}

var ruby = language{
	title: "Ruby", comments: []comment{{"#", "\n"}}, documentation: "\n=end", quotes: "'\"`", interpolating: "\"`", interpolation: "#{",
	sigils: "$@", quoteOperators: "%", hereDocuments: "<<",
	keywords: "if elsif else unless while until for in and or not def return do then end when",
	members:  ". ::", concatenation: "+", bareCalls: everything, arguments: "ARGV", input: "$_ STDIN $stdin ARGF",
	regexes: true, punctuationVariables: true, tuples: true,
	builtins: []builtin{
		{do: runWords, names: `system exec spawn sh Kernel.system Kernel.exec Kernel.spawn Process.spawn Process.exec PTY.spawn
			.capture2 .capture2e .capture3 .popen2 .popen2e .popen3`},
		{do: runCommand, names: "` IO.popen"},
		{do: evaluate, names: "eval"},
		{do: open, names: "open File.open File.new IO.sysopen Path.open"},
		{do: touch, op: tool.Read, names: "File.read File.binread File.readlines File.foreach IO.read IO.binread IO.readlines Path.read"},
		{do: touch, op: tool.Write, names: "File.write File.binwrite File.truncate IO.write IO.binwrite Path.write"},
		{do: touchAll, op: tool.Create, names: "FileUtils.touch .mkdir .mkdir_p"},
		{do: touchAll, op: tool.Delete, names: "File.delete Path.delete .unlink .rm .rm_f .rmdir FileUtils.remove .remove_file"},
		{do: touchAll, op: tool.Delete, tree: true, names: ".rm_rf .rm_r .rmtree .remove_dir .remove_entry .remove_entry_secure"},
		{do: touchAll, op: tool.Chmod, names: ".chmod .chown"},
		{do: touchAll, op: tool.Chmod, tree: true, names: ".chmod_R .chown_R"},
		{do: transfer, op: tool.Read, names: ".cp FileUtils.copy .copy_file FileUtils.install IO.copy_stream"},
		{do: transfer, op: tool.Read, tree: true, names: ".cp_r"},
		{do: transfer, op: tool.Move, names: "File.rename .mv FileUtils.move"},
		{do: transfer, op: tool.Create, names: "File.symlink .ln_s .ln_sf"},
		{do: joinPath, names: "File.join"},
		{do: resolvePath, kind: pathObject, names: "Pathname Pathname.new Path.join"},
		{do: expandHome, names: ".expand_path"},
		{do: home, names: "Dir.home"},
		{do: glob, names: "Dir.glob"},
		{do: decode, names: ".decode64"},
		{do: download, names: "URI.open HTTP.get"},
		{do: connect, names: "TCPSocket.new TCPSocket.open"},
		{do: getenv, names: "ENV.fetch"},
		{do: chdir, names: "Dir.chdir"},
		{do: kill, names: "Process.kill"},
		{do: output, names: "puts print p pp"},
	},
}

var php = language{
	title: "PHP", comments: []comment{{"//", "\n"}, {"#", "\n"}, {"/*", "*/"}}, quotes: "'\"`", interpolating: "\"`", interpolation: "$",
	sigils: "$", subscripts: "[", hereDocuments: "<<<",
	noise: "new", keywords: "if else while for foreach as and or function return",
	members: "-> ::", concatenation: ".", bareCalls: "echo print include require include_once require_once", arguments: "$argv", firstArgument: 1,
	semicolons: true, embedded: true,
	builtins: []builtin{
		{do: runCommand, names: "` system exec shell_exec passthru popen proc_open"},
		{do: runWords, names: "pcntl_exec"},
		{do: evaluate, names: "eval"},
		{do: open, names: "fopen splfileobject"},
		{do: write, names: "fwrite fputs"},
		{do: touch, op: tool.Read, names: "file_get_contents file readfile include require include_once require_once"},
		{do: touch, op: tool.Write, names: "file_put_contents"},
		{do: touch, op: tool.Create, names: "touch mkdir"},
		{do: touch, op: tool.Delete, names: "unlink rmdir"},
		{do: touch, op: tool.Chmod, names: "chmod chown chgrp"},
		{do: transfer, op: tool.Read, names: "copy"},
		{do: transfer, op: tool.Move, names: "rename"},
		{do: transfer, op: tool.Create, names: "symlink link"},
		{do: allOf, names: "array"},
		{do: join, names: "implode"},
		{do: same, names: "escapeshellarg escapeshellcmd trim realpath"},
		{do: glob, names: "glob"},
		{do: decode, names: "base64_decode"},
		{do: connect, names: "fsockopen stream_socket_client socket_create"},
		{do: getenv, names: "getenv"},
		{do: putenv, names: "putenv"},
		{do: chdir, names: "chdir"},
		{do: kill, names: "posix_kill"},
		{do: output, names: "echo print"},
	},
}

var awk = language{
	title: "awk", comments: []comment{{"#", "\n"}}, quotes: `"`, sigils: "$",
	keywords: "if else while for in do function return", bareCalls: "print printf getline",
	arguments: "ARGV", firstArgument: 1, input: "$0",
	oneLineStrings: true, regexes: true, juxtaposes: true,
	builtins: []builtin{
		{do: runCommand, names: "system"},
		{do: getline, names: "getline"},
		{do: output, names: "print"},
	},
}

var lua = language{
	title: "Lua", comments: []comment{{"--[[", "]]"}, {"--", "\n"}, {"#!", "\n"}}, quotes: `'"`,
	noise: "local", keywords: "if elseif else while for in and or not function return do then end",
	members: ". :", concatenation: "..", arguments: "arg", firstArgument: 1,
	oneLineStrings: true, longStrings: true, tuples: true,
	builtins: []builtin{
		{do: runCommand, names: "os.execute io.popen"},
		{do: evaluate, names: "load loadstring"},
		{do: require, names: "require"},
		{do: open, names: "io.open"},
		{do: touch, op: tool.Read, names: "io.lines io.input"},
		{do: touch, op: tool.Write, names: "io.output"},
		{do: touch, op: tool.Delete, names: "os.remove"},
		{do: transfer, op: tool.Move, names: "os.rename"},
		{do: printf, names: "string.format str.format"},
		{do: join, names: "table.concat"},
		{do: same, names: "assert ipairs pairs"},
		{do: connect, names: "socket.tcp socket.connect"},
		{do: getenv, names: "os.getenv"},
		{do: output, names: "print io.write"},
	},
}

var appleScript = language{
	title: "AppleScript", comments: []comment{{"--", "\n"}, {"#", "\n"}, {"(*", "*)"}}, quotes: `"`,
	noise: "set do shell quoted form of", keywords: "if then else end with to return",
	concatenation: "&", bareCalls: everything,
	builtins: []builtin{
		{do: runCommand, names: "script"},
		{do: powerOff, names: "shut aevtrsdn aevtshut"},
		{do: restart, names: "restart aevtrrst aevtrest"},
		{do: suspend, names: "sleep"},
	},
}

var tcl = language{
	title: "Tcl", comments: []comment{{"#", "\n"}}, quotes: `"`, interpolating: `"`, interpolation: "$", sigils: "$", subscripts: "(",
	bareCalls: everything, words: true,
	builtins: []builtin{
		{do: runPipeline, names: "exec spawn"},
		{do: runWords, names: "system"},
		{do: send, names: "send exp_send"},
		{do: setVariable, names: "set"},
		{do: open, names: "open"},
		{do: tclFile, names: "file"},
		{do: connect, names: "socket"},
		{do: chdir, names: "cd"},
		{do: output, names: "puts send_user"},
	},
}

// common holds what is spelled alike in several languages. "str." is any string, list or handle.
var common = []builtin{
	{do: same, names: `str.strip str.rstrip str.trim str.chomp str.encode str.decode str.toString str.to_s str.freeze
		str.read str.readline str.gets str.text str.content str.body str.stdout`},
	{do: split, names: "str.split qw"},
	{do: join, names: "str.join join"},
	{do: replace, names: "str.replace str.replaceAll str.gsub str.sub"},
	{do: push, names: "str.append str.extend str.push push"},
	{do: allOf, names: "str.concat"},
	{do: printf, names: "sprintf"},
	{do: parent, names: ".dirname Path.parent"},
	{do: outputFormatted, names: "printf"},
	{do: send, names: "stdin.write stdin.end"},
	{do: write, names: "str.write str.writelines str.puts"},
	{do: systemCall, names: ".syscall"},
	{do: ignore, names: `.write .puts .log .debug .info .warn .warning .error .exception .echo die .exit .startswith .endswith .startsWith .endsWith
		.includes .test .match .search .basename .exists .existsSync .exist .isfile .isdir .is_file .is_dir .stat .statSync .disk_usage .statvfs
		re.sub re.compile re.findall re.fullmatch .index .length .strpos .str_contains .file_exists .ismount .realpath .lstat .assertEqual .add_argument`},
}

// ignore is for functions that only print, compare or look a path up.
func ignore(*program, call) value { return value{} }

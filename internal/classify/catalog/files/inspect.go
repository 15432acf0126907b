package files

import "wardsh/internal/classify/tool"

// inspectTools tell something about a file, or take no file at all, and reveal no content.
// They are listed so that they may be given a disk or a key.
var inspectTools = []tool.Tool{
	{Names: `stat gstat file wc gwc du gdu df dust duf ncdu tree exa eza lsd dir vdir namei pathchk getfacl lsattr getfattr getcap restorecon matchpathcon
		md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum b3sum cksum sum shasum md5 sha1 sha256 sha512 xxhsum crc32
		rhash md5deep sha256deep hashdeep mdls mimetype sync inotifywait inotifywatch fswatch
		man info whatis apropos tldr whereis locate mlocate plocate mdfind
		sleep date cal expr bc factor numfmt uname nproc tty tput clear`},
}

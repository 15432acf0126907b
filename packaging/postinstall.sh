#!/bin/sh
# Lists wardsh as a login shell. No account is switched to it: `wardsh setup login` does that.
set -e
shells=${DPKG_ROOT:-}/etc/shells
if ! grep -qsx /usr/bin/wardsh "$shells"; then
	# A last line with no newline would swallow ours.
	[ ! -s "$shells" ] || [ -z "$(tail -c 1 "$shells")" ] || echo >> "$shells"
	echo /usr/bin/wardsh >> "$shells"
fi

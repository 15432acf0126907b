#!/bin/sh
# Gives bash back to every account that logs in with wardsh, then takes wardsh off the list
# of shells. If an account cannot be changed, it fails, and wardsh stays installed.
#
#	preremove.sh remove|0 [PROGRAM]    dpkg says remove and rpm says 0; an upgrade says otherwise
set -e
case $1 in
remove | 0) ;;
*) exit 0 ;;
esac
case $2 in
/*) program=$2 ;;
*) program=/usr/bin/wardsh ;;
esac
shells=${DPKG_ROOT:-}/etc/shells

# By file, not by name: /bin/wardsh and links of other names are the same program.
is_wardsh() { [ "$1" = "$program" ] || [ "$1" -ef "$program" ]; }

accounts() {
	if [ "$(uname)" = Darwin ]; then
		dscl . -list /Users UserShell
	else
		getent passwd | awk -F: '{ print $1, $7 }'
	fi
}

accounts | while read -r account shell; do
	is_wardsh "$shell" || continue
	echo "wardsh: $account logs in with /bin/bash from now on"
	usermod -s /bin/bash "$account" 2>/dev/null || chsh -s /bin/bash "$account" < /dev/null || {
		echo "wardsh: not removed, since it is still the login shell of $account: change that first" >&2
		exit 1
	}
done

if [ -w "$shells" ]; then
	kept=$(while IFS= read -r shell || [ -n "$shell" ]; do is_wardsh "$shell" || printf '%s\n' "$shell"; done < "$shells")
	[ "$kept" = "$(cat "$shells")" ] || printf '%s\n' "$kept" > "$shells"
fi

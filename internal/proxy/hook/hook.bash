# wardsh's hook for bash. PROMPT_COMMAND says that a prompt is coming; PS0, which
# bash expands between reading a command and running it, asks whether it may run.
# wardsh answers with shell text. The lines above set __wardsh_dir and __wardsh_proxy.

# Sends its arguments and the last history entry, and runs the answers up to the last.
__wardsh_talk() {
	[[ -p $__wardsh_dir/ask && -p $__wardsh_dir/answer ]] && \builtin kill -0 "$__wardsh_proxy" || \builtin return 1
	\builtin local __wardsh_id="$BASHPID.$((__wardsh_count = ${__wardsh_count:-0} + 1))" __wardsh_answer __wardsh_status=
	{
		{
			\builtin printf '%s\0' $'\1(' "$$" "$__wardsh_id" "$@"
			# A time stamp that cannot be turned off would be taken for the command.
			[[ ${HISTTIMEFORMAT:+${HISTTIMEFORMAT@a}} == *r* ]] || HISTTIMEFORMAT= \builtin history 1
			\builtin printf '\0\1)\0'
		} >&8
		while [[ ! $__wardsh_status ]]; do
			IFS= \builtin read -r -u 9 __wardsh_answer || { (($? > 128)) && \builtin continue; } || \builtin return 1
			[[ $__wardsh_answer != "$__wardsh_id "* ]] || \builtin eval -- "${__wardsh_answer#* }"
		done
	} 8<>"$__wardsh_dir/ask" 9<>"$__wardsh_dir/answer"
	\builtin return "$__wardsh_status"
}

# Runs its first argument for each of the others, and sends each output as a field.
__wardsh_reply() {
	\builtin local __wardsh_name
	\builtin printf '%s\0' $'\1(' "$$" "$__wardsh_id" reply
	for __wardsh_name in "${@:2}"; do
		"$1" "$__wardsh_name" || :
		\builtin printf '\0'
	done
	\builtin printf '\0\1)\0'
} >&8

__wardsh_define() {
	\builtin declare -p -- "$1" || :
	\builtin alias -- "$1" || :
	[[ $1 == fc ]] || \builtin declare -f -- "$1"
}

__wardsh_show_prompt() { \builtin printf %s "${PS1@P}"; }

# Runs in a subshell, which can only signal the shell.
__wardsh_ask() {
	\builtin trap '' INT QUIT # if it died, the command might run
	\builtin trap - DEBUG RETURN ERR
	\builtin local __wardsh_verdict=0
	__wardsh_talk line "$PWD" "${PS2-}" "$@" || __wardsh_verdict=$?
	if [[ ${__wardsh_shell-} != "$$" ]]; then
		((__wardsh_verdict != 2)) || \builtin kill -INT "$$"
	elif ((__wardsh_verdict == 1)); then
		\builtin echo 'wardsh: the line to the guard is broken, so nothing ran; enter it again' >/dev/tty
		\builtin kill -URG "$$"
	elif ((__wardsh_verdict)); then
		\builtin kill -URG "$$"
	fi
}

# Runs in the shell, before the command. Only an interrupt cancels that, whatever the user's trap.
__wardsh_act() {
	\builtin local __wardsh_verdict=0
	__wardsh_talk act || __wardsh_verdict=$?
	if ((__wardsh_verdict == 3)); then # the command starts another bash, which is to ask too
		\builtin export PS0
	elif ((__wardsh_verdict)); then
		__wardsh_interrupt=$(\builtin trap -p INT)
		# Unless it is done in a sourced file, bash before 5.1 resets it to kill the shell.
		[[ ! $__wardsh_interrupt ]] || \builtin . /dev/fd/8 8<<<'\builtin trap - INT'
		: "$1" # this way of sending it leaves $_ as it was
		[[ $(\builtin kill -INT "$$") ]] || \builtin kill -INT "$$"
	fi
}

__wardsh_prompt() {
	\builtin local __wardsh_was="$?" __wardsh_sure=1 __wardsh_filters= __wardsh_editing=1
	[[ ! ${__wardsh_interrupt-} ]] || \builtin eval -- "$__wardsh_interrupt"
	__wardsh_interrupt= __wardsh_shell=$$
	\builtin trap '{ __wardsh_act "$_"; } 2>/dev/null' URG
	[[ ! $__wardsh_note || ${PS1-} == *"$__wardsh_note"* ]] || PS1=$__wardsh_note${PS1-}

	# What runs after this hook may take PS0 away again. It is trusted once it has been seen not to.
	if [[ ${PROMPT_COMMAND[*]} != *"$__wardsh_call" && (${PS0-} != *"$__wardsh_ps0"* || ${PROMPT_COMMAND[*]} != "${__wardsh_seen-}") ]]; then
		__wardsh_sure=
		[[ ${PROMPT_COMMAND[*]} != "${__wardsh_seen-}" ]] || __wardsh_append
	fi
	__wardsh_seen=${PROMPT_COMMAND[*]}
	PS0=${PS0-}
	PS0=${PS0//"$__wardsh_ps0"/}
	\builtin export -n PS0
	if \builtin shopt -q promptvars && [[ -p $__wardsh_dir/ask ]]; then
		PS0=$__wardsh_ps0$PS0
	else
		__wardsh_sure=
	fi
	[[ ${PS0-} == *__wardsh_ask* ]] && \builtin declare -F __wardsh_ask __wardsh_act >/dev/null || __wardsh_sure=
	# bash 4 has no safe way to set a trap on INT aside.
	((BASH_VERSINFO[0] > 4)) || [[ ! $(\builtin trap -p INT) ]] || __wardsh_sure=
	[[ -o history && ! ${HISTCONTROL-}${HISTIGNORE-} && ${HISTSIZE-} != 0 ]] && \builtin shopt -q cmdhist || __wardsh_filters=1
	[[ -o emacs || -o vi ]] || __wardsh_editing=
	__wardsh_talk prompt "$__wardsh_sure" "$__wardsh_filters" "$__wardsh_editing" || :
	\builtin return "$__wardsh_was"
}

__wardsh_append() {
	if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
		PROMPT_COMMAND[0]=${PROMPT_COMMAND-} # so that assigning to PROMPT_COMMAND leaves the hook
		PROMPT_COMMAND+=("$__wardsh_call")
	else
		PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}$__wardsh_call
	fi
}

# The argument is the DEBUG trap. bash-preexec and its kin count on coming last.
__wardsh_install() {
	if [[ $1 || ${PROMPT_COMMAND[*]-} == *__bp_* ]]; then
		PROMPT_COMMAND=$__wardsh_call${PROMPT_COMMAND:+$'\n'$PROMPT_COMMAND}
	else
		__wardsh_append
	fi
	PS0=$__wardsh_ps0${PS0-}
}

# fc and the keys that open an editor run their text without PS0.
function fc {
	\builtin local __wardsh_editor="${FCEDIT:-${EDITOR:-vi}}" __wardsh_mode=edit __wardsh_order= OPTIND=1 OPTARG __wardsh_option
	while [[ ${!OPTIND-} != -[0-9]* ]] && \builtin getopts :e:lnrs __wardsh_option; do
		case $__wardsh_option in
		e) __wardsh_editor=$OPTARG ;;
		r) __wardsh_order=-r ;;
		s) __wardsh_editor=- ;;
		n) ;;
		*) __wardsh_mode=list ;;
		esac
	done
	if [[ $__wardsh_mode == edit && $__wardsh_editor != - ]]; then
		\builtin fc $__wardsh_order -e __wardsh_edit "${@:OPTIND}"
		\builtin return
	elif [[ $__wardsh_mode != list || $__wardsh_editor == - ]]; then
		__wardsh_again "${@:OPTIND}" 2>/dev/null || \builtin return 126
	fi
	\builtin fc "$@"
}

__wardsh_edit() {
	\builtin eval -- "$__wardsh_editor" '"$1"' && __wardsh_text "$(<"$1")" 2>/dev/null
}

__wardsh_again() {
	\builtin local __wardsh_changes __wardsh_line __wardsh_change
	__wardsh_changes=()
	while [[ ${1-} == *=* ]]; do
		__wardsh_changes+=("$1")
		\builtin shift
	done
	__wardsh_line=$(\builtin fc -ln -- "${1:--1}" "${1:--1}") || \builtin return 0
	for __wardsh_change in "${__wardsh_changes[@]}"; do
		__wardsh_line=${__wardsh_line//"${__wardsh_change%%=*}"/"${__wardsh_change#*=}"}
	done
	__wardsh_text "$__wardsh_line"
}

__wardsh_text() { __wardsh_talk text "$PWD" "$1"; }

# It hands on the last status, which the && keeps from set -e and a trap on ERR.
__wardsh_call='{ __wardsh_prompt "$_" && : "$_"; } 2>/dev/null'
# A bash that inherits PS0 loads this file through it: in the subshell for its first
# line, and for good at its next prompt. The ${PPID##...} comes to nothing.
__wardsh_load="{ [[ -O $__wardsh_dir/hook.bash ]] && . $__wardsh_dir/hook.bash; }"
__wardsh_adopt="{ $__wardsh_load && __wardsh_adopted; } 2>/dev/null"
__wardsh_ps0='$({ set -- "$_" "$@"; [[ ${__wardsh_call-} ]] || '$__wardsh_load' && __wardsh_ask "$@"; } 2>/dev/null)'
__wardsh_ps0+='${PPID##*${PPID##${__wardsh_call:-${PROMPT_COMMAND[77]:="'$__wardsh_adopt'"}}}}'
# From 5.2, a trap that falls due as bash parses a $(...) is lost, and the user's PS0 may hold one.
# This has bash run the trap first, and costs no process there.
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 502)) || __wardsh_ps0+='`</dev/null`'

__wardsh_adopted() {
	\builtin unset 'PROMPT_COMMAND[77]'
	__wardsh_append
	__wardsh_prompt
}

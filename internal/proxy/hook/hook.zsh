# wardsh's hook for zsh. precmd says that a prompt is coming, and preexec asks whether
# a command may run. wardsh answers with shell text. The lines above set __wardsh_dir and __wardsh_proxy.

# Sends its arguments, and runs the answers up to the last.
__wardsh_talk() {
	emulate -L zsh
	[[ -p $__wardsh_dir/ask && -p $__wardsh_dir/answer ]] && builtin kill -0 $__wardsh_proxy || return 1
	typeset -gi __wardsh_count
	local __wardsh_id=$((++__wardsh_count)) __wardsh_answer __wardsh_status
	{
		builtin print -rNu8 -- $'\1(' $$ $__wardsh_id "${@//$'\0'/}" '' $'\1)'
		while [[ -z $__wardsh_status ]]; do
			IFS= builtin read -ru9 __wardsh_answer || return 1
			[[ $__wardsh_answer != "$__wardsh_id "* ]] || builtin eval -- "${__wardsh_answer#* }"
		done
	} 8<>$__wardsh_dir/ask 9<>$__wardsh_dir/answer
	return $__wardsh_status
} 2>/dev/null

# Runs its first argument for each of the others, and sends each output as a field.
__wardsh_reply() {
	local __wardsh_name
	builtin print -rN -- $'\1(' $$ $__wardsh_id reply
	for __wardsh_name in "${@:2}"; do
		$1 $__wardsh_name
		builtin print -rN -- ''
	done
	builtin print -rN -- '' $'\1)'
} >&8

__wardsh_define() {
	[[ $1 != [[:alpha:]_]* || $1 == *[^[:IDENT:]]* ]] || builtin typeset -p -- $1
	builtin alias -L -- $1
	builtin functions -- $1
}

__wardsh_ask() {
	emulate -L zsh
	local __wardsh_verdict=0
	__wardsh_talk text "$PWD" "$1" || __wardsh_verdict=$?
	case $__wardsh_verdict in
	0) return 0 ;;
	3) # the command starts another zsh, which is to ask too
		((!${+ZDOTDIR})) || export __wardsh_zdotdir=$ZDOTDIR
		export ZDOTDIR=$__wardsh_dir
		return 0
		;;
	1) builtin print -r 'wardsh: the line to the guard is broken, so nothing ran; enter it again' >/dev/tty ;;
	esac
	# Only an interrupt cancels the command, whatever the user's trap.
	builtin trap - INT
	builtin kill -INT $$
}

__wardsh_preexec() {
	{ setopt local_options no_xtrace } 2>/dev/null
	typeset -g __wardsh_running=1
	__wardsh_ask "$3"
}

# fc and r run their text without preexec, but add it to the history.
__wardsh_addhistory() {
	{ setopt local_options no_xtrace } 2>/dev/null
	[[ -z ${__wardsh_running-} || $ZSH_EVAL_CONTEXT != toplevel:* ]] || __wardsh_ask "$1"
	return 0
}

__wardsh_prompt() {
	{ setopt local_options no_xtrace } 2>/dev/null
	emulate -L zsh
	typeset -g __wardsh_running=
	__wardsh_restore
	[[ -z $__wardsh_note || $PS1 == *$__wardsh_note* ]] || PS1=$__wardsh_note$PS1
	[[ $precmd_functions[-1] == __wardsh_prompt ]] || precmd_functions=(${precmd_functions:#__wardsh_prompt} __wardsh_prompt)
	if [[ -p $__wardsh_dir/ask ]]; then
		# First, because an error in one hook skips those after it.
		preexec_functions=(__wardsh_preexec ${preexec_functions:#__wardsh_preexec})
		zshaddhistory_functions=(__wardsh_addhistory ${zshaddhistory_functions:#__wardsh_addhistory})
		__wardsh_talk prompt 1 '' "${options[zle]/off/}"
	else
		preexec_functions=(${preexec_functions:#__wardsh_preexec})
		zshaddhistory_functions=(${zshaddhistory_functions:#__wardsh_addhistory})
	fi
	return 0
}

__wardsh_restore() {
	[[ ${ZDOTDIR-} == "$__wardsh_dir" ]] || return 0
	unset ZDOTDIR
	[[ -z ${__wardsh_zdotdir+set} ]] || export ZDOTDIR=$__wardsh_zdotdir
	unset __wardsh_zdotdir
}

__wardsh_restore
# The start-up files may assign to the hook arrays; a scheduled command outlasts them.
[[ ! -o interactive ]] || sched +0 __wardsh_prompt
[[ ! -r ${ZDOTDIR:-$HOME}/.zshenv ]] || source "${ZDOTDIR:-$HOME}/.zshenv"

# Completion for wardsh in bash. Subcommands and flags come from its own help.
_wardsh() {
	local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} choices=
	if ((COMP_CWORD == 1)); then
		choices=$("$1" help | awk '/^Subcommands/ { on = 1 } on && /^  / { print $1 }')
	elif [[ $word == -* ]] && "$1" help | awk -v name="$command" '$1 == name && /^  / { found = 1 } END { exit !found }'; then
		choices=$("$1" "$command" --help | grep -oE -- '--[a-z-]+' | sort -u)
	else
		case $command in
		hook) choices='opencode claude codex gemini' ;;
		setup) choices='opencode claude codex gemini login' ;;
		policy) ((COMP_CWORD == 2)) && choices='show edit verify review' ;;
		log) choices=report ;;
		run) choices=$(compgen -c -- "$word") ;;
		esac
	fi
	COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _wardsh wardsh

#compdef wardsh
# Completion for wardsh in zsh. Subcommands and flags come from its own help.
local -a commands flags
commands=(${(f)"$($words[1] help | awk '/^Subcommands/ { on = 1 } on && /^  / { name = $1; $1 = ""; print name ":" substr($0, 2) }')"})
if ((CURRENT == 2)); then
	_describe subcommand commands || _files
elif [[ $PREFIX == -* && -n ${(M)commands:#$words[2]:*} ]]; then
	flags=(${(fu)"$($words[1] $words[2] --help | grep -oE -- '--[a-z-]+')"})
	compadd -a flags
else
	case $words[2] in
	hook) compadd opencode claude codex gemini ;;
	setup) compadd opencode claude codex gemini login ;;
	policy) if ((CURRENT == 3)); then compadd show edit verify review; else _files; fi ;;
	log) compadd report ;;
	run) _command_names -e ;;
	*) _files ;;
	esac
fi

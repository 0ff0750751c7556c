# shellcheck shell=bash
# Completion for glprof. Commands and options come from its own help.

_glprof() {
	local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local command=${COMP_WORDS[1]} choices=
	if [ "$COMP_CWORD" = 1 ]; then
		choices="$("$1" --help | awk '/^  [a-z]/ { print $1 }') --help --version"
	else
		case "$command $previous" in
		"summary --by") choices="call program label group target site location pass function target,program" ;;
		"run --" | "record --" | "nightly --") mapfile -t COMPREPLY < <(compgen -c -- "$word") && return ;;
		*" --"?*) choices=$("$1" "$command" --help 2>/dev/null | awk -v o="$previous" '$1 == o && $2 ~ /\|/ { print $2 }' | tr '|' ' ') ;;
		"ctl "*) choices="start stop snapshot status mark" ;;
		esac
		if [[ $word == -* ]]; then
			choices=$("$1" "$command" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]+' | sort -u)
		fi
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _glprof glprof

# shellcheck shell=bash
# Commands and flags are read from the program's own help, so they cannot fall out of date.

_junkd() {
  local program=$1 current=$2 previous=$3 words=
  if ((COMP_CWORD == 1)); then
    words=$("$program" --help | sed -n '/^Subcommands:/I,/^[^ ]/s/^  \([a-z][a-z]*\) .*/\1/p')
  elif [[ $current == -* ]]; then
    words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u)
  elif [[ $previous == learn ]]; then
    words="spam ham forget"
  elif [[ $previous == --feedback ]]; then
    words="all errors"
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _junkd junkd

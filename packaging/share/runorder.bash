# shellcheck shell=bash
# Completion for runorder. Commands and options come from its --help; all else is a file's name.

_runorder() {
  local program=${1/#\~\//$HOME/} word=$2 name choices=''
  local typed="${COMP_WORDS[*]:1:COMP_CWORD-1} "
  typed=${typed# }
  while read -r name; do
    if [[ $typed == "$name "* ]]; then
      choices=''
      # shellcheck disable=SC2086  # A name may be two words.
      [[ $word != -* ]] || choices=$("$program" $name --help | grep -oE '^  --[a-z-]+')
      break
    elif [[ $name == "$typed"* ]]; then
      name=${name#"$typed"}
      choices+=" ${name%% *} --help"
    fi
  done < <("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z][a-z -]*): .*/\1/p')
  [[ -n $typed ]] || choices+=' --version'
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}

complete -o default -F _runorder runorder
